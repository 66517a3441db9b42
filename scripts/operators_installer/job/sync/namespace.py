"""One round of work in one namespace: observe, assess, act, and end the operators whose time is up."""

from __future__ import annotations

import math

from operators_installer.decision.act.actions import next_actions
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.act.schedule import Schedule
from operators_installer.decision.act.turns import Turns
from operators_installer.decision.assess.handover import approver_must_stay
from operators_installer.decision.namespace import Lookups, Namespace
from operators_installer.decision.pacing import UPDATE_GRACE
from operators_installer.decision.phases import Phase, Stage, State
from operators_installer.decision.reasons import Reason
from operators_installer.job.budget import Ending
from operators_installer.job.failures import state_for_error
from operators_installer.job.observer import Observer
from operators_installer.job.run_list import Superseded
from operators_installer.job.sync.driver import Backoff, Driver
from operators_installer.job.sync.report import Reporter
from operators_installer.job.sync.task import HOPELESS, PodContext, Task
from operators_installer.kube.api import ApiError
from operators_installer.olm import names
from operators_installer.olm.model import Snapshot
from operators_installer.olm.resources import CSVS, SUBSCRIPTIONS
from operators_installer.olm.writes import Approve

# While nothing changes: when lookups are read again, and when the watches are checked by a list.
_FIRST_LOOKUP, _RELIST, _LOOKUP_INTERVAL = 4, 20, 60
_POLL_INTERVAL = 15  # for the kinds that are not watched
_SETTLING_AT_THE_PIN = State(
    Phase.AWAITING_GUARD,
    Reason.WAITING_FOR_GUARD,
    "Bringing the Subscription to rest at the pin. "
    "If that lasts, OLM is slow or keeps overwriting its status: run the Jobs again.",
)


class NamespaceWork:
    def __init__(self, pod: PodContext, observer: Observer, tasks: list[Task]) -> None:
        self._pod, self._clock, self.observer, self.tasks = pod, pod.clock, observer, tasks
        self.reporters = {task.name: Reporter(pod, observer, task) for task in tasks}
        self._schedule = Schedule()
        self._driver = Driver(observer, self._schedule, [task.name for task in tasks], pod, self._announce)
        self._turns = Turns(tasks)
        self._proposed_for: tuple[Snapshot, dict[str, State]] | None = None
        self._backoff: Backoff | None = None
        self._grace_ends = pod.clock.now() + UPDATE_GRACE
        self._looked_again = -math.inf
        self._polled_at = pod.clock.now()
        self._refused_watches: set[str] = set()

    @property
    def is_paused(self) -> bool:
        """True after a failed read. The watches may be down too, so they are not started meanwhile."""
        return self._backoff is not None

    @property
    def has_loose_ends(self) -> bool:
        """True during an undo, and while a deleted guard holds: until OLM has been woken to go without it."""
        served = filter(None, (self.observer.snapshot().subscription(task.name) for task in self.tasks))
        wakes = (each.annotations.get(names.WAKE, "") for each in served)
        must_wake = any(each.endswith(names.REMOVING_GUARD) for each in wakes)
        is_undoing = any(
            each.cause.pace.reason is Reason.HANDOVER_UNDONE for each in self._schedule.proposals
        )
        return not self._pod.is_verifier and (must_wake or is_undoing)

    @property
    def may_have_to_undo(self) -> bool:
        return not self._pod.is_verifier and self._driver.may_have_to_undo

    @property
    def next_due(self) -> float:
        now = self._clock.now()
        if self._backoff:
            return min([self._backoff.until, *(task.tick_at for task in self._open_tasks())])
        timers = [
            self._schedule.next_due(self._pod.last_activity),
            self._look_again_at()[0],
            self._poll_at(),
            *self._turns.next_due(now),
        ]
        timers += (task.tick_at for task in self._open_tasks())
        timers += (self._hopeless_at(task) for task in self.tasks)
        return min([*timers, self._grace_ends if now < self._grace_ends else math.inf])

    def advance(self) -> None:
        """Returns when only waiting is left."""
        if not self._backoff or self._clock.now() >= self._backoff.until:
            try:
                self._work()
                self._backoff = None
            except ApiError as error:
                self._pause(error, self.tasks if isinstance(error, Superseded) else self._open_tasks())
        if self._backoff:
            self._end(self._hopeless() or self._out_of_time())

    def confirm_ending(self) -> bool:
        """False if it had to be taken back. Only its release's newest Job may succeed, or try again."""
        ending = [task for task in self.tasks if not task.gave_up]
        if any(task.is_done for task in ending) and self.observer.request_poll():
            return False
        try:
            if ending:
                self.observer.confirm_run()
        except ApiError as error:
            doubted = [task for task in ending if task.is_done or isinstance(error, Superseded)]
            for task in doubted:
                task.ending = None
            self._pause(error, doubted)
            return not doubted
        return True

    def leave(self, seconds: float) -> None:
        if not self._pod.is_verifier:
            is_superseded = any(task.is_superseded for task in self.tasks)
            api = self.observer.api.within(seconds)
            self._driver.leave(api, self._log, only_its_own=is_superseded)
            self._driver.undo_handovers(api, self._log)

    def log_refused_watches(self) -> None:
        for error in self.observer.refused_watches():
            if error.target not in self._refused_watches:
                self._refused_watches.add(error.target)
                for task in self.tasks:
                    task.log(
                        f"{Reason.PERMISSION_MISSING}: Polling, as the Job may not watch {error.target}."
                    )

    def _pause(self, error: ApiError, tasks: list[Task]) -> None:
        self._backoff = Backoff.after(error, self._backoff, self._clock.now())
        self.observer.request_relist()
        for task in tasks:
            task.update(state_for_error(error))

    def _work(self) -> None:
        due, relist = self._look_again_at()
        # Also while there is nothing to write, so that a superseded Job ends.
        if self._backoff or (self._clock.now() >= due and self._looked_again > -math.inf):
            self.observer.confirm_run()
        if self._clock.now() >= due:
            self._looked_again = self._clock.now()
            self._read_again(relist)
        if self._clock.now() >= self._poll_at():
            self._polled_at = self._clock.now()
            self.observer.request_poll()
        while True:
            self._observe()
            # A refusal comes before any action, as putting its guard to rest removes the evidence.
            endings = self._hopeless()
            if not endings and (batch := self._schedule.due(self._clock.now(), self._pod.last_activity)):
                if not self._must_confirm(batch[0]):
                    self._driver.make(batch)
                continue
            endings = endings or self._out_of_time()
            if not endings:
                return
            # An operator ends only on what has just been read, and with no benefit of the doubt.
            was_in_grace, self._grace_ends = self._clock.now() < self._grace_ends, -math.inf
            if not (self._read_again(relist=True) or was_in_grace):
                self._end(endings)

    def _observe(self) -> None:
        namespace, assessed = self.observer.assess([task.name for task in self.tasks])
        for task in self.tasks:
            operator = namespace.operators.get(task.name)
            if operator and task.note_progress(operator):
                self._schedule.forget_tries()
        states = self._while_updating(namespace) or assessed
        if not self._pod.is_verifier:
            running = {csv.name for csv in namespace.csvs if csv.running}
            states = self._turns.apply(states, running, self._clock.now())
            self._propose(states)
        for task in self.tasks:
            state, is_done = self._for_this_job(namespace, task.name, states[task.name])
            task.update(self._driver.write_failure(task.name) or state, is_done)

    def _for_this_job(self, namespace: Namespace, name: str, state: State) -> tuple[State, bool]:
        """The state to show, and whether this Job's part is done."""
        if self._pod.is_verifier or not state.pin_approved:
            return state, state.phase.stage is Stage.DONE
        ours = namespace.operators[name]
        if state.phase.stage is not Stage.DONE and (
            state.phase is not Phase.INSTALLING_PIN or ours.has_lost_its_plan or approver_must_stay(ours)
        ):
            return state, False
        is_settling = self._schedule.wants(name) or approver_must_stay(ours)
        return (_SETTLING_AT_THE_PIN, False) if is_settling else (state, True)

    def _propose(self, states: dict[str, State]) -> None:
        if self._proposed_for != (self.observer.snapshot(), states):
            self._driver.propose(
                self.observer.ask(lambda snapshot: next_actions(Namespace(snapshot), states))
            )
            self._proposed_for = self.observer.snapshot(), states

    def _while_updating(self, namespace: Namespace) -> dict[str, State]:
        """AWAITING_UPDATE for all if, at first, a Subscription differs and is of another run. Else empty."""
        if self._clock.now() >= self._grace_ends:
            return {}
        present = [
            (task, namespace.operators[task.name]) for task in self.tasks if task.name in namespace.operators
        ]
        behind = [
            task.name
            for task, ours in present
            if ours.differences and ours.subscription.annotations.get(names.RUN) != self._pod.run
        ]
        if not behind:
            self._grace_ends = -math.inf if len(present) == len(self.tasks) else self._grace_ends
            return {}
        message = f"Waiting for the release to update Subscription {', '.join(behind)}."
        state = State(Phase.AWAITING_UPDATE, Reason.WAITING_FOR_SUBSCRIPTION, message)
        return {task.name: state for task in self.tasks}

    def _open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.is_open]

    def _hopeless_at(self, task: Task) -> float:
        return math.inf if self._schedule.will_retry_plan(task.name) else task.hopeless_at

    def _hopeless(self) -> list[tuple[Task, Ending]]:
        return [(task, HOPELESS) for task in self.tasks if self._clock.now() >= self._hopeless_at(task)]

    def _out_of_time(self) -> list[tuple[Task, Ending]]:
        endings = []
        for task in self._open_tasks():
            ending = task.tick().ending
            if ending is None:
                task.ending = None
            elif ending != task.ending:
                endings.append((task, ending))
        return endings

    def _end(self, endings: list[tuple[Task, Ending]]) -> None:
        for task, ending in endings:
            task.update(task.state if self._pod.is_verifier else self._turns.cause_of(task))
            task.end(ending)
            if task.gave_up:
                self.reporters[task.name].mark_refusal()

    def _must_confirm(self, proposal: Proposal) -> bool:
        """True if things must be read again first. A watch may not know of a pin that has just moved."""
        if proposal.cause.pace.delay:
            return self._read_again(relist=True)
        if not isinstance(proposal.action, Approve):
            return self.observer.request_relist()
        snapshot = self.observer.snapshot()
        unseen = {each.installed_csv for each in snapshot.subscriptions} - {
            "",
            *(csv.name for csv in snapshot.csvs),
        }
        return self.observer.request_relist(SUBSCRIPTIONS, *([CSVS] if unseen else []))

    def _poll_at(self) -> float:
        return self._polled_at + _POLL_INTERVAL if self.observer.polls and self._open_tasks() else math.inf

    def _look_again_at(self) -> tuple[float, bool]:
        """When, and whether to list too."""
        since = max((task.since for task in self._open_tasks()), default=math.inf)
        for after in _FIRST_LOOKUP, _RELIST:
            if self._looked_again < since + after:
                return since + after, after == _RELIST
        return self._looked_again + _LOOKUP_INTERVAL, False

    def _read_again(self, relist: bool) -> bool:
        """Returns whether anything had not just been read."""
        snapshot = self.observer.snapshot()
        must_relist = relist and self.observer.request_relist()
        waiting = [task.name for task in self._open_tasks() if task.state.phase.rereads]
        keys = {each.catalog_key for key, each in snapshot.subscriptions_by_key().items() if key in waiting}
        conditions = bool(keys) and snapshot.not_upgradeable is not None
        lookups = Lookups(frozenset(keys & set(snapshot.catalogs)), groups=bool(keys), conditions=conditions)
        return self.observer.look_up(lookups) or must_relist

    def _announce(self, proposal: Proposal) -> None:
        reason = proposal.cause.pace.reason
        self._log(proposal.subscription, f"{reason}: {proposal.message}")
        reporter = self.reporters.get(proposal.subscription) or self.reporters[self.tasks[0].name]
        reporter.event(reason, proposal.message)

    def _log(self, subscription: str, text: str) -> None:
        self._pod.output.log(f"{self.observer.namespace}/{subscription}: {text}")
