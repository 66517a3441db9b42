"""Each operator's state over time, and whose turn it is when upgrades are in conflict."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from operators_installer.decision.act.teams import Teams
from operators_installer.decision.pacing import YIELD_AFTER
from operators_installer.decision.phases import Phase, Stage, State
from operators_installer.decision.reasons import Reason

_YIELDING = State(
    Phase.AWAITING_GUARD,
    Reason.WAITING_FOR_GUARD,
    "OLM cannot upgrade this operator yet, so the others of the namespace go first.",
)


class Tracked:
    """One operator's state, and since when that has stood."""

    def __init__(self, name: str, state: State, now: float) -> None:
        self.name, self.state, self.since = name, state, now
        self.gave_up = False

    def enter(self, state: State, now: float) -> None:
        before = self.state
        if (state.phase, state.reason, state.subject) != (before.phase, before.reason, before.subject):
            self.since = now
        self.state = state


class Turns:
    """Lets the others go first: an operator's next version may need one that a neighbour has yet to reach.

    The evidence goes with the guard's lower bound, so it must be remembered here.
    """

    def __init__(self, operators: Sequence[Tracked]) -> None:
        self._operators = operators
        self._running: set[str] = set()
        self._yielding: set[str] = set()
        self._have_yielded: dict[str, State] = {}  # with the state that each was in
        self._teams = Teams()

    def apply(self, states: Mapping[str, State], running: set[str], now: float) -> dict[str, State]:
        """The states to act on. `running` has the names of the CSVs that run."""
        if not running <= self._running:
            self._yielding, self._have_yielded = set(), {}
            self._teams.note_progress()
        self._running |= running
        open_states = {each.name: states[each.name] for each in self._operators if not each.gave_up}
        moving = {name for name, state in open_states.items() if _may_move(state)}
        states = {**states, **self._teams.apply(open_states, moving, now)}
        moving -= self._teams.aside
        for each in self._candidates():
            if now >= each.since + YIELD_AFTER and moving - self._yielding - {each.name}:
                self._yielding.add(each.name)
                self._have_yielded[each.name] = each.state
        if not moving - self._yielding:
            self._yielding = set()
        return {each.name: self._state_of(each, states[each.name]) for each in self._operators}

    def cause_of(self, operator: Tracked) -> State:
        """The state to end in: that it has let the others go first is not why it is stuck."""
        state = self._teams.cause_of(operator.name, operator.state)
        return self._have_yielded.get(operator.name, state) if state is _YIELDING else state

    def next_due(self, now: float) -> list[float]:
        timers = [self._teams.next_due, *(each.since + YIELD_AFTER for each in self._candidates())]
        return [each for each in timers if each > now]

    def _state_of(self, operator: Tracked, state: State) -> State:
        if operator.gave_up:
            return operator.state._replace(phase=Phase.REFUSED)
        has_no_plan = state.phase.stage is Stage.CONFLICT or state.phase is Phase.AWAITING_UPGRADE_PLAN
        return _YIELDING if operator.name in self._yielding and has_no_plan else state

    def _candidates(self) -> list[Tracked]:
        in_conflict = (each for each in self._operators if each.state.phase.stage is Stage.CONFLICT)
        return [each for each in in_conflict if not each.gave_up and each.name not in self._have_yielded]


def _may_move(state: State) -> bool:
    """True if it can take a turn. A failed resolution may be due to the lower bound that yielding removes."""
    is_free = not state.is_problem or state.reason is Reason.RESOLUTION_FAILED
    return is_free and state.phase.stage is not Stage.DONE
