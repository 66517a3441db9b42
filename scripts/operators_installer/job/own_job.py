"""What a pod can learn from the Job that it belongs to."""

from __future__ import annotations

import math
from collections.abc import Callable

from operators_installer.job.budget import JobState
from operators_installer.job.clock import Clock
from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import JOBS, Json

_ASK_AGAIN_AFTER = 5


class OwnJob:
    """Read once, for all of its operators."""

    def __init__(self, api: Api, name: str, clock: Clock, log: Callable[[str], None]) -> None:
        self.api, self.name, self._clock, self._log = api, name, clock, log
        self._job: Json | None = None
        self._ask_at = -math.inf

    def state(self, retries: int | None = None, deadline: int | None = None) -> JobState | None:
        """The Job's state, or None if unreadable. One operator's limits narrow the Job's own."""
        job = self._read()
        if job is None:
            return None
        started = fields.text(job, "status", "startTime")
        seconds = min(
            filter(None, (fields.number(job, "spec", "activeDeadlineSeconds"), deadline)), default=0
        )
        end = (
            self._clock.now() + seconds - self._clock.seconds_since(started)
            if started and seconds
            else math.inf
        )
        limit = fields.number(job, "spec", "backoffLimit")
        return JobState(
            fields.number(job, "status", "failed"), limit if retries is None else min(limit, retries), end
        )

    def _read(self) -> Json | None:
        if self.name and self._job is None and self._clock.now() >= self._ask_at:
            try:
                self._job = self.api.within(2).get(JOBS, self.name)
            except ApiError as error:
                self._ask_at = self._clock.now() + _ASK_AGAIN_AFTER
                self._log(f"Cannot tell whether this is the last attempt: {error}")
        return self._job
