"""Who is in a namespace when a sync starts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from operators_installer.cli.catalog.entries import EXISTING, Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Pin, Snapshot, Subscription
from operators_installer.olm.versions import version_in_name


class Resident(NamedTuple):
    package: str
    csv: Entry | None  # what is installed
    pin: Pin | None  # its Subscription, with channel and source, whoever has made it
    is_assumed: bool = False  # no values name this version, and no cluster was asked
    live: Subscription | None = None  # under a foreign pin, its approval and its start stay as they are


def installed(entry: Entry) -> Entry:
    return entry._replace(catalog=EXISTING, channel="", in_default_channel=False, is_forbidden=False)


def csv_named(
    catalogs: Catalogs, package: str, name: str, version: str = "", source: str | None = None
) -> Entry:
    """Catalogs drop old versions. Such a one is taken to provide the APIs of the nearest that is left."""
    known = catalogs.find(package, name, source)
    if known:
        return installed(known)
    csv = Entry(name, package, version or str(version_in_name(name) or ""))
    others = sorted(
        (each for found in catalogs.offering(package) for each in found.entries()), key=lambda each: each.age
    )
    nearest = next((each for each in others if each.semver >= csv.semver), others[-1] if others else csv)
    return csv._replace(provides=nearest.provides)


def residents_at(catalogs: Catalogs, pins: Iterable[Pin]) -> list[Resident]:
    """Each operator running its pin."""
    return [
        Resident(
            pin.subscription, csv_named(catalogs, pin.subscription, pin.csv, pin.version, pin.source), pin
        )
        for pin in pins
    ]


def residents_of(catalogs: Catalogs, snapshot: Snapshot) -> list[Resident]:
    """What is being installed counts as installed."""
    namespace, residents = Namespace(snapshot._replace(pins=())), {}
    for csv in namespace.csvs:
        package = namespace.package_of(csv)
        if package and not csv.deleting and csv is namespace.csvs_of(package)[0]:
            entry = csv_named(catalogs, package, csv.name, csv.version)
            entry = entry._replace(requires=csv.requires, release=csv.release, replaces=csv.replaces)
            residents[package] = Resident(package, entry, None)
    for operator in namespace.operators.values():
        package, subscription = operator.package, operator.subscription
        present = residents[package].csv if package in residents else None
        for coming in operator.in_flight[:1]:
            present = csv_named(catalogs, package, coming.name, coming.version)
        pin = operator.pin._replace(
            channel=subscription.channel,
            source=subscription.source,
            source_namespace=subscription.source_namespace,
        )
        residents[package] = Resident(package, present, pin, live=subscription)
    return list(residents.values())
