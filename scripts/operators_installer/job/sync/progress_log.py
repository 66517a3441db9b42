"""What a waiting Job logs. Helm may cut the log off at any time, so it ends with what is not done."""

from __future__ import annotations

import math

from operators_installer.job.sync.task import PodContext, Task

# Seconds: of silence before routine waits are summed up, and between two summaries with nothing urgent.
_QUIET, _REPEAT = 10, 30


class ProgressLog:
    def __init__(self, pod: PodContext, tasks: list[Task]) -> None:
        self._clock, self._output, self._tasks = pod.clock, pod.output, tasks
        self._texts = dict.fromkeys(tasks, "")  # as last logged, as are the attempts
        self._attempts = dict.fromkeys(tasks, "")
        self._summary_line, self._summary_at = 0, pod.clock.now()  # where and when the last one ended
        self._last_line, self._last_line_at = 0, pod.clock.now()

    def write(self) -> float:
        """Returns when it must be called again."""
        if len(self._tasks) == 1:
            self._write_for_one(self._tasks[0])
            return math.inf
        waiting = [task for task in self._tasks if not task.is_done]
        stuck = list(filter(_is_stuck, waiting))
        for task in self._tasks:
            if self._has_changed(task) and (task.is_done or not stuck):
                self._log(task)
        now = self._clock.now()
        if self._output.lines != self._last_line:
            self._last_line, self._last_line_at = self._output.lines, now
        due = self._summary_due(waiting, stuck)
        if now < due:
            return due
        self._sum_up(waiting)
        return math.inf

    def _write_for_one(self, task: Task) -> None:
        is_buried = _is_stuck(task) and self._output.lines != self._summary_line
        if self._has_changed(task) or self._has_a_new_attempt(task) or is_buried:
            self._log(task)
        self._summary_line = self._output.lines

    def _summary_due(self, waiting: list[Task], stuck: list[Task]) -> float:
        is_buried = self._output.lines != self._summary_line
        if stuck and (is_buried or any(map(self._has_changed, stuck))):
            return -math.inf
        if waiting and is_buried:
            return self._last_line_at + _QUIET
        has_news = any(self._has_changed(task) or self._has_a_new_attempt(task) for task in waiting)
        return self._summary_at + _REPEAT if has_news else math.inf

    def _sum_up(self, waiting: list[Task]) -> None:
        """One line for all that get on, and then one for each of the others, the stuck ones last."""
        now = self._clock.now()
        moving = [task for task in waiting if not _is_stuck(task) and now < task.quiet_since + _QUIET]
        if moving:
            self._output.log("Under way: " + ", ".join(f"{t.label} ({t.shown.reason})" for t in moving))
        for task in sorted((each for each in waiting if each not in moving), key=_is_stuck):
            self._log(task)
        self._summary_line, self._summary_at = self._output.lines, now

    def _has_changed(self, task: Task) -> bool:
        return _text(task) != self._texts[task]

    def _has_a_new_attempt(self, task: Task) -> bool:
        return task.is_open and task.attempt != self._attempts[task]

    def _log(self, task: Task) -> None:
        lead = f"{task.attempt}: " if self._has_a_new_attempt(task) else ""
        self._texts[task], self._attempts[task] = _text(task), task.attempt
        task.log(lead + self._texts[task])


def _is_stuck(task: Task) -> bool:
    return not task.is_done and (task.gave_up or task.shown.is_problem)


def _text(task: Task) -> str:
    ending = f" {task.ending.why}" if task.ending and task.gave_up else ""
    return f"{task.shown.reason}: {task.shown.message}{ending}"
