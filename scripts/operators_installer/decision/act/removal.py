"""What `deleteCSVOnUninstall` and `state: absent` may remove, and in which order."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from operators_installer.decision.dependencies import as_provider, concerns
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv, Pin, Subscription
from operators_installer.olm.properties import (
    Provider,
)


class Removal(NamedTuple):
    """What has yet to go of one operator."""

    guard: Csv | None
    subscriptions: list[Subscription]
    csvs: list[Csv]
    objection: Notice | None = None  # why its CSV stays


def csvs_of_the_release(ours: Operator, release: str) -> set[str]:
    """The pin, and both ends of the upgrades that the release began. Some may not exist, or not yet."""
    subscription = ours.subscription
    if ours.pin.csv:
        approved = (
            csv.name
            for plan, csv in ours.planned
            if plan.approved_by == release and subscription.uid in plan.owner_uids
        )
        brought = {ours.pin.csv, *approved}
    else:
        # An Automatic operator has whatever OLM has installed for this Subscription.
        brought = {csv.name for csv in ours.csvs if csv.created >= subscription.created}
        brought |= {csv.name for csv in ours.in_flight}
    for _ in ours.csvs:  # a group that fails forward can have a chain of them
        brought |= {csv.replaces for csv in ours.csvs if csv.name in brought and csv.replaces}
    return brought


def at_uninstall(namespace: Namespace, package: str, uid: str, csv_names: Collection[str]) -> Removal:
    """The Subscription with this UID, and those of the CSVs that no other Subscription has."""
    subscriptions = namespace.snapshot.subscriptions
    ours = [each for each in subscriptions if each.uid == uid]
    staying = {each.installed_csv for each in subscriptions if not (each.deleting or each in ours)}
    for _ in namespace.csvs_of(package):  # a CSV that is being replaced keeps its successor
        staying |= {csv.name for csv in namespace.csvs if csv.replaces and csv.replaces in staying}
    csvs = [csv for csv in namespace.csvs if csv.name in csv_names and csv.name not in staying]
    return Removal(_guard_of(namespace, package, {uid}), ours, csvs)


def _guard_of(namespace: Namespace, package: str, owner_uids: Collection[str]) -> Csv | None:
    found = namespace.guards.get(names.guard_name(package))
    return found if found and found.guard and found.guard.owner_uid in owner_uids else None


def of_the_absent(
    namespace: Namespace,
    pins: Sequence[Pin],
    is_ours: Callable[[Subscription], bool],
    describe: Callable[[Csv], Provider] = as_provider,
) -> dict[str, Removal]:
    """By package, for all of the namespace's operators with `state: absent`."""
    removals = {pin.subscription: _of_one_absent(namespace, pin, is_ours) for pin in pins}
    present = {csv.name: describe(csv) for csv in namespace.csvs if not csv.deleting}
    while True:  # one that stays keeps those that it needs
        going = {package: each for package, each in removals.items() if not each.objection}
        doomed = {csv.name for each in going.values() for csv in each.csvs}
        staying = {name: each for name, each in present.items() if name not in doomed}
        refused = {
            package: Removal(None, [], [], Notice(Reason.REMOVAL_BLOCKED, why))
            for package, removal in going.items()
            if (
                why := _who_needs(package, [present[c.name] for c in removal.csvs if not c.deleting], staying)
                or _unlisted_subscription(removal, pins)
            )
        }
        if not refused:
            return removals
        removals.update(refused)


def _of_one_absent(namespace: Namespace, pin: Pin, is_ours: Callable[[Subscription], bool]) -> Removal:
    package = pin.subscription
    subscriptions = [each for each in namespace.snapshot.subscriptions if each.package == package]
    ours = [each for each in subscriptions if each.name == pin.subscription_name and is_ours(each)]
    for each in subscriptions:
        if not (each in ours or each.deleting or names.GENERATED_BY in each.annotations):
            message = (
                f"{package} stays, as Subscription {each.name} is not this release's. "
                "To remove the operator, delete that and run the Jobs again."
            )
            guard = _guard_of(namespace, package, {own.uid for own in ours})
            return Removal(guard, ours, [], Notice(Reason.UNINSTALL_SKIPPED, message))
    unclaimed = (csv for csv in namespace.csvs if csv.name == pin.csv and not namespace.package_of(csv))
    csvs = [*namespace.csvs_of(package), *unclaimed]
    return Removal(namespace.guards.get(names.guard_name(package)), subscriptions, csvs)


def _unlisted_subscription(removal: Removal, pins: Sequence[Pin]) -> str:
    """Why a Subscription that OLM has made is in the way: only a child's Job may delete one of any name."""
    children = {pin.subscription for pin in pins if pin.foreign}
    listed = {pin.subscription_name for pin in pins}
    for each in removal.subscriptions:
        if not (each.name in listed or each.package in children or each.deleting):
            return (
                f"{each.package} stays, as it has Subscription {each.name}, which OLM made for a dependency. "
                "To remove both, set `createSubscription: false` on the operator."
            )
    return ""


def _who_needs(package: str, csvs: list[Provider], staying: dict[str, Provider]) -> str:
    needs = [
        f"{name} requires an operator {requirement}"
        for name, dependent in staying.items()
        for requirement in dependent.requirements
        if any(concerns(requirement, csv) for csv in csvs)
        and not any(map(requirement.is_met_by, staying.values()))
    ]
    fix = "Remove what needs it too, or take `state: absent` off until nothing does."
    return f"{package} stays, as {', and '.join(needs)}. {fix}" if needs else ""


def next_to_go(removals: Collection[Removal]) -> Sequence[Csv | Subscription]:
    """What must be gone before the rest is deleted. Empty when nothing is left.

    OLM installs again what a guard, a Subscription or another CSV asks for. And in a group that fails
    forward, OLM 0.46 panics on a CSV that is being replaced and has no successor.
    """
    guards = [each.guard for each in removals if each.guard]
    subscriptions = [subscription for each in removals for subscription in each.subscriptions]
    if guards or subscriptions:
        return [*guards, *subscriptions]
    csvs = {csv.name: csv for each in removals for csv in each.csvs}
    oldest = [csv for csv in csvs.values() if csv.replaces not in csvs] or list(csvs.values())
    required = [(csv.package, each) for csv in csvs.values() for each in as_provider(csv).requirements]
    unneeded = [
        csv
        for csv in oldest
        if not any(package != csv.package and concerns(each, as_provider(csv)) for package, each in required)
    ]
    return unneeded or oldest  # operators can need each other
