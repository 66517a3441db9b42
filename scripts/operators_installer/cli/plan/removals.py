"""Finds the Subscriptions that the release has in the cluster, and that its new values drop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from operators_installer.cli.cluster.reader import Contents, Reader
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.fields import strings, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.resources import SUBSCRIPTIONS


class _Owner(NamedTuple):
    """One use of the chart. A parent chart can have two, under aliases, and Subscriptions of its own."""

    release: str
    namespace: str  # only Helm records it
    application: str  # Argo CD's
    chart: str


def dropped_subscriptions(
    reader: Reader,
    rendered: Rendered,
    contents: Mapping[str, Contents],
    release: tuple[str, str | None],
    warn: Callable[[str], None],
) -> list[Json]:
    """`release` is its namespace and, if the user gave it, its name. Otherwise what the values list tells."""
    namespace, name = release
    listed = {(each.namespace, each.name) for each in rendered.subscriptions if not each.foreign}
    seen = [raw for each in contents.values() for raw in each.subscriptions]
    groups = [
        raw
        for home, each in contents.items()
        for raw in each.groups
        if home in rendered.groups and _key(raw) == (home, home)
    ]
    claimed = {_owner(raw) for raw in (*(each for each in seen if _key(each) in listed), *groups)}
    if not name and claimed and not any(map(_is_from_the_chart, (*seen, *groups))):
        return []  # they are being taken over

    everywhere = reader.if_readable(SUBSCRIPTIONS, "")
    if everywhere is None:
        elsewhere = {namespace, *rendered.groups} - contents.keys()
        everywhere = [
            *seen,
            *(raw for each in sorted(elsewhere) for raw in reader.if_readable(SUBSCRIPTIONS, each) or []),
        ]
    owned = _by_owner(everywhere)
    at_home = {each for each in owned if each.namespace == namespace}
    if name:
        named = {
            each
            for each in owned
            if name in (each.release, each.application) and each.namespace in ("", namespace)
        }
        owners = (named & claimed) or named
    else:
        owners = (claimed & owned.keys()) or at_home
    dropped = [raw for each in sorted(owners) for raw in owned[each] if _key(raw) not in listed]
    # Values that list only new operators may as well be those of a new release.
    if len(owners) == 1 and (name or claimed & owners or not listed):
        return dropped
    if dropped and (claimed & owners or not listed or name):
        candidates = ", ".join(
            sorted(f"{each.application or each.release} ({each.chart})" for each in owners)
        )
        warn(f"removed operators are not shown: give --release. It could be {candidates}.")
    return []


def _by_owner(subscriptions: Iterable[Json]) -> dict[_Owner, list[Json]]:
    owned = defaultdict(list)
    for raw in subscriptions:
        if _owner(raw).release and not text(raw, "metadata", "deletionTimestamp"):
            owned[_owner(raw)].append(raw)
    return {owner: raws for owner, raws in owned.items() if any(map(_is_from_the_chart, raws))}


def _key(raw: Json) -> tuple[str, str]:
    return text(raw, "metadata", "namespace"), text(raw, "metadata", "name")


def _owner(raw: Json) -> _Owner:
    labels, annotations = strings(raw, "metadata", "labels"), strings(raw, "metadata", "annotations")
    return _Owner(
        annotations.get("meta.helm.sh/release-name") or labels.get("app.kubernetes.io/instance", ""),
        annotations.get("meta.helm.sh/release-namespace", ""),
        annotations.get("argocd.argoproj.io/tracking-id", "").partition(":")[0],
        labels.get("app.kubernetes.io/name", ""),
    )


def _is_from_the_chart(raw: Json) -> bool:
    """Under an alias the label has another name, but a pinned Subscription still has a run."""
    is_labelled = text(raw, "metadata", "labels", "helm.sh/chart").startswith(names.PRODUCT)
    return is_labelled or names.RUN in strings(raw, "metadata", "annotations")
