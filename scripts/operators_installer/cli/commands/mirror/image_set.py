"""The bundles on the routes, as the `packages` of an ImageSetConfiguration."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from shlex import quote

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs, Package
from operators_installer.cli.commands.mirror.ranges import bounds_for
from operators_installer.cli.dry_run.graph import climb
from operators_installer.cli.dry_run.old_values import starts_between
from operators_installer.cli.dry_run.routes import DryRun, dry_runs
from operators_installer.cli.dry_run.start import Start
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.chart import Rendered
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.kube.resources import Json
from operators_installer.olm.properties import covers


def needed_bundles(
    catalogs: Catalogs, old: Rendered | None, new: Rendered, warn: Callable[[str], None]
) -> Iterator[Entry]:
    """With what runs before the sync, which must go on working from the new mirror until then."""
    before = starts_between(catalogs, old, old) if old else {}
    for namespace, start in starts_between(catalogs, old, new).items():
        for run in dry_runs(start):
            yield from _on_the_routes(namespace, run, warn)
        if namespace in before:
            yield from _running(before[namespace], {each.subscription for each in start.snapshot.pins})


def _on_the_routes(namespace: str, run: DryRun, warn: Callable[[str], None]) -> Iterator[Entry]:
    operators = Namespace(run.start.snapshot).operators
    for pin in run.start.snapshot.pins:
        name, route = f"{namespace}/{pin.subscription}", run.routes.get(pin.subscription)
        if not route or route.is_guessed:
            fix = f"Add --catalog {quote(pin.source)}=SOURCE." if pin.source else "Give it a `source`."
            raise CliError(f"the catalog of {name} is not given, so the list would lack it. {fix}")
        if route.refusal:
            raise CliError(f"{name} would be refused: {route.refusal.message} `plan` tells what would work.")
        for doubt in route.unknown:
            warn(f"the list may lack something for {name}. Unknown: {doubt}")
        yield from (*route.hops, *route.dependencies)
        if not route.hops:
            csv = route.start.name if route.start else pin.csv
            yield from _for_one_that_stays(run.start.catalogs, operators[pin.subscription], csv, warn)


def _running(start: Start, kept: set[str]) -> Iterator[Entry]:
    """The bundles of the old values, each in its old channel, less the operators that are dropped."""
    for each in Namespace(start.snapshot).operators.values():
        is_dropped = each.is_of_this_release and not each.pin.foreign and each.name not in kept
        if each.installed and not is_dropped:
            yield from (
                entry for entry in _offered(start.catalogs, each) if entry.name == each.installed.name
            )
            if each.package in start.assumed:
                yield from _catch_up_hops(start, each, each.installed.name)


def _for_one_that_stays(
    catalogs: Catalogs, operator: Operator, csv: str, warn: Callable[[str], None]
) -> list[Entry]:
    """Its channel must not vanish, since OLM would then resolve nothing in the namespace."""
    offered = _offered(catalogs, operator)
    own = [each for each in offered if each.name == csv]
    if not own:
        warn(f"{csv} cannot be mirrored, as its channel does not have it. `plan` tells more.")
    return (own or offered)[:1]


def _catch_up_hops(start: Start, operator: Operator, assumed: str) -> Iterator[Entry]:
    """From each version that an operator without a pin may run, to the one that OLM would choose today."""
    known = (each for each in operator.namespace.csvs if each.package not in start.assumed)
    ranges = [allowed for csv in known for package, allowed in csv.requires if package == operator.package]
    offered = _offered(start.catalogs, operator)
    # A dependency's start is as much assumed as its version.
    first = next(
        (each for each in offered if each.name == operator.pin.csv and operator.is_of_this_release), None
    )
    possible = [
        each
        for each in offered
        if all(covers(allowed, each.version) for allowed in ranges) and not (first and each.age < first.age)
    ]
    for target in [each for each in offered if each.name == assumed][:1]:
        chain = start.catalogs[target.catalog].packages[target.package].channels[target.channel].chain
        passed: set[str] = set()  # the way on from these is in the list already
        for running in possible:
            if running.name not in passed:
                hops = climb(chain, running, target)
                passed.update(each.name for each in hops)
                yield from hops


def _offered(catalogs: Catalogs, operator: Operator) -> list[Entry]:
    """To its Subscription, oldest first. One that names no channel sees all."""
    package = catalogs.package(operator.subscription.source, operator.package)
    return [
        each
        for each in (package.entries() if package else ())
        if operator.subscription.channel in (each.channel, "")
    ]


def package_with(package: Package, needed: list[Entry]) -> Json:
    channels = []
    for name, channel in package.channels.items():
        if in_channel := [each for each in needed if each.channel == name]:
            low, high = bounds_for(package, channel, in_channel)
            channels.append({"name": name, "minVersion": low, "maxVersion": high})
    has_default = any(each.channel == package.default_channel for each in needed)
    default = package.default_channel if has_default else max(needed, key=lambda each: each.age).channel
    return {"name": package.name, "defaultChannel": default, "channels": channels}
