"""The operators that a values file lists, and that Helm would pass over without a word."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.layers import Layer, node_at
from operators_installer.kube.resources import Json


class _Listed(NamedTuple):
    key: str | int
    name: str
    namespace: str  # empty where the entry gives none

    def __str__(self) -> str:
        return "/".join(filter(None, (self.namespace, self.name or str(self.key))))


def warn_of_ignored_operators(
    layers: Sequence[Layer], values: Json, rendered: Rendered, warn: Callable[[str], None]
) -> None:
    """`values` are what the layers give this chart, and `rendered` is what it makes of them."""
    # An entry of a map may also be overridden, or removed with null.
    kept_keys = values["operators"] if isinstance(values.get("operators"), dict) else {}
    listed = *rendered.subscriptions, *rendered.absent
    kept = {(each.name, namespace) for each in listed for namespace in (each.namespace, "")}
    for layer in (each for each in layers if not each.setting):
        homes = roots = list(filter(None, (node_at(each, layer.path) for each in layer.documents)))
        for key in layer.subchart:
            homes = _values_of(str(key), homes)
        if homes:
            ignored = [
                each
                for each in _listed(_values_of("operators", homes))
                if each.key not in kept_keys and (each.name, each.namespace) not in kept
            ]
            why = (
                "As in Helm, a later value replaces `operators` whole, unless both are maps in different "
                "files. To have them all, write `operators` as a map, once in each file."
            )
        else:
            ignored = list(_listed(_operators_anywhere(roots)))
            why = f"They are not under {'.'.join(map(str, layer.subchart))}, where the chart's values are."
            why += " Move them there."
        if ignored:
            warn(f"these operators of {layer.file.name} are left out: {', '.join(map(str, ignored))}. {why}")


def _values_of(key: str, maps: Sequence[Node]) -> list[Node]:
    """Also those that a repeated key has replaced."""
    found = []
    for node in maps:
        found += [value for name, value in node.pairs if name.text == key] + [node.members.get(key)]
    return list(dict.fromkeys(filter(None, found)))


def _operators_anywhere(maps: Sequence[Node]) -> list[Node]:
    inner = [child for node in maps for child in node.members.values() if child.pairs]
    return _values_of("operators", maps) + (_operators_anywhere(inner) if inner else [])


def _listed(collections: list[Node]) -> Iterator[_Listed]:
    for key, entry in (pair for each in collections for pair in each.members.items()):
        if isinstance(entry.value, dict):
            name, namespace = (_text(entry.members.get(each)) for each in ("name", "namespace"))
            if name or isinstance(key, str):
                yield _Listed(key, name, namespace)


def _text(node: Node | None) -> str:
    return node.text if node and node.kind != "null" else ""
