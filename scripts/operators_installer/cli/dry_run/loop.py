"""One sync of one namespace: the resolver makes each InstallPlan, and the Jobs' own decision judges it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from operators_installer.cli.catalog.entries import Entry, Unordered
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run import apply as scene
from operators_installer.cli.dry_run import resolver
from operators_installer.cli.dry_run.installed import Resident, installed
from operators_installer.cli.dry_run.reachable import Outlook
from operators_installer.cli.dry_run.solver import Unsatisfiable
from operators_installer.decision import guard
from operators_installer.decision.assess import foreign
from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.phases import Phase, State
from operators_installer.olm.model import Pin, Snapshot

_FINAL = (Phase.REFUSED, Phase.NO_PATH)
_MAY_PASS = (Phase.CONFLICT, Phase.REINSTALL_BLOCKED)


class Simulation:
    """`residents` has everybody, as the sync leaves their Subscriptions. `pins` are the release's."""

    def __init__(
        self, catalogs: Catalogs, outlook: Outlook, residents: Sequence[Resident], pins: Sequence[Pin]
    ) -> None:
        self._catalogs, self._outlook, self._pins = catalogs, outlook, pins
        self.residents = {each.package: each for each in residents}
        self._manifests = {
            each.package: catalogs.manifest(each.pin.source, each.package)
            for each in residents
            if each.pin and each.pin.source and each.pin.source in catalogs
        }
        self._served = [each for each in pins if each.manual and each.subscription in self._manifests]
        self._automatic = [
            each.subscription for each in pins if not each.manual and each.subscription in self._manifests
        ]
        self._has_approver = any(each.manual or each.catch_up for each in pins)
        self._downgraded_from: dict[str, str] = {}
        self._yielding: set[str] = set()
        self._is_contrary = False
        # All by package.
        self.hops: dict[str, list[Entry]] = defaultdict(list)
        self.removed: set[str] = set()
        self.stopped: dict[str, State] = {}

    def run(self, is_contrary: bool = False) -> Simulation:
        """Some things fall by chance: OLM's ties, and whether it resolves before the Jobs have acted.

        They fall the way that the Jobs intend, or the other way if `is_contrary`.
        """
        self._is_contrary = is_contrary
        namespace, plan = self._resolved(lifted=[], are_guards_raised=False)
        if is_contrary:
            self._approve(namespace, plan)
        else:
            self._remove(self._states(namespace), Phase.TO_DOWNGRADE)
        while self._round():
            pass
        return self

    def _round(self) -> bool:
        """Returns whether anything has changed."""
        namespace, plan = self._resolved(lifted=self._moving())
        states = self._states(namespace)
        # Where a guard is blamed for a conflict, the others drop their lower bounds.
        insisting = [name for name, each in states.items() if each.phase is not Phase.AWAITING_GUARD]
        if len(insisting) < len(states) and not self._is_contrary:
            namespace, plan = self._resolved(lifted=insisting)
            states = self._states(namespace)
        if self._is_contrary and self._approve(namespace, plan):
            return True
        if self._remove(states, Phase.TO_DOWNGRADE) or self._approve(namespace, plan):
            return True
        if self._remove(states, Phase.TO_REINSTALL):
            return True
        ended = {name: each for name, each in states.items() if each.phase in _FINAL + _MAY_PASS}
        self._yielding.update(name for name, each in ended.items() if each.phase in _MAY_PASS)
        self.stopped.update(ended or {**states, **self._automatic_problems(namespace)})
        return bool(ended)

    def _states(self, namespace: Namespace) -> dict[str, State]:
        return {name: assess_in(namespace, name) for name in self._moving()}

    def _moving(self) -> list[str]:
        running = {each.csv.name for each in self.residents.values() if each.csv}
        short = (each.subscription for each in self._served if each.csv not in running)
        return [name for name in short if name not in self.stopped]

    def _resolved(self, lifted: list[str], are_guards_raised: bool = True) -> tuple[Namespace, list[Entry]]:
        """The namespace once OLM has resolved it, and what is in its InstallPlan."""
        bare = scene.at_rest(self.residents.values(), self._pins, self._manifests, self._downgraded_from)
        seen, tried = bare, []
        # The approver may answer a failure with another range.
        while (guards := dict(self._guards(seen, lifted, are_guards_raised))) not in tried:
            tried.append(guards)
            snapshot = scene.with_guards(bare, guards)
            try:
                plan = self._resolve(snapshot)
            except (Unsatisfiable, Unordered) as failure:
                seen = scene.with_failure(snapshot, str(failure))
            else:
                return Namespace(scene.with_plan(snapshot, plan)), plan
        return Namespace(seen), []

    def _approve(self, namespace: Namespace, plan: list[Entry]) -> bool:
        is_new = any(each not in self.hops[each.package] for each in plan)  # skipRanges can form a circle
        served = [*self._moving(), *self._automatic] if self._has_approver else []
        phases = (assess_in(namespace, name).phase for name in served)
        is_approved = is_new and (namespace.approves_itself or Phase.APPROVABLE in phases)
        if is_approved:
            self._install(plan)
        return is_approved

    def _guards(
        self, snapshot: Snapshot, lifted: list[str], are_raised: bool
    ) -> Iterator[tuple[str, guard.Bounds]]:
        for each in Namespace(snapshot).operators.values():
            if not (each.pin.hold and (each.installed or foreign.guard_chooses_first_version(each))):
                continue
            has_given_up = each.name in self.stopped and each.name not in self._yielding
            ceiling = guard.ceiling(each) if are_raised and not has_given_up else guard.present_version(each)
            ceiling = ceiling or guard.ceiling(each)  # before a first version
            narrow = guard.lifted_range(each) if each.name in lifted else None
            bounds = guard.Bounds(ceiling, narrow) if ceiling and narrow else guard.at_rest(ceiling)
            if bounds:
                yield each.subscription.name, bounds

    def _resolve(self, snapshot: Snapshot) -> list[Entry]:
        """An operator whose catalog is not at hand stays as it is."""
        resting = {
            each.pin.subscription for each in self.residents.values() if each.pin and each.pin.hold
        } - set(self._moving())
        subscriptions = [
            resolver.Subscription(
                each.name,
                each.package,
                each.channel,
                (each.source, ""),
                each.starting_csv,
                each.installed_csv,
                prefers_to_stay=each.name in resting and not self._is_contrary,
            )
            for each in snapshot.subscriptions
            if each.source in self._catalogs
        ]
        csvs = [self._outlook.decidable(each.csv) for each in self.residents.values() if each.csv]
        guards = [
            self._outlook.decidable(Entry(each.name, "", "", each.requires))
            for each in snapshot.csvs
            if each.guard
        ]
        plan = resolver.resolve(
            subscriptions[::-1] if self._is_contrary else subscriptions,
            [*guards, *csvs, *self._outlook.entries],
            sources=[(name, "") for name in self._catalogs],
        )
        return [each for each in plan if each.name != each.replaces]  # a skipRange can cover its own bundle

    def _install(self, plan: list[Entry]) -> None:
        for entry in plan:
            package = entry.package
            if package not in self.residents:  # OLM subscribes to a dependency by itself
                name = f"{package}-{entry.channel}-{entry.catalog}"
                pin = Pin(name, entry.name, manual=False, channel=entry.channel, source=entry.catalog)
                self.residents[package] = Resident(package, None, pin, is_assumed=True)
                self._manifests[package] = self._catalogs.manifest(entry.catalog, package)
            self.residents[package] = self.residents[package]._replace(csv=installed(entry))
            self.hops[package].append(entry)
        self._try_again()

    def _remove(self, states: dict[str, State], phase: Phase) -> bool:
        """All operators in that phase at once, as the approver does."""
        doomed = {package: each.subject for package, each in states.items() if each.phase is phase}
        for package in doomed:
            self.residents[package] = self.residents[package]._replace(csv=None)
            self.removed.add(package)
            self._try_again()
        if phase is Phase.TO_DOWNGRADE:
            self._downgraded_from.update(doomed)
        return bool(doomed)

    def _try_again(self) -> None:
        while self._yielding:
            del self.stopped[self._yielding.pop()]

    def _automatic_problems(self, namespace: Namespace) -> dict[str, State]:
        states = {name: assess_in(namespace, name) for name in self._automatic}
        return {name: each for name, each in states.items() if each.is_problem}
