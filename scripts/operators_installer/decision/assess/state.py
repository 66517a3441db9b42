"""Where one operator stands. The approver, the verifier and the command line all ask here."""

from __future__ import annotations

from operators_installer.decision import guard
from operators_installer.decision.assess import automatic, diagnose, differences, foreign
from operators_installer.decision.assess.handover import assess_handover, behind_a_handover
from operators_installer.decision.assess.planning import pin_version_unknown
from operators_installer.decision.assess.progress import assess_progress
from operators_installer.decision.assess.warnings import warnings_for
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Phase, State, refused
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Pin, Snapshot


def assess(snapshot: Snapshot, pin: Pin) -> State:
    """The pin's state. Raises NotReadYet if that needs a catalog or groups that the snapshot lacks."""
    return assess_in(Namespace(snapshot.with_pin(pin)), pin.subscription)


def assess_in(namespace: Namespace, subscription: str) -> State:
    """The state of one of the snapshot's own pins. Raises NotReadYet likewise."""
    ours = namespace.operators.get(subscription)
    if ours is None or ours.subscription.deleting:
        pin = namespace.pins.get(subscription)
        message = (
            f"No Subscription for package {subscription} exists yet. "
            "With `createSubscription: false`, somebody else must make it."
            if pin and pin.foreign
            else f"Subscription {subscription} does not exist yet."
        )
        return State(Phase.NO_SUBSCRIPTION, Reason.WAITING_FOR_SUBSCRIPTION, message)
    if incomplete := diagnose.source_missing(ours.pin):
        return incomplete
    if ours.differences:
        return State(Phase.DIFFERS, Reason.PIN_CHANGED, differences.of_the_subscription(ours))
    if in_handover := assess_handover(ours):
        return in_handover
    if not ours.pin.manual:
        return behind_a_handover(ours, automatic.assess_automatic(ours))
    state = behind_a_handover(ours, _with_guard(ours, foreign.reassess(ours, assess_progress(ours))))
    return state._replace(warnings=warnings_for(ours, state))


def _with_guard(ours: Operator, state: State) -> State:
    if ours.guard and ours.guard.deleting:
        message = f"OLM is removing the guard {ours.guard.name}."
        return State(Phase.AWAITING_GUARD, Reason.WAITING_FOR_GUARD, message)
    if ours.pin.hold and (impossible := _cannot_hold(ours, state)):
        return impossible
    fault = _guard_fault(ours) if state.phase is Phase.RUNNING else ""
    if not fault:
        return state
    message = (
        f"{ours.pin.csv} runs, but {fault}. The approver mends that: if none is running, run the Jobs again."
    )
    return State(Phase.UNGUARDED, Reason.WAITING_FOR_GUARD, message)


def _cannot_hold(ours: Operator, state: State) -> State | None:
    has_plan = state.phase is Phase.APPROVABLE or state.pin_approved
    if not (has_plan or guard.can_be_satisfied(ours)):
        return None
    ceiling = guard.ceiling(ours)
    if ceiling is None:
        return pin_version_unknown(ours, "A guard needs a version, but") if has_plan else None
    if guard.at_rest(ceiling) is None:
        message = f"OLM cannot read version {ceiling} in a range, so no guard can hold it."
        return refused(Reason.GUARD_CANNOT_HOLD, f"{message} Switch `holdAtPin` off.")
    name = names.guard_name(ours.name)
    if not ours.guard and (home := ours.namespace.require_copy(name)):
        return refused(
            Reason.GUARD_CANNOT_HOLD,
            f"The guard cannot be created: OLM has copied {name} here from namespace {home}, which holds the "
            f"same package, and whose OperatorGroup targets this one. Set `holdAtPin: false` here. Or keep "
            f"the targets of {home} apart from this namespace, and then delete the copy, which OLM is slow "
            f"to do: `kubectl delete csv {name} -n {ours.subscription.namespace}`.",
        )
    if state.phase is Phase.AWAITING_UPGRADE_PLAN and ours.pin_version() is None:
        return pin_version_unknown(ours, "The guard must be raised to the pin, but")
    return None


def _guard_fault(ours: Operator) -> str:
    if not ours.pin.hold:
        return f"its guard {ours.guard.name} is still there, though `holdAtPin` is off" if ours.guard else ""
    if not ours.guard:
        return "its guard is missing, so nothing holds it there"
    wanted = guard.at_rest(guard.ceiling(ours))
    if wanted and ours.guard_range != wanted.version_range:
        return f"its guard {ours.guard.name} requires {ours.guard_range}, and not {wanted.version_range}"
    return ""
