"""Where an operator is, and where OLM's upgrades lead from there."""

from operators_installer.cli.catalog.entries import candidates
from operators_installer.cli.dry_run.graph import climb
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


def route_of(channel, start, pin, held):
    return climb(candidates(channel), start, pin, held)


def is_past(entry, other):
    return entry.name != other.name and entry.age > other.age
