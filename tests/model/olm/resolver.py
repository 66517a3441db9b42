"""What OLM would install next in a namespace, or its words for why it cannot. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from tests.model.olm.semver import in_range
from tests.model.olm.solver import AtMostOne, Constraint, Mandatory, Needs, solve

EXISTING = "@existing"


class Entry(NamedTuple):
    """A bundle in one channel of one catalog, or a CSV of the namespace, whose catalog is EXISTING."""

    name: str
    package: str
    version: str
    requires: tuple[tuple[str, str], ...]  # package and range
    catalog: str
    catalog_namespace: str
    channel: str = ""
    in_default_channel: bool = False
    replaces: str = ""
    skips: tuple[str, ...] = ()
    skip_range: str = ""

    @property
    def source(self) -> tuple[str, str]:
        return self.catalog, self.catalog_namespace

    @property
    def id(self) -> str:
        return f"{self.catalog}/{self.catalog_namespace}/{self.channel}/{self.name}"

    def succeeds(self, other: Entry) -> bool:
        return other.name in (self.replaces, *self.skips) or in_range(other.version, self.skip_range)


class Subscription(NamedTuple):
    name: str
    package: str
    channel: str
    source: tuple[str, str]  # name and namespace
    starting_csv: str
    installed_csv: str


class Unordered(Exception):
    """Resolution cannot start. Unlike a conflict, OLM retries this."""


def resolve(subscriptions: Sequence[Subscription], entries: Sequence[Entry], random: Random) -> list[Entry]:
    """The bundles to install. One that upgrades a Subscription has the installed CSV in `replaces`."""
    problem = _Problem(entries)
    existing = {each.name: each for each in entries if each.catalog == EXISTING}
    for csv in existing.values():
        problem.add_entry(csv)
        if all(each.installed_csv != csv.name for each in subscriptions):
            text = f"clusterserviceversion {csv.name} exists and is not referenced by a subscription"
            problem.constraints.append(Mandatory(text, csv.id))
    for subscription in subscriptions:
        problem.add_subscription(subscription, existing.get(subscription.installed_csv))
    problem.allow_one_of_each_package()
    chosen = solve(problem.constraints, random)
    return [each for each in problem.variables.values() if each.id in chosen and each.catalog != EXISTING]


def candidates(entries: Iterable[Entry]) -> list[Entry]:
    """What OLM can choose of one package, best first: each channel's chain, the default channel first."""
    channels = defaultdict(list)
    for entry in entries:
        channels[entry.source, not entry.in_default_channel, entry.channel].append(entry)
    return [entry for _, channel in sorted(channels.items()) for entry in _chain(channel)]


def _chain(channel: list[Entry]) -> list[Entry]:
    """From the head along `replaces`, less whatever any entry skips."""
    by_name = {entry.name: entry for entry in channel}
    skipped = {name for entry in channel for name in entry.skips}
    replaced = skipped | {entry.replaces for entry in channel}
    heads = [entry for entry in channel if entry.name not in replaced]
    if len(heads) != 1:
        raise Unordered(
            "a unique replacement chain within a channel is required to determine the relative order "
            f"between channel entries, but {len(heads)} replacement chains were found in channel "
            f'"{channel[0].channel}" of package "{channel[0].package}": '
            + ", ".join(head.name for head in heads)
        )
    chain = heads
    while chain[-1].replaces in by_name:
        chain.append(by_name[chain[-1].replaces])
    return [entry for entry in chain if entry.name not in skipped]


class _Problem:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._sources = {entry.source for entry in entries}
        self._packages = defaultdict(list)
        for entry in entries:
            self._packages[entry.package].append(entry)
        self.variables: dict[str, Entry] = {}
        self.constraints: list[Constraint] = []

    def add_entry(self, entry: Entry) -> None:
        if entry.id in self.variables:
            return
        self.variables[entry.id] = entry
        for package, versions in entry.requires:
            options = self._providers(package, versions, entry.source)
            text = (
                f"bundle {entry.name} requires an operator with package: {package} "
                f"and with version in range: {versions}"
            )
            self.constraints.append(Needs(text, entry.id, tuple(each.id for each in options)))
            for option in options:
                self.add_entry(option)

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
                text = f"{option.id} conflicts with {installed.id}"
                self.constraints.append(AtMostOne(text, (option.id, installed.id)))
        ids = [each.id for each in (*options, installed) if each]
        wanted = ids[0] if len(ids) == 1 else f"at least one of {_listed(ids, 'or')}"
        self.constraints.append(Needs(f"subscription {name} requires {wanted}", subject, tuple(ids)))

    def allow_one_of_each_package(self) -> None:
        for package, entries in self._packages.items():
            ids = sorted(each.id for each in entries if each.id in self.variables)
            if package and len(ids) > 1:
                text = f"{_listed(ids, 'and')} originate from package {package}"
                self.constraints.append(AtMostOne(text, tuple(ids)))

    def _providers(self, package: str, versions: str, preferred: tuple[str, str]) -> list[Entry]:
        """From any catalog and channel in sight. Two CSVs in range have no order, and that is an error."""
        entries = self._packages.get(package, [])
        fitting = {each for each in entries if in_range(each.version, versions)}
        channels = {(each.source, each.channel) for each in fitting if each.catalog != EXISTING}
        ordered = candidates(
            each for each in entries if each in fitting or (each.source, each.channel) in channels
        )
        ordered.sort(key=lambda each: (each.catalog != EXISTING, each.source != preferred))
        return [each for each in ordered if each in fitting]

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


def _listed(ids: list[str], word: str) -> str:
    return f"{', '.join(ids[:-1])} {word} {ids[-1]}"
