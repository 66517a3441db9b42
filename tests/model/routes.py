"""Where an operator is, and where OLM's upgrades lead from there."""

from operators_installer.cli.catalog.entries import candidates
from tests.model.kube.store import CSVS, is_deleting
from tests.model.olm.catalogs import entry_of


def csvs_of(world, namespace, package):
    """Oldest first, without those that are being deleted."""
    csvs = world.store.list(CSVS, namespace)
    own = [csv for csv in csvs if entry_of(csv).package == package and not is_deleting(csv)]
    return sorted(own, key=lambda csv: int(csv["metadata"]["uid"].removeprefix("uid-")))


def channel_of(world, operator):
    """The entries of the channel that an operator's values name."""
    return [
        entry
        for catalog in world.catalogs.in_sight(operator["namespace"])
        for entry in catalog.entries
        if entry.source == (operator["source"], operator["sourceNamespace"])
        and (entry.package, entry.channel) == (operator["name"], operator["channel"])
    ]


def pin_of(world, operator):
    return next((each for each in channel_of(world, operator) if each.name == operator["csv"]), None)


def climb(channel, start, pin, held):
    """The versions that OLM installs after `start`, as far as they do not pass the pin."""
    route, current = [], start
    while current.name != pin.name:
        offers = [each for each in candidates(channel) if each.succeeds(current)]
        if held:
            offers = [each for each in offers if not is_past(each, pin)]
        if not offers or not (offers[0].name == pin.name or is_past(pin, offers[0])):
            break
        current = offers[0]
        route.append(current)
    return route


def is_past(entry, other):
    return entry.semver > other.semver
