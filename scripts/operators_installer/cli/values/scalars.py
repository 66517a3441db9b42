"""The unquoted words that are not text to Helm. It has YAML 1.1's booleans, but no dates and no 1:30."""

from __future__ import annotations

import json
import re

IMPLICIT_TYPES = {
    "bool": re.compile(
        r"(?:[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$"
    ),
    "null": re.compile(r"(?:~|null|Null|NULL|)$"),
    "merge": re.compile(r"<<$"),
    "float": re.compile(
        r"[-+]?(?:0[xX]_*[0-9a-fA-F][0-9a-fA-F_]*|0[oO]_*[0-7][0-7_]*|0[bB]_*[01][01_]*"
        r"|(?:\.[0-9][0-9_]*|[0-9][0-9_]*(?:\.[0-9_]*)?)(?:[eE][-+]?[0-9]+)?"
        r"|\.(?:inf|Inf|INF|nan|NaN|NAN))$"
    ),
}


def stays_text(word: str) -> bool:
    return not any(pattern.match(word) for pattern in IMPLICIT_TYPES.values())


def as_text(value: object) -> str:
    """A scalar as the chart prints it."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
