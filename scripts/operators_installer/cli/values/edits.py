"""Changes to the text of a YAML file, in the style that it has, and of no other character."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.layers import ANCHOR_AND_TAG
from operators_installer.cli.values.scalars import stays_text
from operators_installer.kube.resources import Json

_BLOCK_HEADER = re.compile(r"[^\r\n]*\s*")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_REST_OF_LINE = re.compile(r"(?<=[\r\n])|[^\r\n]*(?:\r\n|\r|\n)?")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def applied(text: str, edits: Iterable[Edit]) -> str:
    """Of two additions at one place, the inner one comes first: it is indented more."""
    for edit in sorted(set(edits), key=lambda each: (each.start, -_indent_of(each.text)), reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def replacement(text: str, scalar: Node, new: str) -> Edit:
    return Edit(scalar.start, scalar.end, _rewritten(text[scalar.start : scalar.end], new))


def addition(text: str, parent: Node | None, pairs: Json) -> Edit:
    """Adds keys to a map, or with None to a file that has none. A value is text, or more such pairs."""
    found = _LINE_BREAK.search(text)
    line_break = found[0] if found else "\n"
    if parent is None:
        return _lines_at(text, len(text), _block(pairs, ""), line_break)
    if not parent.pairs:
        inside = text.index("{", parent.start) + 1
        return Edit(inside, inside, _flow(pairs, is_json=True))
    keys = [key for key, _ in parent.pairs]
    start = next((each for each in keys if each.text in ("csv", "channel", "version")), keys[0]).start
    indent = text[max(text.rfind(each, 0, start) for each in "\r\n\ufeff") + 1 : start]
    if parent.is_flow:
        gap = " " if indent.strip() else line_break + indent
        return Edit(start, start, _flow(pairs, is_json=text[start] == '"') + "," + gap)
    indent = " " * len(indent)
    if any(isinstance(each, dict) for each in pairs.values()) or any(key.kind == "merge" for key in keys):
        rest = _REST_OF_LINE.match(text, parent.end)
        return _lines_at(text, rest.end() if rest else len(text), _block(pairs, indent), line_break)
    return Edit(start, start, "".join(each + line_break + indent for each in _block(pairs, "")))


def _lines_at(text: str, start: int, lines: Iterable[str], line_break: str) -> Edit:
    is_unfinished = start > 0 and text[start - 1] not in "\r\n\ufeff"  # the file's last line
    return Edit(start, start, "".join(line_break + e if is_unfinished else e + line_break for e in lines))


def _indent_of(lines: str) -> int:
    return len(lines) - len(lines.lstrip())


def _block(pairs: Json, indent: str) -> Iterator[str]:
    for key, value in sorted(pairs.items()):
        if isinstance(value, dict):
            yield f"{indent}{_plain(key)}:"
            yield from _block(value, indent + "  ")
        else:
            yield f"{indent}{_plain(key)}: {_plain(value)}"


def _flow(pairs: Json, is_json: bool) -> str:
    if is_json:
        return json.dumps(pairs, sort_keys=True)[1:-1]
    return ", ".join(
        f"{_plain(key)}: {'{' + _flow(value, False) + '}' if isinstance(value, dict) else _plain(value)}"
        for key, value in sorted(pairs.items())
    )


def _plain(word: str) -> str:
    """Quoted only where it must be."""
    is_safe = re.fullmatch(r"\w[\w.+/-]*", word) and stays_text(word)
    return word if is_safe else _quoted(word)


def _quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=not word.isprintable())


def _rewritten(source: str, new: str) -> str:
    """A scalar as it stands in the file, with another value in the same style, where that keeps it text."""
    old = ANCHOR_AND_TAG.sub("", source, count=1)
    if old[0] in "|>":
        old = _BLOCK_HEADER.sub("", old, count=1)
        scalar = new + old[len(old.rstrip()) :]
    elif old[0] == "'" and new.isprintable():
        scalar = "'" + new.replace("'", "''") + "'"
    else:
        scalar = _quoted(new) if old[0] == '"' else _plain(new)
    return source[: len(source) - len(old)] + scalar
