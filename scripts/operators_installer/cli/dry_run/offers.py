"""What OLM puts into its next InstallPlan: by the resolver where a catalog is given, else by a guess."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.dry_run import guess, resolver
from operators_installer.cli.dry_run.installed import as_installed, entry_of
from operators_installer.cli.dry_run.start import Start
from operators_installer.decision.assess import diagnose
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.olm.model import Csv, PlannedCsv


class Luck(Enum):
    """Which of the possible offers a dry run gets. A refusal needs all of them to fail."""

    AS_INTENDED = auto()  # ties fall as the Jobs mean them to, and a guess is the pin if it can be
    CONTRARY = auto()  # ties fall the other way, and OLM resolves before the Jobs have acted
    SHORT_STEP = auto()  # an operator's first guess is the oldest
    LONG_STEP = auto()  # it is the first past the pin


class Guess(NamedTuple):
    """An operator's first offer that nothing has shown."""

    installed: str
    offer: str  # empty if there seems to be none
    head_skips_to_it: bool


class Offers:
    def __init__(self, start: Start, luck: Luck) -> None:
        self._start, self._luck = start, luck
        self._offered: dict[str, Entry] = {}
        self._installed: dict[tuple[str, str], Entry] = {}
        self.guesses: dict[str, Guess] = {}  # by package

    def next_plan(self, namespace: Namespace) -> list[Entry]:
        """Raises the resolver's errors."""
        served = [each for each in namespace.operators.values() if not diagnose.catalog_unavailable(each)]
        seen = [each for each in served if each.subscription.source in self._start.catalogs]
        unseen = (each for each in served if each.subscription.source not in self._start.catalogs)
        plan = [each for each in map(self._guess, unseen) if each]
        if seen or self._start.reachable.has_dependencies:
            plan += self._resolve(namespace, seen, guessed={each.package: each for each in plan})
        self._offered.update((each.name, each) for each in plan)
        return plan

    def entry_for(self, csv: PlannedCsv) -> Entry:
        """Also for a CSV in one of the cluster's own InstallPlans."""
        known = self._offered.get(csv.name) or self._start.catalogs.find(csv.package, csv.name, csv.source[0])
        return (known or Entry(csv.name, csv.package, csv.version, release=csv.release))._replace(
            replaces=csv.replaces
        )

    def _guess(self, operator: Operator) -> Entry | None:
        pin, installed, shown = operator.pin, operator.installed, self._start.shown
        if operator.handover and operator.hidden_csvs:
            return guess.target_of(operator, operator.handover.target)
        possible = guess.possible_offers(operator, shown or {})
        by_name = {each.name: each for each in possible}
        offer = by_name.get(pin.csv) or next(iter(possible), None) if pin.manual else [None, *possible][-1]
        is_short = pin.manual and installed and installed.name != pin.csv
        if shown is None or not (installed and is_short) or guess.is_certain(operator, possible, shown):
            return offer
        ceiling = operator.pin_version()
        if operator.package not in self.guesses or self.guesses[operator.package].installed == installed.name:
            if self._luck is Luck.SHORT_STEP:
                offer = next(iter(possible), None)
            elif self._luck is Luck.LONG_STEP:
                offer = next((each for each in possible if ceiling and each.semver > ceiling), offer)
            name = offer.name if offer else ""
            self.guesses[operator.package] = Guess(installed.name, name, guess.head_skips_to(operator))
        return offer

    def _resolve(self, namespace: Namespace, seen: list[Operator], guessed: dict[str, Entry]) -> list[Entry]:
        """The guessed offers count as installed."""
        reachable = self._start.reachable
        csvs = [self._entry_of(namespace, each) for each in namespace.csvs if not each.hidden]
        csvs = [*(each for each in csvs if each.package not in guessed), *map(as_installed, guessed.values())]
        guards = [Entry(each.guard.name, "", "", each.guard.requires) for each in seen if each.guard]
        requests = list(map(self._request, seen))[:: -1 if self._luck is Luck.CONTRARY else 1]
        plan = resolver.resolve(requests, [*map(reachable.decidable, guards), *csvs], reachable.bundles)
        return [each for each in plan if each.name != each.replaces]  # a skipRange can cover its own bundle

    def _request(self, operator: Operator) -> resolver.Request:
        subscription, installed = operator.subscription, operator.installed
        if operator.handover and operator.hidden_csvs:
            subscription = operator.handover.subscription._replace(installed_csv="")
        has_arrived = installed and installed.name == operator.pin.csv
        return resolver.Request(
            subscription.name,
            operator.package,
            subscription.channel,
            (subscription.source, ""),
            subscription.starting_csv,
            subscription.installed_csv,
            prefers_to_stay=bool(operator.guard and has_arrived) and self._luck is not Luck.CONTRARY,
        )

    def _entry_of(self, namespace: Namespace, csv: Csv) -> Entry:
        key = csv.package, csv.name
        if key not in self._installed:
            entry = entry_of(self._start.catalogs, namespace, csv)
            self._installed[key] = self._start.reachable.decidable(entry)
        return self._installed[key]
