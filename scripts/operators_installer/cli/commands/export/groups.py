"""Entries of `operatorGroups`, from the live OperatorGroups."""

from __future__ import annotations

from collections.abc import Callable, Collection

from operators_installer.cli.cluster.owners import place_of
from operators_installer.cli.commands.export.metadata import users_annotations
from operators_installer.cli.values.effective import Key
from operators_installer.kube.resources import Json


def export_groups(
    groups: list[Json], of_a_release: Collection[Key], warn: Callable[[str], None]
) -> dict[Key, Json]:
    """The entries of `operatorGroups`. One of a release is never left out, since that would delete it."""
    entries = {}
    for raw in groups:
        (home, name), spec = place_of(raw), raw.get("spec") or {}
        foreign = sorted(spec.keys() - {"targetNamespaces", "upgradeStrategy"})
        if name != home or (foreign and (home, name) not in of_a_release):
            why = f"cannot express spec.{foreign[0]}" if foreign else "names a group after its namespace"
            warn(f"OperatorGroup {home}/{name} is left out, as the chart {why}. Keep it in place.")
            continue
        targets = spec.get("targetNamespaces") or []
        entry = {
            "name": name,
            "targetOwnNamespace": name in targets,
            "otherTargetNamespaces": [each for each in targets if each != name],
            "upgradeStrategy": spec.get("upgradeStrategy") != "Default" and spec.get("upgradeStrategy"),
            "annotations": users_annotations(raw, default_wave="-50"),
        }
        entries[home, name] = {key: value for key, value in entry.items() if value}
    return entries
