"""One YAML document as a tree of nodes, with Helm's rules for anchors, merge keys and repeated keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from types import MappingProxyType
from typing import Any

import yaml

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.limits import TOO_DEEP, SizeQuota, UnreadableDocument
from operators_installer.cli.values.scalars import as_text, kind_of

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# Helm takes \' between double quotes and libyaml does not, so it is shown a stand-in for the backslash.
_BACKSLASH, _TWO_BACKSLASHES = "\U0010fffd", "\U0010fffc"


class Node:
    """A scalar, a list or a map. An alias is the very node that it names."""

    value: Any = None
    kind = ""  # of a scalar, such as "null"
    text = ""  # of a scalar, before it is given a type
    members: Mapping[Any, Node] = MappingProxyType({})  # a list's by index, or a map's by key
    pairs: Sequence[tuple[Node, Node]] = ()  # of a map, as written: with `<<` and repeated keys
    is_flow = False

    def __init__(self, event: Any, offset: int) -> None:
        self.anchor: str | None = event.anchor
        self.start: int = offset + event.start_mark.index
        self.end: int = offset + event.end_mark.index  # of a map or a list, that of the last thing in it
        self.line: int = event.start_mark.line


class Source:
    """A part of a file, of which the first document is read. Helm never looks at what follows that."""

    def __init__(self, name: str, text: str, offset: int = 0, lines_above: int = 0) -> None:
        self._name, self._lines_above = name, lines_above
        self._text = text.lstrip("\ufeff")
        self._offset = offset + len(text) - len(self._text)
        if "\\'" in text:
            paired = self._text.replace("\\\\", _TWO_BACKSLASHES).replace("\\'", f"{_BACKSLASH}'")
            self._text = paired.replace(_TWO_BACKSLASHES, "\\\\")

    def place(self, line: int) -> str:
        return f"{self._name}, line {self._lines_above + line + 1}"

    def measure(self, quota: SizeQuota) -> None:
        with self._events() as events:
            quota.spend(events)

    def read_as_text(self) -> Any:
        """The document's value, with each scalar but null as it is written: 4.10 is not 4.1."""
        root = self.read(lambda node: None if node.kind == "null" else node.text)
        return root.value if root else None

    def read(self, scalar_value: Callable[[Node], object]) -> Node | None:
        """The root, if there is one. Measure first. `scalar_value` may raise ValueError with a cause."""
        with self._events() as events:
            builder = _Builder(events, self._offset, scalar_value)
            roots = [builder.node(each) for each in events if isinstance(each, yaml.NodeEvent)]
        return roots[0] if roots else None

    @contextmanager
    def _events(self) -> Iterator[Iterator[Any]]:
        events = yaml.parse(self._text, _PARSER)
        try:
            yield takewhile(lambda each: not isinstance(each, yaml.DocumentEndEvent), events)
        except UnreadableDocument as error:
            raise CliError(f"{self.place(error.line)}: {error.problem}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            if "nesting depth" in str(error.problem):  # libyaml looks ahead, and has a limit of its own
                raise CliError(f"{self.place(line)}: {TOO_DEEP}") from None
            began = error.context_mark.line if error.context_mark else line
            context = f" {error.context} from line {self._lines_above + began + 1}" if began != line else ""
            raise CliError(
                f"{self.place(line)}: bad YAML: {error.problem}{context}. "
                "Check quotes and indentation, and look for tabs, no-break spaces and Markdown's ```."
            ) from None
        except yaml.reader.ReaderError as error:
            line = self._text.encode().count(b"\n", 0, error.position)
            raise CliError(f"{self.place(line)}: {cannot_hold(error.character)}") from None


def cannot_hold(character: int) -> str:
    return f"YAML cannot hold #x{character:02x}. Remove it, or save the file as UTF-8."


class _Builder:
    def __init__(self, events: Iterator[Any], offset: int, scalar_value: Callable[[Node], object]) -> None:
        self._events, self._offset, self._scalar_value = events, offset, scalar_value
        self._anchors: dict[str | None, Node] = {}
        self._end = 0  # of what was read last

    def node(self, event: Any) -> Node:
        """The node that begins with this event. No error quotes it, as it may be a password."""
        self._end = self._offset + event.end_mark.index
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        node = self._anchors[event.anchor] = Node(event, self._offset)
        if isinstance(event, yaml.ScalarEvent):
            node.text = event.value.replace(_BACKSLASH, "" if event.style == '"' else "\\")
            node.kind = kind_of(node.text, event.tag, is_plain=not event.style)
            try:
                node.value = self._scalar_value(node)
            except ValueError as error:
                raise UnreadableDocument(node.line, str(error)) from None
            return node
        node.is_flow = event.flow_style
        children = self._children(node)
        if isinstance(event, yaml.SequenceStartEvent):
            node.members = dict(enumerate(map(self.node, children)))
            node.value = [each.value for each in node.members.values()]
        else:
            node.pairs = [(self.node(each), self.node(next(self._events))) for each in children]
            node.members = _members(node.pairs)
            node.value = {key: each.value for key, each in node.members.items()}
        return node

    def _children(self, parent: Node) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                # A block ends only where the next thing starts, after any comments.
                if parent.is_flow and event.end_mark:
                    self._end = self._offset + event.end_mark.index
                parent.end = self._end
                return
            yield event

    def _aliased(self, event: Any) -> Node:
        node, line = self._anchors.get(event.anchor), event.start_mark.line
        if not node:
            raise UnreadableDocument(
                line, "a value that starts with * has no anchor. Quote it, or define the anchor."
            )
        if not node.kind and node.value is None:
            raise UnreadableDocument(line, "an alias is inside its own anchor. Move it out.")
        return node


def _members(pairs: Sequence[tuple[Node, Node]]) -> dict[str, Node]:
    """A map's nodes by key. The later of two keys wins, and `<<` counts as its keys where it stands."""
    found: dict[str, Node] = {}
    for key, node in pairs:
        if key.kind == "merge":
            for each in reversed(list(node.members.values())) if isinstance(node.value, list) else [node]:
                if not isinstance(each.value, dict):
                    raise UnreadableDocument(key.line, "`<<` takes a map or a list of maps. Point it at one.")
                found.update(each.members)
        elif key.kind in ("", "null"):
            raise UnreadableDocument(
                key.line, "a key is null, a list or a map. Quote it, and any {{ template }}."
            )
        else:
            found[as_text(key.value)] = node
    return found
