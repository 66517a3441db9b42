"""Lets an operator whose upgrade is in conflict wait for the others of its namespace."""

from __future__ import annotations

from operators_installer.decision.pacing import YIELD_AFTER
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.job.task import Task

_MAY_PASS = (Phase.CONFLICT, Phase.REINSTALL_BLOCKED)
_WITHOUT_A_PLAN = (*_MAY_PASS, Phase.AWAITING_UPGRADE_PLAN)
_YIELDING = State(
    Phase.AWAITING_GUARD,
    Reason.WAITING_FOR_GUARD,
    "OLM cannot upgrade this operator yet, so the others of the namespace go first.",
)


class Turns:
    """Its next version may need one that a neighbour reaches only after some hops.

    The evidence goes with the guard's lower bound, which is why this cannot be part of the decision.
    """

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks
        self._running: set[str] = set()
        self._yielding: set[str] = set()
        self._have_yielded: dict[str, State] = {}  # with the state that each was in

    def apply(self, states: dict[str, State], running: set[str], now: float) -> dict[str, State]:
        if not running <= self._running:
            self._yielding, self._have_yielded = set(), {}
        self._running |= running
        moving = {each.name for each in self._tasks if not each.gave_up and _may_move(states[each.name])}
        for each in self._candidates():
            if now >= each.since + YIELD_AFTER and moving - self._yielding - {each.name}:
                self._yielding.add(each.name)
                self._have_yielded[each.name] = each.state
        if not moving - self._yielding:
            self._yielding = set()
        return {
            name: _YIELDING if name in self._yielding and state.phase in _WITHOUT_A_PLAN else state
            for name, state in states.items()
        }

    def cause_of(self, task: Task) -> State:
        """The state to end in: that it has let the others go first is not why it is stuck."""
        return self._have_yielded.get(task.name, task.state) if task.state is _YIELDING else task.state

    def next_due(self, now: float) -> list[float]:
        return [each.since + YIELD_AFTER for each in self._candidates() if each.since + YIELD_AFTER > now]

    def _candidates(self) -> list[Task]:
        return [
            each
            for each in self._tasks
            if each.is_open and each.state.phase in _MAY_PASS and each.name not in self._have_yielded
        ]


def _may_move(state: State) -> bool:
    """A failed resolution may be due to the very lower bound that yielding takes away."""
    is_free = not state.is_problem or state.reason is Reason.RESOLUTION_FAILED
    return is_free and state.phase not in (Phase.RUNNING, Phase.UNPINNED)
