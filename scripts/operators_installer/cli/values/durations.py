"""Deadlines as values give them."""

import re

_DURATION = re.compile(r"([0-9]{1,9})|(?:([0-9]{1,5})h)?(?:([0-9]{1,7})m)?(?:([0-9]{1,9})s)?")


def parse_duration(text: str) -> int:
    match = _DURATION.fullmatch(text)
    if not text or not match:
        raise ValueError(f"{text!r} is not a duration: give seconds, or a form such as 90s or 1h30m")
    plain, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    return plain + hours * 3600 + minutes * 60 + seconds
