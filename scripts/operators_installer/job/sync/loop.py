"""The one loop of both Jobs: work in each namespace, report, and wait, until every operator has ended."""

from __future__ import annotations

import math
import threading
from contextlib import suppress

from operators_installer.decision.phases import Phase
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import Exit
from operators_installer.job.observer import wait_for_a_change
from operators_installer.job.signals import Terminated
from operators_installer.job.summary import Result, conclude, exit_code
from operators_installer.job.sync.namespace import NamespaceWork
from operators_installer.job.sync.progress_log import ProgressLog
from operators_installer.job.sync.report import Reporter
from operators_installer.job.sync.task import PodContext, Task
from operators_installer.kube.api import ApiError

# How long a state must last to be put on the Subscription. Each write there makes OLM resolve again.
_REPORT_ROUTINE_AFTER, _REPORT_PROBLEM_AFTER = 10, 2
# OLM writes a Subscription's whole status from an older read, so a last report is watched for a while.
_STAY_SECONDS, _STAY_AT_MOST = 2, 6
_RESOLUTION_SECONDS = 4
_LOOSE_ENDS_SECONDS = 5
_SIGTERM_SECONDS, _SIGTERM_SECONDS_WITH_AN_UNDO = 1.2, 15


class SyncLoop:
    def __init__(self, pod: PodContext, namespaces: list[NamespaceWork]) -> None:
        self._pod, self._clock, self._namespaces = pod, pod.clock, namespaces
        self._operators = [
            (work, task, work.reporters[task.name]) for work in namespaces for task in work.tasks
        ]
        self._has_waited = False

    def run(self) -> Exit:
        try:
            try:
                self._until_all_have_ended()
            except Exception:
                self._leave()
                raise
            self._leave()
            self._mark_synced()
            self._report_last()
            return self._conclude()
        except Terminated:
            # On a thread of its own, so that a silent API server cannot hold up the exit.
            must_undo = any(work.may_have_to_undo for work in self._namespaces)
            cleanup = threading.Thread(target=self._leave_in_a_hurry, daemon=True)
            cleanup.start()
            cleanup.join(_SIGTERM_SECONDS_WITH_AN_UNDO if must_undo else _SIGTERM_SECONDS)
            self._conclude(why="Stopped by SIGTERM.")
            return Exit.NOT_YET

    def _until_all_have_ended(self) -> None:
        leave_at, log = math.inf, ProgressLog(self._pod, [task for _, task, _ in self._operators])
        while True:
            for work in self._namespaces:
                work.advance()
            now, have_ended = (
                self._clock.now(),
                all(task.is_done or task.ending for _, task, _ in self._operators),
            )
            leave_at = min(leave_at, now + _LOOSE_ENDS_SECONDS) if have_ended else math.inf
            may_leave = now >= leave_at or not any(work.has_loose_ends for work in self._namespaces)
            if have_ended and may_leave and all([work.confirm_ending() for work in self._namespaces]):
                return
            reports_due = [self._report(*each) for each in self._operators]
            self._wait(
                min(leave_at, log.write(), *reports_due, *(work.next_due for work in self._namespaces))
            )

    def _report(self, work: NamespaceWork, task: Task, reporter: Reporter) -> float:
        """Returns when the report is due, if that is still to come."""
        # OLM has just named the CSV, so a write now costs it nothing, and comes before its next read.
        has_arrived = self._pod.is_verifier and task.is_done
        if task.gave_up or has_arrived:
            due = -math.inf
        elif task.shown.is_problem:
            due = task.since + _REPORT_PROBLEM_AFTER
        else:
            due = task.quiet_since + _REPORT_ROUTINE_AFTER + work.observer.olm_lag
        if self._clock.now() < due:
            return due
        if task.state.reason not in (Reason.API_UNAVAILABLE, Reason.UNAUTHORIZED):
            reporter.publish()
        return math.inf

    def _wait(self, until: float) -> None:
        self._has_waited = True
        seconds = max(until - self._clock.now(), 0)
        if all(work.is_paused for work in self._namespaces):
            self._clock.sleep(seconds)
            seconds = 0
        # A report that lost a race leaves a list to be made, and no watch runs until then.
        unlisted = (
            cache.must_list
            for work in self._namespaces
            if not work.is_paused
            for cache in work.observer.caches.values()
        )
        wait_for_a_change([work.observer for work in self._namespaces], 0 if any(unlisted) else seconds)
        for work in self._namespaces:
            work.log_refused_watches()

    def _leave(self) -> None:
        for work in self._namespaces:
            work.leave(seconds=3)

    def _leave_in_a_hurry(self) -> None:
        self._leave()
        for _, task, reporter in self._operators:
            if not task.is_done:
                reporter.publish()

    def _mark_synced(self) -> None:
        """Under Helm no verifier follows an approver that has given up."""
        code = exit_code([task.code for _, task, _ in self._operators])
        ends_the_sync = code is Exit.GAVE_UP or (code is Exit.DONE and self._pod.is_verifier)
        if self._pod.marks_synced and ends_the_sync:
            for _, _, reporter in self._operators:
                reporter.mark_synced()

    def _report_last(self) -> None:
        stay = 0.0
        for work, task, reporter in self._operators:
            if not (task.is_done or task.pin.manual):
                reporter.warn_of_automatic()
            elif not task.is_done:
                reporter.publish(insist=True)
                stay = _STAY_SECONDS if reporter.subscription() else stay
            elif reporter.success() and task.state.phase is Phase.RUNNING:
                stay = max(stay, self._stay_for_a_success(work, reporter))
        self._see_reports_stay(stay)

    def _stay_for_a_success(self, work: NamespaceWork, reporter: Reporter) -> float:
        """Seconds to watch the report for. OLM resolves just after a change, and later on it is quiet."""
        subscription = reporter.subscription()
        if not subscription or _is_idle(work):
            return 0
        last_change = max(subscription.last_updated, subscription.spec_changed)
        age = 0 if self._has_waited else self._clock.seconds_since(last_change) - _RESOLUTION_SECONDS
        return min(_STAY_SECONDS - age, _STAY_SECONDS)

    def _see_reports_stay(self, seconds: float) -> None:
        job_ends = max(task.budget.hard_end for _, task, _ in self._operators)
        latest, until = min(self._clock.now() + _STAY_AT_MOST, job_ends - 2), self._clock.now() + seconds
        watched = [
            part for part in self._operators if not part[1].is_done or part[1].state.phase is Phase.RUNNING
        ]
        with suppress(ApiError):
            while (left := min(until, latest) - self._clock.now()) > 0:
                if all(task.is_done and _is_idle(work) for work, task, _ in watched):
                    return
                wait_for_a_change([work.observer for work in self._namespaces], left)
                for work, _, reporter in watched:
                    work.observer.catch_up()
                    if reporter.publish():
                        until = self._clock.now() + seconds

    def _conclude(self, why: str = "") -> Exit:
        results = []
        for _, task, reporter in self._operators:
            reason, message = reporter.diagnosis()
            ending = task.ending.why if task.ending and (task.gave_up or not why) else why
            results.append(
                Result(task.label, task.code, reason, message if task.is_done else f"{message} {ending}")
            )
        return conclude(results, self._pod.output)


def _is_idle(work: NamespaceWork) -> bool:
    """True if every Subscription waits on a plan, since OLM then resolves nothing."""
    return {each.state for each in work.observer.snapshot().subscriptions} == {"UpgradePending"}
