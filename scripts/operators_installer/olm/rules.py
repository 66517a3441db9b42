"""The rules that values give one operator. `addRules` in templates/_operators.tpl lists the same."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.olm.names import PRODUCT


class Rule(NamedTuple):
    value: str  # its key in the values
    name: str  # its key in `--pins`, and its annotation without the prefix
    field: str  # of Pin
    default: bool | str | tuple[str, ...]

    @property
    def annotation(self) -> str:
        return f"{PRODUCT}/{self.name}"

    def as_text(self, setting: bool | str | tuple[str, ...] | list[str] | None) -> str:
        """What the annotation and `--pins` hold for a value or a field. The default is empty."""
        if setting is None or setting == self.default:
            return ""
        if isinstance(setting, bool):
            return "true" if setting else "false"
        return setting if isinstance(setting, str) else ",".join(setting)

    def from_text(self, text: str) -> bool | str | tuple[str, ...]:
        if isinstance(self.default, bool):
            return {"true": True, "false": False}.get(text, self.default)
        return text if isinstance(self.default, str) else tuple(filter(None, text.split(",")))


RULES = (
    Rule("version", "version", "version", ""),
    Rule("automaticIntermediateManualUpgrades", "intermediate-upgrades", "hops", False),
    Rule("allowUpgradesOf", "allow-upgrades-of", "allow_upgrades_of", ()),
    Rule("holdAtPin", "hold-at-pin", "hold", False),
    Rule("selfRepair", "self-repair", "self_repair", True),
    Rule("allowDowngrade", "allow-downgrade", "allow_downgrade", False),
    Rule("allowReinstall", "allow-reinstall", "allow_reinstall", False),
)
