"""Builds and changes the snapshots of a dry run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.installed import running_csv
from operators_installer.decision import guard
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Catalog, CatalogKey, Csv, Group, Guard, Pin, Snapshot, Subscription

# Timestamps compare as text. These are later than any in a cluster.
SYNC_TIME, AFTER_THE_SYNC = "9998", "9999"
RESOLUTION_FAILED = "ResolutionFailed"
EMPTY = Snapshot((), (), (), {}, (Group("group", fails_forward=False),))
_NEW_SUBSCRIPTION, _NEW_CSV = parse.subscription({}), parse.csv({})


class Manifests(dict[CatalogKey, Catalog]):
    """What the Jobs would read of any package. A catalog that the user gives outranks the `others`."""

    def __init__(self, catalogs: Catalogs, others: Mapping[CatalogKey, Catalog]) -> None:
        self._catalogs, self._others = catalogs, others

    def __contains__(self, key: object) -> bool:
        return True

    def __missing__(self, key: CatalogKey) -> Catalog:
        if key.source in self._catalogs:
            return self.setdefault(key, self._catalogs.manifest(key.source, key.package))
        return self._others.get(key, Catalog({}))


def subscription_for(pin: Pin, present: Subscription | None = None) -> Subscription:
    """As a sync of this pin leaves it."""
    source = pin.source or "", pin.source_namespace or ""
    new = _NEW_SUBSCRIPTION._replace(name=pin.subscription_name, healthy_catalogs=(source,))
    return (present or new)._replace(
        package=pin.subscription,
        channel=pin.channel or "",
        source=source[0],
        source_namespace=source[1],
        manual=pin.manual,
        starting_csv=pin.csv,
        spec_changed=SYNC_TIME,
    )


def synced(snapshot: Snapshot, pins: Sequence[Pin]) -> Snapshot:
    """With these pins, and with the chart's Subscription for each that is new or changed."""
    changed = [pin for pin in set(pins) - set(snapshot.pins) if not pin.foreign]
    subscriptions = {each.name: each for each in snapshot.subscriptions}
    for pin in sorted(changed, key=lambda each: each.subscription):
        subscriptions[pin.subscription_name] = subscription_for(pin, subscriptions.get(pin.subscription_name))
    snapshot = snapshot._replace(subscriptions=tuple(subscriptions.values()), pins=tuple(pins))
    return without_failures_of(snapshot, (subscriptions[pin.subscription_name] for pin in changed))


def with_running(snapshot: Snapshot, entries: Iterable[Entry]) -> Snapshot:
    """These CSVs run, each named by its package's Subscription, and under a guard if its pin is held."""
    running = {each.package: each for each in entries}
    held = {pin.subscription: pin for pin in snapshot.pins if pin.hold and pin.manual}
    snapshot = snapshot._replace(csvs=(*snapshot.csvs, *map(running_csv, running.values())))
    for subscription in snapshot.subscriptions:
        if entry := running.get(subscription.package):
            snapshot = with_subscription(snapshot, at_rest_on(subscription, entry.name))
        if entry and entry.version and entry.package in held and (bounds := guard.at_rest(entry.semver)):
            marks = Guard(entry.name, str(bounds.ceiling), subscription.uid)
            snapshot = with_guard(snapshot, subscription, marks, bounds.version_range)
    return snapshot


def at_rest_on(subscription: Subscription, csv_name: str) -> Subscription:
    return subscription._replace(installed_csv=csv_name, current_csv=csv_name, state="AtLatestKnown")


def with_subscription(snapshot: Snapshot, new: Subscription) -> Snapshot:
    others = (each for each in snapshot.subscriptions if each.name != new.name)
    return snapshot._replace(subscriptions=(*others, new._replace(alias="")))


def with_each_subscription(snapshot: Snapshot, change: Callable[[Subscription], Subscription]) -> Snapshot:
    return snapshot._replace(
        subscriptions=tuple(map(change, snapshot.subscriptions)),
        handovers=tuple(map(change, snapshot.handovers)),
    )


def with_csv(snapshot: Snapshot, new: Csv) -> Snapshot:
    return snapshot._replace(csvs=(*(each for each in snapshot.csvs if each.name != new.name), new))


def without_csvs(snapshot: Snapshot, csv_names: Iterable[str]) -> Snapshot:
    gone = set(csv_names)
    return snapshot._replace(csvs=tuple(each for each in snapshot.csvs if each.name not in gone))


def with_guard(snapshot: Snapshot, held: Subscription, marks: Guard, version_range: str) -> Snapshot:
    requires = ((held.package, version_range),)
    return with_csv(
        snapshot, _NEW_CSV._replace(name=names.guard_name(held.key), guard=marks, requires=requires)
    )


def without_plans(snapshot: Snapshot, plan_names: Iterable[str]) -> Snapshot:
    """OLM resets the Subscriptions that waited for one of them."""
    gone = set(plan_names)

    def reset(each: Subscription) -> Subscription:
        return each._replace(plan="", current_csv=each.installed_csv, state="") if each.plan in gone else each

    plans = tuple(each for each in snapshot.plans if each.name not in gone)
    return with_each_subscription(snapshot._replace(plans=plans), reset)


def unresolved(snapshot: Snapshot) -> Snapshot:
    """Without OLM's offers and complaints, for when those no longer prove anything."""
    snapshot = without_plans(snapshot, (each.name for each in snapshot.plans if each.pending))
    return with_each_subscription(snapshot, lambda each: each._replace(conditions=()))


def with_complaint(subscription: Subscription, kind: str, message: str) -> Subscription:
    """With this condition of OLM's, or without it if the message is empty."""
    others = [each for each in subscription.conditions if each.get("type") != kind]
    new = [{"type": kind, "status": "True", "message": message}] if message else []
    return subscription._replace(conditions=(*others, *new))


def without_catalog_sources(snapshot: Snapshot, is_missing: Callable[[Subscription], bool]) -> Snapshot:
    def noticed(each: Subscription) -> Subscription:
        is_known = (
            each.complaint("CatalogSourcesUnhealthy") and each.catalog_source not in each.healthy_catalogs
        )
        if is_known or not is_missing(each):
            return each
        words = f"targeted catalogsource {each.source_namespace}/{each.source} missing"
        return with_complaint(
            each._replace(healthy_catalogs=(), foreseen=True), "CatalogSourcesUnhealthy", words
        )

    return with_each_subscription(snapshot, noticed)


def without_failures_of(snapshot: Snapshot, changed: Iterable[Subscription]) -> Snapshot:
    """OLM will resolve again, so a failure that names what has changed no longer proves anything."""
    if not any(each.complaint(RESOLUTION_FAILED) for each in snapshot.subscriptions):
        return snapshot
    words = {word for each in changed for word in (each.name, each.package, each.installed_csv) if word}

    def still_holds(condition: Json) -> bool:
        message = fields.text(condition, "message").replace("/", " ")
        named = (word.strip(",.:;'\"()") for word in message.split())
        is_about_them = any(each in words or each.partition(".v")[0] in words for each in named)
        return condition.get("type") != RESOLUTION_FAILED or not is_about_them

    return with_each_subscription(
        snapshot, lambda each: each._replace(conditions=tuple(filter(still_holds, each.conditions)))
    )
