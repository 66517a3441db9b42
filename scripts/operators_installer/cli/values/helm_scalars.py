"""What an unquoted word means to Helm, whose YAML is neither PyYAML's 1.1 nor 1.2."""

from __future__ import annotations

import math
import re
import struct
from decimal import Decimal
from typing import Union

Scalar = Union[str, int, float, bool, None]


def _spellings(*words: str) -> list[str]:
    return [spelling for word in words for spelling in (word, word.capitalize(), word.upper())]


_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(_spellings("y", "yes", "true", "on"), True),
    **dict.fromkeys(_spellings("n", "no", "false", "off"), False),
    **dict.fromkeys(_spellings("", "~", "null"), None),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{f"{sign}.{word}": math.inf for sign in ("", "+", "-") for word in _spellings("inf")},
}
_INTEGERS = (
    (re.compile(r"([-+]?)0[xX]0*([0-9a-fA-F]{1,16})"), 16),
    (re.compile(r"([-+]?)0[oO]?0*([0-7]{1,22})"), 8),
    (re.compile(r"([-+]?)0[bB]0*([01]{1,64})"), 2),
    (re.compile(r"([-+]?)(0|[1-9][0-9]{0,19})"), 10),
)
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def resolve(word: str) -> Scalar:
    """Dates and times such as 1:30 stay text, and 010 is 8."""
    if word in _WORDS:
        return _WORDS[word]
    if word[0] not in "+-.0123456789" or word.startswith("._"):
        return word
    digits = word.replace("_", "")
    for pattern, base in _INTEGERS:
        match = pattern.fullmatch(digits)
        if match and -(2**63) <= (number := int(match[1] + match[2], base)) < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return float(digits)
    return word


def through_json(value: Scalar) -> Scalar:
    """Helm passes values through JSON, where every number is a float, and 5.0 is 5."""
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return value
    number = float(value)
    return int(number) if number.is_integer() and abs(number) < 2**63 else number


def as_text(value: object) -> str:
    """A scalar as the chart prints it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return _as_go_prints(repr(value))
    return "" if value is None else str(value)


def as_key(value: Scalar) -> str:
    """JSON has only text keys. Helm gives a float just the digits that 32 bits hold."""
    if not isinstance(value, float) or not abs(value) < 3e38:
        return as_text(value)
    single = struct.pack("f", value)
    spellings = (f"{value:.{digits}e}" for digits in range(17))
    return _as_go_prints(next(each for each in spellings if struct.pack("f", float(each)) == single))


def _as_go_prints(digits: str) -> str:
    number = Decimal(digits).normalize()
    if -4 <= number.adjusted() < 6:
        return f"{number:f}"
    return f"{number.scaleb(-number.adjusted()):f}e{number.adjusted():+03d}"
