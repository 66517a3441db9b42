"""What OLM would install next in a namespace, or its words for why it cannot. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from operators_installer.cli.catalog.entries import EXISTING, Entry, Requirement, candidates
from operators_installer.cli.dry_run.solver import AtMostOne, Constraint, Mandatory, Needs, solve


class Subscription(NamedTuple):
    name: str
    package: str
    channel: str
    source: tuple[str, str]  # name and namespace
    starting_csv: str
    installed_csv: str
    prefers_to_stay: bool = False  # without `random`, a guard that the installed CSV meets then keeps it


def resolve(
    subscriptions: Sequence[Subscription],
    entries: Sequence[Entry],
    random: Random | None = None,
    sources: Iterable[tuple[str, str]] = (),
) -> list[Entry]:
    """The bundles to install. One that upgrades a Subscription has the installed CSV in `replaces`.

    OLM takes its constraints in a Go map's order, so ties fall, and one conflict is named, at random.
    Without `random`, an earlier Subscription wins a tie. `sources` exist even if no entry is theirs.
    """
    problem = _Problem(entries, sources)
    existing = {each.name: each for each in entries if each.catalog == EXISTING}
    for each in subscriptions:
        if not each.prefers_to_stay:
            problem.add_subscription(each, existing.get(each.installed_csv))
    referenced = {each.installed_csv for each in subscriptions}
    for csv in existing.values():
        problem.add_entry(csv)
        if csv.name not in referenced:
            text = f"clusterserviceversion {csv.name} exists and is not referenced by a subscription"
            problem.constraints.append(Mandatory(text, csv.id))
    for each in subscriptions:
        if each.prefers_to_stay:
            problem.add_subscription(each, existing.get(each.installed_csv))
    problem.allow_one_of_each_package()
    problem.allow_one_provider_of_each_api()
    constraints = problem.constraints
    chosen = solve(random.sample(constraints, len(constraints)) if random else constraints)
    return [each for key, each in problem.variables.items() if key in chosen and each.catalog != EXISTING]


class _Problem:
    def __init__(self, entries: Sequence[Entry], sources: Iterable[tuple[str, str]]) -> None:
        self._entries = entries
        self._sources = {*sources, *(entry.source for entry in entries)}
        self._packages = defaultdict(list)
        for entry in entries:
            self._packages[entry.package].append(entry)
        self._providers: dict[tuple[Requirement, tuple[str, str]], list[Entry]] = {}
        self.variables: dict[str, Entry] = {}
        self.constraints: list[Constraint] = []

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

    def add_subscription(self, subscription: Subscription, installed: Entry | None) -> None:
        name, subject = subscription.name, f"subscription:{subscription.name}"
        self.constraints.append(Mandatory(f"subscription {name} exists", subject))
        offered, lack = self._offered(subscription, installed)
        if lack:
            text = f"no operators found {lack} referenced by subscription {name}"
            self.constraints.append(Needs(text, subject, ()))
            return
        options = [each for each in candidates(offered) if not installed or each.succeeds(installed)]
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

    def _find_providers(self, requirement: Requirement, preferred: tuple[str, str]) -> list[Entry]:
        """From any catalog and channel in sight. Two CSVs of one package have no order, which is an error."""
        is_by_name = requirement.kind == "package"
        entries = self._packages.get(requirement.terms[0], []) if is_by_name else self._entries
        fitting = {each.id: each for each in entries if requirement.is_met_by(each)}
        channels = {(each.source, each.package, each.channel) for each in fitting.values()}
        ordered = candidates(
            each
            for each in entries
            if (each.source, each.package, each.channel) in channels
            and (each.catalog != EXISTING or each.id in fitting)
        )
        ordered.sort(key=lambda each: (each.catalog != EXISTING, each.source != preferred))
        return [each for each in ordered if each.id in fitting]

    def _offered(self, subscription: Subscription, installed: Entry | None) -> tuple[list[Entry], str]:
        """The entries that a Subscription names, or else what is lacking."""
        package, channel = subscription.package, subscription.channel
        if subscription.source not in self._sources:
            return [], "from catalog {} in namespace {}".format(*subscription.source)
        entries = [each for each in self._packages.get(package, []) if each.source == subscription.source]
        if not entries:
            return [], f"in package {package} in the catalog"
        where = f"in channel {channel} of package {package} in the catalog"
        entries = [each for each in entries if channel in ("", each.channel)]
        if entries and subscription.starting_csv and not installed:
            entries = [each for each in entries if each.name == subscription.starting_csv]
            where = f"with name {subscription.starting_csv} {where}"
        return entries, "" if entries else where


def _ids(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(each.id for each in entries)


def _listed(ids: Sequence[str], word: str) -> str:
    return f"{', '.join(ids[:-1])} {word} {''.join(ids[-1:])}"
