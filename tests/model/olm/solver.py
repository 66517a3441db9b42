"""Chooses variables that meet constraints, with the preferences of OLM's solver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple, Union


class Mandatory(NamedTuple):
    text: str
    subject: str


class Needs(NamedTuple):
    text: str
    subject: str
    options: tuple[str, ...]  # the preferred one first


class AtMostOne(NamedTuple):
    text: str
    options: tuple[str, ...]


Constraint = Union[Mandatory, Needs, AtMostOne]  # noqa: UP007 (evaluated, and the product runs on 3.9)


class Unsatisfiable(Exception):
    def __init__(self, conflict: Sequence[Constraint]) -> None:
        super().__init__(f"constraints not satisfiable: {', '.join(sorted(each.text for each in conflict))}")


def solve(constraints: Sequence[Constraint], random: Random) -> set[str]:
    """OLM takes the constraints in a Go map's order, so ties fall, and one conflict is named, at random."""
    chosen: set[str] = set()
    for group in _independent_groups(random.sample(list(constraints), len(constraints))):
        solution = _search(group)
        if solution is None:
            raise Unsatisfiable(_conflict(group))
        chosen |= solution
    return chosen


def _search(constraints: list[Constraint]) -> frozenset[str] | None:
    needs, rivals = defaultdict(list), defaultdict(set)
    for each in constraints:
        if isinstance(each, Needs):
            needs[each.subject].append(each.options)
        elif isinstance(each, AtMostOne):
            for option in each.options:
                rivals[option].update(each.options)

    def extend(chosen: frozenset[str], choices: list[tuple[str, ...]]) -> frozenset[str] | None:
        open_choices = [options for options in choices if chosen.isdisjoint(options)]
        if not open_choices:
            return chosen
        for option in open_choices[0]:
            if chosen.isdisjoint(rivals[option]):
                solution = extend(chosen | {option}, open_choices[1:] + needs[option])
                if solution is not None:
                    return solution
        return None

    return extend(frozenset(), [(each.subject,) for each in constraints if isinstance(each, Mandatory)])


def _conflict(constraints: list[Constraint]) -> list[Constraint]:
    for candidate in list(constraints):
        rest = [each for each in constraints if each is not candidate]
        if _search(rest) is None:
            constraints = rest
    return constraints


def _independent_groups(constraints: list[Constraint]) -> list[list[Constraint]]:
    """Searched together, twenty unrelated operators would take a million tries to find one conflict."""
    groups: list[tuple[set[str], list[Constraint]]] = []
    for constraint in constraints:
        variables = set() if isinstance(constraint, Mandatory) else set(constraint.options)
        if not isinstance(constraint, AtMostOne):
            variables.add(constraint.subject)
        members = []
        for group in [each for each in groups if each[0] & variables]:
            groups.remove(group)
            variables |= group[0]
            members += group[1]
        groups.append((variables, [*members, constraint]))
    return [members for _, members in groups]
