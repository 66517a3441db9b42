"""What Helm makes of a scalar. It has YAML 1.1's booleans, but no dates and no 1:30."""

from __future__ import annotations

import json
import math
import re
from base64 import b64decode

# The keys that may have a password below them: a Subscription's `config`, and a variable's `value`.
SECRET_KEYS = ("config", "value")

_KINDS = {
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
_ANY_KIND = re.compile("|".join(f"(?P<{kind}>{pattern.pattern})" for kind, pattern in _KINDS.items()))


class Respelled:
    """A number that the chart prints otherwise than it was written, as 5.0 and 010 are."""

    written: str
    place: str


class _RespelledInt(Respelled, int):
    pass


class _RespelledFloat(Respelled, float):
    pass


def kind_of(text: str, tag: str | None = None, is_plain: bool = True) -> str:
    """The name of the scalar's tag, written or implied, such as "str" or "bool"."""
    if tag:
        return tag.removeprefix("tag:yaml.org,2002:")
    found = _ANY_KIND.match(text) if is_plain else None
    return str(found.lastgroup) if found else "str"


def stays_text(word: str) -> bool:
    return kind_of(word) == "str"


def as_typed(word: str) -> str:
    """The word as a user must write it in YAML, for it to stay text."""
    return word if stays_text(word) else f'"{word}"'


def helm_value(text: str, kind: str, place: str) -> object:
    """What Helm makes of a scalar. Raises ValueError with the cause."""
    if kind == "bool":
        if not _KINDS["bool"].match(text):
            raise ValueError("a value is no !!bool. Remove the tag.")
        return text.lower() in ("y", "yes", "true", "on")
    if kind in ("int", "float"):
        number = _number(text)
        if as_text(number) == text:
            return number
        respelled = _RespelledInt(number) if isinstance(number, int) else _RespelledFloat(number)
        respelled.written, respelled.place = text, place
        return respelled
    if kind == "binary":
        try:
            return b64decode("".join(text.split()), validate=True).decode(errors="replace")
        except ValueError:
            raise ValueError("a !!binary value is not base64. Encode it, or remove the tag.") from None
    return None if kind == "null" else text


def _number(word: str) -> float | str:
    """010 is 8, and 5.0 is 5. What is too large for a float, such as the commit 1234e567, is text."""
    if not _KINDS["float"].match(word):
        raise ValueError("a value is no number. Remove the tag.")
    digits = re.sub(r"^([-+]?)0(?=[0-7]+$)", r"\g<1>0o", word.replace("_", "").lower())
    if digits.endswith(("inf", "nan")):
        raise ValueError("Helm cannot hold .inf or .nan. Quote it.")
    if re.match(r"[-+]?0[xob]", digits):
        return int(digits, 0) if int(digits, 0).bit_length() <= 64 else word
    number = float(digits)
    if math.isinf(number):
        return word
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def as_text(value: object) -> str:
    """A scalar as the chart prints it."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
