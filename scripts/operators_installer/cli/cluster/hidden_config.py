"""Takes the values of `config` out of OLM's messages. The API server quotes what it rejects."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.model import Snapshot, Subscription

_HIDDEN = "(hidden)"
# Unquoted, such a word may as well be the name of a package or a namespace.
_PLAIN_WORD = re.compile(r"[-a-z0-9.]*|.{0,7}")


def without_config(snapshot: Snapshot, subscriptions: list[Json]) -> Snapshot:
    values = {each for raw in subscriptions for each in _texts(fields.field(raw, "spec", "config"))}
    if not values:
        return snapshot
    longest_first = sorted(values, key=len, reverse=True)

    def hidden(message: str) -> str:
        for value in longest_first if message else ():
            message = message.replace(json.dumps(value, ensure_ascii=False), _HIDDEN)
            message = message if _PLAIN_WORD.fullmatch(value) else message.replace(value, _HIDDEN)
        return message

    def with_hidden_report(subscription: Subscription) -> Subscription:
        conditions = (
            {**each, "message": hidden(fields.text(each, "message"))}
            if each.get("type") == names.CONDITION
            else each
            for each in subscription.conditions
        )
        return subscription._replace(conditions=tuple(conditions))

    return snapshot._replace(
        subscriptions=tuple(map(with_hidden_report, snapshot.subscriptions)),
        csvs=tuple(
            each._replace(message=hidden(each.message), retrying=hidden(each.retrying))
            for each in snapshot.csvs
        ),
    )


def _texts(value: object) -> Iterator[str]:
    """All but the names of variables and volumes, by which a person finds the place."""
    if isinstance(value, dict):
        yield from (text for key, item in value.items() if key != "name" for text in _texts(item))
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    elif isinstance(value, str) and value:
        yield value
