"""What differs between two states of a Subscription or an OperatorGroup, in words."""

from __future__ import annotations

from operators_installer.cli.values.chart import RULE_KEYS, WantedGroup
from operators_installer.cli.values.settings import VALUE_KEYS, Settings
from operators_installer.kube import fields
from operators_installer.kube.resources import Json

CONTENT_KEYS = ("image", "address", "configMap")


def describe_changes(old: Settings, new: Settings) -> list[str]:
    return [
        # Not the values of `config`, which may be secret.
        "change config"
        if key == "config"
        else f"{VALUE_KEYS[key]}: {old[key] or '(unset)'} -> {value or '(unset)'}"
        for key, value in new.items()
        if old[key] != value
    ]


def describe_group_change(wanted: WantedGroup, present_spec: object) -> str:
    """`present_spec` is None if there is no such group."""

    def meaning(spec: object) -> tuple[object, str]:
        targets = fields.field(spec, "targetNamespaces")
        strategy = fields.text(spec, "upgradeStrategy") or "Default"
        return sorted(targets) if isinstance(targets, list) else [], strategy

    if present_spec is None:
        return f"create OperatorGroup {wanted.name}"
    return "" if meaning(present_spec) == meaning(wanted.spec) else f"change OperatorGroup {wanted.name}"


def describe_catalog_change(name: str, wanted: Json, present: object) -> str:
    """Of where its content comes from. `present` is None if there is no such CatalogSource."""
    if present is None:
        return f"create CatalogSource {name}"
    is_the_same = all(fields.text(wanted, key) == fields.text(present, key) for key in CONTENT_KEYS)
    return "" if is_the_same else f"change CatalogSource {name}"


def describe_catching_up(old: bool, new: bool) -> list[str]:
    return (
        [] if old == new else [f"approveAutomaticUpgrades: {'(unset) -> true' if new else 'true -> (unset)'}"]
    )


def of_the_pin(settings: Settings) -> Settings:
    """All that the values decide on a Subscription that somebody else creates."""
    return {key: value for key, value in settings.items() if key == "startingCSV" or key in RULE_KEYS}
