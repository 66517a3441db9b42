"""What OLM would install next in a namespace, or its words for why it cannot. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from operators_installer.cli.catalog.entries import EXISTING, Chain, Entry, candidates
from operators_installer.cli.dry_run.solver import (
    AtMostOne,
    Constraint,
    Mandatory,
    Needs,
    Unsatisfiable,
    solve,
)
from operators_installer.olm.properties import Requirement

Source = tuple[str, str]  # a CatalogSource's name and namespace


class Request(NamedTuple):
    """What a Subscription asks of the resolver."""

    name: str
    package: str
    channel: str
    source: Source
    starting_csv: str
    installed_csv: str
    prefers_to_stay: bool = False  # without `random`, a guard that the installed CSV meets then keeps it


class Bundles:
    """The catalogs in sight, arranged once for any number of resolutions."""

    def __init__(self, entries: Iterable[Entry], priorities: Mapping[Source, int]) -> None:
        self.priorities = priorities  # has every source, also one without entries
        self._packages = defaultdict(list)
        for entry in entries:
            self._packages[entry.package].append(entry)
        self._chains: dict[tuple[Source, str, str], Chain] = {}
        self._providers: dict[tuple[Requirement, Source], list[Entry]] = {}

    def listed(self, request: Request) -> list[Entry]:
        """The entries of its package in its catalog, in any channel."""
        return [each for each in self._packages.get(request.package, ()) if each.source == request.source]

    def chain(self, request: Request) -> Chain:
        key = request.source, request.package, request.channel
        if key not in self._chains:
            in_channel = (each for each in self.listed(request) if request.channel in ("", each.channel))
            self._chains[key] = candidates(in_channel)
        return self._chains[key]

    def providers(self, requirement: Requirement, preferred: Source) -> list[Entry]:
        """From any catalog and channel: the dependent's own catalog first, and then by priority."""
        if (requirement, preferred) not in self._providers:
            names = [requirement.terms[0]] if requirement.kind == "package" else self._packages
            entries = [each for name in names for each in self._packages.get(name, ())]
            fitting = filter(requirement.is_met_by, entries)
            channels = {(each.source, each.package, each.channel) for each in fitting}
            chains = candidates(
                each for each in entries if (each.source, each.package, each.channel) in channels
            )
            self._providers[requirement, preferred] = sorted(
                filter(requirement.is_met_by, chains),
                key=lambda each: (each.source != preferred, -self.priorities[each.source]),
            )
        return self._providers[requirement, preferred]


def resolve(
    requests: Sequence[Request], csvs: Sequence[Entry], bundles: Bundles, random: Random | None = None
) -> list[Entry]:
    """The bundles to install. One that upgrades a Subscription has the installed CSV in `replaces`.

    OLM takes its constraints in a Go map's order, so ties fall, and one conflict is named, at random.
    Without `random`, an earlier Subscription wins a tie.
    """
    with suppress(Unsatisfiable):
        return _Problem(requests, csvs, bundles, is_narrow=True).solution(random)
    # The Jobs read OLM's words, which come from the whole problem.
    return _Problem(requests, csvs, bundles, is_narrow=False).solution(random)


class _Problem:
    def __init__(
        self, requests: Sequence[Request], csvs: Sequence[Entry], bundles: Bundles, is_narrow: bool
    ) -> None:
        """A narrow one has the same solutions: it lacks only what a Subscription cannot install next."""
        self._csvs, self._bundles = {each.name: each for each in csvs}, bundles
        self._options = {each.name: self._options_for(each) for each in requests}
        self._narrowed = {each.package: each for each in requests if is_narrow}
        self._providers: dict[tuple[Requirement, Source], list[Entry]] = {}
        self.variables: dict[str, Entry] = {}
        self.constraints: list[Constraint] = []
        for each in requests:
            if not each.prefers_to_stay:
                self.add_subscription(each)
        referenced = {each.installed_csv for each in requests}
        for csv in csvs:
            self.add_entry(csv)
            if csv.name not in referenced:
                text = f"clusterserviceversion {csv.name} exists and is not referenced by a subscription"
                self.constraints.append(Mandatory(text, csv.id))
        for each in requests:
            if each.prefers_to_stay:
                self.add_subscription(each)
        self.allow_one_of_each_package()
        self.allow_one_provider_of_each_api()

    def solution(self, random: Random | None) -> list[Entry]:
        constraints = self.constraints
        chosen = solve(random.sample(constraints, len(constraints)) if random else constraints)
        return [each for key, each in self.variables.items() if key in chosen and each.catalog != EXISTING]

    def add_entry(self, first: Entry) -> None:
        """With all that it may depend on."""
        pending = [first]
        while pending:
            entry = pending.pop()
            if entry.id in self.variables:
                continue
            self.variables[entry.id] = entry
            if entry.is_forbidden:
                self.constraints.append(Needs(f"bundle {entry.id} is deprecated", entry.id, ()))
            for requirement in entry.requirements:
                key = requirement, entry.source
                if key not in self._providers:
                    self._providers[key] = self._find_providers(*key)
                    pending += self._providers[key]
                text = f"bundle {entry.name} requires an operator {requirement}"
                self.constraints.append(Needs(text, entry.id, _ids(self._providers[key])))

    def add_subscription(self, request: Request) -> None:
        name, subject = request.name, f"subscription:{request.name}"
        installed, options = self._csvs.get(request.installed_csv), self._options[name]
        self.constraints.append(Mandatory(f"subscription {name} exists", subject))
        if not options and (lack := self._lack(request)):
            text = f"no operators found {lack} referenced by subscription {name}"
            self.constraints.append(Needs(text, subject, ()))
            return
        for option in options:
            self.add_entry(option)
            if installed:
                self.variables[option.id] = option._replace(replaces=installed.name)
            if installed and installed.package != option.package:  # otherwise the package's own rule says it
                text = f"{option.id} conflicts with {installed.id}"
                self.constraints.append(AtMostOne(text, (option.id, installed.id)))
        ids = _ids([*options, installed] if installed else options)
        wanted = ids[0] if len(ids) == 1 else f"at least one of {_listed(ids, 'or')}"
        self.constraints.append(Needs(f"subscription {name} requires {wanted}", subject, ids))

    def allow_one_of_each_package(self) -> None:
        packages = defaultdict(list)
        for key, entry in sorted(self.variables.items()):
            packages[entry.package].append(key)
        for package, ids in packages.items():
            if package and len(ids) > 1:
                text = f"{_listed(ids, 'and')} originate from package {package}"
                self.constraints.append(AtMostOne(text, tuple(ids)))

    def allow_one_provider_of_each_api(self) -> None:
        providers = defaultdict(list)
        for entry in self.variables.values():
            for api in entry.provides:
                providers[api].append(entry)
        for api, entries in sorted(providers.items()):
            if len({each.package for each in entries}) > 1:
                ids = _ids(entries)
                text = f"{_listed(ids, 'and')} provide {api.kind} ({api.group}/{api.version})"
                self.constraints.append(AtMostOne(text, ids))

    def _find_providers(self, requirement: Requirement, preferred: Source) -> list[Entry]:
        """Two CSVs of one package have no order, which is an error."""
        present = candidates(filter(requirement.is_met_by, self._csvs.values()))
        request = self._narrowed.get(requirement.terms[0]) if requirement.kind == "package" else None
        if not request:
            return [*present, *self._bundles.providers(requirement, preferred)]
        on_chain = self._bundles.chain(request).names
        options = (each for each in self._options[request.name] if each.name in on_chain)
        return [*present, *filter(requirement.is_met_by, options)]

    def _options_for(self, request: Request) -> list[Entry]:
        """What its Subscription may install next, OLM's favourite first."""
        if installed := self._csvs.get(request.installed_csv):
            return self._bundles.chain(request).successors(installed)
        if not request.starting_csv:
            return self._bundles.chain(request)
        named = (each for each in self._bundles.listed(request) if each.name == request.starting_csv)
        return candidates(each for each in named if request.channel in ("", each.channel))

    def _lack(self, request: Request) -> str:
        """For a Subscription with no options: what it names in vain, if anything."""
        where = f"in channel {request.channel} of package {request.package} in the catalog"
        if self._bundles.chain(request):
            return "" if request.installed_csv in self._csvs else f"with name {request.starting_csv} {where}"
        if request.source not in self._bundles.priorities:
            return "from catalog {} in namespace {}".format(*request.source)
        return where if self._bundles.listed(request) else f"in package {request.package} in the catalog"


def _ids(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(each.id for each in entries)


def _listed(ids: Sequence[str], word: str) -> str:
    return f"{', '.join(ids[:-1])} {word} {''.join(ids[-1:])}"
