"""One row for each CSV of each channel, newest first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Package
from operators_installer.cli.commands.versions.reach import Stop, within_reach
from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm import parse
from operators_installer.olm.properties import covers


class Row(NamedTuple):
    catalog: str
    channel: str
    in_default_channel: bool
    csv: str
    version: str
    is_head: bool
    is_skipped: bool | None  # a cluster does not tell
    state: str  # installed, older, reachable, unreachable or newer; empty with nothing installed
    stop: Stop | None  # if it is reachable
    deprecation: str


def rows_of_package(package: Package, installed: Entry | None) -> Iterator[Row]:
    for channel in package.channels.values():
        reached = within_reach(package, channel, installed) if installed else {}
        for entry in reversed(list(channel.entries.values())):
            stop = reached.get(entry.name)
            yield Row(
                package.catalog,
                channel.name,
                channel.name == package.default_channel,
                entry.name,
                entry.full_version,
                entry.name == channel.head.name,
                entry.name not in channel.chain.names,
                _state(entry, installed, bool(stop), "unreachable"),
                stop,
                entry.deprecation or channel.deprecation or package.deprecation,
            )


def rows_of_manifest(manifest: Json, installed: Entry | None) -> Iterator[Row]:
    """The one edge that a PackageManifest shows is the skipRange of a channel's head."""
    catalog = parse.catalog(manifest)
    for name in sorted(catalog.channels, key=lambda each: (each != catalog.default_channel, each)):
        channel = catalog.channels[name]
        notices = dict(channel.deprecations)
        entries = (Entry(csv, "", version) for csv, version in channel.versions.items())
        for entry in sorted(entries, key=lambda each: each.age, reverse=True):
            is_head = entry.name == channel.head
            is_next = is_head and installed is not None and covers(channel.head_skip_range, installed.version)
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
                Stop(entry, Stop(installed), hops=1) if installed and state == "reachable" else None,
                notices.get(entry.name) or notices.get("") or catalog.deprecation,
            )


def _state(entry: Entry, installed: Entry | None, has_route: bool, if_newer: str) -> str:
    if not installed:
        return ""
    if entry.name == installed.name:
        return "installed"
    return "reachable" if has_route else "older" if entry.age < installed.age else if_newer
