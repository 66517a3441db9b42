"""What the catalogs of `--catalog` add to the verdicts of one namespace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.dry_run.alternatives import ways_on
from operators_installer.cli.dry_run.graph import successors
from operators_installer.cli.dry_run.routes import Route, Start, find_routes
from operators_installer.olm.model import Pin


class Routing:
    def __init__(self, start: Start, pins: Sequence[Pin]) -> None:
        self._start, self._pins = start, pins
        self.routes = find_routes(start, pins) if start.catalogs else {}
        sources = {each.package: each.pin.source for each in start.residents if each.pin}
        sources.update((each.subscription, each.source) for each in pins if each.source)
        self.sees_everybody = all(each in start.catalogs for each in sources.values())

    def added_to(self, verdict: Verdict, pin: Pin) -> Verdict:
        """A refusal that the verdict has for another reason stands."""
        route = self.routes.get(pin.subscription)
        if route is None:
            return verdict
        if route.refusal and verdict.reason in ("", route.refusal.reason):
            message = route.refusal.message + self._what_would_work(pin)
            verdict = verdict._replace(action="refused", reason=route.refusal.reason.value, message=message)
        elif verdict.reason:
            return verdict
        elif route.hops and not pin.manual and verdict.action in ("install", "upgrade"):
            verdict = verdict._replace(target=route.hops[-1].name)
        elif not (pin.manual or route.hops) and verdict.action == "upgrade":
            verdict = verdict._replace(
                action="update" if verdict.changes else "nothing", target=verdict.installed
            )
        is_taken = route.hops and verdict.action not in ("nothing", "update")
        return verdict._replace(
            route=route if is_taken else None,
            unknown=[*verdict.unknown, *(_unknowns(route) if is_taken else route.unknown)],
            warnings=[*verdict.warnings, *self._warnings(route, pin)],
        )

    def _what_would_work(self, pin: Pin) -> str:
        ways = [each.advice for each in ways_on(self._start, self._pins, pin.subscription)]
        return f" What would work: {'; or '.join(ways)}." if ways else ""

    def _warnings(self, route: Route, pin: Pin) -> Iterator[str]:
        if route.refusal:
            return
        if route.obstacle:
            yield f"{route.obstacle.reason}: {route.obstacle.message}"
        last = route.hops[-1] if route.hops else route.start
        for entry in filter(
            None, {each and each.package: each for each in (*route.dependencies, last)}.values()
        ):
            if entry.max_openshift_version:
                yield (
                    f"{entry.name} has olm.maxOpenShiftVersion {entry.max_openshift_version}. While it is "
                    "installed, the cluster cannot be upgraded to a later minor version of OpenShift."
                )
        for entry in (*route.hops[:-1], *route.dependencies):
            if entry.deprecation:
                yield f'Deprecated: The catalog deprecates {entry.name}: "{entry.deprecation.strip()}".'
        if route.start and not route.hops and pin.manual:
            yield from self._way_out_of_a_dropped_pin(route.start, pin)

    def _way_out_of_a_dropped_pin(self, installed: Entry, pin: Pin) -> Iterator[str]:
        package = self._start.catalogs.package(pin.source, pin.subscription)
        channel = package.channels.get(pin.channel or package.default_channel) if package else None
        if not package or (channel and pin.csv in channel.entries):
            return
        nearest = [
            offer for each in package.channels.values() for offer in successors(each.chain, installed)[-1:]
        ]
        nearest.sort(key=lambda each: each.age)
        offers = ", or ".join(f"{each.name} in channel {each.channel}" for each in nearest)
        if offers:
            yield f"With this catalog, the nearest upgrade from {installed.name} is {offers}."
        elif not package.find(pin.csv):
            yield f"This catalog has no upgrade from {installed.name}. Raise the pin before you switch to it."


def _unknowns(route: Route) -> Iterator[str]:
    yield from route.unknown
    if route.may_vary and route.is_certain:
        yield "Whether OLM takes just these hops: it has a choice, and makes it at random."
