"""What each of the approver's actions does to a snapshot."""

from __future__ import annotations

from operators_installer.cli.dry_run import snapshots
from operators_installer.olm import handover, names, parse, writes
from operators_installer.olm.model import Plan, Snapshot, Subscription

_OF_A_HANDOVER = (
    *(handover.Begin, handover.Hide, handover.Reveal, handover.SetReplaces, handover.WriteEdge),
    *(handover.Expect, handover.Revive, handover.Retire, handover.End),
)


def applied(snapshot: Snapshot, action: writes.Action) -> Snapshot:
    if isinstance(action, writes.Wake):
        return snapshot
    if isinstance(action, writes.Approve):
        approved = action.plan._replace(
            approved=True, phase="Installing", approved_for=action.pins, handed_over_from=action.origins
        )
        return snapshot._replace(
            plans=tuple(approved if each is action.plan else each for each in snapshot.plans)
        )
    if isinstance(action, writes.Replan):
        return snapshots.without_plans(snapshot, (each.name for each in action.plans))
    if isinstance(action, _OF_A_HANDOVER):
        return _in_a_handover(snapshot, action)
    if isinstance(action, writes.Reset) and action.subscription.is_handover:
        reset = snapshots.at_rest_on(action.subscription, "")._replace(state="", plan="")
        return _with_handover(snapshot, reset)

    # An earlier action of the same batch may have changed it.
    subscription = next(each for each in snapshot.subscriptions if each.name == action.subscription.name)
    if isinstance(action, writes.Recheck):  # OLM comes to the same failure again
        checked = snapshots.with_complaint(subscription, names.RECHECKED, action.question)
        return snapshots.with_subscription(snapshot, checked)
    if isinstance(action, writes.Declare):
        return _annotated(snapshot, subscription, action.annotations)

    snapshot = snapshots.without_failures_of(snapshot, [subscription])
    subscription = next(each for each in snapshot.subscriptions if each.name == subscription.name)
    if isinstance(action, writes.Reset):
        reset = snapshots.at_rest_on(subscription, action.csv or "")._replace(state="", plan="")
        return snapshots.with_subscription(
            snapshot, snapshots.with_complaint(reset, snapshots.RESOLUTION_FAILED, "")
        )
    if isinstance(action, writes.SetGuard):
        return snapshots.with_guard(snapshot, action.subscription, action.guard, action.version_range)
    if isinstance(action, writes.RestGuard):
        guard = next(each for each in snapshot.csvs if each.name == names.guard_name(action.subscription.key))
        return snapshots.with_csv(
            snapshot, guard._replace(requires=((subscription.package, action.version_range),))
        )
    return snapshots.without_csvs(snapshot, [action.guard.name])


def _in_a_handover(snapshot: Snapshot, action: handover.HandoverAction) -> Snapshot:
    if isinstance(action, handover.Begin):
        own = action.subscription
        second = parse.subscription(action.manifest)
        # OLM leaves each plan's owners as they were, so an earlier handover's plan is not this one's.
        uid = f"{second.name}-{max((each.generation for each in snapshot.plans), default=0)}"
        second = second._replace(uid=uid, namespace=own.namespace, last_updated=snapshots.AFTER_THE_SYNC)
        return _with_handover(snapshots.without_failures_of(snapshot, [own]), second._replace(foreseen=True))
    if isinstance(action, handover.Expect):
        expecting = action.subscription._replace(
            plan=action.plan.name,
            current_csv=action.target,
            installed_csv=action.installed,
            state="UpgradePending",
        )
        return (_with_handover if expecting.is_handover else snapshots.with_subscription)(snapshot, expecting)
    if isinstance(action, handover.End):
        ended = action.handover.subscription.name
        return snapshot._replace(handovers=tuple(each for each in snapshot.handovers if each.name != ended))
    if isinstance(action, handover.WriteEdge):
        edged = action.csv._replace(replaces=action.replaces, edge_places=())

        def with_edge(plan: Plan) -> Plan:
            csvs = tuple(edged if each == action.csv else each for each in plan.csvs)
            return plan._replace(csvs=csvs) if plan.name == action.plan.name else plan

        return snapshot._replace(plans=tuple(map(with_edge, snapshot.plans)))
    if isinstance(action, handover.SetReplaces):
        return snapshots.with_csv(snapshot, action.csv._replace(replaces=action.replaces))
    if isinstance(action, handover.Revive):
        return snapshots.with_csv(snapshot, action.csv._replace(phase="Pending", reason=""))
    if isinstance(action, handover.Retire):
        return snapshots.without_csvs(snapshot, [action.csv.name])
    for csv in action.csvs:
        snapshot = snapshots.with_csv(snapshot, csv._replace(hidden=isinstance(action, handover.Hide)))
    return snapshot


def _with_handover(snapshot: Snapshot, new: Subscription) -> Snapshot:
    return snapshot._replace(handovers=(*(each for each in snapshot.handovers if each.name != new.name), new))


def _annotated(snapshot: Snapshot, subscription: Subscription, changes: dict[str, str | None]) -> Snapshot:
    annotations = {key: value for key, value in {**subscription.annotations, **changes}.items() if value}
    return snapshots.with_subscription(snapshot, subscription._replace(annotations=annotations))
