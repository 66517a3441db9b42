"""How long a pod waits, and how it ends when the time is up. The caller supplies the clock."""

from __future__ import annotations

import math
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, Protocol

from operators_installer.decision.pacing import AUTOMATIC_IDLE, AUTOMATIC_UNDER_WAY

# Enough to report before the Job's deadline deletes the pod and its log.
_MARGIN = 8


class Exit(IntEnum):
    DONE = 0
    NOT_YET = 1  # the Job starts another pod
    BAD_ARGUMENTS = 2
    GAVE_UP = 3  # the Job fails at once


class Ending(NamedTuple):
    code: Exit
    why: str


ONLY_A_WARNING = Ending(Exit.DONE, "This is only a warning, as the operator is Automatic.")


class Attempt(NamedTuple):
    number: int
    label: str


class Tick(NamedTuple):
    until: float  # when to ask again
    attempt: Attempt | None = None  # set when a new attempt begins
    ending: Ending | None = None


class Budget(Protocol):
    hard_end: float  # when the Job may be killed

    def tick(self, now: float, under_way: bool, progressed: bool) -> Tick: ...

    def seconds_left(self, now: float) -> float: ...


class InsideOnePod:
    """The wait loop is on: an attempt is one window. `deadline` is None when unset, and 0 for no limit."""

    hard_end = math.inf

    def __init__(self, now: float, retries: int, deadline: int | None) -> None:
        self._attempts, self._deadline = max(retries, 1), deadline
        self._attempt, self._window_end = 0, now
        self._end = now + deadline if deadline else math.inf

    def seconds_left(self, now: float) -> float:
        return self._end - now

    def tick(self, now: float, under_way: bool, progressed: bool) -> Tick:
        if progressed and not self._deadline:
            self._attempt, self._window_end = 0, now
        began = None
        while now >= self._window_end:
            if self._attempt >= self._attempts and self._deadline != 0:
                spent = (
                    f"its deadline of {self._deadline} s" if self._deadline else f"{self._attempts} attempts"
                )
                return Tick(now, ending=Ending(Exit.GAVE_UP, f"Gave up after {spent}."))
            self._attempt += 1
            self._window_end += self._window()
            limit = ", no limit" if self._attempt > self._attempts else f" of {self._attempts}"
            began = Attempt(self._attempt, f"Attempt ({self._attempt}{limit})")
        return Tick(self._window_end, began)

    def _window(self) -> float:
        if self._deadline:
            return self._deadline / self._attempts
        return (5, 10, 20, 35)[min(self._attempt, 4) - 1]


class WhileItMoves:
    """For an Automatic operator, which must end before the deadline that the pinned ones gave the Job."""

    def __init__(self, now: float, hard_end: float) -> None:
        self.hard_end, self._last_progress = hard_end, now
        self._end = hard_end - min(_MARGIN, (hard_end - now) / 2)

    def seconds_left(self, now: float) -> float:
        return math.inf

    def tick(self, now: float, under_way: bool, progressed: bool) -> Tick:
        if progressed:
            self._last_progress = now
        end = min(self._last_progress + (AUTOMATIC_UNDER_WAY if under_way else AUTOMATIC_IDLE), self._end)
        return Tick(now, ending=ONLY_A_WARNING) if now >= end else Tick(end)


class JobState(NamedTuple):
    failed_pods: int
    backoff_limit: int
    deadline: float  # on the caller's clock


class OnePodEach:
    """The wait loop is off: an attempt is one pod. The last pod must know that it is, to say so."""

    def __init__(
        self,
        now: float,
        attempt_seconds: float,
        step_seconds: float,
        deadline: int | None,
        read_job: Callable[[], JobState | None],
    ) -> None:
        self._limits = {False: attempt_seconds, True: max(step_seconds, attempt_seconds)}
        self._spent = {False: 0.0, True: 0.0}  # since the last progress, by whether an install was under way
        self._since, self._under_way = now, False
        self._deadline, self._read_job = deadline, read_job
        self._job: JobState | None = None
        self._job_was_asked_for = False
        self._margin = min(_MARGIN, deadline / 2) if deadline else 0
        self.hard_end = now + deadline if deadline else math.inf

    def seconds_left(self, now: float) -> float:
        return min(self._limits[False], self.hard_end - self._margin - now)

    def tick(self, now: float, under_way: bool, progressed: bool) -> Tick:
        self._spent[self._under_way] += now - self._since
        self._since, self._under_way = now, under_way
        if progressed:
            self._spent = {False: 0.0, True: 0.0}
        window_end = now + self._limits[under_way] - self._spent[under_way]
        if not self._job and (now >= window_end or (self._deadline and not self._job_was_asked_for)):
            self._job, self._job_was_asked_for = self._read_job(), True
            self.hard_end = min(self.hard_end, self._job.deadline if self._job else math.inf)

        last_moment = self.hard_end - self._margin
        if now >= last_moment:
            limit = f"{self._deadline} s" if self._deadline else "a day"
            return Tick(now, ending=Ending(Exit.GAVE_UP, f"Gave up at the Job's deadline of {limit}."))
        if now < window_end:
            return Tick(min(window_end, last_moment))
        if self._job and self._job.failed_pods >= self._job.backoff_limit:
            return Tick(now, ending=Ending(Exit.GAVE_UP, "Gave up, as this was the Job's last attempt."))
        # Kubernetes delays the next pod. If it would come too late, this one uses the time that is left.
        backoff = min(10 * 2 ** (self._job.failed_pods if self._job else 0), 600)
        if now + backoff + self._margin >= last_moment:
            return Tick(last_moment)
        return Tick(now, ending=Ending(Exit.NOT_YET, "Not there yet: the Job will try again in a new pod."))
