"""Plays one namespace's sync on simulated time, with the Jobs' own decision, schedule and turns."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.dry_run import olm
from operators_installer.cli.dry_run.apply import applied
from operators_installer.cli.dry_run.offers import Guess, Luck, Offers
from operators_installer.cli.dry_run.start import Start
from operators_installer.decision.act.actions import next_actions
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.act.schedule import Schedule
from operators_installer.decision.act.turns import Tracked, Turns
from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.pacing import Cause
from operators_installer.decision.phases import State
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Snapshot
from operators_installer.olm.writes import Approve

_RESOLUTION_SECONDS = 1.5


class Outcome(NamedTuple):
    """All but the snapshot are by package."""

    snapshot: Snapshot
    states: dict[str, State]
    hops: dict[str, list[Entry]]
    repairs: dict[str, list[Reason]]  # those that the namespace needs as it is, and any handover
    guesses: dict[str, Guess]


def play(start: Start, luck: Luck) -> Outcome:
    return _Sync(start, luck).run()


class _Sync:
    def __init__(self, start: Start, luck: Luck) -> None:
        self._offers, self._install_modes = Offers(start, luck), start.install_modes
        self._olm_needs = 0 if luck is Luck.CONTRARY else _RESOLUTION_SECONDS
        self._now, self._olm_at = 0.0, math.inf
        self._hops: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._repairs: dict[str, dict[Reason, None]] = defaultdict(dict)
        self._has_begun_a_handover = False
        self._schedule = Schedule()
        self._proposed_for: tuple[Namespace, dict[str, State]] | None = None
        # As the chart renders it, an Automatic operator has no `csv`, and no approver of its own accord.
        pins = tuple(each if each.manual else each._replace(csv="") for each in start.snapshot.pins)
        self._has_approver = any(each.manual or each.catch_up for each in pins)
        self._settle(start.snapshot._replace(pins=pins))
        self._tracked = [Tracked(name, state, self._now) for name, state in self._assessed.items()]
        self._turns = Turns(self._tracked)

    def run(self) -> Outcome:
        while self._now < math.inf:
            self._observe()
            if hopeless := [each for each in self._tracked if self._gives_up_at(each) <= self._now]:
                for each in hopeless:
                    each.enter(self._turns.cause_of(each), self._now)
                    each.gave_up = True
            elif self._olm_at <= self._now:
                self._resolve()
            elif batch := self._schedule.due(self._now, olm_worked_at=-math.inf):
                self._make(batch)
            else:
                timers = [self._olm_at, self._schedule.next_due(-math.inf), *self._turns.next_due(self._now)]
                self._now = min(*timers, *map(self._gives_up_at, self._tracked))
        return Outcome(
            self._namespace.snapshot,
            {each.name: self._turns.cause_of(each) for each in self._tracked},
            {package: list(each.values()) for package, each in self._hops.items()},
            {package: list(each) for package, each in self._repairs.items()},
            self._offers.guesses,
        )

    def _observe(self) -> None:
        namespace = self._namespace
        states = self._turns.apply(
            self._assessed, {each.name for each in namespace.csvs if each.running}, self._now
        )
        if self._has_approver and self._proposed_for != (namespace, states):
            self._proposed_for = namespace, states
            self._schedule.propose(next_actions(namespace, states), self._now, olm_lag=0)
        for each in self._tracked:
            if not each.gave_up:
                each.enter(states[each.name], self._now)

    def _gives_up_at(self, each: Tracked) -> float:
        is_open = not each.gave_up and self._namespace.pins[each.name].manual
        if not is_open or self._schedule.will_retry_plan(each.name):
            return math.inf
        return each.since + each.state.phase.gives_up_after

    def _make(self, batch: list[Proposal]) -> None:
        snapshot = self._namespace.snapshot
        is_as_found = not any(each.foreseen for each in snapshot.plans)
        for each in batch:
            reason = each.cause.pace.reason
            # Every upgrade has its plan made afresh, so that is no news.
            is_repair = is_as_found and each.cause is not Cause.PLAN_IS_OLD and not self._has_begun_a_handover
            self._has_begun_a_handover |= reason is Reason.HANDOVER_BEGUN
            if is_repair or reason in (Reason.HANDOVER_BEGUN, Reason.CSV_REMOVED):
                self._repairs[each.subscription][reason] = None
            snapshot = applied(snapshot, each.action)
            self._schedule.note_made(each, self._now)
        if isinstance(batch[0].action, Approve):
            self._settle(snapshot)
        elif snapshot is not self._namespace.snapshot:
            self._change_to(snapshot)

    def _resolve(self) -> None:
        self._olm_at, before = math.inf, self._namespace.snapshot
        snapshot, _ = olm.settled(before, self._offers, self._install_modes)
        snapshot = olm.resolved(self._namespace if snapshot == before else Namespace(snapshot), self._offers)
        if any(each.in_flight for each in snapshot.plans):
            self._settle(snapshot)
        elif snapshot != before:
            self._assess(snapshot)

    def _settle(self, snapshot: Snapshot) -> None:
        snapshot, arrived = olm.settled(snapshot, self._offers, self._install_modes)
        new = [each for each in arrived if each.name not in self._hops[each.package]]
        for each in new:
            self._hops[each.package][each.name] = each
            self._schedule.forget_tries()
        self._change_to(snapshot)
        if arrived and not new:  # skipRanges can form a circle
            self._olm_at = math.inf

    def _change_to(self, snapshot: Snapshot) -> None:
        """OLM resolves a moment after any change."""
        self._olm_at = min(self._olm_at, self._now + self._olm_needs)
        self._assess(snapshot)

    def _assess(self, snapshot: Snapshot) -> None:
        self._namespace = namespace = Namespace(snapshot)
        self._assessed = {name: assess_in(namespace, name) for name in namespace.pins}
