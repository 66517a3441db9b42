"""Sorts things into groups that have nothing to do with one another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def independent_groups(items: Sequence[T], keys_of: Callable[[T], Iterable[Hashable]]) -> list[list[T]]:
    """Items that share a key, also by way of others, are in one group. Each item needs at least one key."""
    leaders: dict[Hashable, Hashable] = {}

    def leader_of(key: Hashable) -> Hashable:
        while (above := leaders.setdefault(key, key)) != key:
            leaders[key], key = leaders[above], above
        return key

    firsts = []
    for item in items:
        first, *others = map(leader_of, keys_of(item))
        leaders.update(dict.fromkeys(others, first))
        firsts.append(first)
    groups = defaultdict(list)
    for item, first in zip(items, firsts):
        groups[leader_of(first)].append(item)
    return list(groups.values())
