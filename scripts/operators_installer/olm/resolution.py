"""Reads the message of a failed resolution: a list of the constraints that conflict, in random order."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = r"[^\s,]+"
_REQUIREMENT = re.compile(
    rf"bundle ({_NAME}) requires an operator (?:with package: {_NAME} and with version in range: ([^,]+)"
    rf"|providing an API with group: [^,]*, version: [^,]*, kind: {_NAME}|[^,]+)"
)
_NOT_FOUND = re.compile(rf"no operators found [^,]*subscription ({_NAME})")
_UNREFERENCED = re.compile(
    rf"clusterserviceversion ({_NAME}) exists and is not referenced(?: by a subscription)?"
)
_SAME_API = re.compile(rf"{_NAME} and {_NAME} provide \S+ \([^)]*\)")
_CHOICES = re.compile(rf"subscription ({_NAME}) requires (?:at least one of )?((?:\S*/{_NAME}(?:, | or )?)+)")


class Failure(NamedTuple):
    text: str
    subscriptions: frozenset[str]  # every one that it names
    unsatisfiable: frozenset[str]  # Subscriptions for which the catalog has nothing
    bundles: frozenset[str]  # those with a constraint of their own, guards among them
    ranges: frozenset[tuple[str, str]]  # a bundle, and a version range that it requires
    unreferenced: frozenset[str]  # CSVs without a Subscription, guards among them

    @property
    def rivals(self) -> set[str]:
        """The installed CSVs that keep another bundle from having their package or one of their APIs."""
        words, found = self.text.split(), set()
        for end in (index for index, word in enumerate(words) if word in ("originate", "provide")):
            for index in range(end - 1, 0, -1):
                # The clause before this one may end in a bundle too.
                if not ("/" in words[index] or words[index] == "and") or words[index - 1] in (
                    "or",
                    "requires",
                ):
                    break
                if words[index].startswith("@existing/"):
                    found.add(words[index].rstrip(",").rpartition("/")[2])
        return found

    def offers_for(self, subscription: str) -> list[str]:
        """The catalog's CSVs that may follow the installed one, OLM's favourite first."""
        listed = next((found for name, found in _CHOICES.findall(self.text) if name == subscription), "")
        choices = (each for each in re.split(", | or ", listed) if each and not each.startswith("@existing"))
        return [each.rpartition("/")[2] for each in choices]

    def gist(self) -> str:
        """OLM's own clauses, without those that hold in any namespace, and in a steady order."""
        clauses = {
            found[0]
            for pattern in (_NOT_FOUND, _REQUIREMENT, _UNREFERENCED)
            for found in pattern.finditer(self.text)
            if not (pattern is _UNREFERENCED and found[1] in self.bundles)
        }
        return "; ".join(sorted(clauses or set(_SAME_API.findall(self.text)))) or self.text


@lru_cache(maxsize=64)
def read_failure(text: str) -> Failure:
    return Failure(
        text,
        subscriptions=frozenset(re.findall(rf"subscription ({_NAME})", text)),
        unsatisfiable=frozenset(_NOT_FOUND.findall(text)),
        bundles=frozenset(re.findall(rf"bundle ({_NAME})", text)),
        ranges=frozenset((bundle, wanted.strip()) for bundle, wanted in _REQUIREMENT.findall(text) if wanted),
        unreferenced=frozenset(_UNREFERENCED.findall(text)),
    )
