"""Changes an operator's values in the text of the file that sets them, and no other character."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Union

from ruamel.yaml.nodes import Node, ScalarNode

from operators_installer.cli.values.documents import members
from operators_installer.cli.values.files import ValuesFile
from operators_installer.cli.values.scalars import stays_text
from operators_installer.kube.resources import Json

EntryKey = Union[str, int]  # an operator's key or index in `operators`
KeyPath = tuple[EntryKey, ...]

_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+(?:#[^\r\n]*\s+)*)*")
_BLOCK_HEADER = re.compile(r"[^\r\n]*\s*")


class _Place(NamedTuple):
    file: int
    document: int
    path: KeyPath
    node: Node


class Editor:
    def __init__(self, files: Sequence[ValuesFile], values_key: str | None, values: Json) -> None:
        """`values` are what the files give this chart."""
        self._files = files
        self._prefix: KeyPath = tuple(values_key.split(".")) if values_key else ()
        self._defaults = values.get("operatorDefaults") or {}
        entries = values.get("operators") or {}
        pairs = entries.items() if isinstance(entries, dict) else enumerate(entries)
        self._entries = {key: entry for key, entry in pairs if entry is not None}
        self._members: dict[Node | None, dict[EntryKey, Node]] = {}
        self._uses: dict[tuple[int, int], dict[Node, list[KeyPath]]] = {}

    def value(self, entry: EntryKey, key: str) -> object:
        own = self._entries[entry].get(key)
        return self._defaults.get(key) if own is None else own

    def file_of(self, entry: EntryKey, key: str) -> str:
        return self._files[self._place(entry, key).file].path

    def obstacle(self, entry: EntryKey, key: str) -> str:
        """Why this value, which is set, cannot be changed for this operator alone, if it cannot."""
        fix = f"Give the entry a `{key}` of its own."
        heirs = (each for each, own in self._entries.items() if own.get(key) is None and each != entry)
        if self._entries[entry].get(key) is None and next(heirs, None) is not None:
            return f"Its `{key}` comes from operatorDefaults, which other operators share. {fix}"
        place = self._place(entry, key)
        paths = self._paths_to(place)
        # An anchor may stand apart from the operators, just to be referred to.
        if paths and not {"operators", "operatorDefaults"} & set(paths[0]):
            paths = paths[1:]
        home = place.path[:-1]
        for path in paths:
            if path[: len(home)] != home:
                other = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in path)
                return f"Its `{key}` is shared with {other[1:]} through an alias. {fix}"
        return ""

    def edited(self, changes: Mapping[tuple[EntryKey, str], str]) -> list[str]:
        """The new text of each file."""
        texts = [each.text for each in self._files]
        edits = []
        for (entry, key), new in changes.items():
            file, document, _, node = self._place(entry, key)
            offset = self._files[file].documents[document].offset
            edits.append((file, offset + node.start_mark.index, offset + node.end_mark.index, new))
        for file, start, end, new in sorted(edits, reverse=True):
            text = texts[file]
            texts[file] = text[:start] + _rewritten(text[start:end], new) + text[end:]
        return texts

    def _place(self, entry: EntryKey, key: str) -> _Place:
        """The last document that has a value is the one whose value counts."""
        home = ("operatorDefaults",) if self._entries[entry].get(key) is None else ("operators", entry)
        path = (*self._prefix, *home, key)
        places = []
        for file_index, file in enumerate(self._files):
            for document_index, document in enumerate(file.documents):
                node = document.root
                for step in path:
                    node = self._members_of(node).get(step)
                if node:
                    places.append(_Place(file_index, document_index, path, node))
        return places[-1]

    def _members_of(self, node: Node | None) -> dict[EntryKey, Node]:
        if node not in self._members:
            self._members[node] = members(node)
        return self._members[node]

    def _paths_to(self, place: _Place) -> list[KeyPath]:
        """In the order of the text, so the first is where it is written."""
        if "*" not in self._files[place.file].text:
            return [place.path]
        if (place.file, place.document) not in self._uses:
            uses = self._uses[place.file, place.document] = defaultdict(list)
            self._collect(self._files[place.file].documents[place.document].root, (), uses)
        return self._uses[place.file, place.document][place.node]

    def _collect(self, node: Node | None, path: KeyPath, uses: dict[Node, list[KeyPath]]) -> None:
        for key, child in self._members_of(node).items():
            if isinstance(child, ScalarNode):
                uses[child].append((*path, key))
            else:
                self._collect(child, (*path, key), uses)


def _rewritten(source: str, new: str) -> str:
    """A scalar as it stands in the file, with another value in the same style, where that keeps it text."""
    old = _ANCHOR_AND_TAG.sub("", source, count=1)
    if old[0] in "|>":
        old = _BLOCK_HEADER.sub("", old, count=1)
        scalar = new + old[len(old.rstrip()) :]
    elif old[0] == "'" and new.isprintable():
        scalar = "'" + new.replace("'", "''") + "'"
    elif old[0] != '"' and re.fullmatch(r"\w[\w.+/-]*", new) and stays_text(new):
        scalar = new
    else:
        scalar = json.dumps(new, ensure_ascii=not new.isprintable())
    return source[: len(source) - len(old)] + scalar
