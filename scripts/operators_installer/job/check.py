"""One look for drift, for `helm test` and the CronJob. It reports, and neither approves nor repairs."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from operators_installer.decision.assess.drift import drift_in
from operators_installer.decision.pacing import DRIFT_AFTER, RESTART_GRACE
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import Exit
from operators_installer.job.clock import Clock
from operators_installer.job.failures import state_for_error
from operators_installer.job.observer import Observer, wait_for_a_change
from operators_installer.job.output import Output
from operators_installer.job.run_list import Superseded
from operators_installer.job.summary import Result, conclude
from operators_installer.job.sync.report import NO_DRIFT, condition_for
from operators_installer.job.sync_detector import SyncDetector
from operators_installer.job.writer import ReportWriter
from operators_installer.kube.api import ApiError
from operators_installer.olm import names
from operators_installer.olm.condition import read_pinned
from operators_installer.olm.model import Pin, Subscription

# OLM writes a Subscription's whole status from an older read, so a report is watched for a while.
_STAY_SECONDS, _STAY_AT_MOST = 2, 6


class CheckedOperator:
    """One operator that is checked."""

    def __init__(self, observer: Observer, pin: Pin, clock: Clock, output: Output) -> None:
        self.observer, self.pin, self.label = observer, pin, f"{observer.namespace}/{pin.subscription}"
        self.writer = ReportWriter(observer, clock, lambda text: output.log(f"{self.label}: {text}"))

    def subscription(self) -> Subscription | None:
        return self.observer.snapshot().subscription(self.pin.subscription)


class Finding(NamedTuple):
    operator: CheckedOperator
    state: State
    drift: State | None
    running_sync: str = ""  # the sync that may explain the drift


class Check:
    def __init__(
        self,
        operators: list[CheckedOperator],
        run: str,
        syncs: SyncDetector,
        is_scheduled: bool,
        clock: Clock,
    ) -> None:
        self._operators, self._run, self._syncs = operators, run, syncs
        self._is_scheduled, self._clock = is_scheduled, clock
        self._observers = list(dict.fromkeys(each.observer for each in operators))

    def run(self, output: Output) -> Exit:
        try:
            findings = self._if_still_the_newest(self._lasting_findings())
        except ApiError as error:
            failure = state_for_error(error)
            results = [
                Result(each.label, Exit.NOT_YET, failure.reason, failure.message) for each in self._operators
            ]
            return conclude(results, output)
        reported = [each for each in findings if not each.running_sync]
        if any([self._report(each) for each in reported]):
            self._see_reports_stay(reported)
        return conclude(list(map(self._result, findings)), output)

    def _lasting_findings(self) -> list[Finding]:
        began = self._clock.now()
        while True:
            findings = self._look()
            waits = [
                RESTART_GRACE if each.state.phase is Phase.INSTALLING_PIN else DRIFT_AFTER
                for each in findings
                if each.drift
            ]
            left = began + max(waits, default=0) - self._clock.now()
            if left > 0:
                wait_for_a_change(self._observers, left)
            elif not waits:
                return findings
            elif not any([each.request_relist() for each in self._observers]):
                return self._with_running_sync(findings)

    def _if_still_the_newest(self, findings: list[Finding]) -> list[Finding]:
        try:
            for observer in self._observers:
                observer.confirm_run()
        except Superseded:
            running_sync = self._syncs.at_work(self._run)
            if not running_sync:
                raise
            return [each._replace(running_sync=running_sync) for each in findings]
        return findings

    def _look(self) -> list[Finding]:
        findings = []
        for observer in self._observers:
            operators = [each for each in self._operators if each.observer is observer]
            namespace, states = observer.assess([each.pin.subscription for each in operators])
            for each in operators:
                state = states[each.pin.subscription]
                findings.append(Finding(each, state, drift_in(namespace, each.pin.subscription, state)))
        return findings

    def _with_running_sync(self, findings: list[Finding]) -> list[Finding]:
        running_sync = self._syncs.at_work(self._run)
        if running_sync:
            return [each._replace(running_sync=running_sync) if each.drift else each for each in findings]
        unsynced = list(filter(self._awaits_its_jobs, findings))
        if not (unsynced and self._syncs.has_just_begun()):
            return findings
        # A child's Subscription can go, or be made again, and the mark of the sync's end goes with it.
        if any(each.operator.pin.foreign for each in unsynced) and self._syncs.has_ended():
            return findings
        running_sync = "the values were applied a moment ago, and their Jobs have yet to end"
        return [each._replace(running_sync=running_sync) if each in unsynced else each for each in findings]

    def _awaits_its_jobs(self, finding: Finding) -> bool:
        if not finding.drift or finding.state.reason is Reason.VERSION_MISMATCH:
            return False
        subscription = finding.operator.subscription()
        if subscription is None:
            return finding.operator.pin.foreign
        return subscription.annotations.get(names.SYNCED) != self._run

    def _report(self, finding: Finding) -> bool:
        """Returns whether anything had changed."""
        operator, state = finding.operator, finding.drift or finding.state
        subscription = operator.subscription()
        if subscription is None:
            return False
        had_drifted = names.DRIFT in subscription.annotations or read_pinned(subscription).is_drift
        # The condition first: an annotation starts a resolution, which would write the old one back.
        has_new_condition = self._write_condition(finding)
        drifted: dict[str, str | None] = {
            names.DRIFTED: f"{self._run}/{subscription.generation}",
            names.DRIFT: f"{state.reason}: {state.message}",
        }
        has_new_mark = operator.writer.annotate(subscription, drifted if finding.drift else NO_DRIFT)
        if finding.drift and has_new_mark:
            operator.writer.event(subscription, state.reason, state.message, warning=True)
        elif had_drifted and not finding.drift:
            operator.writer.event(
                subscription, state.reason, f"The drift is over. {state.message}", warning=False
            )
        return has_new_condition or has_new_mark

    def _write_condition(self, finding: Finding) -> bool:
        operator = finding.operator
        wanted = condition_for(finding.drift or finding.state, operator.pin.csv, gave_up=bool(finding.drift))
        return operator.writer.condition(wanted, operator.subscription)

    def _see_reports_stay(self, findings: list[Finding]) -> None:
        latest, until = self._clock.now() + _STAY_AT_MOST, self._clock.now() + _STAY_SECONDS
        with suppress(ApiError):
            while (left := min(until, latest) - self._clock.now()) > 0:
                wait_for_a_change(self._observers, left)
                unchanged = [each for each in self._look() if each in findings]
                if any([self._write_condition(each) for each in unchanged]):
                    until = self._clock.now() + _STAY_SECONDS

    def _result(self, finding: Finding) -> Result:
        label, state = finding.operator.label, finding.drift or finding.state
        if not finding.running_sync:
            return Result(
                label, Exit.GAVE_UP if finding.drift else Exit.DONE, state.reason, state.full_message
            )
        so_far = f"{finding.state.reason}: {finding.state.message}"
        message = f"A sync is under way: {finding.running_sync}. So far, {so_far}"
        # `helm test` answers a person, who must not be told that a pin runs before it does.
        return Result(label, Exit.DONE if self._is_scheduled else Exit.NOT_YET, Reason.CHECK_SKIPPED, message)


def unmark(operators: list[CheckedOperator], output: Output) -> Exit:
    """Before an Argo CD sync, which a Degraded Subscription would fail before the approver could mend it."""
    for each in operators:
        try:
            each.observer.catch_up()
        except ApiError as error:
            output.log(f"{each.label}: Could not read the Subscription: {error}")
        subscription = each.subscription()
        if subscription and names.DRIFT in subscription.annotations:
            each.writer.annotate(subscription, {**NO_DRIFT, names.SYNCED: None})
            output.log(f"{each.label}: Took the drift mark off, as a sync begins.")
    return Exit.DONE
