"""What a catalog shows of a route that works, and that a reviewer should know."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.graph import successors
from operators_installer.cli.dry_run.routes import Route
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason


def route_warnings(catalogs: Catalogs, ours: Operator, route: Route) -> Iterator[Notice]:
    last = route.hops[-1:] or filter(None, [route.start])
    for entry in {each.package: each for each in (*route.dependencies, *last)}.values():
        if entry.max_openshift_version:
            yield Notice(
                "",
                f"{entry.name} has olm.maxOpenShiftVersion {entry.max_openshift_version}. While it is "
                "installed, the cluster cannot be upgraded to a later minor version of OpenShift.",
            )
    for entry in (*route.hops[:-1], *route.dependencies):
        if entry.deprecation:
            yield Notice(
                Reason.DEPRECATED, f'The catalog deprecates {entry.name}: "{entry.deprecation.strip()}".'
            )
    if route.length_warning and ours.pin.manual:
        yield Notice("", route.length_warning)
    if (
        route.start
        and not route.hops
        and ours.pin.manual
        and (way := _way_out_of(catalogs, ours, route.start))
    ):
        yield Notice("", way)


def _way_out_of(catalogs: Catalogs, ours: Operator, installed: Entry) -> str:
    """A sentence, if the Subscription's channel has dropped the pin."""
    package = catalogs.package(ours.subscription.source, ours.package)
    if not package or not ours.catalog_lacks(ours.pin.csv):
        return ""
    nearest = [
        offer for each in package.channels.values() for offer in successors(each.chain, installed)[-1:]
    ]
    nearest.sort(key=lambda each: each.age)
    if offers := ", or ".join(f"{each.name} in channel {each.channel}" for each in nearest):
        return f"With this catalog, the nearest upgrade from {installed.name} is {offers}."
    if package.find(ours.pin.csv):
        return ""
    return f"This catalog has no upgrade from {installed.name}. Raise the pin before you switch to it."
