"""What each of the approver's actions does to a snapshot."""

from __future__ import annotations

from operators_installer.cli.dry_run import snapshots
from operators_installer.olm import names, writes
from operators_installer.olm.model import Snapshot, Subscription


def applied(snapshot: Snapshot, action: writes.Action) -> Snapshot:
    if isinstance(action, writes.Wake):
        return snapshot
    if isinstance(action, writes.Approve):
        approved = action.plan._replace(approved=True, phase="Installing")
        return snapshot._replace(
            plans=tuple(approved if each is action.plan else each for each in snapshot.plans)
        )
    if isinstance(action, writes.Replan):
        return snapshots.without_plans(snapshot, (each.name for each in action.plans))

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
    if isinstance(action, writes.RemoveGuard):
        return snapshots.without_csvs(snapshot, [action.guard.name])
    snapshot = _annotated(snapshot, subscription, action.notes)
    return snapshots.without_csvs(snapshot, (each.name for each in action.csvs))


def _annotated(snapshot: Snapshot, subscription: Subscription, changes: dict[str, str | None]) -> Snapshot:
    annotations = {key: value for key, value in {**subscription.annotations, **changes}.items() if value}
    return snapshots.with_subscription(snapshot, subscription._replace(annotations=annotations))
