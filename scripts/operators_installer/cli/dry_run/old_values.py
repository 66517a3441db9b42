"""Starts without a cluster: the old values stand for what is installed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.children import source_of
from operators_installer.cli.dry_run.install_modes import modes_needed
from operators_installer.cli.dry_run.installed import csv_named
from operators_installer.cli.dry_run.loop import play
from operators_installer.cli.dry_run.offers import Luck
from operators_installer.cli.dry_run.start import Start, start_at
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.settings import wanted_pin
from operators_installer.olm import names
from operators_installer.olm.model import Catalog, CatalogKey, Channel, Pin, Snapshot


def pins_of(values: Rendered) -> dict[str, list[Pin]]:
    """By namespace. A pin's `subscription` is its package."""
    pins = defaultdict(list)
    for each in values.subscriptions:
        pin = wanted_pin(each)
        # A parent chart may add the namespace. No route depends on that, or on the Subscription's name.
        pins[each.namespace].append(
            pin._replace(name="", config=None, source_namespace=pin.source_namespace or None)
        )
    return dict(pins)


def starts_between(catalogs: Catalogs, old: Rendered | None, new: Rendered) -> dict[str, Start]:
    """By namespace, for those in which the new values have operators."""
    catalogs = catalogs.with_priorities({**(old.priorities if old else {}), **new.priorities})
    old_pins, starts = pins_of(old) if old else {}, {}
    for namespace, pins in pins_of(new).items():
        group = new.groups.get(namespace)
        modes = modes_needed(namespace, group.spec) if group else frozenset()
        start = start_after(catalogs, old_pins.get(namespace, []), pins, modes)
        starts[namespace] = _in_namespace(start, namespace)
    return starts


def start_after(
    catalogs: Catalogs, old: Sequence[Pin], new: Sequence[Pin], install_modes: frozenset[str] = frozenset()
) -> Start:
    """Of an Automatic operator whose catalog is not given nothing can be said, so it has no Subscription."""
    before = _running(catalogs, [each for each in old if each.manual or each.source in catalogs])
    kept = {each.subscription for each in new if each.manual or each.source in catalogs}
    dropped = {each.subscription for each in old if not each.foreign} - kept
    freed = dropped | {each.subscription for each in new if not each.manual}
    snapshot = snapshots.without_csvs(before, map(names.guard_name, freed))._replace(
        subscriptions=tuple(each for each in before.subscriptions if each.name not in dropped)
    )
    snapshot = snapshots.synced(snapshot, [each for each in new if each.subscription in kept])
    manifests = dict(_manifest_with_only(catalogs, each, snapshot) for each in new if each.manual)
    assumed = {each.package for each in before.subscriptions}
    assumed -= {each.subscription for each in old if each.manual}
    snapshot = snapshot._replace(catalogs=manifests, pins=tuple(new))
    return start_at(catalogs, snapshot, install_modes, assumed=frozenset(assumed))


def _in_namespace(start: Start, name: str) -> Start:
    """Commands in messages name it."""
    named = snapshots.with_each_subscription(start.snapshot, lambda each: each._replace(namespace=name))
    return start._replace(snapshot=named)


def _running(catalogs: Catalogs, pins: Collection[Pin]) -> Snapshot:
    """What these values have left: their pins, and what OLM would install beside them today."""
    subscriptions = {}
    for pin in pins:
        own = snapshots.subscription_for(pin._replace(source=source_of(catalogs, pin)))
        listed = catalogs.find(pin.subscription, pin.csv, own.source)
        channel = own.channel or (listed.channel if listed else "")
        child = own._replace(channel=channel, annotations=pin.as_annotations())
        is_dropped = not (pin.manual or listed)  # an Automatic one has long left its first version
        subscriptions[own.name] = (
            child if pin.foreign else own._replace(starting_csv="") if is_dropped else own
        )
    entries = [
        csv_named(catalogs, pin.subscription, pin.csv, pin.version, pin.source) for pin in pins if pin.manual
    ]
    snapshot = snapshots.EMPTY._replace(subscriptions=tuple(subscriptions.values()), pins=tuple(pins))
    snapshot = snapshots.with_running(snapshot, entries)
    automatic = tuple(each for each in snapshot.subscriptions if not each.manual)
    if not (automatic or any(each.requirements for each in entries)):
        return snapshot
    # Nothing holds the Automatic ones back, and the pinned ones stay, as they would without a Subscription.
    unpinned = snapshots.with_running(snapshots.EMPTY._replace(subscriptions=automatic), entries)
    settled = snapshots.unresolved(play(start_at(catalogs, unpinned), Luck.AS_INTENDED).snapshot)
    return snapshot._replace(
        subscriptions=(*(each for each in snapshot.subscriptions if each.manual), *settled.subscriptions),
        csvs=(*settled.csvs, *(each for each in snapshot.csvs if each.guard)),
    )


def _manifest_with_only(catalogs: Catalogs, pin: Pin, snapshot: Snapshot) -> tuple[CatalogKey, Catalog]:
    """It stands in for a catalog that is not given, which is taken to lead to the pin."""
    present = next((each for each in snapshot.subscriptions if each.name == pin.subscription), None)
    subscription = present or snapshots.subscription_for(pin)
    versions = {pin.csv: csv_named(catalogs, pin.subscription, pin.csv, pin.version).version}
    channels = {subscription.channel: Channel(pin.csv, versions, complete=True)}
    return subscription.catalog_key, Catalog(channels, subscription.channel)
