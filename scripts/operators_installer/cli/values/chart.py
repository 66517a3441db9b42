"""The Subscriptions and OperatorGroups that the chart renders. Tests compare this with real Helm."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.chart_checks import (
    check_image,
    check_keys,
    check_operator,
    is_absent,
    is_foreign,
    is_pinned,
)
from operators_installer.cli.values.preset import with_defaults
from operators_installer.cli.values.scalars import as_text
from operators_installer.kube.resources import Json
from operators_installer.olm.rules import RULES

# The annotations that state a pin's rules, and the keys that they come from.
RULE_KEYS = {rule.annotation: rule.value for rule in RULES}
# The text fields of a Subscription's spec, and the keys that they come from.
SPEC_KEYS = {
    "name": "name",
    "channel": "channel",
    "source": "source",
    "sourceNamespace": "sourceNamespace",
    "installPlanApproval": "installPlanApproval",
    "startingCSV": "csv",
}
# The approver heeds these for an Automatic operator too, though no annotation states them.
RULES_OF_AN_AUTOMATIC = frozenset({"holdAtPin", "selfRepair"})
# The keys that make an OperatorGroup's spec.
GROUP_SPEC_KEYS = ("targetOwnNamespace", "otherTargetNamespaces", "upgradeStrategy")


class WantedSubscription(NamedTuple):
    name: str
    namespace: str
    spec: Json
    rules: dict[str, str]  # annotations
    foreign: bool = False  # the chart does not render it, and `spec` is only what the values hint at
    catches_up: bool = False  # it is Automatic, and the approver approves its upgrades
    entry: str | int = 0  # its key or index in `operators`
    other_name: str = ""  # the Subscription's, if that is not `name`, which is its package

    @property
    def subscription_name(self) -> str:
        return self.other_name or self.name

    @property
    def is_pinned(self) -> bool:
        return bool(self.spec["installPlanApproval"] == "Manual")


class WantedGroup(NamedTuple):
    name: str
    namespace: str
    spec: Json
    creates_namespace: bool

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(self.spec.get("targetNamespaces", ()))


class Rendered(NamedTuple):
    subscriptions: list[WantedSubscription]
    groups: dict[str, WantedGroup]  # by namespace
    catalogs: dict[tuple[str, str], Json]  # each CatalogSource's entry, by its name and namespace
    absent: tuple[WantedSubscription, ...] = ()  # what the entries with `state: absent` would render

    def without(self, operators: Iterable[WantedSubscription]) -> Rendered:
        gone = {(each.namespace, each.name) for each in operators}
        return self._replace(
            subscriptions=[e for e in self.subscriptions if (e.namespace, e.name) not in gone]
        )

    @property
    def priorities(self) -> dict[str, int]:
        """Of its CatalogSources, by name."""
        return {name: each.get("priority") or 0 for (name, _), each in self.catalogs.items()}


def render(values: Json, release_namespace: str) -> Rendered:
    from operators_installer.cli.values.schema import check_values  # jsonschema is slow to import

    check_values(values)
    check_keys(values.get("operatorDefaults") or {}, "operatorDefaults")
    rendered = Rendered([], {}, {})
    paths: dict[tuple[str, str], str] = {}

    def claim(identity: str, path: str, rule: str) -> None:
        if (first := paths.setdefault((identity, rule), path)) != path:
            raise CliError(
                f"{path}.name: {identity} is already {first}. A namespace has one {rule}: remove one of them."
            )

    for path, key, own in entries(values, "operators"):
        check_keys(own, path)
        operator = with_defaults(values, own)
        check_operator(operator, own, path)
        check_image(values, operator)
        wanted = _subscription(operator, release_namespace)._replace(entry=key)
        claim(f"{wanted.namespace}/{wanted.name}", path, "Subscription for each package")
        subscription = f"Subscription {wanted.namespace}/{wanted.subscription_name}"
        if (first := paths.setdefault((subscription, ""), path)) != path:
            raise CliError(
                f"{path}.subscriptionName: {subscription} is already {first}. Give each its own name."
            )
        if is_absent(operator):
            rendered = rendered._replace(absent=(*rendered.absent, wanted))
        else:
            rendered.subscriptions.append(wanted)
    for path, _, own in entries(values, "operatorGroups"):
        group = group_of(own, release_namespace)
        claim(group.namespace, path, "OperatorGroup")
        rendered.groups[group.namespace] = group
    for path, _, own in entries(values, "catalogSources"):
        namespace = as_text(own.get("namespace")) or release_namespace
        claim(f"{namespace}/{own['name']}", path, "CatalogSource of each name")
        rendered.catalogs[own["name"], namespace] = own
    return rendered


def entries(values: Json, key: str) -> Iterator[tuple[str, str | int, Json]]:
    entries = values.get(key) or []
    for place, entry in sorted(entries.items()) if isinstance(entries, dict) else enumerate(entries):
        if entry is not None:
            yield f"{key}[{place}]" if isinstance(place, int) else f"{key}.{place}", place, entry


def _subscription(operator: Json, release_namespace: str) -> WantedSubscription:
    spec: Json = {field: as_text(operator.get(key)) for field, key in SPEC_KEYS.items()}
    if operator.get("config"):
        spec["config"] = operator["config"]
    rules = {}
    if is_pinned(operator):
        spec["installPlanApproval"] = "Manual"
        rules = {rule.annotation: text for rule in RULES if (text := rule.as_text(operator.get(rule.value)))}
    namespace = as_text(operator.get("namespace")) or release_namespace
    catches_up = bool(operator.get("approveAutomaticUpgrades")) and not is_pinned(operator)
    wanted = WantedSubscription(operator["name"], namespace, spec, rules, is_foreign(operator), catches_up)
    name = subscription_name(operator)
    return wanted if name == wanted.name else wanted._replace(other_name=name)


def subscription_name(operator: Json) -> str:
    return as_text((not is_foreign(operator) and operator.get("subscriptionName")) or operator.get("name"))


def group_of(own: Json, release_namespace: str) -> WantedGroup:
    name = as_text(own.get("name"))
    namespace = as_text(own.get("namespace")) or name or release_namespace
    targets = [namespace] if own.get("targetOwnNamespace") else []
    targets += map(as_text, own.get("otherTargetNamespaces") or [])
    spec = {
        "targetNamespaces": list(dict.fromkeys(filter(None, targets))),
        "upgradeStrategy": own.get("upgradeStrategy"),
    }
    return WantedGroup(
        name or namespace, namespace, {k: v for k, v in spec.items() if v}, bool(own.get("createNamespace"))
    )
