"""One operator's pins through the releases of OpenShift, leaving its neighbours aside."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Package
from operators_installer.cli.commands.readiness.stages import Stage, minor_of
from operators_installer.cli.commands.update.candidates import Limits, newer_than
from operators_installer.cli.commands.versions.reach import Stop, within_reach
from operators_installer.cli.dry_run.installed import as_installed
from operators_installer.olm.properties import Requirement


class Position(NamedTuple):
    """What an operator runs when the cluster leaves a stage."""

    entry: Entry
    channel: str  # empty for a Subscription that names none
    stop: Stop | None = None  # how it gets there on that stage, if it moves


class Way:
    def __init__(self, stages: Sequence[Stage], source: str, name: str) -> None:
        self._stages, self._source, self._name = stages, source, name
        self._reach: dict[tuple[int, str, str], dict[str, Stop]] = {}

    def find(self, start: Position, demands: Mapping[int, Sequence[Requirement]]) -> list[Position] | None:
        """A position for each stage that is left. `demands` are what neighbours require of it, by stage."""
        dead_ends: set[tuple[int, str, str]] = set()
        last = max(len(self._stages) - 2, 0)

        def from_stage(index: int, present: Position) -> list[Position] | None:
            if index > last:
                return []
            if (index, present.entry.name, present.channel) not in dead_ends:
                for each in self._options(index, present):
                    is_allowed = all(demand.is_met_by(each.entry) for demand in demands.get(index, ()))
                    if is_allowed and (rest := from_stage(index + 1, each)) is not None:
                        return [each, *rest]
                dead_ends.add((index, present.entry.name, present.channel))
            return None

        return from_stage(0, start)

    def objection(self, position: Position, first: int = 0, last: int | None = None) -> str:
        """Why it cannot stay there from one stage to another, if it cannot. By default, through all."""
        later = self._stages[first + 1 : None if last is None else last + 1] or self._stages[first:][:1]
        return next(filter(None, (self._fault_on(each, position) for each in later)), "")

    def oldest_on_the_target(self, position: Position) -> Entry | None:
        """The smallest newer version that works there, whether or not anything leads to it."""
        target, package = self._stages[-1], self._package(self._stages[-1])
        newer = newer_than(package, position.entry, position.channel, Limits()) if package else []
        entries = (each.entry for each in reversed(newer) if not each.obstacle)
        return next(
            (each for each in entries if not self._fault_on(target, Position(each, each.channel))), None
        )

    def _options(self, index: int, present: Position) -> Iterator[Position]:
        """Best first: what lasts to the end, then what lasts for one stage. Of each, the smallest step."""
        for last in None, index + 1:
            for each in self._positions(index, present):
                if not self.objection(each, index, last) and (reached := self._reached(index, present, each)):
                    yield reached

    def _positions(self, index: int, present: Position) -> Iterator[Position]:
        yield present._replace(stop=None)
        package = self._package(self._stages[index])
        if not package:
            return
        same = [each for each in package.entries() if each.name == present.entry.name]
        newer = reversed(newer_than(package, present.entry, present.channel, Limits()))
        entries = [*same, *(entry for each in newer if not each.obstacle for entry in each.entries)]
        for entry in sorted(entries, key=lambda each: (each.rank, each.channel != present.channel)):
            yield Position(entry, present.channel and entry.channel, Stop(entry))

    def _reached(self, index: int, present: Position, wanted: Position) -> Position | None:
        package = self._package(self._stages[index])
        if not (wanted.stop and package) or wanted.entry.name == present.entry.name:
            return wanted if not wanted.stop or wanted.channel != present.channel else None
        key = index, present.entry.name, wanted.entry.channel
        if key not in self._reach:
            self._reach[key] = within_reach(package, package.channels[key[2]], as_installed(present.entry))
        stop = self._reach[key].get(wanted.entry.name)
        return wanted._replace(stop=stop) if stop else None

    def _package(self, stage: Stage) -> Package | None:
        return stage.catalogs.package(self._source, self._name)

    def _fault_on(self, stage: Stage, position: Position) -> str:
        name, package = position.entry.name, self._package(stage)
        catalog = f"Catalog {self._source} for OpenShift {stage.openshift}"
        channel = package.channels.get(position.channel) if package else None
        listed = (channel.entries.get(name) if channel else package.find(name)) if package else None
        # OLM goes by the installed CSV, which has the property from the catalog that it came from.
        for entry in filter(None, (position.entry, listed)):
            if is_barred(entry, stage.openshift):
                return f"{name} keeps OpenShift from upgrading past {entry.max_openshift_version}."
        if not package:
            return f"{catalog} has no package {self._name}."
        if position.channel and not channel:
            return f"{catalog} has no channel {position.channel}."
        if not listed:
            return f"{catalog} no longer has {name}" + (
                f" in channel {position.channel}." if channel else "."
            )
        for requirement in listed.requirements:
            if _can_be_met(requirement, self._stages[0]) and not _can_be_met(requirement, stage):
                return (
                    f"{name} requires an operator {requirement}, and no catalog for OpenShift "
                    f"{stage.openshift} has one that works there."
                )
        return ""


def is_barred(entry: Entry, openshift: str) -> bool:
    limit = minor_of(entry.max_openshift_version)
    return bool(limit and openshift and limit < minor_of(openshift))


def _can_be_met(requirement: Requirement, stage: Stage) -> bool:
    entries = (
        e
        for catalog in stage.catalogs.values()
        for package in catalog.packages.values()
        for e in package.entries()
    )
    return any(requirement.is_met_by(each) and not is_barred(each, stage.openshift) for each in entries)
