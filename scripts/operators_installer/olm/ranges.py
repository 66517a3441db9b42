"""Version ranges, read as OLM's library (github.com/blang/semver) reads them, with its quirks."""

from __future__ import annotations

import operator
import re

from operators_installer.olm.versions import Version, parse_version

# A space ends a word, except after these three. So "! 1.0.0" is two words.
_WORD = re.compile(r"(?:[<>=] *|[^ ])+")
_SYMBOL_AND_VERSION = re.compile(r"(\D*)(.*)", re.DOTALL)
_COMPARE = {
    "": operator.eq,
    "=": operator.eq,
    "==": operator.eq,
    "!": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def in_range(version: Version, text: str) -> bool | None:
    """None when OLM cannot use the range either."""
    alternatives: list[list[bool]] = [[]]
    for word in _WORD.findall(text):
        if word == "||":
            alternatives.append([])
        elif len(word) > 1 or not word.isascii():  # OLM drops a word of one byte
            for symbol, spelling in _comparisons(word.replace(" ", "")):
                bound = _parse_bound(spelling)
                if bound is None or symbol not in _COMPARE:
                    return None
                alternatives[-1].append(_COMPARE[symbol](version, bound))
    return any(map(all, alternatives)) if all(alternatives) else None


def _comparisons(word: str) -> list[tuple[str, str]]:
    """What one word asks for, as symbols and versions that must all hold."""
    symbol, spelling = _SYMBOL_AND_VERSION.findall(word)[0]
    symbol = symbol.strip()
    if "x" not in word:  # any x counts as a wildcard, even that of 1.0.0-hotfix
        return [(symbol, spelling)]
    first, beyond = _wildcard_span(spelling)
    if symbol in ("", "=", "=="):
        return [(">=", first), ("<", beyond)]
    if symbol in ("!", "!="):
        return [("<", first), (">=", beyond)]  # which no version satisfies
    one_sided = {">=": (">=", first), ">": (">=", beyond), "<": ("<", first), "<=": ("<", beyond)}
    return [one_sided.get(symbol, ("=", first))]  # so ~1.2.x and ^1.2.x mean exactly 1.2.0


def _wildcard_span(spelling: str) -> tuple[str, str]:
    """The first version that a wildcard covers, and the first beyond it, or "" if it has no end."""
    parts = spelling.replace(".x.x", ".x", 1).replace(".x", ".0", 1).split(".")
    if len(parts) == 2:
        parts.append("0")
    first = ".".join(parts)
    # The part before the last x goes up, so 1.x ends at 2.0.0, and 1.x.x at 1.1.0.
    place = spelling.count(".") - 1
    if not (spelling.endswith(".x") and place < 2 and re.fullmatch(r"[+-]?[0-9]{1,18}", parts[place])):
        return first, ""
    parts[place] = str(int(parts[place]) + 1)
    return first, ".".join(parts)


def _parse_bound(spelling: str) -> Version | None:
    """Stricter than a CSV's version: a number has no leading zero, and fits in 64 bits."""
    bound = parse_version(spelling)
    if bound is None or str(bound) != spelling.partition("+")[0]:
        return None
    numbers = (bound.major, bound.minor, bound.patch, *(number for _, number, _ in bound.prerelease))
    return bound if max(numbers) < 2**64 else None
