"""Which operators of a namespace are handed over together, so that one bad pin holds back no others."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from operators_installer.decision.assess.handover import given_up
from operators_installer.decision.pacing import FIRST_SILENCE, HANDOVER_BLOCKED_FOR, LATER_SILENCE
from operators_installer.decision.phases import Phase, Stage, State
from operators_installer.decision.reasons import Reason

Team = frozenset[str]
_TO_BEGIN = (Phase.TO_DOWNGRADE, Phase.TO_GO_BACK, Phase.TO_REINSTALL)
_STANDING_ASIDE = State(
    Phase.AWAITING_HANDOVER,
    Reason.WAITING_FOR_PLAN,
    "OLM cannot plan this operator's handover yet, so the others of the namespace go first.",
)


class Teams:
    """First all who want one, as they may depend on each other. Then all but one, and then each alone.

    OLM does not say whose bundle it cannot unpack, so only trying tells.
    """

    def __init__(self) -> None:
        self.aside: set[str] = set()
        self.next_due = math.inf
        self._tried: dict[Team, bool] = {}  # with whether OLM was merely silent
        self._causes: dict[str, State] = {}
        self._stuck_since: dict[tuple[Team, Phase], float] = {}

    def note_progress(self) -> None:
        """A new CSV runs, which may have opened a way."""
        self._tried.clear()

    def apply(self, states: Mapping[str, State], moving: set[str], now: float) -> dict[str, State]:
        """Takes the operators that have not given up, and those of them that get on without a handover."""
        self.aside &= states.keys()
        team = frozenset(name for name, state in states.items() if _wants_one(state)) - self.aside
        others_move = bool(moving - team - self.aside)
        self.next_due = self._turn_ends(team, states, now)
        if now >= self.next_due:
            self._tried[team] = all(states[name].phase is not Phase.HANDOVER_BLOCKED for name in team)
            self._causes.update((name, states[name]) for name in team)
            self._stuck_since.clear()
            self.aside |= team
            team = self._take_turn(lets_others_go=others_move)
            self.next_due = self._turn_ends(team, states, now)
        elif self.aside and not (team or others_move):
            team = self._take_turn(lets_others_go=False)
        is_over = not (team or others_move)
        return {
            name: state
            if name not in self.aside
            else self.cause_of(name, state)
            if is_over
            else _STANDING_ASIDE
            for name, state in states.items()
        }

    def cause_of(self, name: str, state: State) -> State:
        """The state to end in."""
        state = self._causes.get(name, state) if name in self.aside else state
        return given_up(state) if state.phase.stage is Stage.HANDOVER else state

    def _take_turn(self, lets_others_go: bool) -> Team:
        team = self._untried(self.aside) or (frozenset() if lets_others_go else self._silent(self.aside))
        self.aside -= team
        return team

    def _untried(self, names: set[str]) -> Team:
        return next((each for each in _teams_of(names) if each not in self._tried), frozenset())

    def _silent(self, names: set[str]) -> Team:
        """Once all have been tried, this one waits for as long as it takes."""
        return next((each for each in _teams_of(names) if self._tried.get(each)), frozenset())

    def _turn_ends(self, team: Team, states: Mapping[str, State], now: float) -> float:
        phases = {states[name].phase for name in team}
        patience = {Phase.HANDOVER_BLOCKED: HANDOVER_BLOCKED_FOR}
        if any(each != team and each not in self._tried for each in _teams_of({*team, *self.aside})):
            patience[Phase.HANDOVER_ASKING] = LATER_SILENCE if self._tried else FIRST_SILENCE
        self._stuck_since = {
            (team, phase): self._stuck_since.get((team, phase), now) for phase in phases & patience.keys()
        }
        return min(
            (since + patience[phase] for (_, phase), since in self._stuck_since.items()), default=math.inf
        )


def _wants_one(state: State) -> bool:
    return state.phase in _TO_BEGIN or state.phase.stage is Stage.HANDOVER


def _teams_of(names: set[str]) -> Iterator[Team]:
    teams = [names, *(names - {each} for each in sorted(names)), *({each} for each in sorted(names))]
    return map(frozenset, filter(None, teams))
