"""One operator's part in a Job: its state, for how long that has stood, and its own budget."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from operators_installer.decision.act.turns import Tracked
from operators_installer.decision.assess import activity
from operators_installer.decision.namespace import Operator
from operators_installer.decision.pacing import AUTOMATIC_BLOCKED, HANDOVER_WAIT, MISSING_PIN_WAIT
from operators_installer.decision.phases import Phase, Stage, State, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import ONLY_A_WARNING, Budget, Ending, Exit, Tick
from operators_installer.job.clock import Clock
from operators_installer.job.output import Output
from operators_installer.job.pins import PinEntry

HOPELESS = Ending(Exit.GAVE_UP, "Waiting cannot help.")
# While other operators keep the pod, one whose attempt is over still has its deadline looked at.
_OVERTIME_CHECK = 2


class PodContext(NamedTuple):
    """What all tasks of a Job share."""

    is_verifier: bool
    clock: Clock
    output: Output
    activity: list[tuple[float, Task]]  # when OLM was seen to work, and for whom
    marks_synced: bool
    release: str  # NAMESPACE/NAME
    run: str

    @property
    def last_activity(self) -> float:
        return self.activity[-1][0] if self.activity else -math.inf


class Task(Tracked):
    def __init__(self, pod: PodContext, entry: PinEntry, new_budget: Callable[[], Budget]) -> None:
        self._pod, self._new_budget = pod, new_budget
        self.pin, self.label = entry.pin, entry.label
        self.budget, self._has_deadline = new_budget(), entry.limits.deadline is not None
        self._fails_fast = entry.limits.fails_fast
        unanswered = stuck(Reason.API_UNAVAILABLE, "The API server has not answered yet.")
        super().__init__(self.pin.subscription, unanswered, pod.clock.now())
        self.is_done = False  # for now: a Job that is still running notices a relapse
        self.ending: Ending | None = None  # NOT_YET holds only once the pod has nothing else to wait for
        self.tick_at = self.since
        self._progress: set[str] | None = None
        self._signs: set[str] = set()
        self._has_progressed = False
        self._activity_seen = 0
        self.attempt = ""  # the highest so far, as progress starts the count again
        self._attempt_number = 0

    @property
    def is_superseded(self) -> bool:
        return self.state.phase is Phase.SUPERSEDED

    @property
    def code(self) -> Exit:
        return Exit.DONE if self.is_done else self.ending.code if self.ending else Exit.NOT_YET

    @property
    def is_open(self) -> bool:
        return not (self.is_done or self.gave_up)

    @property
    def hopeless_at(self) -> float:
        # Silence means nothing while OLM is seen to work for the others.
        since = self.quiet_since if self.state.phase is Phase.NO_OFFER else self.since
        return since + self.state.phase.gives_up_after if self.is_open else math.inf

    @property
    def quiet_since(self) -> float:
        return max(self.since, self._pod.last_activity)

    @property
    def shown(self) -> State:
        """The state to report. Every upgrade begins with no offer, so that is no problem until it lasts."""
        if self.state.phase is Phase.NO_OFFER and self.ending not in (HOPELESS, ONLY_A_WARNING):
            message = "Waiting for OLM to plan the upgrade. So far it finds none from the installed version."
            return State(Phase.AWAITING_UPGRADE_PLAN, Reason.WAITING_FOR_PLAN, message)
        return self.state

    def log(self, text: str) -> None:
        self._pod.output.log(f"{self.label}: {text}")

    def update(self, state: State, is_done: bool = False) -> None:
        if self.gave_up:
            return
        self.enter(state, self._pod.clock.now())
        if self.is_done and not is_done:
            self.budget = self._new_budget()
        if is_done:
            self.ending = None
        self.is_done = is_done

    def end(self, ending: Ending) -> None:
        self.ending, self.gave_up = ending, ending.code is Exit.GAVE_UP

    def note_progress(self, operator: Operator) -> bool:
        progress, signs = activity.progress_of(operator), activity.signs_of_work(operator)
        is_first_look, known = self._progress is None, self._progress or set()
        has_progressed = not is_first_look and not progress <= known
        if has_progressed or not (is_first_look or signs <= self._signs):
            self._pod.activity.append((self._pod.clock.now(), self))
        self._progress, self._signs = known | progress, self._signs | signs
        self._has_progressed = self._has_progressed or has_progressed
        return has_progressed

    def tick(self) -> Tick:
        """The budget's answer. One that only waits its turn loses no time while OLM works for others."""
        if self.is_superseded:  # it must not end in a way that starts another pod, or that succeeds
            self.tick_at = self.hopeless_at
            return Tick(self.tick_at)
        recent, self._activity_seen = self._pod.activity[self._activity_seen :], len(self._pod.activity)
        is_queued = not self.shown.is_problem and any(task is not self for _, task in recent)
        progressed, self._has_progressed = self._has_progressed or is_queued, False
        now = self._pod.clock.now()
        tick = self.budget.tick(now, self.shown.under_way, progressed)
        if self.state.phase.stage is Stage.HANDOVER and not self._pod.is_verifier:
            tick = self._in_a_handover(tick, now)
        elif self.state.phase is Phase.NOT_IN_CATALOG and self._fails_fast:
            tick = self._without_its_pin(tick, now)
        self.tick_at = now + _OVERTIME_CHECK if tick.ending else tick.until
        if tick.attempt and tick.attempt.number > self._attempt_number:
            self._attempt_number, self.attempt = tick.attempt
        return tick

    def _in_a_handover(self, tick: Tick, now: float) -> Tick:
        """A Job tries it once, as each try restarts the operator, and Helm must not stop it halfway."""
        limit = math.inf if self._has_deadline else self.since + HANDOVER_WAIT
        if now >= limit or (tick.ending and tick.ending.code is Exit.NOT_YET):
            return Tick(now, ending=Ending(Exit.GAVE_UP, "Gave up, as the time for a handover is over."))
        return tick._replace(until=min(tick.until, limit))

    def _without_its_pin(self, tick: Tick, now: float) -> Tick:
        """It stays in this pod, as the next one would start the count again."""
        limit = self.since + MISSING_PIN_WAIT
        if now >= limit:
            return Tick(now, ending=Ending(Exit.GAVE_UP, "Gave up. Set a deadline to wait for the catalog."))
        if tick.ending and tick.ending.code is Exit.NOT_YET:
            return Tick(limit)
        return tick._replace(until=min(tick.until, limit))


class AutomaticTask(Task):
    """It never fails the Job. Where a pinned operator would give up, it only stops keeping the pod."""

    @property
    def hopeless_at(self) -> float:
        return super().hopeless_at if self.is_superseded else math.inf

    def tick(self) -> Tick:
        tick, now = super().tick(), self._pod.clock.now()
        if self.is_superseded:
            return tick
        is_blocked = self.state.reason is Reason.PLAN_BLOCKED
        patience = AUTOMATIC_BLOCKED if is_blocked else self.state.phase.gives_up_after
        if now < self.quiet_since + patience:
            self.tick_at = min(self.tick_at, self.quiet_since + patience)
            return tick
        self.tick_at = now + _OVERTIME_CHECK
        return Tick(now, ending=ONLY_A_WARNING)
