"""Puts a report on a Subscription, as best it can. A failure is logged, and never fails the Job."""

from __future__ import annotations

import os
from collections.abc import Callable

from operators_installer.job.clock import Clock
from operators_installer.job.observer import Observer
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import EVENTS, Write, annotate
from operators_installer.olm import names
from operators_installer.olm.condition import PinnedCondition, read_pinned
from operators_installer.olm.model import Subscription
from operators_installer.olm.resources import SUBSCRIPTIONS

_EVENT_LENGTH = 1024


class ReportWriter:
    def __init__(self, observer: Observer, clock: Clock, log: Callable[[str], None]) -> None:
        self._observer, self._clock, self._log = observer, clock, log
        self._api = observer.api.within(3)
        self._failures: set[str] = set()
        self._paused_until = 0.0

    @property
    def is_paused(self) -> bool:
        """A write has just failed."""
        return self._clock.now() < self._paused_until

    def event(self, subscription: Subscription, reason: str, message: str, warning: bool) -> None:
        name, now = f"{subscription.name}.{os.urandom(8).hex()}", self._clock.timestamp()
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
            "reason": str(reason),
            "message": message[:_EVENT_LENGTH],
            "source": {"component": names.PRODUCT},
            "count": 1,
            "firstTimestamp": now,
            "lastTimestamp": now,
        }
        if not self._attempt(self._observer.confirm_run):
            self._attempt(lambda: self._api.write(Write("create", EVENTS, name, body)))

    def annotate(self, subscription: Subscription, wanted: dict[str, str | None]) -> bool:
        """None removes one. Returns whether anything had to be written."""
        changes = {key: value for key, value in wanted.items() if subscription.annotations.get(key) != value}
        return bool(changes) and not self._write(annotate(SUBSCRIPTIONS, subscription.name, changes))

    def condition(self, wanted: PinnedCondition, find: Callable[[], Subscription | None]) -> bool:
        """Writes `Pinned` on what `find` gives, afresh after a lost race. Returns whether it had to."""
        for _ in range(5):
            subscription = find()
            stored = read_pinned(subscription)
            if not subscription or wanted._replace(since=stored.since) == stored:
                return False
            now = self._clock.timestamp()
            since = stored.since if stored.status == wanted.status else ""
            ours = wanted._replace(since=since or now).as_json()
            outdated = (names.CONDITION, names.RECHECKED) if wanted.status == "True" else (names.CONDITION,)
            others = [each for each in subscription.conditions if each.get("type") not in outdated]
            body = {
                "metadata": {"resourceVersion": subscription.resource_version},
                "status": {"conditions": [*others, ours], "lastUpdated": subscription.last_updated or now},
            }
            error = self._write(Write("patch", SUBSCRIPTIONS, subscription.name, body, "status"))
            if not error or error.status != 409 or self._attempt(self._observer.catch_up):
                return not error
        return False

    def _write(self, write: Write) -> ApiError | None:
        return self._attempt(lambda: self._observer.write(write, self._api))

    def _attempt(self, request: Callable[[], object]) -> ApiError | None:
        try:
            request()
        except ApiError as error:
            if error.status != 409:
                self._paused_until = self._clock.now() + (1 if error.transient else 30)
                if str(error) not in self._failures:
                    self._failures.add(str(error))
                    self._log(f"Could not report on the Subscription: {error}")
            return error
        return None
