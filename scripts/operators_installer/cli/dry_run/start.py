"""Where a dry run starts: one namespace just after the sync, before any Job has run."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.children import with_children_placed
from operators_installer.cli.dry_run.guess import ShownOffers
from operators_installer.cli.dry_run.independence import independent_groups
from operators_installer.cli.dry_run.installed import csv_named, entry_of
from operators_installer.cli.dry_run.reachable import Reachable
from operators_installer.cli.dry_run.snapshots import RESOLUTION_FAILED, Manifests, synced
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Pin, Snapshot


class Start(NamedTuple):
    catalogs: Catalogs  # those that the user gives
    snapshot: Snapshot  # with the values' pins
    reachable: Reachable
    install_modes: frozenset[str]  # that its OperatorGroup calls for, if that is known
    shown: ShownOffers | None  # None without a cluster
    assumed: frozenset[str]  # the packages whose version neither values nor a cluster have told

    def with_pins(self, pins: Sequence[Pin]) -> Start:
        """Other pins for the same operators."""
        return self._replace(snapshot=with_children_placed(self.catalogs, synced(self.snapshot, pins)))


def start_at(
    catalogs: Catalogs,
    snapshot: Snapshot,
    install_modes: frozenset[str] = frozenset(),
    shown: ShownOffers | None = None,
    assumed: frozenset[str] = frozenset(),
) -> Start:
    snapshot = with_children_placed(
        catalogs, snapshot._replace(catalogs=Manifests(catalogs, snapshot.catalogs))
    )
    return Start(catalogs, snapshot, _reachable(catalogs, Namespace(snapshot)), install_modes, shown, assumed)


def split(start: Start) -> list[Start]:
    """Held operators that cannot affect one another, each group as if it had the namespace to itself.

    That holds only for as long as none leaves OLM with a failure or an open offer, which a dry run tells.
    """
    snapshot, namespace = start.snapshot, Namespace(start.snapshot)
    pins = [each.pin for each in namespace.operators.values() if each.pin.manual]
    is_at_rest = not any(each.pending or each.in_flight for each in snapshot.plans) and not any(
        each.complaint(RESOLUTION_FAILED) for each in snapshot.subscriptions
    )
    if (
        len(pins) < 2
        or snapshot.handovers
        or not is_at_rest
        or not all(each.hold for each in (*pins, *snapshot.pins))
    ):
        return [start]
    packages = {
        *(each.package for each in snapshot.subscriptions),
        *map(namespace.package_of, namespace.csvs),
    }
    packages.update(pin.subscription for pin in snapshot.pins)
    groups = independent_groups(sorted(packages), lambda each: _ties_of(start.catalogs, namespace, each))
    parts = [_part(start, namespace, group) for group in groups]
    # Automatic operators that belong to no pin are moved by anybody's InstallPlan.
    if any(each.snapshot.subscriptions and Namespace(each.snapshot).approves_itself for each in parts):
        return [start]
    return [each for each in parts if each.snapshot.pins]


def csv_stem(csv_name: str) -> str:
    """Its name without the version. A community's and a vendor's package of one operator often share it."""
    return csv_name.partition(".v")[0]


def _reachable(catalogs: Catalogs, namespace: Namespace) -> Reachable:
    csvs = [entry_of(catalogs, namespace, each) for each in namespace.csvs]
    packages = {*(each.package for each in namespace.subscriptions), *(each.package for each in csvs)}
    pinned = {
        each.package
        for each in namespace.operators.values()
        if each.pin.manual and csv_named(catalogs, each.package, each.pin.csv, each.pin.version).version
    }
    return Reachable(catalogs, packages, csvs, pinned)


def _ties_of(catalogs: Catalogs, namespace: Namespace, package: str) -> Iterator[Hashable]:
    """The packages, APIs and CSV names through which this one can meet another."""
    csvs = [entry_of(catalogs, namespace, each) for each in namespace.csvs_of(package)]
    reachable = Reachable(catalogs, [package], csvs, pinned=namespace.operators)
    yield from reachable.packages
    yield from (api for each in (*csvs, *reachable.entries) for api in each.provides)
    pinned = (each.pin.csv for each in namespace.subscribers(package) if each.pin.csv)
    yield from map(csv_stem, [*pinned, *(each.name for each in csvs)])


def _part(start: Start, namespace: Namespace, packages: list[str]) -> Start:
    operators = [each for package in packages for each in namespace.subscribers(package)]
    csvs = [each for package in packages for each in namespace.csvs_of(package)]
    snapshot = start.snapshot._replace(
        subscriptions=tuple(each.subscription for each in operators),
        csvs=(*csvs, *(each.guard for each in operators if each.guard)),
        pins=tuple(namespace.pins[each] for each in packages if each in namespace.pins),
    )
    return start._replace(snapshot=snapshot, reachable=_reachable(start.catalogs, Namespace(snapshot)))
