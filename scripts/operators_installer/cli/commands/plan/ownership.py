"""Finds the release that the values are for: what it has in the cluster, and its record."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from operators_installer.cli.cluster.owners import Owner, is_from_the_chart, owner_of, place_of
from operators_installer.cli.cluster.reader import Contents, Reader
from operators_installer.cli.cluster.releases import Releases
from operators_installer.cli.cluster.revisions import Revision
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.effective import Effective
from operators_installer.decision.phases import Notice
from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm.resources import GROUPS, SUBSCRIPTIONS

RELEASE_UNKNOWN = "ReleaseUnknown"


class Target(NamedTuple):
    """The release, as far as the user has named it."""

    namespace: str
    name: str | None


class Ownership(NamedTuple):
    owner: Owner | None  # None for a new release, or if it is unclear
    objects: list[Json]  # its Subscriptions and OperatorGroups
    dropped: list[Json]  # its Subscriptions that the values no longer list
    remarks: list[Remark]


def find_owner(
    reader: Reader,
    rendered: Rendered,
    contents: Mapping[str, Contents],
    target: Target,
    warn: Callable[[str], None],
) -> Ownership:
    """Unless the user has named the release, what the values list tells."""
    namespace, name = target
    listed = {(each.namespace, each.subscription_name) for each in rendered.subscriptions if not each.foreign}
    subscriptions = [raw for each in contents.values() for raw in each.subscriptions]
    groups = [raw for each in contents.values() for raw in each.groups]
    elsewhere = sorted({namespace, *rendered.groups} - contents.keys())
    subscriptions = reader.in_all_or_these(SUBSCRIPTIONS, elsewhere, subscriptions)
    groups = reader.in_all_or_these(GROUPS, elsewhere, groups)
    wanted_groups = {(each.namespace, each.name) for each in rendered.groups.values()}
    claimed = {
        *(owner_of(raw) for raw in subscriptions if place_of(raw) in listed),
        *(owner_of(raw) for raw in groups if place_of(raw) in wanted_groups),
    }
    absent = {(each.namespace, each.subscription_name) for each in rendered.absent}
    claimed = claimed or {owner_of(raw) for raw in subscriptions if place_of(raw) in absent}
    owned = _by_owner([*subscriptions, *groups])
    at_home = {each for each in owned if each.namespace == namespace}
    if name:
        named = {
            each
            for each in owned
            if name in (each.release, each.application) and each.namespace in ("", namespace)
        }
        owners = (named & claimed) or named
        if not named and claimed & owned.keys():
            present = _names(claimed & owned.keys())
            warn(f"there is no release {name} in namespace {namespace}. These operators belong to {present}.")
    else:
        owners = (claimed & owned.keys()) or at_home
    dropped = [
        raw
        for raw in subscriptions
        if owner_of(raw) in owners
        and place_of(raw) not in listed
        and place_of(raw) not in absent
        and not text(raw, "metadata", "deletionTimestamp")
    ]
    # Values that list only new operators may as well be those of a new release.
    is_of_an_old_release = bool(name or claimed & owners or not rendered.subscriptions)
    if len(owners) == 1 and is_of_an_old_release:
        (owner,) = owners
        return Ownership(owner, owned[owner], dropped, [])
    if not dropped:
        return Ownership(None, [], [], [])
    if name or not is_of_an_old_release:
        doubt = f"Whether these values replace those of {_names(owners)}, and what that removes."
        return Ownership(None, [], [], [Remark([], unknown=doubt if name else f"{doubt} Give --release.")])
    message = f"What the sync removes cannot be told: give --release. It could be {_names(owners)}."
    return Ownership(None, [], [], [Remark([], refusal=Notice(RELEASE_UNKNOWN, message))])


def find_recorded_values(
    releases: Releases, ownership: Ownership, target: Target, new: Effective
) -> tuple[Revision, Effective] | None:
    """Of the revision that Helm will compare the new one with."""
    ours = {*new.operators, *new.groups, *map(place_of, ownership.objects)}

    def overlap(candidate: tuple[Revision, Effective]) -> int:
        return len(ours & {*candidate[1].operators, *candidate[1].groups})

    if ownership.owner:
        found = [*filter(None, map(releases.of, ownership.objects))][:1]
    else:  # it may have only children, which bear no marks
        found = [
            release
            for key, release in releases.of_the_chart([]).items()
            if key.namespace == target.namespace and target.name in (None, key.name)
        ]
    candidates = [(each.base, values) for each in found for values in each.base.values.values()]
    if len(candidates) == 1 and (ownership.owner or target.name):
        return candidates[0]
    return max(filter(overlap, candidates), key=overlap, default=None)


def _by_owner(objects: Iterable[Json]) -> dict[Owner, list[Json]]:
    owned = defaultdict(list)
    for raw in objects:
        if owner_of(raw).release and not text(raw, "metadata", "deletionTimestamp"):
            owned[owner_of(raw)].append(raw)
    return {owner: raws for owner, raws in owned.items() if any(map(is_from_the_chart, raws))}


def _names(owners: Iterable[Owner]) -> str:
    return ", ".join(sorted(f"{each.name} ({each.chart})" if each.chart else each.name for each in owners))
