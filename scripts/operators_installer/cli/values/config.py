"""A Subscription's `config` by its meaning, since the API server and OLM write it back in their own way."""

from __future__ import annotations

from contextlib import suppress

# In these maps the keys are the user's, and an empty text is a value.
_LABEL_MAPS = ("nodeSelector", "annotations", "matchLabels")
_QUANTITY_MAPS = ("requests", "limits")
_QUANTITY_FIELDS = ("sizeLimit", "divisor")


def meaning(value: object, path: tuple[str, ...] = ()) -> object:
    """Without empty fields, and with quantities as numbers. None if nothing is left."""
    if isinstance(value, dict):
        pairs = ((key, meaning(item, (*path, key))) for key, item in value.items())
        kept = {key: item for key, item in pairs if item is not None}
        # There an empty map clears what the CSV has, or selects everything.
        return kept if kept or path[:1] == ("affinity",) else None
    if isinstance(value, list):
        return [meaning(item, path) for item in value] or None
    parent, key = ("", "", *path)[-2:]
    if parent in _LABEL_MAPS:
        return value
    if parent in _QUANTITY_MAPS or key in _QUANTITY_FIELDS:
        amount = _amount(value)
        return None if key == "divisor" and not amount else amount
    return None if value == "" or value is False else value


def _amount(quantity: object) -> object:
    from kubernetes.utils import parse_quantity  # slow to import

    with suppress(ValueError, ArithmeticError):
        return None if quantity is None else parse_quantity(str(quantity))
    return quantity
