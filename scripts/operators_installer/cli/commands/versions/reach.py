"""The versions of one channel that a sync can reach, leaving dependencies and neighbours aside."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs, FileCatalog, FileChannel, Package
from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.graph import descendants
from operators_installer.cli.dry_run.routes import dry_run
from operators_installer.cli.dry_run.start import Start, start_at
from operators_installer.olm.model import Pin


class Stop(NamedTuple):
    """The end of a route. Routes share their beginnings, so each stop knows only the one before it."""

    entry: Entry
    previous: Stop | None = None
    hops: int = 0
    needs_hold: bool = False

    @property
    def route(self) -> list[str]:
        names, stop = [self.entry.name], self
        while stop.previous:
            stop = stop.previous
            names.append(stop.entry.name)
        return names[::-1]

    @property
    def needs(self) -> list[str]:
        """The values that the route takes."""
        needs = {"automaticIntermediateManualUpgrades": self.hops > 1, "holdAtPin": self.needs_hold}
        return [key for key, is_needed in needs.items() if is_needed]


def within_reach(package: Package, channel: FileChannel, installed: Entry) -> dict[str, Stop]:
    """By CSV. A route leads to each of its stops too, so going from the newest down, few need a dry run."""
    catalogs = Catalogs({package.catalog: FileCatalog({package.name: package}, frozenset())})
    pin = Pin(package.name, installed.name, hops=True, channel=channel.name, source=package.catalog)
    start = start_at(catalogs, snapshots.synced(snapshots.EMPTY, [pin]))
    possible, stop, found = descendants(channel.chain, installed), Stop(installed), {}
    for target in (each for each in reversed(list(channel.entries.values())) if each.name in possible):
        while stop.previous and stop.entry.rank >= target.rank:
            # The Jobs pass through a twin of their pin only on conditions, which takes a dry run of its own.
            if stop.entry.name == target.name and stop.previous.entry.rank < target.rank:
                break
            stop = stop.previous
        for hold in False, True:
            if stop.entry.name != target.name:
                for entry in _hops(start, stop.entry, pin._replace(csv=target.name, hold=hold)):
                    stop = Stop(entry, stop, stop.hops + 1, stop.needs_hold or hold)
        if stop.entry.name == target.name:
            found[target.name] = stop
    return found


def _hops(start: Start, installed: Entry, pin: Pin) -> tuple[Entry, ...]:
    """Empty if the Jobs would not get there."""
    before = snapshots.synced(start.snapshot, [pin._replace(csv=installed.name)])
    snapshot = snapshots.synced(snapshots.with_running(before, [installed]), [pin])
    route = dry_run(start._replace(snapshot=snapshot)).routes[pin.subscription]
    return () if route.refusal else route.hops
