"""Entries of `operatorGroups`, from the live OperatorGroups."""

from __future__ import annotations

from collections.abc import Callable, Collection

from operators_installer.cli.cluster.owners import place_of
from operators_installer.cli.commands.export.metadata import users_annotations
from operators_installer.cli.values.effective import Key
from operators_installer.kube import fields
from operators_installer.kube.resources import Json

_OF_OLM = "global-operators", "olm-operators"


def export_groups(
    groups: list[Json], of_a_release: Collection[Key], warn: Callable[[str], None]
) -> dict[Key, Json]:
    """The entries of `operatorGroups`. One of a release is never left out, since that would delete it."""
    entries = {}
    for raw in groups:
        (home, name), spec = place_of(raw), raw.get("spec") or {}
        foreign = sorted(spec.keys() - {"targetNamespaces", "upgradeStrategy"})
        why = f"the chart cannot express spec.{foreign[0]}" if foreign else _whose_else(raw, groups)
        if why and (home, name) not in of_a_release:
            warn(f"OperatorGroup {home}/{name} is left out, as {why}. Keep it in place.")
            continue
        targets = spec.get("targetNamespaces") or []
        entry = {
            "name": name,
            "namespace": home != name and home,
            "targetOwnNamespace": home in targets,
            "otherTargetNamespaces": [each for each in targets if each != home],
            "upgradeStrategy": spec.get("upgradeStrategy") != "Default" and spec.get("upgradeStrategy"),
            "annotations": users_annotations(raw, default_wave="-50"),
        }
        entries[home, name] = {key: value for key, value in entry.items() if value}
    return entries


def _whose_else(raw: Json, groups: list[Json]) -> str:
    """Why a release must not take it over, and delete it at its uninstall."""
    home, name = place_of(raw)
    is_of_openshift = any(
        "release.openshift.io/" in key for key in fields.strings(raw, "metadata", "annotations")
    )
    if name in _OF_OLM or is_of_openshift:
        return "it comes with the cluster"
    for owner in fields.objects(raw, "metadata", "ownerReferences"):
        return f"it belongs to {fields.text(owner, 'kind')} {fields.text(owner, 'name')}"
    return (
        "its namespace has another"
        if name != home and sum(place_of(each)[0] == home for each in groups) > 1
        else ""
    )
