"""What would work in place of a refused pin. Each alternative is tried before it is offered."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, islice
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.dry_run.causes import clashes
from operators_installer.cli.dry_run.graph import leads_to, stops_on_the_way
from operators_installer.cli.dry_run.installed import entry_of
from operators_installer.cli.dry_run.routes import Route, dry_run
from operators_installer.cli.dry_run.start import Start
from operators_installer.cli.values.scalars import as_typed
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Pin
from operators_installer.olm.properties import covers
from operators_installer.olm.rules import RULES

_PINS_TRIED = 8


class Alternative(NamedTuple):
    advice: str
    syncs: list[list[Pin]]  # the namespace's pins for each sync in turn


def in_words(ways: list[Alternative], pins: Sequence[Pin]) -> str:
    """Sentences to append to a refusal of these pins."""
    if not ways:
        return ""
    switches = {each.subscription: (each.hold, each.hops) for each in pins}
    takes_a_switch = any((each.hold, each.hops) != switches[each.subscription] for each in ways[0].syncs[-1])
    by_preset = " `preset: recommended` holds every operator, and allows hops." if takes_a_switch else ""
    return f" What would work: {'; or '.join(each.advice for each in ways)}.{by_preset}"


def alternatives(start: Start, package: str) -> list[Alternative]:
    """The gentlest first. An Automatic operator has no pin to find a way to."""
    if not any(each.manual for each in start.snapshot.pins if each.subscription == package):
        return []
    search = _Search(start, package)
    to_the_pin = (
        search.switch_on() or search.hold_neighbours() or search.change_channel() or search.move_neighbours()
    )
    if to_the_pin:
        return [to_the_pin]
    return list(filter(None, (search.go_through_channels(), search.pin_another(), search.install_afresh())))


class _Search:
    def __init__(self, start: Start, package: str) -> None:
        self._start, self._name, self._namespace = start, package, Namespace(start.snapshot)
        self._pins = dict(self._namespace.pins)
        for name, each in self._namespace.operators.items():
            if each.is_of_this_release and each.pin.foreign:  # its owner has chosen these
                self._pins[name] = each.pin._replace(
                    source=each.subscription.source, channel=each.subscription.channel
                )
        self._pin, installed = self._pins[package], self._namespace.operators[package].installed
        self._package = start.catalogs.package(self._pin.source, package)
        self._channel = self._package.channels.get(self._pin.channel or "") if self._package else None
        self._target = start.catalogs.find(package, self._pin.csv, self._pin.source)
        self._installed = entry_of(start.catalogs, self._namespace, installed) if installed else None

    def switch_on(self) -> Alternative | None:
        return self._tried("", [self._pin])

    def hold_neighbours(self) -> Alternative | None:
        free = [
            each for name, each in self._pins.items() if name != self._name and each.manual and not each.hold
        ]
        advice = f"set `holdAtPin` on {', '.join(each.subscription for each in free)}"
        return self._tried(advice, [self._pin], [each._replace(hold=True) for each in free]) if free else None

    def change_channel(self) -> Alternative | None:
        channels = self._package.channels.values() if self._package and not self._pin.foreign else ()
        others = (
            each.name for each in channels if self._pin.csv in each.entries and each is not self._channel
        )
        ways = (
            self._tried(f"set `channel` to {as_typed(each)}", [self._pin._replace(channel=each)])
            for each in others
        )
        return next(filter(None, ways), None)

    def move_neighbours(self) -> Alternative | None:
        """Each pin that clashes with ours goes to the nearest version of its channel that does not."""
        moved = {}
        for clash in clashes(self._start.catalogs, self._namespace, self._name):
            other = clash.dependent if clash.pinned.package == self._name else clash.pinned
            if other.package not in self._pins:
                return None  # another release has it
            pin = self._pins[other.package]
            package = self._start.catalogs.package(pin.source, other.package)
            suitable = [each for each in (package.entries() if package else ()) if self._suits_our_pin(each)]
            in_channel = [each for each in suitable if each.channel == pin.channel]
            for entry in _nearest_first(in_channel or suitable, other)[:1]:
                moved[other.package] = pin._replace(csv=entry.name, version="", channel=entry.channel)
        told = (
            f"{name} to {each.csv}"
            + (f" in channel {each.channel}" if each.channel != self._pins[name].channel else "")
            for name, each in moved.items()
        )
        return self._tried(f"pin {', '.join(told)}", [self._pin], list(moved.values())) if moved else None

    def go_through_channels(self) -> Alternative | None:
        target = self._channel.entries.get(self._pin.csv) if self._channel else None
        stops = (
            stops_on_the_way(self._package, self._installed, target)
            if self._package and self._installed and target
            else []
        )
        told = ", then ".join(f"{each.name} in channel {each.channel}" for each in stops)
        pins = [self._pin._replace(csv=each.name, version="", channel=each.channel) for each in stops]
        return (
            self._tried(f"first sync with {told}, and then with this pin", [*pins, self._pin])
            if stops
            else None
        )

    def pin_another(self) -> Alternative | None:
        channel, current = self._channel, self._installed
        if not (channel and current and self._target and current.rank <= self._target.rank):
            return None
        others = (each for each in channel.chain if each.name not in (self._pin.csv, current.name))
        reachable = (
            each for each in _nearest_first(list(others), self._target) if leads_to(channel, current, each)
        )
        ways = (
            self._tried(f"pin {each.name}", [self._pin._replace(csv=each.name, version="")])
            for each in islice(reachable, _PINS_TRIED)
        )
        return next(filter(None, ways), None)

    def install_afresh(self) -> Alternative | None:
        is_downward = self._installed and self._target and self._target.age < self._installed.age
        pin = (
            self._pin._replace(allow_downgrade=True)
            if is_downward
            else self._pin._replace(allow_reinstall=True, hold=True)
        )
        way = self._tried("", [pin])
        return way._replace(advice=f"{way.advice}, to go there by a handover") if way else None

    def _suits_our_pin(self, other: Entry) -> bool:
        ours = self._target
        return ours is not None and all(
            covers(version_range, needed.version)
            for dependent, needed in ((ours, other), (other, ours))
            for package, version_range in dependent.requires
            if package == needed.package
        )

    def _tried(self, advice: str, turns: list[Pin], neighbours: Sequence[Pin] = ()) -> Alternative | None:
        """The alternative if it works, with as few of the two harmless values as it takes."""
        movers = [each.subscription for each in neighbours if each.csv != self._pins[each.subscription].csv]
        for switches in (each for count in range(3) for each in combinations(("hops", "hold"), count)):
            others = {
                each.subscription: _with(each, switches) if each.subscription in movers else each
                for each in neighbours
            }
            syncs = [
                list({**self._pins, **others, self._name: _with(each, switches)}.values()) for each in turns
            ]
            if route := self._follow(syncs, [self._name, *movers]):
                changed = [each for each in syncs[-1] if each.subscription in (self._name, *movers)]
                keys = [
                    f"`{rule.value}`"
                    for rule in RULES
                    if rule.default is False
                    and any(
                        getattr(each, rule.field) != getattr(self._pins[each.subscription], rule.field)
                        for each in changed
                    )
                ]
                setting = f"set {' and '.join(keys)}{' on each' if movers else ''}" if keys else ""
                shown = (
                    f" ({route})" if len(syncs) == 1 and len(route.hops) > 1 and not route.is_afresh else ""
                )
                return Alternative(", and ".join(filter(None, (setting, advice))) + shown, syncs)
        return None

    def _follow(self, syncs: list[list[Pin]], movers: list[str]) -> Route | None:
        start, route = self._start, None
        for pins in syncs:
            run = dry_run(start.with_pins(pins))
            routes = run.routes
            if any(
                name not in routes or routes[name].refusal or not routes[name].is_certain for name in movers
            ):
                return None
            route, start = routes[self._name], start._replace(snapshot=run.end._replace(pins=tuple(pins)))
        return route


def _with(pin: Pin, switches: Sequence[str]) -> Pin:
    return pin._replace(hops=pin.hops or "hops" in switches, hold=pin.hold or "hold" in switches)


def _nearest_first(entries: list[Entry], aim: Entry) -> list[Entry]:
    """Outward from the aim, and of two that are as near, the newer."""
    newer = sorted((each for each in entries if each.age >= aim.age), key=lambda each: each.age)
    older = sorted((each for each in entries if each.age < aim.age), key=lambda each: each.age, reverse=True)
    return [each for _, each in sorted([*enumerate(newer), *enumerate(older)], key=lambda pair: pair[0])]
