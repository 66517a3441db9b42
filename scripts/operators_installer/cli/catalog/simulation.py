"""One sync of one namespace: the resolver makes each InstallPlan, and the Jobs' own decision judges it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from operators_installer.cli.catalog import resolver, scene
from operators_installer.cli.catalog.entries import Entry, Unordered
from operators_installer.cli.catalog.outlook import Outlook
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.residents import Resident, installed
from operators_installer.cli.catalog.solver import Unsatisfiable
from operators_installer.decision import diagnose, guard
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.state import assess_in
from operators_installer.decision.view import Namespace
from operators_installer.olm.model import Pin, Snapshot, Subscription

_TO_REMOVE = (Phase.TO_DOWNGRADE, Phase.TO_REINSTALL)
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
        self._downgraded_from: dict[str, str] = {}
        self._yielding: set[str] = set()
        # All by package.
        self.hops: dict[str, list[Entry]] = defaultdict(list)
        self.removed: set[str] = set()
        self.stopped: dict[str, State] = {}

    def run(self, ties_reversed: bool = False) -> Simulation:
        while self._round(ties_reversed):
            pass
        return self

    def _round(self, ties_reversed: bool) -> bool:
        """Returns whether anything has changed."""
        moving = [each.subscription for each in self._served if self._is_moving(each)]
        snapshot = scene.at_rest(self.residents.values(), self._pins, self._manifests, self._downgraded_from)
        is_unattended = not any(each.manual for each in snapshot.subscriptions)
        snapshot = scene.with_guards(snapshot, self._guards(snapshot, moving))
        try:
            plan = self._resolve(snapshot, moving, ties_reversed)
            snapshot = scene.with_plan(snapshot, plan)
        except (Unsatisfiable, Unordered) as failure:
            plan, snapshot = [], scene.with_failure(snapshot, str(failure))
        namespace = Namespace(snapshot)
        states = {name: assess_in(namespace, name) for name in moving}

        for name, state in states.items():
            if state.phase in _TO_REMOVE:
                self._remove(name, state)
                return True
        is_approved = is_unattended or any(each.phase is Phase.APPROVABLE for each in states.values())
        if is_approved and any(each not in self.hops[each.package] for each in plan):
            self._install(plan)
            return True
        ended = {name: each for name, each in states.items() if each.phase in _FINAL + _MAY_PASS}
        self._yielding.update(name for name, each in ended.items() if each.phase in _MAY_PASS)
        self.stopped.update(ended or {**states, **dict(self._failed_automatic_installs(namespace))})
        return bool(ended)

    def _is_moving(self, pin: Pin) -> bool:
        csv = self.residents[pin.subscription].csv
        return not (csv and csv.name == pin.csv) and pin.subscription not in self.stopped

    def _guards(self, snapshot: Snapshot, moving: list[str]) -> Iterator[tuple[Subscription, guard.Bounds]]:
        for each in Namespace(snapshot).operators.values():
            if not (each.pin.hold and each.installed):
                continue
            has_given_up = each.name in self.stopped and each.name not in self._yielding
            ceiling = guard.present_version(each) if has_given_up else guard.ceiling(each)
            lifted = guard.lifted_range(each) if each.name in moving else None
            bounds = guard.Bounds(ceiling, lifted) if ceiling and lifted else guard.at_rest(ceiling)
            if bounds:
                yield each.subscription, bounds

    def _resolve(self, snapshot: Snapshot, moving: list[str], ties_reversed: bool) -> list[Entry]:
        """An operator whose catalog is not at hand stays as it is."""
        subscriptions = [
            resolver.Subscription(
                each.name,
                each.package,
                each.channel,
                (each.source, ""),
                each.starting_csv,
                each.installed_csv,
                prefers_to_stay=each.manual and each.name not in moving,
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
            subscriptions[::-1] if ties_reversed else subscriptions,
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

    def _remove(self, package: str, state: State) -> None:
        if state.phase is Phase.TO_DOWNGRADE:
            self._downgraded_from[package] = state.subject
        self.residents[package] = self.residents[package]._replace(csv=None)
        self.removed.add(package)
        self._try_again()

    def _try_again(self) -> None:
        while self._yielding:
            del self.stopped[self._yielding.pop()]

    def _failed_automatic_installs(self, namespace: Namespace) -> Iterator[tuple[str, State]]:
        for each in namespace.operators.values():
            if each.is_of_this_release and not (each.pin.manual or each.installed) and each.failure.text:
                problem = diagnose.not_in_catalog(each) or diagnose.resolution_failure(each)
                if problem:
                    yield each.name, problem
