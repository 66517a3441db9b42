"""Semantic versions and ranges, read as OLM's library (github.com/blang/semver) does, with its quirks."""

from __future__ import annotations

import operator
import re
from functools import lru_cache
from typing import NamedTuple

_NUMBER = r"([0-9]{1,20})"
_IDENTIFIERS = r"[0-9A-Za-z-]{1,256}(?:\.[0-9A-Za-z-]{1,256})*"
_SEMVER = re.compile(rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-({_IDENTIFIERS}))?(?:\+{_IDENTIFIERS})?")
_IN_NAME = re.compile(r"[.-]v?([0-9]+\.[0-9]+\.[0-9]+.*)")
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

Identifiers = tuple[tuple[bool, int, str], ...]  # numbers sort before words


class Version(NamedTuple):
    """Compares by semver precedence, so build metadata is not kept."""

    major: int
    minor: int
    patch: int
    is_release: bool
    prerelease: Identifiers

    def __str__(self) -> str:
        suffix = ".".join(word or str(number) for _, number, word in self.prerelease)
        return f"{self.major}.{self.minor}.{self.patch}" + (f"-{suffix}" if suffix else "")


def parse_identifiers(text: str) -> Identifiers:
    """A prerelease, a bundle's release or build metadata, in a form that sorts."""
    parts = text.split(".") if text else []
    return tuple((False, int(part), "") if re.fullmatch(_NUMBER, part) else (True, 0, part) for part in parts)


@lru_cache(maxsize=4096)
def parse_version(text: str) -> Version | None:
    match = _SEMVER.fullmatch(text)
    if not match:
        return None
    prerelease = parse_identifiers(match[4] or "")
    return Version(int(match[1]), int(match[2]), int(match[3]), not prerelease, prerelease)


def version_in_name(csv_name: str) -> Version | None:
    """What a CSV's name claims. Real names misstate it, so this is a last resort."""
    match = _IN_NAME.search(csv_name)
    return parse_version(match[1]) if match else None


def range_between(above: Version | None, up_to: Version) -> str | None:
    """`>above <=up_to` in a spelling that OLM reads correctly, or None if there is none.

    OLM takes any "x", as in 1.2.0-hotfix, for a wildcard, and then only `<` and `>=` keep their meaning.
    Appending ".0" to a prerelease gives the very next version, so those two can say the same.
    """
    text = f"<{up_to}.0" if "x" in str(up_to) else f"<={up_to}"
    if above is not None:
        text = (f">={above}.0 " if "x" in str(above) else f">{above} ") + text
    return None if ".x" in text else text


def in_range(version: Version, text: str) -> bool | None:
    """None when OLM cannot use the range either."""
    alternatives = _parse_range(text)
    if not alternatives:
        return None
    return any(all(_COMPARE[symbol](version, bound) for symbol, bound in each) for each in alternatives)


@lru_cache(maxsize=4096)
def _parse_range(text: str) -> list[list[tuple[str, Version]]]:
    """Its alternatives, each with the comparisons that must all hold. Empty if it cannot be read."""
    alternatives: list[list[tuple[str, Version]]] = [[]]
    for word in _WORD.findall(text):
        if word == "||":
            alternatives.append([])
        elif len(word) > 1 or not word.isascii():  # OLM drops a word of one byte
            for symbol, spelling in _comparisons(word.replace(" ", "")):
                bound = _parse_bound(spelling)
                if bound is None or symbol not in _COMPARE:
                    return []
                alternatives[-1].append((symbol, bound))
    return alternatives if all(alternatives) else []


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
