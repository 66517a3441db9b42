"""Where each part of a release's pins is written, and whether that may be changed for one operator."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.layers import KeyPath, Layer, Step, node_at
from operators_installer.kube.resources import Json

PIN_KEYS = ("csv", "channel", "version")


class Place(NamedTuple):
    rank: int  # of its layer
    layer: Layer
    document: Node
    path: KeyPath  # in the document
    node: Node
    entry: Node | None  # the operator's own map, if it is in that, and keys can be added to it

    @property
    def identity(self) -> tuple[str, int]:
        return self.layer.file.path, self.node.start

    @property
    def is_also_a_key(self) -> bool:
        """Through an alias, anywhere in its document."""
        maps = _uses(self.document) if self.node.anchor else ()
        return any(key is self.node for each in maps for key, _ in each.pairs)


class Places:
    def __init__(self, layers: Sequence[Layer], values: Json) -> None:
        """`values` are what the layers give this chart. An operator is named by its key or index there."""
        self.layers = layers
        self._defaults = values.get("operatorDefaults")
        listed = values.get("operators")
        pairs = (
            listed.items()
            if isinstance(listed, dict)
            else enumerate(listed if isinstance(listed, list) else ())
        )
        self.entries: dict[Step, Json] = {key: entry for key, entry in pairs if isinstance(entry, dict)}

    def value(self, entry: Step, key: str) -> object:
        own = self.entries[entry].get(key)
        return self._defaults.get(key) if own is None and isinstance(self._defaults, dict) else own

    def place(self, entry: Step, key: str) -> Place:
        """Of a value that is set. The last that has one is the one that counts."""
        home = ("operatorDefaults",) if self.entries[entry].get(key) is None else ("operators", entry)
        return self._places(*home, key)[-1]

    def last_place(self, entry: Step, keys: Collection[str]) -> Place:
        """Other clusters may use the earlier files without the later ones, so those must stay consistent."""
        places = [self.place(entry, key) for key in keys if self.value(entry, key)] or [
            self.place(entry, "csv")
        ]
        if "csv" in keys and self.value(entry, "channel"):
            channel, rank = self.place(entry, "channel"), self.place(entry, "csv").rank
            candidates = self._places("operatorDefaults", "channel") + self._places(
                "operators", entry, "channel"
            )
            overridden = [each for each in candidates if each.rank <= rank < channel.rank]
            if overridden and overridden[-1].node.text != channel.node.text:
                places.append(channel)
        return max(places, key=lambda each: each.rank)

    def obstacle(self, entry: Step, key: str) -> str:
        """Why this value, which is set, cannot be changed for this operator alone, if it cannot."""
        layer = self.place(entry, key).layer
        if not layer.is_editable:
            return f"Its values in {layer.file.name} are folded or quoted. Write them as a block, with `|`."
        return self._why_shared(entry, key) or self._why_apart(entry, key)

    def _why_shared(self, entry: Step, key: str) -> str:
        fix = f"Give the entry a `{key}` of its own."
        heirs = (each for each, own in self.entries.items() if own.get(key) is None and each != entry)
        if self.entries[entry].get(key) is None and next(heirs, None) is not None:
            return f"Its `{key}` comes from operatorDefaults, which other operators share. {fix}"
        place = self.place(entry, key)
        paths = _uses(place.document)[place.node] if "*" in place.layer.file.text else []
        # An anchor may stand apart from the operators, just to be referred to.
        if paths and not {"operators", "operatorDefaults"} & set(paths[0]):
            paths = paths[1:]
        home = place.path[:-1]
        for path in paths:
            if path[: len(home)] != home:
                other = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in path)
                return f"Its `{key}` is shared with {other[1:]} through an alias. {fix}"
        return ""

    def _why_apart(self, entry: Step, key: str) -> str:
        """Why the keys that change along with this one cannot all be written to one file, if they cannot."""
        keys = [each for each in dict.fromkeys((key, "csv", "version")) if self.value(entry, each)]
        last = self.last_place(entry, keys)
        for each in keys:
            place = self.place(entry, each)
            if not is_in_step(place, last) and not (last.entry and each not in last.entry.members):
                earlier, later = place.layer.file.path, last.layer.file.path
                last_key = last.layer.setting[0][-1] if last.layer.setting else last.path[-1]
                return (
                    f"Its `{each}` is in {earlier}, and its `{last_key}` in {later}. "
                    f"Set both in {later}, in the operator's own entry."
                )
        return ""

    def _places(self, *steps: Step) -> list[Place]:
        places = []
        for rank, layer in enumerate(self.layers):
            path = layer.path if layer.setting else (*layer.path, *layer.subchart, *steps)
            if layer.setting and layer.setting[0] != (*layer.subchart, *steps):
                continue
            for document in layer.documents:
                parent = node_at(document, path[:-1])
                if parent and (node := parent.members.get(path[-1])):
                    # A key in an anchor or in operatorDefaults could reach others, or lose to the entry.
                    has_room = steps[0] == "operators" and not (layer.setting or parent.anchor)
                    entry = parent if has_room and layer.is_editable else None
                    places.append(Place(rank, layer, document, path, node, entry))
        return places


def is_in_step(place: Place, last: Place) -> bool:
    """True if whoever reads the one also reads the other: they are in one file."""
    return place.layer.file == last.layer.file


@lru_cache(maxsize=16)
def _uses(root: Node) -> dict[Node, list[KeyPath]]:
    """The paths that lead to each node, in the order of the text. Aliases give it more than one."""
    uses: dict[Node, list[KeyPath]] = defaultdict(list)
    pending: list[tuple[KeyPath, Node]] = [((), root)]
    while pending:
        path, node = pending.pop()
        uses[node].append(path)
        pending += reversed([((*path, key), child) for key, child in node.members.items()])
    return uses
