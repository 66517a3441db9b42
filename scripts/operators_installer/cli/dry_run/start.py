"""Routes from one set of values to another, with no cluster."""

from __future__ import annotations

from collections import defaultdict

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.install_modes import modes_needed
from operators_installer.cli.dry_run.routes import Route, Start, find_routes, residents_after
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.settings import wanted_pin
from operators_installer.olm.model import Pin


def pins_of(values: Rendered) -> dict[str, list[Pin]]:
    """By namespace. A pin's `subscription` is its package."""
    pins = defaultdict(list)
    for each in values.subscriptions:
        pins[each.namespace].append(wanted_pin(each))
    return dict(pins)


def start_from(catalogs: Catalogs, old: Rendered | None, new: Rendered, namespace: str) -> Start:
    """The old values stand for what is installed. An operator that the new ones drop keeps only its CSV."""
    old_pins = pins_of(old).get(namespace, []) if old else []
    dropped = {each.subscription for each in old_pins if not each.foreign} - {
        each.name for each in new.subscriptions if each.namespace == namespace
    }
    residents = [
        each._replace(pin=None) if each.package in dropped else each
        for each in residents_after(catalogs, old_pins)
    ]
    group = new.groups.get(namespace)
    return Start(catalogs, residents, modes_needed(namespace, group.spec) if group else frozenset())


def routes_between(catalogs: Catalogs, old: Rendered | None, new: Rendered) -> dict[tuple[str, str], Route]:
    """By namespace and package, for the operators whose catalog is at hand."""
    return {
        (namespace, package): route
        for namespace, pins in pins_of(new).items()
        for package, route in find_routes(start_from(catalogs, old, new, namespace), pins).items()
    }
