"""The decision for one pin as a single value: its state, and the first thing to do about it."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from operators_installer.decision.act.actions import _own_action, next_actions
from operators_installer.decision.act.guards import rest
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess.state import assess
from operators_installer.decision.namespace import Lookups, Namespace, NotReadYet
from operators_installer.decision.phases import Notice, Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.kube.resources import Write
from operators_installer.olm.model import Pin, Snapshot, Subscription
from operators_installer.olm.writes import Approve, RemoveGuard, RestGuard, SetGuard, Wake


class Action(Enum):
    DONE = "done"
    APPROVE = "approve"
    WAIT = "wait"
    STOP = "stop"
    LOOK = "look"  # read `Outcome.lookups`, then ask again


class Change(NamedTuple):
    """Writes that the approver makes in order, and the Event that tells of them."""

    reason: Reason
    message: str
    writes: tuple[Write, ...]
    after: float  # seconds for which the outcome must have stood
    limit: int


class Outcome(NamedTuple):
    """With a `change`, the action is what remains if that cannot be made."""

    action: Action
    reason: Reason
    message: str
    change: Change | None = None
    warning: Notice | None = None
    lookups: Lookups = Lookups()
    on_exit: Change | None = None  # takes away the lower bound that `change` gives a guard


def decide(snapshot: Snapshot, pin: Pin) -> Outcome:
    """Where the operator stands, and its next step, guards aside. Done means that the pinned CSV runs."""
    return _decide(snapshot, pin, _own_step)


def decide_as_verifier(snapshot: Snapshot, pin: Pin) -> Outcome:
    """The same decision, for a Job that changes nothing."""
    return _decide(snapshot, pin, lambda snapshot, pin, state: _outcome(state))


def decide_as_approver(snapshot: Snapshot, pin: Pin) -> Outcome:
    """The same decision, after the work on guards. Done means that nothing is left to approve."""
    return _decide(snapshot, pin, _approver_step)


def _decide(snapshot: Snapshot, pin: Pin, step: Callable[[Snapshot, Pin, State], Outcome]) -> Outcome:
    try:
        return step(snapshot.with_pin(pin), pin, assess(snapshot, pin))
    except NotReadYet as missing:
        message = "Reading the catalog and the OperatorGroups."
        return Outcome(Action.LOOK, Reason.WAITING_FOR_PLAN, message, lookups=missing.lookups)


def _own_step(snapshot: Snapshot, pin: Pin, state: State) -> Outcome:
    ours = Namespace(snapshot).operators.get(pin.subscription)
    proposal = _own_action(ours, state) if ours and not state.pin_approved else None
    return _with_change(_outcome(state), proposal, snapshot, pin) if proposal else _outcome(state)


def _approver_step(snapshot: Snapshot, pin: Pin, state: State) -> Outcome:
    outcome, proposals = _outcome(state), next_actions(Namespace(snapshot), {pin.subscription: state})
    if not proposals:
        return outcome._replace(action=Action.DONE) if state.phase is Phase.INSTALLING_PIN else outcome
    if state.pin_approved or isinstance(proposals[0].action, (SetGuard, RestGuard, RemoveGuard)):
        outcome = Outcome(
            Action.WAIT, Reason.WAITING_FOR_GUARD, "The guards and plans must be put in order first."
        )
    return _with_change(outcome, proposals[0], snapshot, pin)


def _outcome(state: State) -> Outcome:
    action = (
        Action.DONE
        if state.phase in (Phase.RUNNING, Phase.UNPINNED)
        else Action.STOP
        if state.phase.gives_up_after < float("inf")
        else Action.WAIT
    )
    return Outcome(action, state.reason, state.message, warning=next(iter(state.warnings), None))


def _with_change(outcome: Outcome, proposal: Proposal, snapshot: Snapshot, pin: Pin) -> Outcome:
    ours, action = snapshot.subscription(pin.subscription), proposal.action
    change = _change(proposal, ours)
    if isinstance(action, Approve):
        return outcome._replace(action=Action.APPROVE, reason=Reason.WAITING_FOR_APPROVAL, change=change)
    if (
        isinstance(action, SetGuard)
        and action.is_lift
        and (resting := rest(action.subscription, action.guard))
    ):
        outcome = outcome._replace(on_exit=_change(resting, ours))
    return outcome._replace(change=change)


def _change(proposal: Proposal, ours: Subscription | None) -> Change:
    pace = proposal.cause.pace
    writes = proposal.action.writes() + (Wake(ours).writes() if ours and proposal.wakes else [])
    return Change(pace.reason, proposal.message, tuple(writes), pace.delay, pace.limit)
