"""Completes an export with a release's own values, from Helm's record."""

from __future__ import annotations

from collections.abc import Collection

from operators_installer.cli.values.chart import GROUP_SPEC_KEYS, RULE_KEYS, RULES_OF_AN_AUTOMATIC, SPEC_KEYS
from operators_installer.cli.values.chart_checks import is_foreign, is_pinned
from operators_installer.cli.values.effective import Effective
from operators_installer.cli.values.scalars import as_text
from operators_installer.kube.resources import Json

_OF_THE_PIN = frozenset({"csv", *RULE_KEYS.values()})
_OF_THE_SUBSCRIPTION = frozenset({*SPEC_KEYS.values(), "config", "approveAutomaticUpgrades"})


def add_recorded(export: Effective, recorded: Effective) -> None:
    """What a live object states outranks the record. Its order stays, as another would run the Jobs again."""
    common = recorded.release.get("commonLabels") or {}
    for place, operator in recorded.operators.items():
        if live := export.operators.pop(place, None):
            stated = _OF_THE_PIN if is_foreign(live) else _OF_THE_PIN | _OF_THE_SUBSCRIPTION
            if not (is_pinned(live) or is_pinned(operator)):
                stated -= RULES_OF_AN_AUTOMATIC
            export.operators[place] = _completed(live, operator, stated, common)
        else:
            export.operators[place] = _completed({"name": place[1], "namespace": place[0]}, operator, (), {})
    for place, group in recorded.groups.items():
        live = export.groups.pop(place, None)
        export.groups[place] = _completed(
            live or {"name": place[1]}, group, GROUP_SPEC_KEYS if live else (), {}
        )
    for place, catalog in recorded.catalogs.items():
        export.catalogs[place] = _completed({"name": place[1], "namespace": place[0]}, catalog, (), {})


def _completed(live: Json, recorded: Json, stated: Collection[str], common_labels: Json) -> Json:
    entry = {**live, **{key: value for key, value in recorded.items() if key not in (*live, *stated)}}
    for kind, inherited in ("labels", common_labels), ("annotations", {}):
        own = recorded.get(kind, {})
        present = {
            key: value
            for key, value in live.get(kind, {}).items()
            if key in own or key not in inherited or value != as_text(inherited[key])
        }
        entry[kind] = {**own, **present}
    return {key: value for key, value in entry.items() if value != {}}
