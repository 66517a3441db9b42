"""A range of versions that keeps some bundles of a channel. oc-mirror can select them in no other way."""

from __future__ import annotations

from collections.abc import Sequence

from operators_installer.cli.catalog.entries import Entry, Unordered, chain_of
from operators_installer.cli.catalog.packages import FileChannel, Package
from operators_installer.olm.versions import Version, parse_identifiers


def bounds_for(package: Package, channel: FileChannel, needed: Sequence[Entry]) -> tuple[str, str]:
    """`minVersion` and `maxVersion`."""
    low, high = _range_for(channel, needed)
    # For bounds that are spelled alike, oc-mirror keeps any one of the package's builds of that version.
    has_twin = low == high and len({each.name for each in package.entries() if each.semver == low}) > 1
    return str(low), f"{high}+0" if has_twin else str(high)


def _range_for(channel: FileChannel, needed: Sequence[Entry]) -> tuple[Version, Version]:
    """It is widened until what it keeps is a channel with one head, as OLM and opm refuse any other."""
    lowest, highest = min(each.semver for each in needed), max(each.semver for each in needed)
    versions = sorted({each.semver for each in channel.entries.values()})
    for low in (each for each in reversed(versions) if each <= lowest):
        for high in (each for each in versions if each >= highest):
            kept = [each for each in channel.entries.values() if low <= each.semver <= high]
            if _is_whole(kept):
                return _spelled(low, high, kept)
    return _spelled(versions[0], versions[-1], list(channel.entries.values()))


def _is_whole(entries: list[Entry]) -> bool:
    try:
        chain = chain_of(entries)
    except Unordered:
        return False
    # opm's walk ends at the first entry that is skipped, and whatever it has not met must be skipped too.
    met = [chain[0], *(older for newer, older in zip(chain, chain[1:]) if newer.replaces == older.name)]
    skipped = {name for each in entries for name in each.skips}
    return len(met) == len(chain) and {each.name for each in entries} <= skipped | {each.name for each in met}


def _spelled(low: Version, high: Version, kept: list[Entry]) -> tuple[Version, Version]:
    """oc-mirror's library drops every version with a suffix, such as 1.2.0-1, unless the bounds have one."""
    if all(each.semver.is_release for each in kept):
        return low, high
    least = parse_identifiers("0")
    return (
        low._replace(is_release=False, prerelease=least) if low.is_release else low,
        Version(high.major, high.minor, high.patch + 1, False, least) if high.is_release else high,
    )
