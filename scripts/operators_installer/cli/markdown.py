"""Markdown for a pull request, in which the text of values and catalogs stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from operators_installer.cli.terminal import one_line

# Mentions, references to issues, links and emoji. No backslash stops these, only showing them as code.
_LIVE_ON_GITHUB = re.compile(r"[@#]\w|gh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)


def section(title: str, lines: Sequence[str], level: int = 2) -> list[str]:
    """Nothing if it has no lines."""
    return [f"{'#' * level} {escaped(title)}", "", *lines, ""] if lines else []


def paragraphs(*parts: Sequence[str]) -> list[str]:
    """Those that have lines, with an empty line between them."""
    return [line for part in parts if part for line in ("", *part)][1:]


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Nothing if it has no rows."""
    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in (header, *rows)]
    return [lines[0], "|" + "---|" * len(header), *lines[1:]] if rows else []


def bullets(texts: Iterable[str]) -> list[str]:
    # What a line starts with could make it a heading, a quotation or another list.
    return ["- " + re.sub(r"^(\d*)([-+#>.)])", r"\1\\\2", escaped(each)) for each in texts]


def escaped(text: str) -> str:
    """Only a key or a flag between backticks is left to show as code."""
    return re.sub(r"(?P<code>`[\w -]+`)|[^\s`|]+|[`|]", _escaped_word, one_line(text))


def _escaped_word(word: re.Match[str]) -> str:
    if word["code"]:
        return word[0]
    if _LIVE_ON_GITHUB.search(word[0]):
        return f"`{word[0]}`"
    return re.sub(r"[\\`*_\[\]<|~&$]", r"\\\g<0>", word[0])
