"""The versions that are newer than a pin, and which of them may be tried."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Package

LEVELS = ("patch", "minor", "major")
# By words, as vendors also put a suffix on releases: 4.18.3-rhodf, 0.113.0-1, 7.12.1-opr-1.
_PREVIEW = re.compile(
    r"(?<![a-z])(alpha|beta|rc|pre|preview|techpreview|candidate|dev|development|nightly|snapshot|canary"
    r"|edge|experimental|unstable|test|testing)(?![a-z])",
    re.IGNORECASE,
)


class Candidate(NamedTuple):
    entries: list[Entry]  # one bundle in each channel that may be used, the best channel first
    level: str
    is_preview: bool
    obstacle: str  # why it is not tried at any level

    @property
    def entry(self) -> Entry:
        return self.entries[0]


def minor_version(entry: Entry) -> tuple[int, int]:
    return entry.semver.major, entry.semver.minor


class Limits(NamedTuple):
    """Why a value of an operator cannot be changed, if it cannot."""

    pin: str = ""
    channel: str = ""


def newer_than(package: Package, pinned: Entry, channel: str, limits: Limits) -> list[Candidate]:
    """Newest first."""
    bundles = defaultdict(list)
    for entry in package.entries():
        if entry.name != pinned.name and entry.age > pinned.age:
            bundles[entry.name].append(entry)
    candidates = [_candidate(package, entries, pinned, channel, limits) for entries in bundles.values()]
    return sorted(candidates, key=lambda each: each.entry.age, reverse=True)


def best_channel_first(package: Package, entries: list[Entry], home: str) -> list[Entry]:
    """One bundle's entries, for a Subscription on the channel `home`."""

    def preference(entry: Entry) -> tuple[bool, ...]:
        channel = package.channels[entry.channel]
        is_alike = re.sub(r"\d+", "0", channel.name) == re.sub(r"\d+", "0", home)
        return channel.name != home, bool(channel.deprecation), not is_alike, channel.head.name != entry.name

    return sorted(entries, key=preference)


def _candidate(package: Package, entries: list[Entry], pinned: Entry, home: str, limits: Limits) -> Candidate:
    entries = best_channel_first(package, entries, home)
    at_home = [each for each in entries if each.channel == home]
    settled = [each for each in entries if _previews(each.channel) <= _previews(home)]
    usable = at_home if limits.channel else settled
    new, old = entries[0].semver, pinned.semver
    is_prerelease = bool(_previews(str(new))) and not _previews(str(old))
    if is_prerelease:
        obstacle = "It is a pre-release."
    elif not settled:
        obstacle = f"Only the preview channel {entries[0].channel} has it."
    elif not usable and not limits.pin:
        obstacle = f"It takes channel {settled[0].channel}. {limits.channel}"
    else:
        obstacle = limits.pin
    level = "major" if new.major != old.major else "minor" if new.minor != old.minor else "patch"
    return Candidate(usable or entries, level, is_prerelease or not settled, obstacle)


def _previews(text: str) -> set[str]:
    return set(_PREVIEW.findall(text))
