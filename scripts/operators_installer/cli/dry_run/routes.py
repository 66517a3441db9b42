"""What the Jobs would do in one namespace: each operator's route to its pin, or their refusal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs, Channel
from operators_installer.cli.dry_run.causes import Refusal, refusal_for
from operators_installer.cli.dry_run.graph import leads_to
from operators_installer.cli.dry_run.install_modes import lack_of_support
from operators_installer.cli.dry_run.installed import Resident, residents_at
from operators_installer.cli.dry_run.loop import Simulation
from operators_installer.cli.dry_run.reachable import Outlook
from operators_installer.decision.assess.olm_reasons import CSV_ADVICE
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Pin


class Route(NamedTuple):
    start: Entry | None  # what is installed
    hops: tuple[Entry, ...]  # with a refusal, those that come before it
    is_afresh: bool  # the installed CSV is removed before the last hop: a downgrade or a reinstall
    dependencies: tuple[Entry, ...]  # the bundles that come along, of packages that the values do not list
    refusal: Refusal | None
    unknown: tuple[str, ...] = ()
    is_certain: bool = True  # otherwise success rests on chance, or on what is assumed to be installed
    may_vary: bool = False  # chance can give other hops, or another reason
    obstacle: Refusal | None = None  # where an Automatic operator stops, which fails no sync

    def __str__(self) -> str:
        stops = [self.start, *self.hops] if self.start else self.hops
        text = " -> ".join(each.full_version or each.name for each in stops)
        return text + (" (installed afresh)" if self.is_afresh and self.hops else "")


class Start(NamedTuple):
    """A namespace before the sync, and the catalogs that it sees."""

    catalogs: Catalogs
    residents: Sequence[Resident] = ()
    install_modes: frozenset[str] = frozenset()  # that its OperatorGroup calls for, if that is known


def find_routes(start: Start, pins: Sequence[Pin]) -> dict[str, Route]:
    """By package, for those of the pins whose catalog is at hand."""
    routes = _find(start, pins)
    known = [each for each in start.residents if not each.is_assumed]
    if len(known) < len(start.residents) and any(each.refusal for each in routes.values()):
        doubt = "Which versions its dependencies have. If they are OLM's choice for the old values: "
        routes = _kinder(routes, _find(start._replace(residents=known), pins), doubt)
    return routes


def residents_after(catalogs: Catalogs, pins: Sequence[Pin]) -> list[Resident]:
    """What these values have left: their pins, and what OLM would install beside them today."""
    pins = [placed(catalogs, each) for each in pins]
    pinned = residents_at(catalogs, (each for each in pins if each.manual))
    automatic = [Resident(each.subscription, None, each, is_assumed=True) for each in pins if not each.manual]
    # Nothing holds the Automatic ones back, and the pinned ones stay, as they would without a Subscription.
    residents = [*(each._replace(pin=None) for each in pinned), *automatic]
    settled = Simulation(catalogs, Outlook(catalogs, residents), residents, ()).run()
    return [*pinned, *(each for each in settled.residents.values() if each.is_assumed)]


def _find(start: Start, pins: Sequence[Pin]) -> dict[str, Route]:
    catalogs, residents = start.catalogs, {each.package: each for each in start.residents}
    pins = [placed(catalogs, each, residents.get(each.subscription)) for each in pins]
    for pin in pins:
        before = residents.get(pin.subscription, Resident(pin.subscription, None, None))
        if pin.foreign and before.pin and before.pin.channel != pin.channel:
            residents.update(_moved_along(catalogs, residents, pin))
        # Without its catalog, all that can be said is that its Job will have brought it to its pin.
        is_unseen = pin.manual and pin.source not in catalogs
        residents[pin.subscription] = (
            residents_at(catalogs, [pin])[0] if is_unseen else before._replace(pin=pin)
        )
    everyone = list(residents.values())
    outlook = Outlook(catalogs, everyone)

    def simulate(is_contrary: bool) -> dict[str, Route]:
        ended = Simulation(catalogs, outlook, everyone, pins).run(is_contrary)
        return {
            pin.subscription: _route(start, outlook, ended, pin, residents[pin.subscription].csv, pins)
            for pin in pins
            if pin.source in catalogs
        }

    routes = simulate(False)
    versions = [(each.semver, each.name) for each in outlook.entries]
    has_twins = len(set(versions)) > len(dict(versions))
    if len(everyone) == 1 and not (outlook.is_interlinked or has_twins):
        return routes  # nothing is left to chance
    others = simulate(True)
    merged = _kinder(routes, others, "Which InstallPlan OLM makes first. With another one: ")
    return {
        name: each._replace(may_vary=_gist(routes[name]) != _gist(others[name]))
        for name, each in merged.items()
    }


def _moved_along(catalogs: Catalogs, residents: dict[str, Resident], child: Pin) -> dict[str, Resident]:
    """An owner that changes a child's channel, as ODF does, is taken to change its dependencies' too."""
    entry, moved = catalogs.find(child.subscription, child.csv, child.source), {}
    for name, _ in entry.requires if entry else ():
        needed = residents.get(name)
        pin = needed.pin if needed else None
        package = catalogs.package(pin.source, name) if pin and not pin.manual else None
        if needed and pin and package and child.channel in package.channels:
            moved[name] = needed._replace(pin=pin._replace(channel=child.channel))
    return moved


def _gist(route: Route) -> object:
    return [each.name for each in (*route.hops, *route.dependencies)], route.refusal and route.refusal.reason


def _kinder(one: dict[str, Route], other: dict[str, Route], doubt: str) -> dict[str, Route]:
    """The outcome with fewer refusals, so that nothing is refused that may well work."""
    best, worst = sorted((one, other), key=lambda routes: sum(bool(each.refusal) for each in routes.values()))

    def with_doubt(route: Route, risk: Refusal | None) -> Route:
        if route.refusal or not risk:
            return route
        return route._replace(unknown=(*route.unknown, doubt + risk.message), is_certain=False)

    return {package: with_doubt(route, worst[package].refusal) for package, route in best.items()}


def placed(catalogs: Catalogs, pin: Pin, resident: Resident | None = None) -> Pin:
    """A foreign Subscription's owner chooses its catalog, and is taken to move it to the pin's channel."""
    if not pin.foreign:
        return pin
    present = resident.pin if resident and resident.pin and resident.live else pin
    anywhere = catalogs.find(pin.subscription, pin.csv)
    source = present.source or (anywhere.catalog if anywhere else None)
    package = catalogs.package(source, pin.subscription)
    channels = [each for each in package.channels.values() if pin.csv in each.entries] if package else []
    start = resident.csv if resident else None

    def unlikeliness(channel: Channel) -> tuple[bool, ...]:
        has_no_route = bool(start and not leads_to(channel, start, channel.entries[pin.csv]))
        return channel.name != present.channel, channel.name != pin.channel, has_no_route

    channel = min(channels, key=unlikeliness).name if channels else present.channel
    return pin._replace(source=source, source_namespace=present.source_namespace, channel=channel)


def _route(
    start: Start, outlook: Outlook, ended: Simulation, pin: Pin, first: Entry | None, pins: Sequence[Pin]
) -> Route:
    package = pin.subscription
    state, hops = ended.stopped.get(package), ended.hops[package]
    refusal = refusal_for(start.catalogs, ended.residents, pin, state) if state else None
    obstacle = None
    if refusal and not pin.manual and (first or hops or refusal.reason is Reason.PLAN_BLOCKED):
        obstacle, refusal = refusal, None
    if first and not first.version and first.name != pin.csv:
        doubt = f"The route from {first.name}: neither the catalog, `version` nor its name gives its version."
        return Route(first, (), False, (), None, (doubt,), is_certain=False)
    if refusal and first and not ended.residents[package].csv:
        loss = f"{first.name} would be removed before that shows, and nothing would take its place."
        refusal = refusal._replace(message=f"{refusal.message} {loss}")
    for index, hop in enumerate(hops or filter(None, [None if refusal else first])):
        if lack := lack_of_support(hop, start.install_modes):
            reason, fix = CSV_ADVICE["UnsupportedOperatorGroup"]
            hops, refusal = hops[: index + 1], Refusal(reason, f"{lack} {fix}")
            break
    dependencies = _dependencies(outlook, ended, hops, {each.subscription for each in pins})
    present = [each.csv for each in ended.residents.values() if each.csv]
    unknown = {
        f"Whether another catalog has what {entry.name} requires: an operator {requirement}.": None
        for planned in (*hops, *dependencies)
        for entry in [start.catalogs.find(planned.package, planned.name, planned.catalog) or planned]
        for requirement in outlook.undecidable(entry)
        if not any(map(requirement.is_met_by, present))
    }
    return Route(
        first, tuple(hops), package in ended.removed, dependencies, refusal, tuple(unknown), obstacle=obstacle
    )


def _dependencies(
    outlook: Outlook, ended: Simulation, hops: Iterable[Entry], listed: set[str]
) -> tuple[Entry, ...]:
    found, seen = list(hops), set(listed)
    own = len(found)
    for entry in found:
        for package in sorted(outlook.packages_for(entry) - seen):
            seen.add(package)
            found += ended.hops[package]
    return tuple(found[own:])
