"""Versions and ranges. Not the product's code for them, so that a mistake there shows."""

from __future__ import annotations

import operator
import re
from functools import cache

_COMPARISONS = {
    "": operator.eq,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@cache
def precedence(version: str) -> tuple[object, ...]:
    """Sorts as semver does, so build metadata does not count."""
    release, _, prerelease = version.partition("+")[0].partition("-")
    parts = [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in prerelease.split(".")]
    return tuple(map(int, release.split("."))), not prerelease, tuple(parts)


@cache
def in_range(version: str, versions: str) -> bool:
    """Without wildcards. An empty range holds nothing."""
    alternatives = (re.findall(r"([<>=!]*)\s*(\d\S*)", each) for each in versions.split("||"))
    return any(
        terms and all(_COMPARISONS[sign](precedence(version), precedence(bound)) for sign, bound in terms)
        for terms in alternatives
    )
