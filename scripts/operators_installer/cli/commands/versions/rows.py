"""One row for each CSV of each channel, newest first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry, covers
from operators_installer.cli.catalog.packages import Channel, Package
from operators_installer.cli.cluster.catalogs import head_skip_ranges
from operators_installer.cli.dry_run.graph import climb
from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm import parse


class Row(NamedTuple):
    catalog: str
    channel: str
    in_default_channel: bool
    csv: str
    version: str
    is_head: bool
    is_skipped: bool | None  # a cluster does not tell
    state: str  # installed, older, reachable, unreachable or newer; empty with nothing installed
    route: list[str]
    needs: list[str]  # the values that the route takes
    deprecation: str


def rows_of_package(package: Package, installed: Entry | None) -> Iterator[Row]:
    for channel in package.channels.values():
        on_chain = {each.name for each in channel.chain}
        for entry in reversed(list(channel.entries.values())):
            hops, needs = _route(channel, installed, entry) if installed else ([], [])
            yield Row(
                package.catalog,
                channel.name,
                channel.name == package.default_channel,
                entry.name,
                entry.full_version,
                entry.name == channel.head.name,
                entry.name not in on_chain,
                _state(entry, installed, bool(hops), "unreachable"),
                [installed.name, *hops] if installed and hops else [],
                needs,
                entry.deprecation or channel.deprecation or package.deprecation,
            )


def rows_of_manifest(manifest: Json, installed: Entry | None) -> Iterator[Row]:
    """The one edge that a PackageManifest shows is the skipRange of a channel's head."""
    catalog, skip_ranges = parse.catalog(manifest), head_skip_ranges(manifest)
    for name in sorted(catalog.channels, key=lambda each: (each != catalog.default_channel, each)):
        channel = catalog.channels[name]
        notices = dict(channel.deprecations)
        entries = (Entry(csv, "", version) for csv, version in channel.versions.items())
        for entry in sorted(entries, key=lambda each: each.age, reverse=True):
            is_head = entry.name == channel.head
            is_next = is_head and installed is not None and covers(skip_ranges[entry.name], installed.version)
            state = _state(entry, installed, is_next, "newer")
            yield Row(
                text(manifest, "status", "catalogSource"),
                name,
                name == catalog.default_channel,
                entry.name,
                entry.version,
                is_head,
                False if is_head else None,
                state,
                [installed.name, entry.name] if installed and state == "reachable" else [],
                [],
                notices.get(entry.name) or notices.get("") or catalog.deprecation,
            )


def _route(channel: Channel, installed: Entry, pin: Entry) -> tuple[list[str], list[str]]:
    for held in False, True:
        hops = [each.name for each in climb(channel.chain, installed, pin, held)]
        if hops[-1:] == [pin.name]:
            needs = {"automaticIntermediateManualUpgrades": len(hops) > 1, "holdAtPin": held}
            return hops, [key for key, is_needed in needs.items() if is_needed]
    return [], []


def _state(entry: Entry, installed: Entry | None, has_route: bool, if_newer: str) -> str:
    if not installed:
        return ""
    if entry.name == installed.name:
        return "installed"
    return "reachable" if has_route else "older" if entry.age < installed.age else if_newer
