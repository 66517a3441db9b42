"""What OLM does to a snapshot: it carries out approved plans at once, and resolves when asked."""

from __future__ import annotations

from operators_installer.cli.catalog.entries import Entry, Unordered
from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.install_modes import lack_of_support
from operators_installer.cli.dry_run.installed import running_csv
from operators_installer.cli.dry_run.offers import Offers
from operators_installer.cli.dry_run.snapshots import AFTER_THE_SYNC, RESOLUTION_FAILED
from operators_installer.cli.dry_run.solver import Unsatisfiable
from operators_installer.decision.assess import diagnose
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Csv, Pin, Plan, PlannedCsv, Snapshot, Subscription

UNSUPPORTED_GROUP = "UnsupportedOperatorGroup"
_KEPT_PLANS = 5


def settled(
    snapshot: Snapshot, offers: Offers, install_modes: frozenset[str]
) -> tuple[Snapshot, list[Entry]]:
    """The namespace once all that is under way has ended, and the bundles that were installed for it."""
    csvs, arrived = {each.name: each for each in snapshot.csvs if not each.deleting}, []
    returned_to = {each.starting_csv for each in snapshot.handovers}
    for planned in (csv for plan in snapshot.plans if plan.in_flight for csv in plan.csvs):
        if planned.name in csvs and planned.name in returned_to:
            arrived.append(offers.entry_for(planned))
        elif planned.name not in csvs:
            arrived.append(offers.entry_for(planned))
            csvs[planned.name] = running_csv(arrived[-1])
        if planned.is_new_dependency and all(
            each.package != planned.package for each in snapshot.subscriptions
        ):
            snapshot = snapshots.with_subscription(snapshot, _subscription_to(offers.entry_for(planned)))
    started = [_started(each, install_modes) for each in csvs.values()]
    present = csvs.keys() - {each.replaces for each in started if each.running and not each.hidden}

    def recorded(each: Subscription) -> Subscription:
        return snapshots.at_rest_on(each, each.current_csv) if each.current_csv in present else each

    snapshot = snapshot._replace(
        plans=tuple(map(_completed, snapshot.plans)),
        csvs=tuple(each for each in started if each.name in present),
    )
    return snapshots.with_each_subscription(snapshot, recorded), arrived


def resolved(namespace: Namespace, offers: Offers) -> Snapshot:
    """The namespace with OLM's next InstallPlan, or with its words for why there is none."""
    snapshot, failure, plan = namespace.snapshot, "", []
    if not _may_resolve(namespace):
        return snapshot
    try:
        plan = offers.next_plan(namespace)
    except (Unsatisfiable, Unordered) as error:
        failure = str(error)
    offered = {each.package: each.name for each in plan}
    generation = 1 + max((each.generation for each in snapshot.plans), default=0)
    name = f"next-{generation}"

    def answered(each: Subscription) -> Subscription:
        each = snapshots.with_complaint(each, RESOLUTION_FAILED, failure)
        each = each._replace(last_updated=AFTER_THE_SYNC, foreseen=each.foreseen or bool(failure))
        if offered.get(each.package, each.current_csv) == each.current_csv:
            return each
        return each._replace(
            current_csv=offered[each.package], state="UpgradePending", plan=name, plan_generation=generation
        )

    snapshot = snapshots.with_each_subscription(snapshot, answered)
    is_news = any(each.plan == name for each in (*snapshot.subscriptions, *snapshot.handovers))
    has_only_dependencies = plan and not any(map(namespace.subscribers, offered))
    if not (is_news or has_only_dependencies):
        return snapshot
    csvs = tuple(_planned(each, is_new_dependency=not namespace.subscribers(each.package)) for each in plan)
    approved = namespace.approves_itself
    phase = "Installing" if approved else "RequiresApproval"
    owners = frozenset(each.uid for each in snapshot.handovers)
    new = Plan(name, name, "", generation, AFTER_THE_SYNC, approved, phase, "", csvs, owners, foreseen=True)
    return snapshot._replace(plans=(new, *namespace.plans[: _KEPT_PLANS - 1]))


def _may_resolve(namespace: Namespace) -> bool:
    """False also while a failure that the cluster has shown stands: the offers may not know its cause."""
    subscriptions = [*namespace.subscriptions, *namespace.snapshot.handovers]
    is_waiting = bool(subscriptions) and all(
        each.state == "UpgradePending" and each.plan for each in subscriptions
    )
    has_failed = any(each.complaint("BundleUnpackFailed") for each in subscriptions) or any(
        each.failure.text and not (each.subscription.foreseen or diagnose.failure_is_over(each))
        for each in namespace.operators.values()
    )
    is_stopped = diagnose.group_problem(namespace.groups_if_read) or diagnose.namespace_wedged(namespace)
    # Until it is hidden, a CSV and its handover's target contend for the package.
    is_contended = any(each.handover and not each.hidden_csvs for each in namespace.in_handover)
    return not (is_waiting or has_failed or is_stopped or is_contended)


def _started(csv: Csv, install_modes: frozenset[str]) -> Csv:
    if lack := lack_of_support(csv, install_modes):
        return csv._replace(phase="Failed", reason=UNSUPPORTED_GROUP, message=lack)
    if csv.running or csv.guard or csv.phase == "Replacing":
        return csv
    is_mended = csv.reason == UNSUPPORTED_GROUP and csv.install_modes and install_modes
    if is_mended or not diagnose.csv_not_running(csv).is_problem:
        return csv._replace(phase="Succeeded", reason="")
    return csv


def _completed(plan: Plan) -> Plan:
    return plan._replace(phase="Complete") if plan.in_flight else plan


def _planned(entry: Entry, is_new_dependency: bool) -> PlannedCsv:
    identity = entry.name, entry.package, entry.version, entry.replaces
    return PlannedCsv(*identity, ("", ""), is_new_dependency, created=False, release=entry.release)


def _subscription_to(dependency: Entry) -> Subscription:
    """As OLM makes it."""
    pin = Pin(
        dependency.package,
        dependency.name,
        manual=False,
        channel=dependency.channel,
        source=dependency.catalog,
    )
    name = f"{dependency.package}-{dependency.channel}-{dependency.catalog}"
    return snapshots.subscription_for(pin)._replace(name=name, current_csv=dependency.name)
