"""Tells the cluster of a state, as best it can: the `Pinned` condition, Events and the refusal mark."""

from __future__ import annotations

import os
from collections.abc import Callable

from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.decision.view import differences
from operators_installer.job.observer import Observer
from operators_installer.job.task import Pod, Task
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import EVENTS, Json, Write, annotate
from operators_installer.olm import names
from operators_installer.olm.model import Subscription
from operators_installer.olm.resources import SUBSCRIPTIONS

_EVENT_LENGTH = 1024


def condition_for(state: State, pin: str, gave_up: bool) -> dict[str, str]:
    is_undecided = not (state.is_problem or gave_up)
    status = "True" if state.phase is Phase.RUNNING else "Unknown" if is_undecided else "False"
    return {"status": status, "reason": state.reason.value, "message": f"{pin}: {state.full_message}"}


def yields_to(stored: Json, state: State, pin: str, gave_up: bool, is_verifier: bool) -> bool:
    """Until the pin is approved the condition is the approver's; once it runs, the verifier's."""
    if not str(stored.get("message")).startswith(f"{pin}: "):
        return False
    if not is_verifier:
        return stored.get("status") == "True" and state.phase is Phase.INSTALLING_PIN and not state.is_problem
    is_approvers_turn = state.phase not in (Phase.INSTALLING_PIN, Phase.RUNNING)
    return is_approvers_turn and stored.get("status") in (("False",) if gave_up else ("False", "Unknown"))


class Reporter:
    """Writes for one operator. A failure to report is logged, and never fails the Job."""

    def __init__(self, pod: Pod, observer: Observer, task: Task) -> None:
        self._pod, self._observer, self._task = pod, observer, task
        self._api = observer.api.within(3)
        self._announced: set[tuple[Reason, str]] = set()
        self._failures: set[str] = set()
        self._paused_until = 0.0

    def subscription(self) -> Subscription | None:
        """None while the Subscription belongs to another revision, so that nothing is written."""
        found = self._observer.snapshot().subscription(self._task.name)
        if found and (not differences(found, self._task.pin) or self._is_of_this_run(found)):
            return found
        return None

    def event(self, reason: Reason, message: str, warning: bool = False) -> None:
        subscription = self.subscription()
        if not subscription:
            return
        self._announced.add((reason, message))
        name, now = f"{subscription.name}.{os.urandom(8).hex()}", self._pod.clock.timestamp()
        body = {
            "metadata": {"name": name},
            "involvedObject": {
                "apiVersion": SUBSCRIPTIONS.api_version,
                "kind": "Subscription",
                "name": subscription.name,
                "namespace": subscription.namespace,
                "uid": subscription.uid,
            },
            "type": "Warning" if warning else "Normal",
            "reason": reason.value,
            "message": f"{self._task.pin.csv}: {message}"[:_EVENT_LENGTH],
            "source": {"component": names.PRODUCT},
            "count": 1,
            "firstTimestamp": now,
            "lastTimestamp": now,
        }
        self._attempt(lambda: self._api.write(Write("create", EVENTS, name, body)))

    def publish(self, insist: bool = False) -> bool:
        """Returns whether the condition had to be written."""
        if self._pod.clock.now() < self._paused_until and not insist:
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
        if not subscription or (is_routine and not subscription.condition(names.CONDITION)):
            return False
        return self.publish(insist=True)

    def mark_refusal(self) -> None:
        """For Argo CD's health check. Under Helm 4 the mark would make the next upgrade conflict."""
        subscription, run = self.subscription(), self._task.run
        if not (subscription and subscription.managed_by_argo and self._is_of_this_run(subscription)):
            return
        if subscription.annotations.get(names.REFUSED) != run:
            text = "{}: {}".format(*self.diagnosis())
            self._write(annotate(SUBSCRIPTIONS, subscription.name, {names.REFUSED: run, names.REFUSAL: text}))

    def diagnosis(self) -> tuple[str, str]:
        """A reason and a message. A verifier leads with the approver's, if that knew more."""
        state, pin, subscription = self._task.shown, self._task.pin.csv, self.subscription()
        stored = subscription.condition(names.CONDITION) if subscription else {}
        knows_less = self._pod.is_verifier and yields_to(stored, state, pin, gave_up=True, is_verifier=True)
        if not knows_less or stored.get("reason") == state.reason.value:
            return state.reason.value, state.full_message
        theirs = str(stored.get("message")).removeprefix(f"{pin}: ")
        ours = f"The verifier saw {state.reason}: {state.message}"
        return str(stored.get("reason")), f"{theirs} That is the approver's report. {ours}"

    def _write_condition(self, state: State) -> bool:
        pin, gave_up = self._task.pin.csv, self._task.gave_up
        wanted = condition_for(state, pin, gave_up)
        for _ in range(5):
            subscription = self.subscription()
            if not subscription:
                return False
            stored = subscription.condition(names.CONDITION)
            if wanted.items() <= stored.items() or yields_to(
                stored, state, pin, gave_up, self._pod.is_verifier
            ):
                return False
            now = self._pod.clock.timestamp()
            since = stored.get("lastTransitionTime") if stored.get("status") == wanted["status"] else None
            ours = {"type": names.CONDITION, **wanted, "lastTransitionTime": since or now}
            others = [each for each in subscription.conditions if each.get("type") != names.CONDITION]
            body = {
                "metadata": {"resourceVersion": subscription.resource_version},
                "status": {"conditions": [*others, ours], "lastUpdated": subscription.last_updated or now},
            }
            error = self._write(Write("patch", SUBSCRIPTIONS, subscription.name, body, "status"))
            if not error or error.status != 409 or self._attempt(self._observer.catch_up):
                return not error
        return False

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
        # Once the pin has run, there is no going straight back to what was removed for it.
        if self._task.state.phase is Phase.RUNNING:
            cleared.update(
                {key: None for key in (names.DOWNGRADED_FROM, names.REINSTALLED_FROM) if key in stored}
            )
        if cleared:
            self._write(annotate(SUBSCRIPTIONS, subscription.name, cleared))

    def _is_of_this_run(self, subscription: Subscription) -> bool:
        return subscription.annotations.get(names.RUN) == self._task.run

    def _write(self, write: Write) -> ApiError | None:
        return self._attempt(lambda: self._observer.write(write, self._api))

    def _attempt(self, request: Callable[[], object]) -> ApiError | None:
        try:
            request()
        except ApiError as error:
            if error.status != 409:
                self._paused_until = self._pod.clock.now() + (1 if error.transient else 30)
                if str(error) not in self._failures:
                    self._failures.add(str(error))
                    self._task.log(f"Could not report on the Subscription: {error}")
            return error
        return None
