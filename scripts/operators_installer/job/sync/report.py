"""What an approver or a verifier tells the cluster, and when: the `Pinned` condition, Events and marks."""

from __future__ import annotations

from operators_installer.decision.namespace import differences
from operators_installer.decision.phases import Phase, State
from operators_installer.job.observer import Observer
from operators_installer.job.sync.task import PodContext, Task
from operators_installer.job.writer import ReportWriter
from operators_installer.olm import names
from operators_installer.olm.condition import PinnedCondition, read_pinned
from operators_installer.olm.model import Subscription

NO_DRIFT: dict[str, str | None] = {names.DRIFTED: None, names.DRIFT: None}


def condition_for(state: State, pin: str, gave_up: bool) -> PinnedCondition:
    is_undecided = not (state.is_problem or gave_up)
    status = "True" if state.phase is Phase.RUNNING else "Unknown" if is_undecided else "False"
    return PinnedCondition(status, state.reason.value, pin, state.full_message)


def yields_to(stored: PinnedCondition, state: State, pin: str, gave_up: bool, is_verifier: bool) -> bool:
    """True if the other Job's condition must stay: the approver's until approval, then the verifier's."""
    if stored.pin != pin:
        return False
    if not is_verifier:
        return stored.status == "True" and state.phase is Phase.INSTALLING_PIN and not state.is_problem
    is_approvers_turn = state.phase not in (Phase.INSTALLING_PIN, Phase.RUNNING)
    return is_approvers_turn and stored.status in (("False",) if gave_up else ("False", "Unknown"))


class Reporter:
    """Writes for one operator. An Automatic one gets Events alone."""

    def __init__(self, pod: PodContext, observer: Observer, task: Task) -> None:
        self._pod, self._observer, self._task = pod, observer, task
        self._writer = ReportWriter(observer, pod.clock, task.log)
        self._announced: set[tuple[str, str]] = set()

    def subscription(self) -> Subscription | None:
        """None while the Subscription belongs to another revision, so that nothing is written."""
        if self._task.is_superseded:
            return None
        found = self._observer.snapshot().subscription(self._task.name)
        if found and (not differences(found, self._task.pin) or self._is_of_this_run(found)):
            return found
        return None

    def event(self, reason: str, message: str, warning: bool = False) -> None:
        subscription = self.subscription()
        if not subscription:
            return
        self._announced.add((reason, message))
        pin = self._task.pin.csv
        self._writer.event(subscription, reason, f"{pin}: {message}" if pin else message, warning)

    def publish(self, insist: bool = False) -> bool:
        """Returns whether the condition had to be written."""
        if not self._task.pin.manual or (self._writer.is_paused and not insist):
            return False
        state = self._task.shown
        written = self._write_condition(state)
        is_bad = state.is_problem or self._task.gave_up
        if is_bad:
            is_news = (state.reason, state.message) not in self._announced
        else:
            is_news = written and all(reason is not state.reason for reason, _ in self._announced)
        if is_news:
            self.event(state.reason, state.message, warning=is_bad)
        return written

    def success(self) -> bool:
        """Returns whether the condition had to be written."""
        state = self._task.state
        for reason, message in state.warnings:
            self._task.log(f"{reason}: {message}")
            self.event(reason, message, warning=True)
        self._clear_marks()
        subscription = self.subscription()
        is_routine = state.phase is not Phase.RUNNING and not state.is_problem
        # An approval has its Event, and the verifier reports next. Each write costs OLM a resolution.
        stored = read_pinned(subscription).status
        can_wait = not stored or (stored != "False" and self._observer.olm_lag > 0)
        if not subscription or (is_routine and can_wait):
            return False
        return self.publish(insist=True)

    def warn_of_automatic(self) -> None:
        state, subscription = self._task.shown, self.subscription()
        self.event(state.reason, state.message, warning=True)
        # Argo CD would wait for ever for an operator that is not installed.
        if subscription and not subscription.installed_csv and state.is_problem:
            self.mark_refusal()

    def mark_refusal(self) -> None:
        """For Argo CD's health check. Under Helm 4 the mark would make the next upgrade conflict."""
        subscription, run = self.subscription(), self._pod.run
        if not (subscription and subscription.managed_by_argo and self._is_of_this_run(subscription)):
            return
        if subscription.annotations.get(names.REFUSED) != run:
            text = "{}: {}".format(*self.diagnosis())
            self._writer.annotate(subscription, {names.REFUSED: run, names.REFUSAL: text})

    def mark_synced(self) -> None:
        """For the scheduled check: from here on, what is not at its pin has drifted."""
        subscription = self._observer.snapshot().subscription(self._task.name)
        if subscription and self._task.pin.manual and not self._task.is_superseded:
            self._writer.annotate(subscription, {names.SYNCED: self._pod.run})

    def diagnosis(self) -> tuple[str, str]:
        """A reason and a message. A verifier leads with the approver's, if that knew more."""
        state, pin, stored = self._task.shown, self._task.pin.csv, read_pinned(self.subscription())
        knows_less = self._pod.is_verifier and yields_to(stored, state, pin, gave_up=True, is_verifier=True)
        if not knows_less or stored.reason == state.reason.value:
            return state.reason.value, state.full_message
        ours = f"The verifier saw {state.reason}: {state.message}"
        return stored.reason, f"{stored.text} That is the approver's report. {ours}"

    def _write_condition(self, state: State) -> bool:
        pin, gave_up = self._task.pin.csv, self._task.gave_up

        def unless_it_is_the_other_jobs() -> Subscription | None:
            found = self.subscription()
            return (
                None if yields_to(read_pinned(found), state, pin, gave_up, self._pod.is_verifier) else found
            )

        return self._writer.condition(condition_for(state, pin, gave_up), unless_it_is_the_other_jobs)

    def _clear_marks(self) -> None:
        subscription = self.subscription()
        if not subscription or differences(subscription, self._task.pin):
            return
        stored = subscription.annotations
        cleared: dict[str, str | None] = {}
        # With hooks on, the sync has emptied the mark already, and left the message.
        if self._is_of_this_run(subscription) and any(map(stored.get, (names.REFUSED, names.REFUSAL))):
            # Emptied and not removed, as that is how the chart renders it.
            cleared = {names.REFUSED: "", names.REFUSAL: None}
        if self._task.state.phase is Phase.RUNNING:
            cleared.update({names.DOWNGRADED_FROM: None, names.REINSTALLED_FROM: None, **NO_DRIFT})
        self._writer.annotate(subscription, cleared)

    def _is_of_this_run(self, subscription: Subscription) -> bool:
        return subscription.annotations.get(names.RUN) == self._pod.run
