"""Writes `preset: recommended` in place of the keys that it stands for, where that changes no rule."""

from __future__ import annotations

from operators_installer.cli.values.chart import RULE_KEYS
from operators_installer.cli.values.chart_checks import is_pinned
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.cli.values.preset import RECOMMENDED
from operators_installer.kube.resources import Json

_SWITCHES = [key for key, value in RECOMMENDED.items() if value is True]
_RULES = [key for key in _SWITCHES if key in RULE_KEYS.values()]


def use_preset(export: Effective, recorded: set[Key]) -> None:
    """`recorded` are the operators whose wait loops are known: only Helm's record tells of those."""
    pinned = {place: each for place, each in export.operators.items() if is_pinned(each)}

    def known_switches(place: Key) -> list[str]:
        return _SWITCHES if place in recorded else _RULES

    fits = pinned and all(each.get(key) for place, each in pinned.items() for key in known_switches(place))
    if not (fits or export.release.get("preset")):
        return
    export.release["preset"] = "recommended"
    for place, operator in export.operators.items():
        switched_off: Json = dict.fromkeys(known_switches(place) if place in pinned else (), False)
        spelled_out = {**operator, **{key: off for key, off in switched_off.items() if key not in operator}}
        export.operators[place] = {
            key: value
            for key, value in spelled_out.items()
            if RECOMMENDED.get(key) != value and (place in pinned or key != "holdAtPin")
        }
