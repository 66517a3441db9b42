"""Where values stand: in a file of their own, inside another document, or in a block of text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Union

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Node, Source
from operators_installer.cli.values.files import ValuesFile, merge_into, read_map
from operators_installer.cli.values.limits import SizeQuota
from operators_installer.kube.resources import Json

Step = Union[str, int]  # a key of a map, or an index of a list
KeyPath = tuple[Step, ...]

ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+(?:#[^\r\n]*\s+)*)*")
_LITERAL_HEADER = re.compile(ANCHOR_AND_TAG.pattern + r"\|[^\r\n]*(?:\r\n|\r|\n)")
_MAX_INDEX = 65536  # as in Helm


class Layer(NamedTuple):
    """One source of a release's values. Later ones win."""

    file: ValuesFile
    documents: Sequence[Node]  # their positions count in the file's text
    path: KeyPath = ()  # from each document to the values that Helm is given
    subchart: KeyPath = ()  # from those to this chart's
    setting: tuple[KeyPath, object] | None = None  # as from --set: `path` leads to its value, as text
    is_editable: bool = True

    @property
    def identity(self) -> tuple[object, ...]:
        """The same wherever these values are used."""
        return self.file.path, self.path, self.subchart, *(each.start for each in self.documents[:1])

    @property
    def roots(self) -> list[Node]:
        """This chart's values in each document that has them."""
        found = (node_at(each, (*self.path, *self.subchart)) for each in self.documents)
        return [each for each in found if each and isinstance(each.value, dict)]

    def under(self, key: str) -> Layer:
        return self._replace(subchart=(*self.subchart, key))


def node_at(node: Node | None, path: Iterable[Step]) -> Node | None:
    for step in path:
        node = node.members.get(step) if node else None
    return node


def in_text(file: ValuesFile, text: Node) -> Layer:
    """The values that a scalar holds as text. Only in a literal block do they stand as they are read."""
    lines_above = file.text.count("\n", 0, text.start) + 1
    documents = _read(Source(file.name, text.text, lines_above=lines_above))
    if header := _LITERAL_HEADER.match(file.text, text.start):
        block = file.text[header.end() : text.end]
        # With its indentation, a line of --- would be text.
        block = re.sub(r"(?m)^( +)---(?=\s)", r"\1#--", block, count=1)
        try:
            in_place = _read(Source(file.name, block, header.end(), lines_above))
        except CliError:
            in_place = []
        if [each.value for each in in_place] == [each.value for each in documents]:
            return Layer(file, in_place, is_editable=bool(in_place))
    return Layer(file, documents, is_editable=False)


def merged_layers(layers: Iterable[Layer]) -> Json:
    """What the chart gets."""
    values: Json = {}
    for layer in layers:
        if layer.setting:
            path, value = layer.setting
            if path[: len(layer.subchart)] == layer.subchart and path != layer.subchart:
                values = _with_setting(values, path[len(layer.subchart) :], value)
            continue
        own: Json = {}
        for root in layer.roots:
            merge_into(own, root.value)
        for document in layer.documents if layer.subchart else ():
            shared = node_at(document, (*layer.path, "global"))
            merge_into(own, {"global": shared.value} if shared and shared.pairs else {})
        merge_into(values, own)
    return values


def setting_path(name: str) -> KeyPath:
    """The steps of a name as --set takes it, such as operators[0].csv. A backslash escapes a dot."""
    steps = re.findall(r"\[(\d{1,9})\]|((?:\\.|[^.\[\\])+)", name)
    if len(steps) > 30 or any(index and int(index) > _MAX_INDEX for index, _ in steps):
        raise CliError(f"Helm cannot set {name[:100]}: it has too many parts, or too large an index.")
    return tuple(int(index) if index else re.sub(r"\\(.)", r"\1", key) for index, key in steps)


def _with_setting(present: Any, path: KeyPath, value: object) -> Any:
    if not path:
        return value
    step = path[0]
    if isinstance(step, str):
        pairs = present if isinstance(present, dict) else {}
        return {**pairs, step: _with_setting(pairs.get(step), path[1:], value)}
    items = list(present) if isinstance(present, list) else []
    items += [None] * (step + 1 - len(items))
    items[step] = _with_setting(items[step], path[1:], value)
    return items


def _read(source: Source) -> list[Node]:
    source.measure(SizeQuota())
    return list(filter(None, [read_map(source)]))
