"""Reads fields of API objects, any of which may be missing, null or of another type."""

from __future__ import annotations

import json
import math
from datetime import datetime

from operators_installer.kube.resources import Json


def field(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *path: str) -> str:
    found = field(value, *path)
    return found if isinstance(found, str) else ""


def number(value: object, *path: str) -> int:
    found = field(value, *path)
    return found if isinstance(found, int) else 0


def objects(value: object, *path: str) -> list[Json]:
    found = field(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def strings(value: object, *path: str) -> dict[str, str]:
    found = field(value, *path)
    return {k: v for k, v in found.items() if isinstance(v, str)} if isinstance(found, dict) else {}


def epoch_seconds(stamp: str) -> float:
    """The timestamp in seconds. What is no timestamp counts as infinitely long ago."""
    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
    except ValueError:
        return -math.inf


def embedded(document: str) -> object:
    try:
        return json.loads(document)
    except (ValueError, RecursionError):
        return None
