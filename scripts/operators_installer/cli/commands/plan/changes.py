"""What differs between two states of a Subscription or an OperatorGroup, in words."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.values.chart import RULE_KEYS, WantedGroup
from operators_installer.cli.values.settings import VALUE_KEYS, Settings
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.kube.resources import Json

CONTENT_KEYS = ("image", "address", "configMap")
# What the approver does beside approving, where that is worth telling.
REPAIRS = {
    Reason.GUARD_SET: "set the guard",
    Reason.GUARD_REMOVED: "remove the guard",
    Reason.CSV_ADOPTED: "adopt the installed CSV",
    Reason.HANDOVER_UNDONE: "undo an earlier handover",
    Reason.HANDOVER_BEGUN: "hand the operator over, which restarts its pods",
    Reason.CSV_REMOVED: "delete a CSV that does not run, and keep its Deployments",
    Reason.PLAN_REPLACED: "have OLM replace its InstallPlan",
    Reason.SUBSCRIPTION_RESET: "reset the Subscription's status",
}


class Edit(NamedTuple):
    """What the sync does to one Subscription, and to the group and the catalog that it uses."""

    is_new: bool
    changes: list[str]
    fields: frozenset[str] = frozenset()  # of its spec
    old_channel: str = ""
    changes_group: bool = False
    loses_catalog: bool = False
    warnings: tuple[Notice, ...] = ()

    def along_with(self, group_change: str, catalog_change: str, loses_catalog: bool) -> Edit:
        changes = [*filter(None, [group_change, catalog_change]), *self.changes]
        return self._replace(changes=changes, changes_group=bool(group_change), loses_catalog=loses_catalog)


def edit_between(old: Settings, new: Settings) -> Edit:
    in_spec = frozenset(key for key in new if old[key] != new[key] and key not in RULE_KEYS)
    return Edit(False, describe_changes(old, new), in_spec, str(old["channel"]))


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
