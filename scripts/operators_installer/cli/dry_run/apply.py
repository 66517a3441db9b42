"""A simulated namespace as the Jobs would read it, so that their own decision can be asked."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.dry_run.installed import Resident
from operators_installer.decision.guard import Bounds
from operators_installer.olm import names, parse
from operators_installer.olm.model import (
    Catalog,
    CatalogKey,
    Csv,
    Group,
    Guard,
    Pin,
    Plan,
    PlannedCsv,
    Snapshot,
    Subscription,
)

PLAN_NAME = "(next)"
_SYNCED, _RESOLVED = "1", "2"  # timestamps compare as text
_SUBSCRIPTION = parse.subscription({})._replace(
    state="AtLatestKnown", spec_changed=_SYNCED, last_updated=_RESOLVED
)
_CSV = parse.csv({"status": {"phase": "Succeeded"}})


def at_rest(
    residents: Collection[Resident],
    pins: Sequence[Pin],
    manifests: Mapping[str, Catalog],
    removed: Mapping[str, str],
) -> Snapshot:
    """`manifests` is by package, as is `removed`, which has the CSVs that went for a downgrade."""
    subscriptions = tuple(_subscription(each, each.pin, removed) for each in residents if each.pin)
    catalogs: dict[CatalogKey, Catalog] = {
        each.catalog_key: manifests.get(each.package, Catalog({})) for each in subscriptions
    }
    csvs = tuple(_csv(each.csv) for each in residents if each.csv)
    as_given = tuple(each if each.manual else each._replace(csv="") for each in pins)  # to the Jobs
    return Snapshot(subscriptions, (), csvs, catalogs, (Group("group", False),), as_given)


def with_guards(snapshot: Snapshot, bounds: Mapping[str, Bounds]) -> Snapshot:
    """`bounds` are by Subscription."""
    guards = (
        _CSV._replace(
            name=names.guard_name(held.name),
            guard=Guard(held.starting_csv, str(each.ceiling), held.uid),
            requires=((held.package, each.version_range),),
        )
        for held in snapshot.subscriptions
        if (each := bounds.get(held.name))
    )
    return snapshot._replace(csvs=(*snapshot.csvs, *guards))


def with_plan(snapshot: Snapshot, entries: Sequence[Entry]) -> Snapshot:
    if not entries:
        return snapshot
    subscribed, offers = (
        {each.package for each in snapshot.subscriptions},
        {each.package: each for each in entries},
    )
    csvs = tuple(
        PlannedCsv(
            each.name,
            each.package,
            each.version,
            each.replaces,
            ("", ""),
            each.package not in subscribed,
            False,
            each.release,
        )
        for each in entries
    )
    subscriptions = tuple(
        each._replace(
            plan=PLAN_NAME, plan_generation=1, current_csv=offers[each.package].name, state="UpgradePending"
        )
        if each.package in offers
        else each
        for each in snapshot.subscriptions
    )
    plan = Plan(PLAN_NAME, "", "", 1, _RESOLVED, False, "RequiresApproval", "", csvs)
    return snapshot._replace(subscriptions=subscriptions, plans=(plan,))


def with_failure(snapshot: Snapshot, words: str) -> Snapshot:
    conditions = ({"type": "ResolutionFailed", "status": "True", "message": words},)
    return snapshot._replace(
        subscriptions=tuple(each._replace(conditions=conditions) for each in snapshot.subscriptions)
    )


def _subscription(resident: Resident, pin: Pin, removed: Mapping[str, str]) -> Subscription:
    csv_name = resident.csv.name if resident.csv else ""
    source = pin.source or "", pin.source_namespace or ""
    owners = resident.live if pin.foreign else None
    annotations = {
        **pin.as_annotations(),
        names.PIN: pin.csv if pin.foreign else "",
        names.DOWNGRADED_FROM: removed.get(resident.package, ""),
    }
    return _SUBSCRIPTION._replace(
        name=pin.subscription,
        package=resident.package,
        channel=pin.channel or "",
        source=source[0],
        source_namespace=source[1],
        manual=owners.manual if owners else pin.manual,
        starting_csv=owners.starting_csv if owners else pin.csv,
        installed_csv=csv_name,
        current_csv=csv_name,
        healthy_catalogs=(source,),
        annotations=annotations,
    )


def _csv(entry: Entry) -> Csv:
    return _CSV._replace(
        name=entry.name,
        package=entry.package,
        version=entry.version,
        release=entry.release,
        replaces=entry.replaces,
        requires=entry.requires,
    )
