"""What the approver should do next in a namespace. Only the approver and `plan` ask here."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from operators_installer.decision import guard
from operators_installer.decision.act import handover, repairs
from operators_installer.decision.act.guards import guard_actions
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess import dead_ends, diagnose
from operators_installer.decision.assess.planning import content
from operators_installer.decision.gate import (
    Judgement,
    Move,
    judge_handover_plan,
    judge_pending_plans,
    moved_by,
)
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.pacing import Cause
from operators_installer.decision.phases import Phase, Stage, State, refused
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.writes import Approve, Declare


def next_actions(namespace: Namespace, states: Mapping[str, State]) -> list[Proposal]:
    """The proposals, in order, for the operators in `states`: those that the Job serves, by Subscription.

    Guards come first, and no plan is approved while the guard of an operator that it moves is wrong.
    """
    proposals = guard_actions(namespace, states)
    unguarded = {each.subscription for each in proposals if each.cause is not Cause.BOUND_IS_ABANDONED}
    for name, state in sorted(states.items()):
        ours = namespace.operators.get(name)
        if ours and (declaration := _record_pin(ours)):
            proposals.append(declaration)
        if not ours or name in unguarded:
            continue
        proposal = _own_action(ours, state)
        if proposal and isinstance(proposal.action, Approve):
            moved = {each.name for each, _ in moved_by(namespace, proposal.action.plan)}
            proposal = (
                None if moved & unguarded else _delayed_for_neighbours(namespace, proposal, moved, states)
            )
        check = repairs.recheck(ours) if state.phase.stage in (Stage.DEAD_END, Stage.CONFLICT) else None
        proposals += filter(None, (proposal, check))
    return sorted(proposals, key=lambda each: list(Cause).index(each.cause))


def undo_actions(namespace: Namespace, subscriptions: Collection[str]) -> list[Proposal]:
    """What is next in undoing the open handovers of these operators, for a pod that is on its way out."""
    undone = [each for each in namespace.in_handover if each.name in subscriptions and each.may_hand_over]
    states = {each.name: refused(Reason.HANDOVER_UNDONE, "") for each in undone}
    return [each for each in next_actions(namespace, states) if each.subscription in states]


def _own_action(ours: Operator, state: State) -> Proposal | None:
    """The action that its phase calls for, guards and neighbours aside."""
    if ours.has_open_handover and state.phase.stage is not Stage.HANDOVER:
        return handover.undo(ours) if ours.may_hand_over else None
    propose = _BY_PHASE[state.phase]
    return propose(ours, state) if propose and not ours.differences else None


def _delayed_for_neighbours(
    namespace: Namespace, approval: Proposal, moved: set[str], states: Mapping[str, State]
) -> Proposal:
    """The approval, delayed if the plan lacks others: one installed early can block the rest."""
    # A foreign Subscription may appear only once this plan has installed its owner.
    not_expected = moved | {
        name for name, pin in namespace.pins.items() if pin.foreign and name not in namespace.operators
    }
    is_partial = any(
        state.phase.stage in (Stage.UNSTARTED, Stage.PLANNING)
        and not state.is_problem
        and name not in not_expected
        for name, state in states.items()
    )
    may_wait = is_partial and moved and approval.cause is Cause.PLAN_IS_GOOD
    return approval._replace(cause=Cause.PLAN_LACKS_OTHERS) if may_wait else approval


def _record_pin(ours: Operator) -> Proposal | None:
    """Writes a child's pin, or removes an earlier one that would outrank the chart's `startingCSV`."""
    stored = ours.subscription.annotations
    wanted = ours.pin.as_annotations() if ours.pin.foreign else {names.PIN: ""}
    changes = {key: value or None for key, value in wanted.items() if stored.get(key, "") != value}
    if not changes or ours.subscription.deleting:
        return None
    what = "Wrote the pin on" if ours.pin.foreign else "Took an earlier pin off"
    message = f"{what} Subscription {ours.subscription.name}, where other releases' approvers read it."
    return Proposal(
        Cause.PIN_IS_UNDECLARED, ours.name, Declare(ours.subscription, changes), message, wakes=False
    )


def _judgement(ours: Operator, state: State) -> Judgement:
    return next(each for each in judge_pending_plans(ours) if each.plan.name == state.subject)


def _approval(ours: Operator, judgement: Judgement) -> Proposal:
    moved = (ours, *(each for each, _ in moved_by(ours.namespace, judgement.plan)))
    cause = Cause.PLAN_IS_GOOD
    if any(each.may_leave_a_broken_csv and not each.handover for each in moved):
        cause = Cause.PLAN_LEAVES_A_BROKEN_CSV
    elif judgement.unconfirmed:
        cause = Cause.PLAN_IS_UNCONFIRMED
    elif judgement.move is Move.HANDOVER:
        cause = Cause.PLAN_HAS_ITS_EDGE
    pins = sorted({each.pin.csv for each in moved if each.is_of_this_release and each.pin.manual})
    origins = tuple(each.handover.origin for each in ours.namespace.in_handover if each.handover)
    message = f"Approved InstallPlan {judgement.plan.name}, which installs {content(judgement)}."
    action = Approve(judgement.plan, tuple(pins), origins=origins)
    return Proposal(cause, ours.name, action, message, wakes=False)


def _approve_handover(ours: Operator, state: State) -> Proposal | None:
    judgement = judge_handover_plan(ours)
    return _approval(ours, judgement) if judgement else None


def _replace_stale_plan(ours: Operator, state: State) -> Proposal | None:
    """Deletes a wrong plan if it can, as a superseded one stays open to approval by hand."""
    judgement = _judgement(ours, state)
    plan, why = judgement.plan, judgement.stale
    if not why:
        return repairs.supersede_plan(ours, plan, judgement.predates, Cause.PLAN_IS_OLD)
    deletion = repairs.delete_plans(ours, [plan], why, Cause.PLAN_IS_STALE)
    return deletion or repairs.supersede_plan(ours, plan, why, Cause.PLAN_MUST_STAY)


def _retry_failed_plan(ours: Operator, state: State) -> Proposal | None:
    plan, planned = next(each for each in ours.planned if each[0].name == state.subject)
    if any(csv.name == planned.name for csv in ours.csvs):
        return None
    unused = [] if any(each.created for each in plan.csvs) else [plan]
    deletion = repairs.delete_plans(ours, unused, "it failed before it created its CSV", Cause.PLAN_FAILED)
    return deletion or repairs.reset(ours, Cause.FAILED_PLAN_MUST_STAY)


def _reset_status(ours: Operator, state: State) -> Proposal | None:
    return repairs.reset(ours, Cause.STATUS_IS_OUTDATED if ours.was_removed else Cause.STATUS_LEADS_NOWHERE)


def _adopt(ours: Operator, state: State) -> Proposal | None:
    if len(ours.csvs) > 1 or not ours.subscription.last_updated:
        return None
    cause = Cause.CSV_IS_ORPHANED if state.phase is Phase.ORPHANED else Cause.CSV_IS_UNRECORDED
    return repairs.adopt(ours, state.subject, cause)


def _ask_for_a_plan(ours: Operator, state: State) -> Proposal | None:
    subscription = ours.subscription
    if ours.installed and (dead_ends.is_blamed(ours) or dead_ends.finds_nothing_newer(ours)):
        # The verdict is older than the values, and OLM writes nothing when it comes to the same one.
        return repairs.reset(ours, Cause.STATUS_LEADS_NOWHERE)
    if ours.installed and ours.pin.hold and guard.leaves_olm_the_choice(ours):
        return repairs.wake(ours, Cause.OLM_CHOOSES_AT_RANDOM)
    # After its plan is deleted a Subscription has no state.
    was_reset = not subscription.state and subscription.plan_generation > 0
    if was_reset and ours.installed and not (subscription.current_csv or ours.pin.hold):
        # If OLM has no other plan to make, it gets none back until the status names a CSV again.
        return repairs.reset(ours, Cause.STATUS_LEADS_NOWHERE)
    if was_reset or diagnose.failure_is_over(ours):
        return repairs.wake(ours, Cause.OLM_WILL_NOT_GO_ON)
    return repairs.wake(ours, Cause.OLM_MISSED_THE_GUARD if ours.is_lifted else Cause.OLM_IS_QUIET)


def _after_approval(ours: Operator, state: State) -> Proposal | None:
    return (
        handover.clear_up(ours)
        or (_clear_old_offers(ours) if ours.pin.hold else None)
        or _approve_own_plan(ours)
        or _see_a_reset_last(ours)
    )


def _see_a_reset_last(ours: Operator) -> Proposal | None:
    """Keeps the approver until OLM has set the state again. An older resolution could yet undo the reset."""
    subscription = ours.subscription
    is_unread = (
        not subscription.state and subscription.installed_csv == subscription.current_csv == ours.pin.csv
    )
    return repairs.wake(ours, Cause.OLM_IS_QUIET) if is_unread else None


def _clear_old_offers(ours: Operator) -> Proposal | None:
    """Clears away what OLM planned before the guard was there."""
    subscription, pin = ours.subscription, ours.pin.csv
    pending = judge_pending_plans(ours)
    offers = [each for each in pending if each.csv.name != pin]
    stale = [each for each in offers if each.stale]
    # If ours does not expect the pin yet, OLM is about to point it at the pin's plan.
    waiting = (
        each for each in ours.namespace.subscriptions if each != subscription or each.current_csv == pin
    )
    awaited = {each.plan for each in waiting}
    latest = max((plan.generation for plan, _ in ours.planned if plan.approved), default=0)
    superseded = [
        each.plan for each in pending if each.plan.name not in awaited and each.plan.generation < latest
    ]
    # Until OLM has recorded the later plan, it may write back a reference to the earlier one.
    cause = Cause.PLAN_IS_SUPERSEDED if subscription.plan_generation >= latest else Cause.PLAN_MAY_BE_NAMED
    deletion = repairs.delete_plans(
        ours, [each.plan for each in stale], stale[0].stale if stale else "", Cause.PLAN_IS_STALE
    ) or repairs.delete_plans(ours, superseded, "a later plan has superseded it", cause)
    if deletion:
        return deletion
    is_settled = ours.installed and subscription.installed_csv == pin and len(ours.csvs) == 1
    if not is_settled or len(offers) > len(stale) or guard.later_twins(ours):
        return None  # OLM is still installing, or offers a twin, which no guard can stop
    if subscription.current_csv != pin:
        return repairs.reset(ours, Cause.STATUS_IS_OUTDATED)
    return repairs.wake(ours, Cause.OLM_WILL_NOT_GO_ON) if subscription.state != "AtLatestKnown" else None


def _approve_own_plan(ours: Operator) -> Proposal | None:
    """Approves our plan after a neighbour's has installed the pin, since Argo CD waits for it."""
    for plan, csv in ours.planned:
        if plan.pending and plan.name == ours.subscription.plan and csv.name == ours.pin.csv:
            own = judge_pending_plans(ours)[0]
            return _approval(ours, own) if own.approvable and own.move is Move.TO_PIN else None
    return None


# Every phase must be here.
_BY_PHASE: dict[Phase, Callable[[Operator, State], Proposal | None] | None] = {
    Phase.AWAITING_INSTALL_PLAN: _ask_for_a_plan,
    Phase.AWAITING_UPGRADE_PLAN: _ask_for_a_plan,
    Phase.APPROVABLE: lambda ours, state: _approval(ours, _judgement(ours, state)),
    Phase.INSTALLING_PIN: _after_approval,
    Phase.RUNNING: _after_approval,
    Phase.STALE_PLAN: _replace_stale_plan,
    Phase.FAILED_PLAN: _retry_failed_plan,
    Phase.MISDIRECTED: _reset_status,
    Phase.UNRECORDED: _adopt,
    Phase.ORPHANED: _adopt,
    Phase.INSTALLING_STEP: lambda ours, _: handover.clear_up(ours),
    **dict.fromkeys((Phase.TO_DOWNGRADE, Phase.TO_GO_BACK, Phase.TO_REINSTALL), handover.begin),
    **dict.fromkeys((Phase.HANDOVER_ASKING, Phase.HANDOVER_BLOCKED), handover.ask),
    Phase.HANDOVER_PLANNED: handover.prepare,
    Phase.HANDOVER_READY: _approve_handover,
    Phase.HANDOVER_APPROVED: handover.finish,
    Phase.IN_A_CIRCLE: lambda ours, _: handover.clear_edge(ours),
    **dict.fromkeys((Phase.HANDOVER_UNSEEN, Phase.HANDOVER_OUTDATED, Phase.HANDOVER_STRANDED)),
    **dict.fromkeys((Phase.NO_SUBSCRIPTION, Phase.AWAITING_UPDATE, Phase.DIFFERS, Phase.UNSEEN)),
    **dict.fromkeys((Phase.AWAITING_OWNER, Phase.AWAITING_GUARD, Phase.AWAITING_NEIGHBOUR)),
    **dict.fromkeys((Phase.AWAITING_HANDOVER, Phase.UNGUARDED, Phase.UNPINNED, Phase.UNADOPTABLE)),
    **dict.fromkeys((Phase.NO_OFFER, Phase.NO_PATH, Phase.CONFLICT, Phase.REINSTALL_BLOCKED)),
    **dict.fromkeys((Phase.STUCK, Phase.NOT_IN_CATALOG, Phase.REFUSED)),
    **dict.fromkeys((Phase.LOCKED_OUT, Phase.SUPERSEDED)),
}
