"""Which of the old releases each new one continues."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.release import Release

# Files move, and releases are renamed. The first of these that one on each side has alike pairs the two.
_LIKENESSES: tuple[Callable[[Release], Hashable], ...] = (
    lambda each: (each.file, each.name, each.namespace, each.subchart),
    lambda each: (each.file, each.name, each.subchart),
    lambda each: each.name and (each.name, each.namespace, each.subchart),
    lambda each: (each.file, each.subchart),
    lambda each: each.file,
    lambda each: frozenset((e.namespace, e.name) for e in each.rendered.subscriptions),
)


class Pair(NamedTuple):
    old: Release | None
    new: Release | None


class Comparison(NamedTuple):
    cluster: Cluster  # as it is now
    pairs: list[Pair]


def comparisons(
    old: Sequence[Cluster], new: Sequence[Cluster], chosen: Sequence[Cluster], are_files: bool
) -> Iterator[Comparison]:
    """`are_files` is true if the user has named the old values, which then belong to the new ones."""
    everything = [each for cluster in old for each in cluster.releases]
    if any(each.is_named for each in new):
        by_name = {each.name: each.releases for each in old}
        for cluster in chosen:
            before = everything if are_files else by_name.get(cluster.name, [])
            yield Comparison(cluster, pair(before, cluster.releases))
        return
    pairs = defaultdict(list)
    for each in pair(everything, [each for cluster in new for each in cluster.releases], are_files):
        pairs[each.new].append(each)
    yield from (Comparison(cluster, pairs[cluster.releases[0]]) for cluster in chosen)
    if len(chosen) == len(new):
        homes = {each: cluster for cluster in old for each in cluster.releases}
        yield from (Comparison(replace(homes[e.old], releases=[]), [e]) for e in pairs[None] if e.old)


def pair(old: Sequence[Release], new: Sequence[Release], are_files: bool = False) -> list[Pair]:
    """The new ones, then those that are gone. A file that is unreadable now keeps all that it had."""
    found: dict[Release, Release] = {}
    for likeness in (*_LIKENESSES, bool) if are_files else _LIKENESSES:  # at last, any two that are left
        olds, news = defaultdict(list), defaultdict(list)
        taken = set(found.values())
        for each in (each for each in old if each not in taken):
            olds[likeness(each)].append(each)
        for each in (each for each in new if each not in found):
            news[likeness(each)].append(each)
        for key in filter(None, news.keys() & olds.keys()):
            if len(news[key]) == len(olds[key]) == 1 or (likeness is _LIKENESSES[0]):
                found.update(zip(news[key], olds[key]))
    unreadable = {each.file: each for each in new if not each.is_usable and not each.name}
    taken = set(found.values())
    return [
        *(Pair(found.get(each), each) for each in new),
        *(Pair(each, unreadable.get(each.file)) for each in old if each not in taken),
    ]
