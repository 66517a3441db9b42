"""One YAML document, read by ruamel.yaml with Helm's types, Helm's rule for repeated keys, and limits."""

from __future__ import annotations

import math
import re
from base64 import b64decode
from typing import Any, NamedTuple

from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.constructor import BaseConstructor, SafeConstructor
from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.resolver import BaseResolver

from operators_installer.cli.values.scalars import IMPLICIT_TYPES, as_text
from operators_installer.kube.resources import Json

MAX_DEPTH = 200
MAX_ALIASED_NODES = 1_000_000
MAX_ALIASED_CHARACTERS = 50_000_000
# The keys that may have a password below them: a Subscription's `config`, and a variable's `value`.
SECRET_KEYS = ("config", "value")

_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"values are nested more than {MAX_DEPTH} levels deep. Flatten them."
# Helm takes \' between double quotes, and a colon inside a word between brackets, as in {image: a:1}.
# ruamel.yaml's quick parser takes neither, so it is shown a stand-in for that one character.
_BACKSLASH, _COLON = "\U0010fffd", "\U0010fffc"
_INNER_COLON = re.compile(r""":(?<=[^\s"'\]}]:)(?=[^\s,\[\]{}])""")


class YamlError(Exception):
    """Names the line, the cause and the fix."""


class _Refusal(Exception):
    def __init__(self, mark: Any, problem: str, discreetly: str = "") -> None:
        """`discreetly` says the same without quoting the file, for a value that may be a secret."""
        self.mark, self.problem, self.discreetly = mark, problem, discreetly or problem


class Document(NamedTuple):
    values: Json
    root: Node | None
    offset: int  # in the file's text, from which the nodes' marks count


def first_document(text: str, offset: int = 0, lines_above: int = 0) -> Document:
    """Helm never looks at what follows it."""
    text = re.sub(r"\\[\\']", lambda found: found[0].replace("\\'", f"{_BACKSLASH}'"), text)
    text = _INNER_COLON.sub(_COLON, text)
    if text.startswith("\ufeff"):
        offset += 1  # the parser does not count a leading byte-order mark
    composer = _Composer(text)
    try:
        root = composer.get_node() if composer.check_node() else None
        values = _Constructor().construct_document(root) if root else None
        if root and values is not None and not isinstance(values, dict):
            raise _Refusal(root.start_mark, "values must be a map. Start with a key, such as `operators:`.")
        return Document(values or {}, root, offset)
    except _Refusal as error:
        mark = error.mark
        problem = error.discreetly if mark.index in composer.secret_positions else error.problem
    except MaxDepthExceededError as error:
        mark, problem = error.problem_mark, _TOO_DEEP
    except MarkedYAMLError as error:
        mark = error.problem_mark
        began = (error.context_mark or mark).line
        context = f" {error.context} from line {lines_above + began + 1}" if began != mark.line else ""
        problem = f"bad YAML: {error.problem}{context}. Check quotes, indentation and tabs."
    raise YamlError(f"line {lines_above + mark.line + 1}: {problem}")


def members(node: Node | None) -> dict[str | int, Node]:
    """A list's items by index, or a map's by key."""
    if isinstance(node, MappingNode):
        return dict(_Constructor().pairs(node).items())
    return dict(enumerate(node.value)) if isinstance(node, SequenceNode) else {}


class _Resolver(BaseResolver):
    pass


class _Size(NamedTuple):
    nodes: int
    characters: int
    depth: int


class _Composer(Composer):
    """Over libyaml's parser, which is quick, and takes tabs between tokens as Helm does."""

    # In place of the properties of the same names, which look these up for every token.
    parser: Any = None
    resolver: Any = None
    max_depth = MAX_DEPTH + 1

    def __init__(self, text: str) -> None:
        super().__init__(self)
        self.parser, self.resolver = CParser(text), _Resolver()
        self.warn_double_anchors = False
        self._sizes: dict[Node, _Size] = {}
        self._aliased_nodes = self._aliased_characters = 0
        self.secret_positions: set[int] = set()
        self._is_in_secret = False

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        was_in_secret = self._is_in_secret
        if was_in_secret or (isinstance(index, ScalarNode) and index.value in SECRET_KEYS):
            self._is_in_secret = True
            self.secret_positions.add(event.start_mark.index)
        if isinstance(event, AliasEvent):
            self._check_alias(event.anchor, event.start_mark)
        node = super().compose_node(parent, index)
        self._is_in_secret = was_in_secret
        return node

    def _check_alias(self, anchor: str, mark: Any) -> None:
        if anchor not in self.anchors:
            raise _Refusal(
                mark,
                f"*{anchor} has no anchor. Define &{anchor} above it, or quote the text.",
                "a value that starts with * is an alias, and has no anchor. Quote it, or define the anchor.",
            )
        if self.anchors[anchor].end_mark is None:
            raise _Refusal(
                mark,
                f"the alias *{anchor} is inside its own anchor. Move it out.",
                "an alias is inside its own anchor. Move it out.",
            )
        size = self._size(self.anchors[anchor])
        self._aliased_nodes += size.nodes
        self._aliased_characters += size.characters
        if self._aliased_nodes > MAX_ALIASED_NODES or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise _Refusal(mark, "its aliases expand to far more than the file holds. Use fewer of them.")
        if self.depth + size.depth > MAX_DEPTH:
            raise _Refusal(mark, _TOO_DEEP)

    def _size(self, node: Node) -> _Size:
        if isinstance(node, ScalarNode):
            return _Size(1, len(node.value), 0)
        if node not in self._sizes:
            is_map = isinstance(node, MappingNode)
            children = [each for pair in node.value for each in pair] if is_map else node.value
            nodes, characters, depths = zip(_Size(1, 0, 0), *map(self._size, children))
            self._sizes[node] = _Size(sum(nodes), sum(characters), 1 + max(depths))
        return self._sizes[node]


class _Constructor(BaseConstructor):
    """A tag that has no constructor here is passed over, as Helm does."""

    def pairs(self, node: Node) -> dict[str, Node]:
        """The later of two keys wins, and `<<` counts as its keys at the place where it stands."""
        found = {}
        for key, value in node.value:
            if key.tag == f"{_TAG}merge":
                for source in reversed(value.value) if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(source, MappingNode):
                        raise _Refusal(key.start_mark, "`<<` takes a map or a list of maps. Point it at one.")
                    found.update(self.pairs(source))
            elif not isinstance(key, ScalarNode) or key.tag == f"{_TAG}null":
                raise _Refusal(
                    key.start_mark, "a key is null, a list or a map. Quote it, and any {{ template }}."
                )
            else:
                found[as_text(self.construct_object(key))] = value
        return found

    def construct_mapping(self, node: Any, deep: bool = False) -> Json:
        return {key: self.construct_object(value) for key, value in self.pairs(node).items()}

    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node).replace(_COLON, ":")
        return text.replace(_BACKSLASH, "" if node.style == '"' else "\\")

    def construct_bool(self, node: Node) -> bool:
        if not IMPLICIT_TYPES["bool"].match(self.construct_scalar(node)):
            raise _wrong_tag(node, "!!bool")
        return SafeConstructor.bool_values[node.value.lower()]

    def construct_number(self, node: Node) -> float | str:
        """010 is 8, and 5.0 is 5. What is too large for a float, such as the commit 1234e567, is text."""
        word: str = self.construct_scalar(node)
        digits = re.sub(r"^([-+]?)0(?=[0-7]+$)", r"\g<1>0o", word.replace("_", "").lower())
        if digits.endswith(("inf", "nan")):
            raise _Refusal(node.start_mark, "Helm cannot hold .inf or .nan. Quote it.")
        if not IMPLICIT_TYPES["float"].match(word):
            raise _wrong_tag(node, "number")
        if re.match(r"[-+]?0[xob]", digits):
            return int(digits, 0) if int(digits, 0).bit_length() <= 64 else word
        number = float(digits)
        if math.isinf(number):
            return word
        return int(number) if number.is_integer() and abs(number) < 2**63 else number

    def construct_binary(self, node: Node) -> str:
        try:
            return b64decode("".join(self.construct_scalar(node).split()), validate=True).decode(
                errors="replace"
            )
        except ValueError as error:
            raise _Refusal(
                node.start_mark, "a !!binary value is not base64. Encode it, or remove the tag."
            ) from error


def _wrong_tag(node: Node, kind: str) -> _Refusal:
    problem = f"is no {kind}. Remove the tag."
    return _Refusal(node.start_mark, f"{node.value[:40]!r} {problem}", f"a value {problem}")


for _kind, _pattern in IMPLICIT_TYPES.items():
    _Resolver.add_implicit_resolver(f"{_TAG}{_kind}", _pattern, ["", *"yYnNtTfFoO~<+-.0123456789"])
_Constructor.add_constructor(f"{_TAG}null", lambda constructor, node: None)
_Constructor.add_constructor(f"{_TAG}bool", _Constructor.construct_bool)
_Constructor.add_constructor(f"{_TAG}int", _Constructor.construct_number)
_Constructor.add_constructor(f"{_TAG}float", _Constructor.construct_number)
_Constructor.add_constructor(f"{_TAG}binary", _Constructor.construct_binary)
