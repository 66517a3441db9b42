"""The steps of a handover, of its undo, and of clearing up after it. Each follows from what is stored."""

from __future__ import annotations

from operators_installer.decision.act import repairs
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess import handover_start
from operators_installer.decision.assess.handover import closes_a_circle, lacks_its_edge, unaware_of
from operators_installer.decision.gate import judge_handover_plan, may_be_deleted
from operators_installer.decision.namespace import Operator
from operators_installer.decision.pacing import Cause
from operators_installer.decision.phases import Phase, State
from operators_installer.olm.handover import (
    Begin,
    End,
    Expect,
    Handover,
    Hide,
    Retire,
    Reveal,
    Revive,
    SetReplaces,
    Way,
    WriteEdge,
)
from operators_installer.olm.model import Csv, Plan
from operators_installer.olm.writes import Action, Replan, Reset


def begin(ours: Operator, state: State) -> Proposal:
    origin, target, way, cause = ours.csvs[0], ours.pin.csv, Way.DOWN, Cause.CSV_IS_TOO_NEW
    passed_over = ""
    if state.phase is Phase.TO_REINSTALL:
        between = handover_start.listed_between(ours, ours.installed_version, ours.pin_version())
        listed = ", ".join(between) or "no version that the channel lists"
        way, cause = Way.UP, Cause.NO_UPGRADE_EXISTS
        passed_over = f" OLM has no upgrade to it, so this passes over {listed}."
    elif fallback := handover_start.fallback_of(ours):
        target, way = fallback.name, Way.BACK
        is_unwanted = target == ours.pin.csv or ours.seems_past_pin(origin)
        if not ours.namespace.in_handover:  # else a neighbour's is waiting for this one
            cause = Cause.UPGRADE_IS_UNWANTED if is_unwanted else Cause.UPGRADE_HANGS
    channel = handover_start.channel_with(ours, target) or ""
    action = Begin(ours.subscription, way, origin, target, channel, ours.namespace.snapshot.run)
    message = f"Beginning a handover from {origin.name} to {target}.{passed_over}"
    return Proposal(cause, ours.name, action, message, wakes=False)


def ask(ours: Operator, state: State) -> Proposal | None:
    """Has OLM plan the target."""
    handover, judgement = ours.handover, judge_handover_plan(ours)
    if not handover or ours.guard or any(plan.approved for plan, _ in ours.handover_plans):
        return None
    if visible := tuple(csv for csv in ours.csvs if not (csv.hidden or csv.deleting)):
        message = f"Hid {_listed(visible)} from OLM's resolver, which restarts the operator's pods."
        return Proposal(Cause.HANDOVER_CAN_GO_ON, ours.name, Hide(visible), message)
    if judgement and not (judgement.stale or judgement.predates or judgement.blockers):
        return None
    # OLM plans again only for a Subscription that does not expect the target yet.
    if handover.subscription.current_csv and (not judgement or judgement.stale or judgement.predates):
        message = f"Had OLM make a new plan for {handover.target}."
        return Proposal(Cause.STATUS_IS_OUTDATED, ours.name, Reset(handover.subscription, None), message)
    if handover.subscription.complaint("BundleUnpacking"):
        return None
    return repairs.wake(ours, Cause.OLM_MISSED_THE_GUARD if ours.failure.text else Cause.OLM_IS_QUIET)


def prepare(ours: Operator, state: State) -> Proposal | None:
    """Makes the plan an ordinary upgrade. The CSV is revealed last, so that nothing else disturbs it."""
    handover, judgement, origin = ours.handover, judge_handover_plan(ours), ours.csvs[0]
    if not (handover and judgement):
        return None
    plan, csv = judgement.plan, judgement.csv
    if expectation := _expect(ours, handover, plan):
        return expectation
    if closes_a_circle(ours, handover):
        return _step(ours, SetReplaces(origin, ""), f"Cleared the `replaces` of {origin.name}.")
    if lacks_its_edge(handover, csv):
        message = f"Wrote into InstallPlan {plan.name} that {csv.name} replaces {origin.name}."
        return _step(ours, WriteEdge(plan, csv, origin.name), message)
    return _reveal(ours, Cause.HANDOVER_CAN_GO_ON)


def finish(ours: Operator, state: State) -> Proposal | None:
    """After the approval."""
    handover = ours.handover
    target = ours.csv_named(handover.target) if handover else None
    if not handover:
        return None
    if not target:  # a resolution that was under way may have written back an older status
        approved = next(plan for plan, _ in ours.handover_plans if plan.in_flight)
        return _expect(ours, handover, approved)
    if revealing := _reveal(ours, Cause.HANDOVER_CAN_GO_ON):  # somebody else has approved the plan
        return revealing
    is_back = handover.way is Way.BACK
    if is_back and any(plan.in_flight for plan, _ in ours.handover_plans):
        return None
    own = ours.subscription
    # Argo CD would call it Degraded, if the plan that it names were deleted.
    names_a_spare_plan = any(plan.name == own.plan for plan in _deletable_plans(ours))
    if names_a_spare_plan or (is_back and (own.installed_csv, own.current_csv) != (target.name, target.name)):
        return repairs.reset_to(ours, target.name, Cause.STATUS_IS_OUTDATED)
    if own.installed_csv != target.name:
        return repairs.reset_to(ours, target.name, Cause.CSV_IS_UNRECORDED)
    is_linked = all(csv.name == target.replaces for csv in ours.csvs if csv is not target)
    if (is_back or not is_linked) and (step := _make_room(ours, target)):
        return step
    if is_back and len(ours.csvs) > 1:
        return None
    return _delete_plans(ours, Cause.HANDOVER_CAN_GO_ON) or _end(ours, handover, Cause.HANDOVER_IS_COMPLETE)


def undo(ours: Operator) -> Proposal | None:
    """The next step back. The second Subscription goes last: while it is there, OLM approves nothing."""
    handover, own, cause = ours.handover, ours.subscription, Cause.HANDOVER_IS_OFF
    if not handover or ours.hidden_csvs:
        return _reveal(ours, cause)
    installed = ours.installed.name if ours.installed else ""
    plans = _deletable_plans(ours)
    has_moved = (own.installed_csv, own.current_csv) != (installed, installed) or bool(plans and own.plan)
    if own.last_updated and has_moved:
        return repairs.reset_to(ours, installed, cause)
    if deletion := _delete_plans(ours, cause):
        return deletion
    for plan, csv in ours.handover_plans:
        if plan.pending and csv.replaces == handover.origin:
            message = (
                f"Took the edge out of InstallPlan {plan.name}, which a dependency's Subscription needs."
            )
            return Proposal(cause, ours.name, WriteEdge(plan, csv, ""), message, wakes=False)
    origin = ours.csv_named(handover.origin)
    if origin and handover.origin_replaces and not origin.replaces:
        message = f"Gave {origin.name} its `replaces` back."
        return Proposal(cause, ours.name, SetReplaces(origin, handover.origin_replaces), message, wakes=False)
    return _end(ours, handover, Cause.UNDO_IS_COMPLETE)


def clear_up(ours: Operator) -> Proposal | None:
    """What is left to do once the Subscription has the new CSV."""
    installed = ours.installed
    if not (installed and installed.replaces and ours.may_hand_over) or installed.deleting:
        return None
    previous = ours.csv_named(installed.replaces)
    if not previous:
        return clear_edge(ours) if installed.replaces in ours.handed_over_from else None
    plan = next((plan for plan, csv in ours.planned if plan.approved and csv.name == installed.name), None)
    is_held_back = installed.reason == "OperatorConditionNotUpgradeable"
    if previous.gives_way or is_held_back or not ours.is_on_its_route or (plan and plan.phase != "Complete"):
        return None
    message = f"Deleted {previous.name}, which does not run. Its Deployments stay, for {installed.name}."
    return Proposal(Cause.CSV_IS_IN_THE_WAY, ours.name, Retire(previous), message, wakes=False)


def clear_edge(ours: Operator) -> Proposal:
    installed = ours.csvs[0]
    message = f"Cleared the `replaces` of {installed.name}, so that {installed.replaces} can follow it."
    return Proposal(Cause.EDGE_IS_LEFT_OVER, ours.name, SetReplaces(installed, ""), message, wakes=False)


def _expect(ours: Operator, handover: Handover, plan: Plan) -> Proposal | None:
    unaware = unaware_of(plan, ours, handover)
    if not unaware:
        return None
    installed = handover.target if unaware.is_handover else handover.origin
    message = f"Had Subscription {unaware.name} expect {handover.target} from InstallPlan {plan.name}."
    return _step(ours, Expect(unaware, plan, handover.target, installed), message)


def _make_room(ours: Operator, target: Csv) -> Proposal | None:
    """Has the target take over from the package's other CSVs, oldest first.

    A deleted CSV takes its conversion webhooks along unless another `replaces` it. And in a group that fails
    forward, OLM crashes on a CSV that is Replacing with no successor.
    """
    others = [csv for csv in ours.csvs if csv is not target]
    if any(csv.deleting for csv in others):
        return None
    other = next((csv for csv in others if csv.name == target.replaces), others[-1] if others else None)
    if other and target.replaces != other.name:
        return _step(ours, SetReplaces(target, other.name), f"Made {target.name} replace {other.name}.")
    if target.phase == "Replacing" and (not other or other.replaces == target.name):
        return _step(ours, Revive(target), f"Had OLM take up {target.name} again.")
    if not other:
        return None
    message = f"Deleted {other.name}. Its Deployments stay, for {target.name}."
    return Proposal(Cause.CSV_IS_GIVEN_UP, ours.name, Retire(other), message, wakes=False)


def _step(ours: Operator, action: Action, message: str) -> Proposal:
    return Proposal(Cause.HANDOVER_CAN_GO_ON, ours.name, action, message, wakes=False)


def _reveal(ours: Operator, cause: Cause) -> Proposal | None:
    hidden = ours.hidden_csvs
    message = f"Revealed {_listed(hidden)} again, which restarts the operator's pods."
    is_last = not ours.handover
    return Proposal(cause, ours.name, Reveal(hidden), message, wakes=is_last) if hidden else None


def _deletable_plans(ours: Operator) -> tuple[Plan, ...]:
    """The pending ones for its target, which a person could otherwise approve."""
    target = ours.handover.target if ours.handover else ""
    pending = (plan for plan, csv in ours.planned if plan.pending and csv.name == target)
    return tuple(plan for plan in pending if may_be_deleted(ours.namespace, plan))


def _delete_plans(ours: Operator, cause: Cause) -> Proposal | None:
    plans = _deletable_plans(ours)
    message = f"Deleted InstallPlan {', '.join(plan.name for plan in plans)}, which was for the handover."
    return Proposal(cause, ours.name, Replan(plans), message, wakes=False) if plans else None


def _end(ours: Operator, handover: Handover, cause: Cause) -> Proposal:
    return Proposal(cause, ours.name, End(handover), f"Deleted Subscription {handover.subscription.name}.")


def _listed(csvs: tuple[Csv, ...]) -> str:
    return " and ".join(csv.name for csv in csvs)
