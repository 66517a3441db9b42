"""A Subscription's `config` by its meaning. Its values may be secret, so none leaves here in a message."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from operators_installer.kube.resources import Json

CLEARED = "{}"  # an empty `affinity`, or part of it, which takes the CSV's away
_HIDDEN = "(hidden)"
# templates/_config.tpl has the same lists.
_TEXT_MAPS = ("nodeSelector", "annotations", "matchLabels")  # where an empty text is a value
_VOLUMES_WITH_DEFAULTS = ("azureDisk", "iscsi", "rbd", "scaleIO")
_FIELDS_WITH_DEFAULTS = ("fsType", "iscsiInterface", "keyring", "pool", "storageMode", "user")
_FACTORS = {"n": 1e-9, "u": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_FACTORS.update({"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40})
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([A-Za-z]*)")


def normalised(value: object, key: str = "", parent: str = "") -> Any:
    """The same for all spellings of one meaning, with text for every scalar. None for what means nothing."""
    if isinstance(value, dict):
        members = {name: normalised(each, name, key) for name, each in value.items()}
        kept = {name: each for name, each in members.items() if each is not None}
        return kept or (CLEARED if "affinity" in (key, parent) else None)
    if isinstance(value, list):
        items = (normalised(each, "", key) for each in value)
        return [each for each in items if each is not None] or None
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value)
    if parent in _TEXT_MAPS:
        return text
    if value is False or not text or (parent in _VOLUMES_WITH_DEFAULTS and key in _FIELDS_WITH_DEFAULTS):
        return None
    if (key, text) == ("divisor", "0"):
        return None
    is_quantity = parent in ("limits", "requests") or key in ("sizeLimit", "divisor")
    quantity = _QUANTITY.fullmatch(text) if is_quantity else None
    return f"{float(quantity[1]) * _FACTORS.get(quantity[2], 1):.9e}" if quantity else text


def digests(config: Json) -> dict[str, str]:
    """One for each key that means anything, as the chart gives them to the Jobs."""
    return {key: _digest(value)[:10] for key, value in (normalised(config) or {}).items()}


def _digest(value: object) -> str:
    if isinstance(value, dict):
        value = ";".join(f"{name}={_digest(each)}" for name, each in sorted(value.items()))
    elif isinstance(value, list):
        value = ";".join(f"={_digest(each)}" for each in value)
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()


def without_values(message: str, configs: list[Json | None]) -> str:
    """OLM passes on the API server's errors, which quote what a Deployment was to have."""
    # That may be a value which `config` has no longer, or has in another spelling.
    message = re.sub(r'(?<=value: )"(?:[^"\\]|\\.)*"', _HIDDEN, message)
    for value in sorted(set(_values_in(configs)), key=lambda each: (-len(each), each)):
        message = message.replace(json.dumps(value, ensure_ascii=False), _HIDDEN)
        # Unquoted, a very short one is more likely a part of a version or of a sentence.
        if len(value) > 3:
            message = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", _HIDDEN, message)
    return message


def _values_in(value: object) -> Iterator[str]:
    """All but the names of variables and volumes, by which a person finds the place."""
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "name"]
    if isinstance(value, list):
        for each in value:
            yield from _values_in(each)
    elif isinstance(value, str) and value:
        yield value
