"""Carries out the actions of one namespace, and takes back what it must on the way out."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from operators_installer.decision.act.actions import undo_actions
from operators_installer.decision.act.guards import rest
from operators_installer.decision.act.proposal import Key, Proposal
from operators_installer.decision.act.schedule import Schedule
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.phases import State
from operators_installer.job.failures import state_for_error
from operators_installer.job.observer import Observer
from operators_installer.job.sync.task import PodContext
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import Write
from operators_installer.olm.handover import Begin, End
from operators_installer.olm.model import Guard, Snapshot
from operators_installer.olm.writes import Action, Approve, RestGuard, SetGuard, Wake

_MOST_UNDO_ROUNDS = 30


def _is_lost_race(error: ApiError) -> bool:
    return error.status == 409 or (error.status == 404 and error.verb == "patch")


class Backoff(NamedTuple):
    """The pause after a failed request, as no watch tells when it may work again."""

    error: ApiError
    pause: float
    until: float

    @classmethod
    def after(cls, error: ApiError, earlier: Backoff | None, now: float) -> Backoff:
        longest = 2 if error.transient or _is_lost_race(error) else 15
        pause = max(min((earlier.pause if earlier else 0) * 2 + 0.05, longest), error.retry_after)
        return cls(error, pause, now + pause)


class Driver:
    def __init__(
        self,
        observer: Observer,
        schedule: Schedule,
        served: list[str],
        pod: PodContext,
        announce: Callable[[Proposal], None],
    ) -> None:
        self._observer, self._schedule, self._served, self._announce = observer, schedule, served, announce
        self._pod, self._clock = pod, pod.clock
        self._backoffs: dict[Key, Backoff] = {}
        # Kept until the guard is seen at rest, as a write may have landed without our hearing of it.
        self._lifts: dict[str, Guard] = {}
        self._has_begun_a_handover = False  # likewise

    @property
    def may_have_to_undo(self) -> bool:
        return self._has_begun_a_handover or bool(self._observer.snapshot().handovers)

    def propose(self, proposals: list[Proposal]) -> None:
        self._schedule.propose(proposals, self._clock.now(), self._observer.olm_lag)
        keys = {each.key for each in proposals}
        self._backoffs = {key: each for key, each in self._backoffs.items() if key in keys}

    def write_failure(self, subscription: str) -> State | None:
        """The state to show while one of its writes fails. A race that is lost now and then is no news."""
        for each in self._schedule.proposals:
            backoff = self._backoffs.get(each.key) if each.subscription == subscription else None
            if backoff and not (_is_lost_race(backoff.error) and backoff.pause < 1):
                return state_for_error(backoff.error)
        return None

    def make(self, batch: list[Proposal]) -> None:
        """One wake and the Events follow all of the writes, so that OLM sees the changes together."""
        done: list[Action] = []
        self._observer.confirm_run(afresh=True)
        made = [each for each in batch if self._try(each, done)]
        try:
            if waking := [each for each in made if each.wakes]:
                self._wake(self._observer.write, waking[0].subscription)
        finally:
            for each in made:
                if not isinstance(each.action, Begin):
                    self._announce(each)

    def undo_handovers(self, api: Api, log: Callable[[str, str], None]) -> None:
        """Those of its own run, with no pause between the steps. A superseded Job may still do that."""

        def next_steps(snapshot: Snapshot) -> list[Proposal]:
            namespace = Namespace(snapshot)
            own = (
                each for each in namespace.in_handover if each.handover and each.handover.run == snapshot.run
            )
            return undo_actions(namespace, {each.name for each in own} & {*self._served})

        for _ in range(_MOST_UNDO_ROUNDS if self.may_have_to_undo else 0):
            self._observer.fresh.clear()
            self._observer.request_relist()
            try:
                steps = self._observer.ask(next_steps)
                for each in steps:
                    for write in each.action.writes():
                        api.write(write)
                    log(each.subscription, f"{each.cause.pace.reason}: {each.message}")
                    if isinstance(each.action, End):
                        self._wake(api.write, each.subscription)
            except ApiError as error:
                if error.status in (404, 409):  # OLM was quicker
                    continue
                log(
                    self._served[0],
                    f"A handover may be left, which one more sync with its value mends: {error}",
                )
                return
            if not steps:
                return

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

    def _try(self, proposal: Proposal, done: list[Action]) -> bool:
        action, key = proposal.action, proposal.key
        if isinstance(action, Approve):
            action = action._replace(release=self._pod.release, run=self._pod.run)
        if isinstance(action, SetGuard) and action.is_lift:
            self._lifts[proposal.subscription] = action.guard
        # Told first, as a pod that is killed just after it could never tell which versions are passed over.
        if isinstance(action, Begin) and key not in self._backoffs:
            self._has_begun_a_handover = True
            self._announce(proposal)
        try:
            for write in [] if action in done else action.writes():
                self._observer.write(write)
        except ApiError as error:
            self._backoffs[key] = Backoff.after(error, self._backoffs.get(key), self._clock.now())
            self._schedule.postpone(proposal, self._backoffs[key].until)
            return False
        if isinstance(action, RestGuard) or (isinstance(action, SetGuard) and not action.is_lift):
            self._lifts.pop(proposal.subscription, None)
        done.append(action)
        self._backoffs.pop(key, None)
        self._schedule.note_made(proposal, self._clock.now())
        return True

    def _wake(self, send: Callable[[Write], object], preferred: str) -> None:
        """Through a Subscription that the Job may patch."""
        snapshot = self._observer.snapshot()
        names = [preferred] if preferred in self._served else self._served
        for subscription in list(filter(None, map(snapshot.subscription, names)))[:1]:
            send(*Wake(subscription).writes())
