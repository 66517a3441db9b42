"""Text for people: tables, colour, no login from an address, and nothing that a terminal would obey."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence

_RED, _GREEN, _YELLOW = 31, 32, 33
_COLOURS = {
    **dict.fromkeys(("Ready", "nothing", "fine"), _GREEN),
    **dict.fromkeys(
        ("Progressing", "Unknown", "install", "upgrade", "downgrade", "update", "remove", "raise"), _YELLOW
    ),
    **dict.fromkeys(("Blocked", "Refused", "refused", "blocked", "unknown"), _RED),
}
# As in SCHEME://LOGIN@HOST and USER:PASSWORD@REGISTRY/IMAGE. Other programs' errors repeat those.
_LOGIN = re.compile(r"(?<=://)[^\s/]+(?=@)|(?<![^\s/=])[^\s/=:]+:(?!//)\S{0,4096}(?=@(?!sha\d+:)[\w.:-]+/)")


def one_line(text: str) -> str:
    text = _LOGIN.sub("***", " ".join(text.split()))
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def warn(message: str) -> None:
    print(f"warning: {one_line(message)}", file=sys.stderr)


def report_error(message: str) -> None:
    print(f"error: {one_line(message)}", file=sys.stderr)


def print_result(output: str, as_json: object, as_text: Sequence[str]) -> None:
    print(json.dumps(as_json, indent=2) if output == "json" else "\n".join(as_text))


def by_cluster(texts: Iterable[tuple[str, Sequence[str]]]) -> list[str]:
    """Each cluster's lines under its name, if it has one."""
    lines = []
    for name, text in texts:
        lines += ["", f"== {one_line(name)} ==", *text] if name else ["", *text]
    return lines[1:]


def show_progress(message: str) -> None:
    """On a terminal only, over the one before. An empty message clears the line."""
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        width = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be written over
        print(f"\r\x1b[K{one_line(message)[:width]}", end="", file=sys.stderr, flush=True)


class ProgressBar:
    def __init__(self, title: str, total_bytes: int) -> None:
        self._title, self._total = title, total_bytes
        self._done, self._shown = 0, -1

    def advance(self, byte_count: int) -> None:
        self._done += byte_count
        if (percent := min(100, 100 * self._done // max(self._total, 1))) != self._shown:
            bar = "#" * (percent // 5)
            show_progress(f"[{bar:-<20}] {percent}% of {self._total / 1e6:.0f} MB {self._title}")
            self._shown = percent


def table(header: Sequence[str], rows: Sequence[Sequence[str]], coloured_column: str) -> list[str]:
    cells = [list(header), *([one_line(cell) or "-" for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = []
    for row in cells:
        padded = (
            (_coloured(cell) if title == coloured_column else cell) + " " * (width - len(cell))
            for title, cell, width in zip(header, row, widths)
        )
        lines.append("   ".join(padded).rstrip())
    return lines


def _coloured(word: str) -> str:
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[word]}m{word}\x1b[0m" if is_wanted and word in _COLOURS else word
