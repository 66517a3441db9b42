"""What an export covers: a namespace, and all else of the releases in it, which a sync would remove."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from operators_installer.cli.cluster.owners import (
    Owner,
    ReleaseKey,
    is_from_the_chart,
    owner_of,
    place_of,
    release_key,
)
from operators_installer.cli.cluster.reader import Forbidden, Reader
from operators_installer.cli.cluster.releases import read_releases
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.effective import Effective
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm.resources import GROUPS, SUBSCRIPTIONS


class Recorded(NamedTuple):
    release: ReleaseKey
    values_key: str  # in a parent chart's values
    values: Effective


class Scope(NamedTuple):
    subscriptions: list[Json]
    bystanders: list[Json]  # the other Subscriptions that were read
    groups: list[Json]
    recorded: list[Recorded]
    unrecorded: set[Owner]  # releases of the chart whose values cannot be read


def find_scope(reader: Reader, namespace: str, release: str | None, warn: Callable[[str], None]) -> Scope:
    """With `release`, nothing but what that one has."""
    subscriptions = [raw for found in reader.subscriptions(namespace).values() for raw in found]
    try:
        groups = [raw for found in reader.groups(namespace).values() for raw in found]
    except Forbidden as error:
        warn(f"OperatorGroups cannot be read: {error}")
        groups = []
    releases = read_releases(reader, namespace, [*subscriptions, *groups])
    recorded = [
        Recorded(key, values_key, values)
        for key, each in releases.of_the_chart(subscriptions).items()
        for values_key, values in each.base.values.items()
        if release in (None, key.name)
        and namespace in ("", key.namespace, *(home for home, _ in (*values.operators, *values.groups)))
    ]
    keys = {each.release for each in recorded}
    unrecorded = {
        owner_of(raw)
        for raw in (*subscriptions, *groups)
        if is_from_the_chart(raw) and release_key(raw) not in keys and owner_of(raw).name
    }
    unrecorded = {each for each in unrecorded if release in (None, each.release, each.application)}
    if release and not (recorded or unrecorded):
        where = f"in namespace {namespace}" if namespace else "in any namespace"
        raise CliError(f"release {release} has nothing {where}. Check --release and -n.")

    listed = {place for each in recorded for place in (*each.values.operators, *each.values.groups)}

    def is_of_a_release(raw: Json) -> bool:
        package = place_of(raw)[0], fields.text(raw, "spec", "name")  # a child's Subscription has any name
        return owner_of(raw) in unrecorded or place_of(raw) in listed or package in listed

    def covered(here: list[Json], everywhere: list[Json]) -> list[Json]:
        found = [*([] if release else here), *filter(is_of_a_release, everywhere)]
        return [raw for _, raw in sorted({place_of(raw): raw for raw in found}.items())]

    all_subscriptions, all_groups = subscriptions, groups
    if namespace and (recorded or unrecorded):
        elsewhere = sorted({home for home, _ in listed} - {namespace})
        all_subscriptions = reader.in_all_or_these(SUBSCRIPTIONS, elsewhere, subscriptions)
        all_groups = reader.in_all_or_these(GROUPS, elsewhere, groups)
    in_use = {place_of(raw)[0] for raw in subscriptions}
    groups_in_use = [raw for raw in groups if place_of(raw)[0] in in_use]
    ours = covered(subscriptions, all_subscriptions)
    places = set(map(place_of, ours))
    bystanders = [raw for raw in all_subscriptions if place_of(raw) not in places]
    return Scope(ours, bystanders, covered(groups_in_use, all_groups), recorded, unrecorded)
