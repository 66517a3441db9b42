"""The bundles on the routes, as the `packages` of an ImageSetConfiguration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from shlex import quote

from operators_installer.cli.catalog.entries import Entry, covers
from operators_installer.cli.catalog.packages import Catalogs, Package
from operators_installer.cli.commands.mirror.ranges import bounds_for
from operators_installer.cli.dry_run.graph import climb
from operators_installer.cli.dry_run.routes import Route, Start, find_routes
from operators_installer.cli.dry_run.start import pins_of, start_from
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.resources import Json
from operators_installer.olm.model import Pin


def needed_bundles(
    catalogs: Catalogs, old: Rendered | None, new: Rendered, warn: Callable[[str], None]
) -> Iterator[Entry]:
    """With what runs before the sync, which must go on working from the new mirror until then."""
    for namespace, pins in pins_of(new).items():
        start = start_from(catalogs, old, new, namespace)
        routes = find_routes(start, pins)
        for pin in pins:
            name, route = f"{namespace}/{pin.subscription}", routes.get(pin.subscription)
            if not route:
                fix = f"Add --catalog {quote(pin.source)}=SOURCE." if pin.source else "Give it a `source`."
                raise CliError(f"the catalog of {name} is not given, so the list would lack it. {fix}")
            if route.refusal:
                raise CliError(
                    f"{name} would be refused: {route.refusal.message} `plan` tells what would work."
                )
            for doubt in route.unknown:
                warn(f"the list may lack something for {name}. Unknown: {doubt}")
            yield from (*route.hops, *route.dependencies)
            if not route.hops:
                yield from _for_one_that_stays(catalogs, pin, route, warn)
        for each in start.residents:
            if each.pin and each.csv:
                yield from (
                    entry
                    for entry in _offered(catalogs, each.package, each.pin)
                    if entry.name == each.csv.name
                )
                if each.is_assumed:
                    yield from _catch_up_hops(start, each.csv, each.pin)


def packages_by_catalog(catalogs: Catalogs, bundles: Iterable[Entry]) -> dict[str, list[Json]]:
    needed: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for each in bundles:
        needed[each.catalog, each.package].append(each)
    packages = defaultdict(list)
    for (catalog, name), entries in sorted(needed.items()):
        packages[catalog].append(_package(catalogs[catalog].packages[name], entries))
    return packages


def _for_one_that_stays(
    catalogs: Catalogs, pin: Pin, route: Route, warn: Callable[[str], None]
) -> list[Entry]:
    """Its channel must not vanish, since OLM would then resolve nothing in the namespace."""
    offered, csv = _offered(catalogs, pin.subscription, pin), route.start.name if route.start else pin.csv
    own = [each for each in offered if each.name == csv]
    if not own:
        warn(f"{csv} cannot be mirrored, as its channel does not have it. `plan` tells more.")
    return (own or offered)[:1]


def _catch_up_hops(start: Start, assumed: Entry, pin: Pin) -> Iterator[Entry]:
    """From each version that an operator without a pin may run, to the one that OLM would choose today."""
    known = (each.csv for each in start.residents if each.csv and not each.is_assumed)
    ranges = [allowed for csv in known for package, allowed in csv.requires if package == assumed.package]
    offered = _offered(start.catalogs, assumed.package, pin)
    # A dependency's Subscription has another name, and its start is as much assumed as its version.
    first = next(
        (each for each in offered if each.name == pin.csv and pin.subscription == each.package), None
    )
    possible = [
        each
        for each in offered
        if all(covers(allowed, each.version) for allowed in ranges) and not (first and each.age < first.age)
    ]
    for target in [each for each in offered if each.name == assumed.name][:1]:
        chain = start.catalogs[target.catalog].packages[target.package].channels[target.channel].chain
        passed: set[str] = set()  # the way on from these is in the list already
        for running in possible:
            if running.name not in passed:
                hops = climb(chain, running, target)
                passed.update(each.name for each in hops)
                yield from hops


def _offered(catalogs: Catalogs, name: str, pin: Pin) -> list[Entry]:
    """To a Subscription, oldest first. One that names no channel sees all."""
    packages = (each for each in catalogs.offering(name) if pin.source in (each.catalog, "", None))
    return [
        each for package in packages for each in package.entries() if pin.channel in (each.channel, "", None)
    ]


def _package(package: Package, needed: list[Entry]) -> Json:
    channels = []
    for name, channel in package.channels.items():
        if in_channel := [each for each in needed if each.channel == name]:
            low, high = bounds_for(package, channel, in_channel)
            channels.append({"name": name, "minVersion": low, "maxVersion": high})
    has_default = any(each.channel == package.default_channel for each in needed)
    default = package.default_channel if has_default else max(needed, key=lambda each: each.age).channel
    return {"name": package.name, "defaultChannel": default, "channels": channels}
