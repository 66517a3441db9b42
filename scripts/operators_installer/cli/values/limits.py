"""How much a values file or a catalog may hold. YAML is measured before anything is built from it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from yaml import AliasEvent, CollectionEndEvent, CollectionStartEvent, ScalarEvent

MAX_DEPTH = 200
MAX_VALUES = 300_000
MAX_ALIASED_VALUES = 1_000_000
_CHARACTERS_PER_VALUE = 50  # so that the aliases of a long text count for as much as they add

TOO_DEEP = f"values are nested more than {MAX_DEPTH} levels deep. Flatten them."
TOO_MANY = f"there are more than {MAX_VALUES:,} values. Split them, or remove some."
_TOO_ALIASED = f"its aliases expand to more than {MAX_ALIASED_VALUES:,} values. Use fewer of them."


class UnreadableDocument(Exception):
    def __init__(self, line: int, problem: str) -> None:
        """`line` counts from 0, as the parser does."""
        super().__init__(problem)
        self.line, self.problem = line, problem


class SizeQuota:
    """What is left for one input, however many documents and files it has."""

    def __init__(self) -> None:
        self._values, self._aliased_values = MAX_VALUES, MAX_ALIASED_VALUES

    def for_next_document(self) -> SizeQuota:
        """Itself, with room for written values again. A catalog is held one document at a time."""
        self._values = MAX_VALUES
        return self

    def spend(self, events: Iterable[Any]) -> None:
        """Takes the events of one document, and raises UnreadableDocument at the first past a limit."""
        anchors: dict[str | None, tuple[int, int]] = {}  # the size and the depth of each
        parents: list[tuple[str | None, int, int]] = []  # each one's anchor, and the totals before it
        total = deepest = 0
        for event in events:
            if isinstance(event, ScalarEvent):
                size = 1 + len(event.value) // _CHARACTERS_PER_VALUE
                anchors[event.anchor] = size, 0
            elif isinstance(event, CollectionStartEvent):
                parents.append((event.anchor, total, deepest))
                size, deepest = 1, len(parents)
            elif isinstance(event, AliasEvent):
                size, depth = anchors.get(event.anchor, (0, 0))
                deepest = max(deepest, len(parents) + depth)
                self._aliased_values -= size
            else:
                if isinstance(event, CollectionEndEvent):
                    anchor, total_before, deepest_before = parents.pop()
                    anchors[anchor] = total - total_before, deepest - len(parents)
                    deepest = max(deepest, deepest_before)
                continue
            total += size
            self._values -= 1
            if self._values < 0 or self._aliased_values < 0 or deepest > MAX_DEPTH:
                problem = TOO_DEEP if deepest > MAX_DEPTH else TOO_MANY if self._values < 0 else _TOO_ALIASED
                raise UnreadableDocument(event.start_mark.line if event.start_mark else 0, problem)
