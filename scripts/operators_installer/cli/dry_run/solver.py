"""Chooses variables that meet constraints, with the preferences of OLM's solver."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Union

from operators_installer.cli.dry_run.independence import independent_groups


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


Constraint = Union[Mandatory, Needs, AtMostOne]
_Choice = tuple[str, ...]


class Unsatisfiable(Exception):
    def __init__(self, conflict: Sequence[Constraint]) -> None:
        super().__init__(f"constraints not satisfiable: {', '.join(sorted(each.text for each in conflict))}")
        self.conflict = conflict


def solve(constraints: Sequence[Constraint]) -> set[str]:
    """An earlier constraint wins a tie."""
    chosen: set[str] = set()
    # Searched together, twenty unrelated operators would take a million tries to find one conflict.
    for group in independent_groups(constraints, _variables):
        search = _Search(group)
        if not search.is_satisfiable():
            raise Unsatisfiable(_conflict(group))
        chosen |= search.preferred_solution()
    return chosen


class _Partial(NamedTuple):
    chosen: frozenset[str]
    excluded: frozenset[str]
    choices: list[_Choice]  # those that are open, oldest first


class _Search:
    def __init__(self, constraints: list[Constraint]) -> None:
        self._needs: dict[str, list[_Choice]] = defaultdict(list)
        self._rivals: dict[str, list[_Choice]] = defaultdict(list)
        for each in constraints:
            if isinstance(each, Needs):
                self._needs[each.subject].append(each.options)
            elif isinstance(each, AtMostOne):
                for option in each.options:
                    self._rivals[option].append(each.options)
        mandatory: list[_Choice] = [(each.subject,) for each in constraints if isinstance(each, Mandatory)]
        self._start = _Partial(frozenset(), frozenset(), mandatory)

    def is_satisfiable(self) -> bool:
        return self._can_complete(self._start)

    def preferred_solution(self) -> frozenset[str]:
        """Breadth first, each choice takes its first option that leaves a solution."""
        partial = self._start
        while partial.choices:
            options = self._viable(partial, partial.choices[0])
            for option in options:
                extended = self._with(partial, option)
                if option == options[-1] or self._can_complete(extended):
                    break
            partial = extended
        return partial.chosen

    def _can_complete(self, partial: _Partial) -> bool:
        """Narrowest choice first: ten operators that move in step would otherwise take millions of tries."""
        while partial.choices:
            options = min((self._viable(partial, each) for each in partial.choices), key=len)
            if len(options) != 1:
                return any(self._can_complete(self._with(partial, each)) for each in options)
            partial = self._with(partial, options[0])
        return True

    def _viable(self, partial: _Partial, choice: _Choice) -> list[str]:
        is_ruled_out = partial.excluded.issuperset
        return [
            each
            for each in choice
            if each not in partial.excluded and not any(map(is_ruled_out, self._needs.get(each, ())))
        ]

    def _with(self, partial: _Partial, option: str) -> _Partial:
        chosen = partial.chosen | {option}
        excluded = partial.excluded.union(*self._rivals.get(option, ())) - {option}
        choices = (*partial.choices, *self._needs.get(option, ()))
        return _Partial(chosen, excluded, [each for each in choices if chosen.isdisjoint(each)])


def _conflict(constraints: list[Constraint]) -> list[Constraint]:
    """Drops whatever the conflict can do without: in large pieces first, since most of it can go."""
    size = len(constraints)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(constraints):
            rest = constraints[:start] + constraints[start + size :]
            if _Search(rest).is_satisfiable():
                start += size
            else:
                constraints = rest
    return constraints


def _variables(constraint: Constraint) -> tuple[str, ...]:
    if isinstance(constraint, Mandatory):
        return (constraint.subject,)
    return (constraint.subject, *constraint.options) if isinstance(constraint, Needs) else constraint.options
