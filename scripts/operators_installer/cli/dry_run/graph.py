"""Where one package's own edges lead. That tells which pins are worth a dry run, and never replaces one."""

from __future__ import annotations

from operators_installer.cli.catalog.entries import Chain, Entry
from operators_installer.cli.catalog.packages import FileChannel, Package


def successors(chain: Chain, installed: Entry) -> list[Entry]:
    """What OLM may upgrade to, its favourite first."""
    return [
        each for each in chain.successors(installed) if each.name != installed.name and not each.is_forbidden
    ]


def descendants(chain: Chain, installed: Entry) -> set[str]:
    """The CSVs that some upgrades lead to, whichever OLM prefers. No dry run can reach another."""
    found: dict[str, Entry] = {}
    pending = [installed]
    while pending and len(found) < len(chain):
        new = {each.name: each for each in successors(chain, pending.pop()) if each.name not in found}
        found.update(new)
        pending += new.values()
    return set(found)


def climb(chain: Chain, start: Entry, pin: Entry, held: bool = True) -> list[Entry]:
    """The hops after `start`, as far as they do not pass the pin. The last is the pin if OLM gets there."""
    route: dict[str, Entry] = {}
    current = start
    while current.name != pin.name:
        offers = successors(chain, current)
        if held:  # as the guard's range has it, which cannot tell builds of one version apart
            offers = [
                each
                for each in offers
                if current.semver < each.semver < pin.semver or each.semver == pin.semver
            ] or [each for each in offers if each.semver < current.semver or _is_a_later_build(each, current)]
        if not offers or offers[0].name in route:
            break
        is_short_of_the_pin = offers[0].rank < pin.rank or (
            offers[0].rank == pin.rank and pin.name == chain[0].name
        )
        if offers[0].name != pin.name and not is_short_of_the_pin:
            break
        current = offers[0]
        route[current.name] = current
    return list(route.values())


def _is_a_later_build(entry: Entry, other: Entry) -> bool:
    return entry.semver == other.semver and entry.age > other.age


def leads_to(channel: FileChannel, start: Entry, pin: Entry) -> bool:
    """With `holdAtPin` and `automaticIntermediateManualUpgrades`."""
    return [start, *climb(channel.chain, start, pin)][-1].name == pin.name


def stops_on_the_way(package: Package, start: Entry, pin: Entry) -> list[Entry]:
    """The fewest pins, each in its channel, that lead to the pin when taken in turn. Empty if none do."""
    goal = package.channels[pin.channel]
    between = [
        each
        for channel in package.channels.values()
        for each in channel.chain
        if start.age < each.age < pin.age
    ]
    unvisited = sorted(between, key=lambda each: each.age, reverse=True)
    ways: list[list[Entry]] = [[]]
    for way in ways:
        current = way[-1] if way else start
        if way and leads_to(goal, current, pin):
            return way
        found = [
            each
            for each in unvisited
            if each.age > current.age and leads_to(package.channels[each.channel], current, each)
        ]
        ways += ([*way, each] for each in found)
        unvisited = [each for each in unvisited if each not in found]
    return []
