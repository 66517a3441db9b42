"""Changes an operator's pin in the text of the last file that sets a part of it, and no other character."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, reduce
from operator import getitem
from typing import NamedTuple, Union

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.files import ValuesFile, read_documents
from operators_installer.cli.values.scalars import stays_text
from operators_installer.kube.resources import Json

EntryKey = Union[str, int]  # an operator's key or index in `operators`
KeyPath = tuple[EntryKey, ...]

_PIN_KEYS = ("csv", "channel", "version")
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*\s+(?:#[^\r\n]*\s+)*)*")
_BLOCK_HEADER = re.compile(r"[^\r\n]*\s*")


class _Place(NamedTuple):
    file: int
    document: int
    path: KeyPath
    node: Node
    parent: Node


class _Edit(NamedTuple):
    start: int
    end: int
    text: str
    # What it is meant to change.
    document: int
    paths: list[KeyPath]
    key: str
    value: str


class Editor:
    def __init__(self, files: Sequence[ValuesFile], values_key: str | None, values: Json) -> None:
        """`values` are what the files give this chart."""
        self._files = files
        self._prefix: KeyPath = tuple(values_key.split(".")) if values_key else ()
        self._defaults = values.get("operatorDefaults") or {}
        entries = values.get("operators") or {}
        pairs = entries.items() if isinstance(entries, dict) else enumerate(entries)
        self._entries = {key: entry for key, entry in pairs if entry is not None}
        self._uses = cache(_uses)

    def value(self, entry: EntryKey, key: str) -> object:
        own = self._entries[entry].get(key)
        return self._defaults.get(key) if own is None else own

    def file_for(self, entry: EntryKey, keys: Collection[str]) -> str:
        """The one file that a change of these keys is written to."""
        return self._files[self._last_place(entry, keys).file].path

    def obstacle(self, entry: EntryKey, key: str) -> str:
        """Why this value, which is set, cannot be changed for this operator alone, if it cannot."""
        return self._why_shared(entry, key) or self._why_apart(entry, key)

    def edited(self, changes: Mapping[tuple[EntryKey, str], str]) -> list[str]:
        """The new text of each file, once it has been read back."""
        edits: dict[int, list[_Edit]] = defaultdict(list)
        for (entry, key), new in changes.items():
            place = self._place(entry, key)
            last = self._last_place(entry, [each for each in _PIN_KEYS if (entry, each) in changes])
            if place.file == last.file:
                edits[last.file].append(self._replacement(place, key, new))
            else:
                edits[last.file].append(self._addition(last, key, new))
        return [_applied(file, edits[index]) for index, file in enumerate(self._files)]

    def _why_shared(self, entry: EntryKey, key: str) -> str:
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

    def _why_apart(self, entry: EntryKey, key: str) -> str:
        """Why the keys that change along with this one cannot all be written to one file, if they cannot."""
        keys = [each for each in dict.fromkeys((key, "csv", "version")) if self.value(entry, each)]
        last = self._last_place(entry, keys)
        # Whatever is added to an anchor or to operatorDefaults could reach others, or lose to the entry.
        has_room = last.path[-2] == entry and not last.parent.anchor
        for each in keys:
            file = self._place(entry, each).file
            if file != last.file and (not has_room or each in last.parent.members):
                earlier, later = self._files[file].path, self._files[last.file].path
                return (
                    f"Its `{each}` is in {earlier}, and its `{last.path[-1]}` in {later}. "
                    f"Set both in {later}, in the operator's own entry."
                )
        return ""

    def _last_place(self, entry: EntryKey, keys: Collection[str]) -> _Place:
        """Other clusters may use the earlier files without the later ones, so those must stay consistent."""
        places = [self._place(entry, key) for key in keys]
        if "csv" in keys and self.value(entry, "channel"):
            channel, file = self._place(entry, "channel"), self._place(entry, "csv").file
            candidates = self._places("operatorDefaults", "channel") + self._places(
                "operators", entry, "channel"
            )
            overridden = [each for each in candidates if each.file <= file < channel.file]
            if overridden and overridden[-1].node.text != channel.node.text:
                places.append(channel)
        return max(places, key=lambda each: each.file)

    def _replacement(self, place: _Place, key: str, new: str) -> _Edit:
        start, end = place.node.start, place.node.end
        text = _rewritten(self._files[place.file].text[start:end], new)
        return _Edit(start, end, text, place.document, self._paths_to(place), key, new)

    def _addition(self, beside: _Place, key: str, new: str) -> _Edit:
        file, own_keys = self._files[beside.file], [each for each, _ in beside.parent.pairs]
        start = next((each for each in own_keys if each.text == beside.path[-1]), own_keys[0]).start
        text = _pair_before(file.text, start, beside.parent.is_flow, key, new)
        return _Edit(start, start, text, beside.document, [(*beside.path[:-1], key)], key, new)

    def _place(self, entry: EntryKey, key: str) -> _Place:
        """The last document that has a value is the one whose value counts."""
        home = ("operatorDefaults",) if self._entries[entry].get(key) is None else ("operators", entry)
        return self._places(*home, key)[-1]

    def _places(self, *steps: EntryKey) -> list[_Place]:
        path, places = (*self._prefix, *steps), []
        for file_index, file in enumerate(self._files):
            for document_index, document in enumerate(file.documents):
                parent: Node | None = document
                for step in path[:-1]:
                    parent = parent.members.get(step) if parent else None
                if parent and (node := parent.members.get(path[-1])):
                    places.append(_Place(file_index, document_index, path, node, parent))
        return places

    def _paths_to(self, place: _Place) -> list[KeyPath]:
        """In the order of the text, so the first is where it is written."""
        file = self._files[place.file]
        return self._uses(file.documents[place.document])[place.node] if "*" in file.text else [place.path]


def _uses(root: Node) -> dict[Node, list[KeyPath]]:
    """The paths that lead to each node. Aliases give it more than one."""
    uses: dict[Node, list[KeyPath]] = defaultdict(list)
    pending: list[tuple[KeyPath, Node]] = [((), root)]
    while pending:
        path, node = pending.pop()
        uses[node].append(path)
        pending += reversed([((*path, key), child) for key, child in node.members.items()])
    return uses


def _applied(file: ValuesFile, edits: list[_Edit]) -> str:
    text = file.text
    for edit in sorted(edits, key=lambda each: (each.start, each.key), reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    if edits and not _reads_as_meant(file, text, edits):
        wanted = ", ".join(f"{each.key}: {each.value}" for each in edits)
        raise CliError(
            f"{file.path} would not read back as meant after the edit, so nothing was written. "
            f"Write its pins without aliases, or set these yourself: {wanted}"
        )
    return text


def _reads_as_meant(file: ValuesFile, text: str, edits: list[_Edit]) -> bool:
    # Through JSON, since a deep copy would keep what aliases share.
    meant = json.loads(json.dumps([each.value for each in file.documents]))
    for edit in edits:
        for path in edit.paths:
            reduce(getitem, path[:-1], meant[edit.document])[path[-1]] = edit.value
    try:
        return bool(meant == [each.value for each in read_documents(text, file.helm_version)])
    except CliError:
        return False


def _pair_before(text: str, start: int, is_flow: bool, key: str, value: str) -> str:
    """What to insert at `start`, where another key of a map begins, in that key's style."""
    is_json = text[start] == '"'
    pair = f"{json.dumps(key)}: {json.dumps(value)}" if is_json else f"{key}: {_rewritten(key, value)}"
    line_start = max(text.rfind(each, 0, start) for each in "\r\n") + 1
    indent = text[line_start:start]
    if is_flow and indent.strip():
        return f"{pair}, "
    line_break = "\r\n" if text.endswith("\r\n", 0, line_start) else text[line_start - 1]
    return pair + ("," if is_flow else "") + line_break + indent.replace("-", " ")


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
