"""Carries out the actions of one namespace, each when its pace allows."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from operators_installer.decision.guard_actions import rest
from operators_installer.decision.pacing import Cause
from operators_installer.decision.phases import State
from operators_installer.decision.proposal import Proposal
from operators_installer.decision.view import Namespace
from operators_installer.job.failures import explain
from operators_installer.job.observer import Observer
from operators_installer.job.task import Pod
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import Write
from operators_installer.olm.model import Guard
from operators_installer.olm.writes import Action, Approve, RemoveCsvs, RestGuard, SetGuard, Wake

Key = tuple[Cause, str]
_ON_SILENCE = (Cause.OLM_IS_QUIET, Cause.OLM_MISSED_THE_GUARD)


def _is_lost_race(error: ApiError) -> bool:
    return error.status == 409 or (error.status == 404 and error.verb == "patch")


class Setback(NamedTuple):
    """A write that failed. No watch tells when it may work, so it is tried again after a pause."""

    error: ApiError
    pause: float
    until: float

    @classmethod
    def after(cls, error: ApiError, earlier: Setback | None, now: float) -> Setback:
        longest = 2 if error.transient or _is_lost_race(error) else 15
        pause = max(min((earlier.pause if earlier else 0) * 2 + 0.05, longest), error.retry_after)
        return cls(error, pause, now + pause)


class Driver:
    """Its counters only bound this pod's repairs. A new pod needs none of them."""

    def __init__(
        self, observer: Observer, served: list[str], pod: Pod, announce: Callable[[Proposal], None]
    ) -> None:
        self._observer, self._served, self._announce = observer, served, announce
        self._pod, self._clock = pod, pod.clock
        self._proposals: list[Proposal] = []
        self._since: dict[Key, float] = {}
        self._tries: Counter[Key] = Counter()
        self._last_made: dict[Key, float] = {}
        self._setbacks: dict[Key, Setback] = {}
        # Kept until the guard is seen at rest, as a write may have landed without our hearing of it.
        self._lifts: dict[str, Guard] = {}

    def propose(self, proposals: list[Proposal]) -> None:
        now = self._clock.now()
        self._proposals = proposals
        self._since = {each.key: self._since.get(each.key, now) for each in proposals}
        self._setbacks = {key: each for key, each in self._setbacks.items() if key in self._since}

    def forget_tries(self) -> None:
        self._tries.clear()

    def wants(self, subscription: str) -> bool:
        return any(each.subscription == subscription for each in self._proposals)

    def will_retry_plan(self, subscription: str) -> bool:
        retries = (Cause.PLAN_FAILED, Cause.FAILED_PLAN_MUST_STAY)
        return any(
            each.subscription == subscription and each.cause in retries and self._due_at(each) < math.inf
            for each in self._proposals
        )

    def setback(self, subscription: str) -> State | None:
        """A race that is lost now and then is no news."""
        for each in self._proposals:
            setback = self._setbacks.get(each.key) if each.subscription == subscription else None
            if setback and not (_is_lost_race(setback.error) and setback.pause < 1):
                return explain(setback.error)
        return None

    @property
    def next_due(self) -> float:
        return min(map(self._due_at, self._proposals), default=math.inf)

    def due(self) -> list[Proposal]:
        """All of the first kind. Only one plan, though: approving it changes what the others would do."""
        now = self._clock.now()
        due = [each for each in self._proposals if self._due_at(each) <= now]
        if due and isinstance(due[0].action, Approve):
            signed = due[0].action._replace(release=self._pod.release, run=self._pod.run)
            approving = (
                each for each in due if isinstance(each.action, Approve) and each.action.plan == signed.plan
            )
            return [each._replace(action=signed) for each in approving]
        by_key = {each.key: each for each in reversed(due) if type(each.action) is type(due[0].action)}
        return list(by_key.values())[::-1]

    def make(self, batch: list[Proposal]) -> None:
        """One wake and the Events follow all of the writes, so that OLM sees the changes together."""
        done: list[Action] = []
        self._observer.runs.confirm(afresh=True)
        made = [each for each in batch if self._try(each, done)]
        try:
            if waking := [each for each in made if each.wakes]:
                self._wake(self._observer.write, waking[0].subscription)
        finally:
            for each in made:
                if not isinstance(each.action, RemoveCsvs):
                    self._announce(each)

    def leave(self, api: Api, log: Callable[[str, str], None], only_its_own: bool) -> None:
        """Takes the guards' lower bounds away: one that nothing satisfies stops the whole namespace.

        A superseded Job may still do that, so these writes go straight to the API.
        """
        rested = []
        for proposal in self._resting(only_its_own):
            try:
                api.write(*proposal.action.writes())
                rested.append(proposal.subscription)
                log(proposal.subscription, f"{proposal.cause.pace.reason}: {proposal.message}")
            except ApiError as error:
                if error.status not in (404, 422):  # no guard, or one of a later revision
                    log(
                        proposal.subscription,
                        f"The guard may have kept its lower bound, which the next run removes: {error}",
                    )
        self._lifts.clear()
        try:
            if rested:
                self._wake(api.write, rested[0])
        except ApiError as error:
            log(rested[0], f"OLM may not notice the guard's change until the next run: {error}")

    def _resting(self, only_its_own: bool) -> list[Proposal]:
        found = []
        for name, ours in Namespace(self._observer.snapshot()).operators.items():
            marks = self._lifts.get(name, ours.guard_marks if ours.is_lifted and not only_its_own else None)
            if name in self._served and ours.pin.hold and marks and marks.pin == ours.pin.csv:
                found.append(rest(ours.subscription, marks))
        return [each for each in found if each]

    def _due_at(self, proposal: Proposal) -> float:
        key, pace = proposal.key, proposal.cause.pace
        if self._tries[key] >= pace.limit:
            return math.inf
        setback = self._setbacks.get(key)
        # OLM is not quiet while it works for the Job's other operators, and a wake lengthens its queue.
        busy_until = self._pod.last_news if proposal.cause in _ON_SILENCE else -math.inf
        return max(
            busy_until + pace.delay,
            self._since[key] + pace.delay * (self._tries[key] + 1),
            self._last_made.get(key, -math.inf) + pace.delay,
            setback.until if setback else -math.inf,
        )

    def _try(self, proposal: Proposal, done: list[Action]) -> bool:
        action, key = proposal.action, proposal.key
        if isinstance(action, SetGuard) and action.is_lift:
            self._lifts[proposal.subscription] = action.guard
        # Told first, as a pod that is killed just after it could never tell.
        if isinstance(action, RemoveCsvs) and key not in self._setbacks:
            self._announce(proposal)
        try:
            for write in [] if action in done else action.writes():
                self._observer.write(write)
        except ApiError as error:
            self._setbacks[key] = Setback.after(error, self._setbacks.get(key), self._clock.now())
            return False
        if isinstance(action, RestGuard) or (isinstance(action, SetGuard) and not action.is_lift):
            self._lifts.pop(proposal.subscription, None)
        done.append(action)
        self._setbacks.pop(key, None)
        self._tries[key] += 1
        self._last_made[key] = self._clock.now()
        return True

    def _wake(self, send: Callable[[Write], object], preferred: str) -> None:
        """Through a Subscription that the Job may patch."""
        snapshot = self._observer.snapshot()
        names = [preferred] if preferred in self._served else self._served
        for subscription in list(filter(None, map(snapshot.subscription, names)))[:1]:
            send(*Wake(subscription).writes())
