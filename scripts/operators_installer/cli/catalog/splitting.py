"""Cuts a stream of JSON or YAML into its documents, none of which is past a limit."""

from __future__ import annotations

import gc
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from operators_installer.cli.values.limits import (
    MAX_DEPTH,
    MAX_VALUES,
    TOO_DEEP,
    TOO_MANY,
    UnreadableDocument,
)

MAX_CHARACTERS = 16_000_000
# Numbers stay as they are written: 4.10 is not 4.1.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str)

_CHUNK = 1 << 20
_BETWEEN_OBJECTS = re.compile(r"[ \t\n\ufeff-]*")  # also `---`, and the marks of files that were joined
_LONGEST_TOKEN = 12  # that a chunk's end can cut into something invalid: a pair of \u escapes
_YAML_START = re.compile(r"\n\ufeff?---(?=\s)")
_YAML_CONTENT = re.compile(r"^ *[^\s#%]", re.MULTILINE)
_TOO_LONG = f"the document here is over {MAX_CHARACTERS // 10**6} MB. Check that it is part of a catalog."


def json_documents(stream: TextIO) -> Iterator[tuple[int, int, Any]]:
    """The line of each document, its length with the space before it, and its value."""
    text, position, line = "", 0, 0
    while True:
        start = next(_BETWEEN_OBJECTS.finditer(text, position)).end()
        first_line = line + text.count("\n", position, start)
        try:
            value, end = DECODER.raw_decode(text, start)
        except RecursionError:
            raise UnreadableDocument(first_line, TOO_DEEP) from None
        except json.JSONDecodeError as error:
            if error.pos < len(text) - _LONGEST_TOKEN and not error.msg.startswith("Unterminated"):
                problem = f"this is not JSON: {error.msg.removesuffix(' at')}."
                raise UnreadableDocument(line + text.count("\n", position, error.pos), problem) from None
        else:
            _check_length(end - position, first_line)
            _check_shape(value, first_line)
            yield first_line, end - position, value
            line, position = first_line + text.count("\n", start, end), end
            continue
        text, start, position = text[position:], start - position, 0
        _check_length(len(text), first_line)
        if sum(map(text.count, ",[{")) > MAX_VALUES:  # each is followed by a value
            raise UnreadableDocument(first_line, TOO_MANY)
        if more := stream.read(_CHUNK):
            text += more
        elif start == len(text):
            return
        else:
            raise UnreadableDocument(first_line, "the JSON that starts here is cut short or broken.")


def yaml_documents(stream: TextIO) -> Iterator[tuple[int, str]]:
    """The line and the text of each. YAML allows `---` at the start of a line only between documents."""
    text, line = "", 0
    while more := stream.read(_CHUNK):
        if "\0" in more:
            raise UnreadableDocument(line, "this is not text. If it is an archive, unpack it.")
        text, start = text + more, 0
        for end in [marker.start() + 1 for marker in _YAML_START.finditer(text)]:
            # Directives and comments belong to the document that follows.
            if _YAML_CONTENT.search(text, start, end):
                _check_length(end - start, line)
                yield line, text[start:end]
                line, start = line + text.count("\n", start, end), end
        text = text[start:]
        _check_length(len(text), line)
    yield line, text


def _check_length(characters: int, line: int) -> None:
    if characters > MAX_CHARACTERS:
        raise UnreadableDocument(line, _TOO_LONG)


def _check_shape(value: object, line: int) -> None:
    level, count = [value], 0
    for _ in range(MAX_DEPTH):
        level = gc.get_referents(*level)  # all that they hold. A walk in Python takes longer than parsing.
        count += len(level)
        if count > MAX_VALUES:
            raise UnreadableDocument(line, TOO_MANY)
        if not level:
            return
    if any(isinstance(each, (dict, list)) for each in level):
        raise UnreadableDocument(line, TOO_DEEP)
