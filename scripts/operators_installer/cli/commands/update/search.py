"""Raises the pins of one namespace as far as one sync can take them. Every choice is tried on the routes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry, candidates
from operators_installer.cli.catalog.packages import Package
from operators_installer.cli.commands.update.candidates import LEVELS, Candidate, minor_version
from operators_installer.cli.dry_run.alternatives import alternatives
from operators_installer.cli.dry_run.graph import descendants, leads_to, successors
from operators_installer.cli.dry_run.routes import DryRun, Route, dry_run
from operators_installer.cli.dry_run.start import Start
from operators_installer.cli.values.scalars import as_typed
from operators_installer.olm.model import Pin
from operators_installer.olm.properties import Requirement

_COMBINATIONS_TRIED = 8

Choice = dict[str, Entry]  # the new pins, by package


class Pinned(NamedTuple):
    """An operator whose catalog is at hand."""

    package: Package
    entry: Entry  # the present pin
    channel: str  # empty for a Subscription that names none, which OLM serves from all
    candidates: list[Candidate]
    follows_owner: bool = False  # a child whose channel changes with its owner's

    def channel_for(self, entry: Entry) -> str:
        return self.channel and entry.channel

    def by_channel(self, newer: list[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """Those in its channel, and those in others. A patch alone is no cause to leave a channel."""
        if self.follows_owner or not self.channel:
            return newer, []
        own, others = [], []
        for each in newer:
            if each.entry.channel == self.channel:
                own.append(each._replace(entries=[each.entry]))
            elsewhere = [entry for entry in each.entries if entry.channel != self.channel]
            if elsewhere and each.level != "patch":
                others.append(each._replace(entries=elsewhere))
        return own, others


class LeftOut(NamedTuple):
    entry: Entry
    why: str


class Search:
    def __init__(
        self, start: Start, pinned: Mapping[str, Pinned], named: Collection[str], level: str
    ) -> None:
        """Those that are not `named` move only where a named one requires it."""
        self._start, self._pins, self.pinned, self._named = start, start.snapshot.pins, pinned, named
        self._levels = LEVELS[: LEVELS.index(level) + 1]
        self._runs: dict[tuple[Pin, ...], DryRun] = {}
        self._in_reach: dict[tuple[str, str], set[str]] = {}
        self._faulty_before = {name for name, route in self.routes({}).items() if _fault(route)}

    def best(self) -> Choice:
        newest = {name: each.entry for name in self._named for each in self._worth_a_try({}, name)[:1]}
        if not self._objection(newest):
            return newest
        # OLM puts the upgrades of neighbours that are not held into one InstallPlan, so none can go first.
        together = self._climb({}, others_held=True)
        return self._climb({} if self._objection(together) else together, others_held=False)

    def dry_run(self, choice: Choice, others_held: bool = False) -> DryRun:
        pins = self._pins_with(choice, others_held)
        if pins not in self._runs:
            self._runs[pins] = dry_run(self._start.with_pins(pins))
        return self._runs[pins]

    def routes(self, choice: Choice, others_held: bool = False) -> dict[str, Route]:
        return self.dry_run(choice, others_held).routes

    def left_out(self, choice: Choice, name: str) -> list[LeftOut]:
        """The newest version for each kind of cause."""
        found: dict[str, LeftOut] = {}
        allowed = {each.entry.name for each in self._allowed(choice, name)}
        for each in self._above(choice, name):
            if each.level not in self._levels and not each.is_preview:
                found.setdefault(
                    each.level, LeftOut(each.entry, f"It is beyond `--level {self._levels[-1]}`.")
                )
            elif each.obstacle:
                found.setdefault(each.obstacle, LeftOut(each.entry, each.obstacle))
            elif each.entry.name not in allowed:
                why = (
                    f"Channel {self.pinned[name].channel} does not have it. "
                    f"If you want it, set `channel` to {as_typed(each.entry.channel)} yourself."
                )
                found.setdefault("channel", LeftOut(each.entry, why))
            elif "refused" not in found:
                found["refused"] = LeftOut(each.entry, self._explain(choice, name, each))
        return list(found.values())

    def _climb(self, choice: Choice, others_held: bool) -> Choice:
        """Again and again, since one operator's move can free another's."""
        before = None
        while choice != before:
            before = choice
            for name in self._named:
                tries = (
                    {**choice, **moves}
                    for candidate in self._worth_a_try(choice, name)
                    for entry in candidate.entries
                    for moves in islice(self._with_companions(choice, {name: entry}), _COMBINATIONS_TRIED)
                )
                choice = next((each for each in tries if not self._objection(each, others_held)), choice)
        return choice

    def _with_companions(self, choice: Choice, moves: Choice) -> Iterator[Choice]:
        """Adds the moves that keep every pin's requirements met."""
        unmet = next(self._unmet({**choice, **moves}, moves), None)
        if not unmet:
            yield moves
            return
        dependent, requirement, provider = unmet
        if provider not in moves:  # no further than it must, but whatever the level
            name = provider
            own, others = self.pinned[name].by_channel(self._above(choice, name)[::-1])
            options = [
                each for each in own + others if not each.obstacle and requirement.is_met_by(each.entry)
            ]
        elif dependent not in moves and dependent in self._named:
            name, options = dependent, self._worth_a_try(choice, dependent)
        else:
            return
        pinned = self.pinned[name]
        for option in options:
            channels = pinned.package.channels
            entries = (
                each for each in option.entries if leads_to(channels[each.channel], pinned.entry, each)
            )
            for entry in islice(entries, 1):
                yield from self._with_companions(choice, {**moves, name: entry})

    def _unmet(self, choice: Choice, moves: Choice) -> Iterator[tuple[str, Requirement, str]]:
        """Who requires what of which pinned operator, as far as these moves are the cause."""
        entries = {name: choice.get(name, each.entry) for name, each in self.pinned.items()}
        for dependent, entry in entries.items():
            for requirement in entry.requirements:
                if any(map(requirement.is_met_by, entries.values())):
                    continue
                for provider in self.pinned if dependent in moves else moves:
                    if any(map(requirement.is_met_by, self.pinned[provider].package.entries())):
                        yield dependent, requirement, provider

    def _above(self, choice: Choice, name: str) -> list[Candidate]:
        present = choice.get(name, self.pinned[name].entry)
        return [each for each in self.pinned[name].candidates if each.entry.age > present.age]

    def _allowed(self, choice: Choice, name: str) -> list[Candidate]:
        """Best first. Another channel comes first only with a minor version that the own one lacks."""
        pinned, above = self.pinned[name], self._above(choice, name)
        own, others = pinned.by_channel(
            [each for each in above if each.level in self._levels and not each.obstacle]
        )
        taken = [choice[name]] if name in choice and choice[name].channel == pinned.channel else []
        newest = max(map(minor_version, [pinned.entry, *taken, *(each.entry for each in own)]))
        ahead = [each for each in others if minor_version(each.entry) > newest]
        last_resort = [] if taken else others[len(ahead) :]
        return ahead + own + last_resort

    def _worth_a_try(self, choice: Choice, name: str) -> list[Candidate]:
        """The allowed ones, less those to which no edges lead with the hops that the values permit."""
        allowed = (
            each._replace(entries=[entry for entry in each.entries if entry.name in self._reach(name, entry)])
            for each in self._allowed(choice, name)
        )
        return [each for each in allowed if each.entries]

    def _reach(self, name: str, entry: Entry) -> set[str]:
        """The CSVs that may be reached in this entry's channel."""
        pinned = self.pinned[name]
        channel = pinned.channel_for(entry)
        if (name, channel) not in self._in_reach:
            chain = (
                pinned.package.channels[channel].chain if channel else candidates(pinned.package.entries())
            )
            may_hop = any(each.hops for each in self._pins if each.subscription == name)
            self._in_reach[name, channel] = (
                descendants(chain, pinned.entry)
                if may_hop
                else {each.name for each in successors(chain, pinned.entry)}
            )
        return self._in_reach[name, channel]

    def _objection(self, choice: Choice, others_held: bool = False) -> str:
        """The package that keeps these pins from being proposed, if any."""
        routes = self.routes(choice, others_held)
        judged = (*choice, *(name for name in routes if name not in self._faulty_before))
        return next((name for name in judged if _fault(routes[name])), "")

    def _explain(self, choice: Choice, name: str, candidate: Candidate) -> str:
        alone = {name: candidate.entry}
        moves = next(self._with_companions(choice, alone), alone)
        # Our operator first, so that its own fault is the one to be told.
        tried = {**moves, **choice, **moves}
        culprit = self._objection(tried) or name
        run = self.dry_run(tried)
        route = run.routes[culprit]
        ways = alternatives(run.start, culprit) if route.refusal else []
        advice = [each.advice for each in ways if each.advice and _ends_at(each.syncs[-1], tried)]
        return " ".join([_fault(route), *(f"To reach it, {each}." for each in advice[:1])])

    def _pins_with(self, choice: Choice, others_held: bool = False) -> tuple[Pin, ...]:
        def changed(pin: Pin) -> Pin:
            entry = choice.get(pin.subscription)
            if not entry:
                return pin._replace(hold=True) if others_held and pin.manual else pin
            pinned = self.pinned[pin.subscription]
            stays = pinned.channel_for(entry) == pinned.channel
            version = entry.version if pin.version else ""
            return pin._replace(
                csv=entry.name, version=version, channel=pin.channel if stays else entry.channel
            )

        return tuple(map(changed, self._pins))


def _fault(route: Route) -> str:
    if route.refusal:
        return route.refusal.message
    if route.is_afresh:
        return (
            "Only a reinstall reaches it, which passes over versions. If you want that, set the pin yourself."
        )
    return "" if route.is_certain else f"It may be refused. Unknown: {route.unknown[-1]}"


def _ends_at(pins: list[Pin], choice: Choice) -> bool:
    return all(choice[each.subscription].name == each.csv for each in pins if each.subscription in choice)
