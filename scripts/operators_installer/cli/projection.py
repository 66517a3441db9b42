"""One namespace as it would be just after the sync, before any Job has run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from operators_installer.cli.chart import RULE_KEYS, SPEC_KEYS, WantedGroup, WantedSubscription
from operators_installer.cli.reader import Contents
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import parse
from operators_installer.olm.model import Snapshot, Subscription

# Timestamps compare as text. This one is later than any in the cluster.
SYNC_TIME = "9998"
_RESOLUTION_FAILED = "ResolutionFailed"


class Edit(NamedTuple):
    """What the sync does to one Subscription."""

    is_new: bool
    fields: frozenset[str]  # of its spec
    descriptions: list[str]


class Projection(NamedTuple):
    before: Snapshot
    after: Snapshot
    edits: dict[str, Edit]  # by Subscription
    group_change: str


def project(contents: Contents, wanted: list[WantedSubscription], group: WantedGroup | None) -> Projection:
    before = contents.snapshot()
    subscriptions = {each.name: each for each in before.subscriptions if not each.deleting}
    specs = {fields.text(raw, "metadata", "name"): raw.get("spec") for raw in contents.subscriptions}
    # OLM puts a failed resolution on every Subscription of the namespace, so a new one gets it too.
    failures = [each.condition(_RESOLUTION_FAILED) for each in subscriptions.values()]
    shared_conditions = tuple(filter(None, failures))[:1]

    edits, mended = {}, []
    for each in wanted:
        live = subscriptions.get(each.name)
        metadata = {"name": each.name, "namespace": each.namespace, "annotations": each.rules}
        rendered = parse.subscription({"metadata": metadata, "spec": each.spec})
        if live is None:
            edits[each.name] = Edit(True, frozenset(), ["create the Subscription"])
            subscriptions[each.name] = rendered._replace(
                spec_changed=SYNC_TIME, last_updated=SYNC_TIME, conditions=shared_conditions
            )
        else:
            edits[each.name] = _compare(live, specs[each.name], each)
            subscriptions[each.name] = _updated(live, rendered, edits[each.name].fields)
        if live is None or edits[each.name].fields - {"config"}:
            mended.append(live or rendered)

    groups = {fields.text(raw, "metadata", "name"): raw for raw in contents.groups}
    group_change = _compare_group(groups.get(group.name), group) if group else ""
    if group:
        groups[group.name] = {"metadata": {"name": group.name}, "spec": group.spec}
    after = before._replace(
        subscriptions=tuple(subscriptions.values()), groups=tuple(map(parse.group, groups.values()))
    )
    return Projection(before, without_failures_of(after, mended), edits, group_change)


def without_failures_of(snapshot: Snapshot, changed: Iterable[Subscription]) -> Snapshot:
    """OLM will resolve again, so a failure that names what has changed no longer proves anything."""
    words = {word for each in changed for word in (each.name, each.package, each.installed_csv) if word}

    def still_holds(condition: Json) -> bool:
        named = (
            word.strip(",.:;'\"()") for word in fields.text(condition, "message").replace("/", " ").split()
        )
        is_about_them = any(each in words or each.partition(".v")[0] in words for each in named)
        return condition.get("type") != _RESOLUTION_FAILED or not is_about_them

    return snapshot._replace(
        subscriptions=tuple(
            each._replace(conditions=tuple(filter(still_holds, each.conditions)))
            for each in snapshot.subscriptions
        )
    )


def _updated(live: Subscription, rendered: Subscription, changed: frozenset[str]) -> Subscription:
    kept = {key: value for key, value in live.annotations.items() if key not in RULE_KEYS}
    updated = live._replace(
        package=rendered.package,
        channel=rendered.channel,
        source=rendered.source,
        source_namespace=rendered.source_namespace,
        manual=rendered.manual,
        starting_csv=rendered.starting_csv,
        annotations={**kept, **rendered.annotations},
        spec_changed=SYNC_TIME if changed else live.spec_changed,
    )
    if changed & {"source", "sourceNamespace"}:
        return updated._replace(conditions=())
    if changed & {"channel", "startingCSV"}:
        # Another bundle will be unpacked.
        conditions = (each for each in live.conditions if each.get("type") != "BundleUnpackFailed")
        return updated._replace(conditions=tuple(conditions))
    return updated


def _compare(live: Subscription, live_spec: object, wanted: WantedSubscription) -> Edit:
    old = {field: fields.text(live_spec, field) for field in SPEC_KEYS}
    old["installPlanApproval"] = "Manual" if live.manual else "Automatic"
    changed = [field for field in SPEC_KEYS if old[field] != wanted.spec[field]]
    descriptions = [_describe(SPEC_KEYS[field], old[field], wanted.spec[field]) for field in changed]
    if _essence(fields.field(live_spec, "config")) != _essence(wanted.spec.get("config")):
        changed.append("config")
        descriptions.append("change config")  # not its values, which may be secret
    for annotation, key in RULE_KEYS.items():
        old_rule, new_rule = live.annotations.get(annotation, ""), wanted.rules.get(annotation, "")
        if old_rule != new_rule:
            descriptions.append(_describe(key, old_rule, new_rule))
    return Edit(False, frozenset(changed), descriptions)


def _describe(key: str, old: str, new: str) -> str:
    return f"{key}: {old or '(unset)'} -> {new or '(unset)'}"


def _essence(value: object) -> object:
    """Without empty fields, which the API server drops and adds as it sees fit."""
    if isinstance(value, dict):
        pairs = ((key, _essence(item)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not None} or None
    if isinstance(value, list):
        return [_essence(item) for item in value] or None
    return None if value == "" else value


def _compare_group(live: Json | None, wanted: WantedGroup) -> str:
    def meaning(spec: object) -> tuple[object, str]:
        targets = fields.field(spec, "targetNamespaces")
        strategy = fields.text(spec, "upgradeStrategy") or "Default"
        return sorted(targets) if isinstance(targets, list) else [], strategy

    if live is None:
        return f"create OperatorGroup {wanted.name}"
    return "" if meaning(live.get("spec")) == meaning(wanted.spec) else f"change OperatorGroup {wanted.name}"
