"""What the Jobs would do in one namespace: each operator's route to its pin, or their refusal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from operators_installer.cli.catalog.causes import Refusal, refusal_for
from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.install_modes import lack_of_support
from operators_installer.cli.catalog.outlook import Outlook
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.residents import Resident, residents_at
from operators_installer.cli.catalog.simulation import Simulation
from operators_installer.decision.olm_reasons import CSV_ADVICE
from operators_installer.olm.model import Pin


class Route(NamedTuple):
    start: Entry | None  # what is installed
    hops: tuple[Entry, ...]  # with a refusal, those that come before it
    is_afresh: bool  # the installed CSV is removed before the last hop: a downgrade or a reinstall
    dependencies: tuple[Entry, ...]  # the bundles that come along, of packages that the values do not list
    refusal: Refusal | None
    unknown: tuple[str, ...] = ()
    is_certain: bool = True  # otherwise it rests on a choice of OLM's, or on what is assumed to be installed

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
    pins = [_placed(catalogs, each, None) for each in pins]
    pinned = residents_at(catalogs, (each for each in pins if each.manual))
    automatic = [Resident(each.subscription, None, each, is_assumed=True) for each in pins if not each.manual]
    # Nothing holds the Automatic ones back, and the pinned ones stay, as they would without a Subscription.
    residents = [*(each._replace(pin=None) for each in pinned), *automatic]
    settled = Simulation(catalogs, Outlook(catalogs, residents), residents, ()).run()
    return [*pinned, *(each for each in settled.residents.values() if each.is_assumed)]


def _find(start: Start, pins: Sequence[Pin]) -> dict[str, Route]:
    catalogs, residents = start.catalogs, {each.package: each for each in start.residents}
    pins = [_placed(catalogs, each, residents.get(each.subscription)) for each in pins]
    for pin in pins:
        before = residents.get(pin.subscription, Resident(pin.subscription, None, None))
        # Without its catalog, all that can be said is that its Job will have brought it to its pin.
        is_unseen = pin.manual and pin.source not in catalogs
        residents[pin.subscription] = (
            residents_at(catalogs, [pin])[0] if is_unseen else before._replace(pin=pin)
        )
    everyone = list(residents.values())
    outlook = Outlook(catalogs, everyone)

    def simulate(ties_reversed: bool) -> dict[str, Route]:
        ended = Simulation(catalogs, outlook, everyone, pins).run(ties_reversed)
        return {
            pin.subscription: _route(start, outlook, ended, pin, residents[pin.subscription].csv, pins)
            for pin in pins
            if pin.source in catalogs
        }

    routes = simulate(False)
    if not outlook.is_interlinked:
        return routes
    return _kinder(routes, simulate(True), "Which of two InstallPlans OLM makes. With the other one: ")


def _kinder(routes: dict[str, Route], others: dict[str, Route], doubt: str) -> dict[str, Route]:
    """Nothing is refused that may well work."""

    def merged(one: Route, other: Route) -> Route:
        good, bad = (other, one) if one.refusal else (one, other)
        if good.refusal or not bad.refusal:
            return one
        return good._replace(unknown=(*good.unknown, doubt + bad.refusal.message), is_certain=False)

    return {package: merged(route, others[package]) for package, route in routes.items()}


def _placed(catalogs: Catalogs, pin: Pin, resident: Resident | None) -> Pin:
    """The values need not name the channel and source of a Subscription that somebody else creates."""
    if pin.channel and pin.source:
        return pin
    if resident and resident.pin and resident.pin.source:
        return pin._replace(channel=resident.pin.channel, source=resident.pin.source)
    entry = catalogs.find(pin.subscription, pin.csv, pin.source)
    if entry and pin.source in (None, "", entry.catalog):
        return pin._replace(channel=pin.channel or entry.channel, source=entry.catalog)
    return pin


def _route(
    start: Start, outlook: Outlook, ended: Simulation, pin: Pin, first: Entry | None, pins: Sequence[Pin]
) -> Route:
    package = pin.subscription
    state, hops = ended.stopped.get(package), ended.hops[package]
    refusal = refusal_for(start.catalogs, ended.residents, pin, state) if state else None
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
    return Route(first, tuple(hops), package in ended.removed, dependencies, refusal, tuple(unknown))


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
