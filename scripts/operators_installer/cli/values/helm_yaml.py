"""Reads YAML as Helm does. PyYAML only parses: its own types, merge keys and anchors differ from Helm's."""

from __future__ import annotations

import base64
import codecs
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from operators_installer.cli.values import helm_scalars
from operators_installer.kube.resources import Json

MAX_DEPTH = 200
MAX_EXPANDED_CHARACTERS = 50_000_000

# libyaml is what Helm's parser was ported from, and unlike PyYAML's own it takes tabs between tokens.
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES = {"bool": (bool,), "int": (int,), "float": (int, float), "null": (type(None),)}
_UNPRINTABLE = re.compile("[^\t\n\r -~\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# Helm takes \' between double quotes, and libyaml does not. So that backslash becomes an escape
# that libyaml knows, and each scalar is mended afterwards.
_STAND_IN, _STAND_IN_UNESCAPED = "\\U0010FFFD", "\U0010fffd"


class YamlError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


class _Node(NamedTuple):
    value: Any
    line: int
    nodes: int = 1  # these three count what aliases expand to
    characters: int = 0
    depth: int = 0
    is_merge_key: bool = False


def decode(data: bytes) -> str:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_utf16 else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise YamlError(line, f"this is not {encoding.upper()} text. Save the file as UTF-8.") from error
    found = _UNPRINTABLE.search(text)
    if found:
        problem = f"YAML does not allow the character U+{ord(found[0]):04X}"
        line = text.count("\n", 0, found.start()) + 1
        raise YamlError(line, f"{problem}. Remove it, or save the file as UTF-8.")
    return text.removeprefix("\ufeff")


def first_document(text: str, first_line: int = 1) -> Json:
    """Helm never looks at what follows it."""
    events = yaml.parse(text.replace("\\'", f"{_STAND_IN}'"), _PARSER)
    try:
        start = next((each for each in events if isinstance(each, yaml.NodeEvent)), None)
        root = _Builder(events, first_line).build(start, 0) if start else _Node(None, first_line)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, first_line) from error
    if root.value is not None and not isinstance(root.value, dict):
        raise YamlError(root.line, "values must be a map. Start with a key, such as `operators:`.")
    return root.value or {}


def _syntax_error(error: yaml.MarkedYAMLError, first_line: int) -> YamlError:
    line = first_line + (error.problem_mark.line if error.problem_mark else 0)
    began = first_line + error.context_mark.line if error.context_mark else line
    context = f" {error.context} from line {began}" if began != line else ""
    return YamlError(line, f"bad YAML: {error.problem}{context}. Check quotes, indentation and tabs.")


class _Builder:
    """An alias shares its anchor's value, so what it would expand to is counted and never built."""

    def __init__(self, events: Iterator[Any], first_line: int) -> None:
        self._events, self._first_line = events, first_line
        self._anchors: dict[str, _Node | None] = {}
        self._written = self._aliased = self._aliased_characters = 0

    def build(self, event: Any, depth: int) -> _Node:
        line = self._first_line + event.start_mark.line
        self._written += 1
        if isinstance(event, yaml.AliasEvent):
            node = self._follow(str(event.anchor), line)
            _check_depth(depth + node.depth, line)
            return node
        _check_depth(depth, line)
        if event.anchor:
            self._anchors[event.anchor] = None
        if isinstance(event, yaml.ScalarEvent):
            node = _scalar(event, line)
        else:
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self.build(child, depth + 1))
            is_map = isinstance(event, yaml.MappingStartEvent)
            node = _Node(
                _mapping(children) if is_map else [_value(each) for each in children],
                line,
                nodes=1 + sum(each.nodes for each in children),
                characters=sum(each.characters for each in children),
                depth=1 + max((each.depth for each in children), default=0),
            )
        # An anchor may be defined again, even inside itself, and the later one wins.
        if event.anchor and self._anchors[event.anchor] is None:
            self._anchors[event.anchor] = node
        return node

    def _follow(self, anchor: str, line: int) -> _Node:
        if anchor not in self._anchors:
            raise YamlError(line, f"*{anchor} has no anchor. Define &{anchor} above it, or quote the text.")
        node = self._anchors[anchor]
        if node is None:
            raise YamlError(line, f"the alias *{anchor} is inside its own anchor. Move it out.")
        self._aliased += node.nodes
        self._aliased_characters += node.characters
        # Helm's limit: aliases may make 99% of 400,000 nodes, falling to 10% of 4,000,000.
        total = self._written + self._aliased
        allowed_share = 0.99 - 0.89 * min(max((total - 400_000) / 3_600_000, 0), 1)
        too_many = total > 1000 and self._aliased > allowed_share * total
        if too_many or self._aliased_characters > MAX_EXPANDED_CHARACTERS:
            raise YamlError(line, "its aliases expand to far more than the file holds. Use fewer of them.")
        return node._replace(line=line, is_merge_key=False)


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise YamlError(line, f"values are nested more than {MAX_DEPTH} levels deep. Flatten them.")


def _scalar(event: Any, line: int) -> _Node:
    text = event.value.replace(_STAND_IN, "\\").replace(_STAND_IN_UNESCAPED, "")
    kind = (event.tag or "").removeprefix(_TAG)
    is_plain = not event.tag and not event.style
    value = helm_scalars.resolve(text) if is_plain or kind in _TAGGED_TYPES else text
    if kind in _TAGGED_TYPES and type(value) not in _TAGGED_TYPES[kind]:
        raise YamlError(line, f"{text[:40]!r} is no !!{kind}. Remove the tag.")
    if kind == "binary":
        try:
            value = base64.b64decode(text.replace("\n", ""), validate=True).decode(errors="replace")
        except ValueError as error:
            raise YamlError(line, "a !!binary value is not base64. Encode it, or remove the tag.") from error
    return _Node(value, line, 1, len(text), 0, text == "<<" and (is_plain or kind == "merge"))


def _value(node: _Node) -> Any:
    if isinstance(node.value, float) and not math.isfinite(node.value):
        raise YamlError(node.line, "Helm cannot hold .inf or .nan. Quote it.")
    return helm_scalars.through_json(node.value)


def _mapping(children: list[_Node]) -> Json:
    """The later of two keys wins, and `<<` counts as its keys at the place where it stands."""
    mapping: Json = {}
    for key, node in zip(children[::2], children[1::2]):
        if key.is_merge_key:
            for source in reversed(node.value) if isinstance(node.value, list) else [node.value]:
                if not isinstance(source, dict):
                    raise YamlError(key.line, "`<<` takes a map or a list of maps. Point it at one.")
                mapping.update(source)
        elif key.value is None or isinstance(key.value, (dict, list)):
            raise YamlError(key.line, "a key is null, a list or a map. Quote it, and any {{ template }}.")
        else:
            mapping[helm_scalars.as_key(key.value)] = _value(node)
    return mapping
