"""A bundle as OLM's resolver sees it, and the order of a channel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from operators_installer.olm.properties import Gvk, Requirement, covers
from operators_installer.olm.versions import Identifiers, Version, parse_identifiers, parse_version

EXISTING = "@existing"
_LOWEST = Version(0, 0, 0, False, ())


class Entry(NamedTuple):
    """A bundle in one channel of one catalog, or a CSV of the namespace, whose catalog is EXISTING."""

    name: str
    package: str
    version: str
    requires: tuple[tuple[str, str], ...] = ()  # package and range
    catalog: str = EXISTING
    catalog_namespace: str = ""
    channel: str = ""
    in_default_channel: bool = False
    replaces: str = ""
    skips: tuple[str, ...] = ()
    skip_range: str = ""
    release: str = ""  # orders the bundles of one version
    other_requirements: tuple[Requirement, ...] = ()
    provides: frozenset[Gvk] = frozenset()
    labels: tuple[str, ...] = ()
    is_forbidden: bool = False  # by the old property olm.deprecated. A `deprecation` only warns.
    deprecation: str = ""
    image: str = ""
    install_modes: frozenset[str] | None = None  # the supported ones, if the catalog tells
    max_openshift_version: str = ""
    crds: tuple[str, ...] | None = None  # the names of those that it owns, if the catalog tells

    @property
    def source(self) -> tuple[str, str]:
        return self.catalog, self.catalog_namespace

    @property
    def id(self) -> str:
        return f"{self.catalog}/{self.catalog_namespace}/{self.channel}/{self.name}"

    @property
    def semver(self) -> Version:
        return parse_version(self.version) or _LOWEST

    @property
    def rank(self) -> tuple[Version, Identifiers]:
        """Twins, which differ only in build metadata, have the same."""
        return self.semver, parse_identifiers(self.release)

    @property
    def age(self) -> tuple[object, ...]:
        """Sorts oldest first, and twins as their builds are numbered."""
        return *self.rank, parse_identifiers(self.version.partition("+")[2]), self.name

    @property
    def full_version(self) -> str:
        return f"{self.version}-{self.release}" if self.release else self.version

    @property
    def requirements(self) -> list[Requirement]:
        return [*(Requirement("package", each) for each in self.requires), *self.other_requirements]


class Chain(list[Entry]):
    """The entries that OLM can upgrade to, its favourite first. It is not changed once it is made."""

    def successors(self, installed: Entry) -> list[Entry]:
        """Those that replace this CSV, skip it, or have a skipRange that covers it."""
        covering = (place for place in self._with_ranges if covers(self[place].skip_range, installed.version))
        return [self[place] for place in sorted({*self._naming.get(installed.name, ()), *covering})]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(each.name for each in self)

    @cached_property
    def _naming(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, entry in enumerate(self):
            for name in entry.replaces, *entry.skips:
                places[name].append(place)
        return places

    @cached_property
    def _with_ranges(self) -> list[int]:
        return [place for place, entry in enumerate(self) if entry.skip_range]


class Unordered(Exception):
    """Resolution cannot start. Unlike a conflict, OLM retries this."""


def candidates(entries: Iterable[Entry]) -> Chain:
    """What OLM can choose of these, best first: each channel's chain, default channels first."""
    channels = defaultdict(list)
    for entry in entries:
        channels[entry.source, not entry.in_default_channel, entry.package, entry.channel].append(entry)
    return Chain(entry for key in sorted(channels) for entry in chain_of(channels[key]))


def chain_of(channel: list[Entry]) -> Chain:
    """From the head along `replaces`, less whatever any entry skips."""
    by_name = {entry.name: entry for entry in channel}
    skipped = {name for entry in channel for name in entry.skips}
    replaced = skipped | {entry.replaces for entry in channel}
    heads = [entry for entry in channel if entry.name not in replaced]
    where = f'in channel "{channel[0].channel}" of package "{channel[0].package}"'
    if not heads:
        raise Unordered(f"no channel heads (entries not replaced by another entry) found {where}")
    if len(heads) > 1:
        raise Unordered(
            "a unique replacement chain within a channel is required to determine the relative order "
            f"between channel entries, but {len(heads)} replacement chains were found {where}: "
            + ", ".join(head.name for head in heads)
        )
    chain = heads
    while chain[-1].replaces in by_name:
        if len(chain) == len(channel):
            raise Unordered(f"a cycle exists in the chain of replacement {where}")
        chain.append(by_name[chain[-1].replaces])
    return Chain(entry for entry in chain if entry.name not in skipped)
