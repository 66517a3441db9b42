"""Brings the guards of a namespace to what its operators' phases call for."""

from __future__ import annotations

from collections.abc import Mapping

from operators_installer.decision import guard
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess import diagnose, foreign
from operators_installer.decision.gate import judge_pending_plans
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.pacing import Cause
from operators_installer.decision.phases import GuardRule, Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Guard, Subscription
from operators_installer.olm.versions import parse_version
from operators_installer.olm.writes import RemoveGuard, RestGuard, SetGuard, Wake

_CANNOT_MOVE = (Phase.STUCK, Phase.NOT_IN_CATALOG, Phase.REFUSED)


def guard_actions(namespace: Namespace, states: Mapping[str, State]) -> list[Proposal]:
    served = [each for each in namespace.operators.values() if each.name in states]
    present = [
        each
        for each in served
        if states[each.name].phase not in (Phase.NO_SUBSCRIPTION, Phase.AWAITING_UPDATE)
    ]
    in_the_way = _in_the_way(present, states)
    proposals = [_for_served(each, states[each.name], each.name in in_the_way) for each in present]
    if any(each.pin.hold and not each.differences for each in present):
        others = (each for each in namespace.operators.values() if each.name not in states)
        # Theirs first: our next version may require theirs.
        proposals[:0] = map(_for_neighbour, others)
    return [each for each in proposals if each]


def rest(
    subscription: Subscription, marks: Guard, cause: Cause = Cause.BOUND_IS_LEFT_OVER
) -> Proposal | None:
    """Takes the lower bound off a guard that has these marks."""
    bounds = guard.at_rest(parse_version(marks.ceiling))
    if bounds is None:
        return None
    message = f"The guard {names.guard_name(subscription.key)} is back at {bounds.version_range}."
    return Proposal(
        cause, subscription.key, RestGuard(subscription, marks.pin, bounds.version_range), message
    )


def _in_the_way(served: list[Operator], states: Mapping[str, State]) -> set[str]:
    """The operators that cannot move, and whose place in a plan keeps others from moving."""
    blocked = (each for each in served if states[each.name].reason is Reason.PLAN_BLOCKED)
    return {
        blocker.operator.name
        for each in blocked
        for judgement in judge_pending_plans(each)
        for blocker in judgement.blockers
        if blocker.operator
    } & {name for name, state in states.items() if state.phase in _CANNOT_MOVE}


def _for_served(ours: Operator, state: State, is_in_the_way: bool) -> Proposal | None:
    if ours.guard and ours.guard.deleting:
        return None
    if ours.differences:
        # Without `holdAtPin` the Job may delete the guard, but not change it.
        if ours.is_lifted and not ours.pin.hold:
            return _remove(ours, "`holdAtPin` is off and it has a lower bound")
        return _remove_bound(ours, Cause.BOUND_IS_LEFT_OVER)
    if not ours.pin.hold:
        return _remove(ours, "`holdAtPin` is off") or _announce_removal(ours)
    if state.phase.guard is GuardRule.ABSENT:
        return _remove(ours, "it could keep OLM from planning the handover") or _announce_removal(ours)
    chooses = foreign.guard_chooses_first_version(ours) and state.phase is not Phase.REFUSED
    if not (guard.can_be_satisfied(ours) or state.phase is Phase.APPROVABLE or chooses):
        return _remove(ours, "it could keep OLM from planning the install") or _announce_removal(ours)
    # A neighbour's handover goes first, in a plan that need not wait for this one's.
    if is_in_the_way or (ours.namespace.in_handover and ours.installed and not ours.handover):
        return _set(ours, guard.at_rest(guard.present_version(ours)))
    return _set(ours, guard.wanted_bounds(ours, state.phase))


def _for_neighbour(other: Operator) -> Proposal | None:
    """The guard for an operator of another wave or release, which would else be in every plan of ours."""
    is_held = other.pin.hold and other.pin.csv and other.pin.manual and not other.subscription.deleting
    if not is_held or other.handover or (other.guard and other.guard.deleting):
        return None
    if marks := other.guard_marks:
        if other.is_of_this_release and other in diagnose.blamed_guards(other):
            is_unclaimed = other.differences or marks.pin != other.pin.csv
            return _remove_bound(
                other, Cause.BOUND_IS_LEFT_OVER if is_unclaimed else Cause.BOUND_IS_ABANDONED
            )
        present, ceiling = guard.present_version(other), guard.existing_ceiling(other)
        # An earlier sync may have raised it, and OLM's offer would block the plan of a handover.
        is_too_high = other.namespace.in_handover and present and ceiling and present < ceiling
        return _set(other, guard.at_rest(present)) if is_too_high and other.is_of_this_release else None
    if not guard.can_be_satisfied(other):
        return None
    # Another wave's operator moves in its own wave.
    ceiling = guard.present_version(other) if other.is_of_this_release else guard.ceiling(other)
    return _set(other, guard.at_rest(ceiling))


def _set(held: Operator, bounds: guard.Bounds | None) -> Proposal | None:
    if bounds is None:
        return None
    wanted, existing = Guard(held.pin.csv, str(bounds.ceiling), held.subscription.uid), held.guard
    if existing and existing.guard == wanted and existing.requires == ((held.package, bounds.version_range),):
        return None
    message = f"The guard {names.guard_name(held.name)} now holds {held.package} at {bounds.version_range}."
    action = SetGuard(held.subscription, existing, wanted, bounds.version_range)
    # While a plan or a CSV is being installed OLM could do nothing, and each resolution slows it down.
    is_busy = (
        not held.installed or held.in_flight or any(map(_is_mid_upgrade, held.namespace.operators.values()))
    )
    return Proposal(Cause.GUARD_IS_OFF_RANGE, held.name, action, message, wakes=not is_busy)


def _is_mid_upgrade(operator: Operator) -> bool:
    """Its old CSV has yet to go, or its new one to be recorded."""
    subscription, present = operator.subscription, [csv.name for csv in operator.csvs]
    is_unrecorded = subscription.current_csv in present and subscription.installed_csv not in present
    return len(present) > 1 or is_unrecorded


def _remove_bound(operator: Operator, cause: Cause) -> Proposal | None:
    marks = operator.guard_marks
    return rest(operator.subscription, marks, cause) if marks and operator.is_lifted else None


def _remove(ours: Operator, why: str) -> Proposal | None:
    if not ours.guard:
        return None
    message = f"Deleted the guard {ours.guard.name}, as {why}."
    action = RemoveGuard(ours.subscription, ours.guard)
    return Proposal(Cause.GUARD_IS_UNWANTED, ours.name, action, message, wakes=False)


def _announce_removal(ours: Operator) -> Proposal | None:
    """A wake once the guard is gone: it holds until its finalizer has run, and OLM then does not resolve."""
    if not ours.subscription.annotations.get(names.WAKE, "").endswith(names.REMOVING_GUARD):
        return None
    message = "Asked OLM to resolve the namespace without the guard."
    action = Wake(ours.subscription, guard_is_gone=True)
    return Proposal(Cause.GUARD_IS_GONE, ours.name, action, message, wakes=False)
