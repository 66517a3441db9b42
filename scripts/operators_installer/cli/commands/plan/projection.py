"""One namespace as it would be just after the sync, before any Job has run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from operators_installer.cli.cluster import unapplied
from operators_installer.cli.cluster.reader import Contents
from operators_installer.cli.cluster.releases import Release, Releases
from operators_installer.cli.commands.plan.changes import (
    describe_catching_up,
    describe_changes,
    describe_group_change,
    of_the_pin,
)
from operators_installer.cli.values.chart import RULE_KEYS, WantedGroup, WantedSubscription
from operators_installer.cli.values.settings import (
    Settings,
    settings_of,
    subscription_with,
    wanted_pin,
    wanted_settings,
)
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Snapshot, Subscription

# Timestamps compare as text. This one is later than any in the cluster.
SYNC_TIME = "9998"
_RESOLUTION_FAILED = "ResolutionFailed"


class Edit(NamedTuple):
    """What the sync does to one Subscription."""

    is_new: bool
    fields: frozenset[str]  # of its spec
    descriptions: list[str]
    missed: tuple[str, ...] = ()  # the settings that Helm will not apply
    may_be_missed: bool = False
    conflict: str = ""


class Projection(NamedTuple):
    before: Snapshot
    after: Snapshot  # with the values' pins
    edits: dict[str, Edit]  # by Subscription
    group_change: str
    group_specs: list[Json]  # after the sync


def project(
    contents: Contents,
    wanted: list[WantedSubscription],
    group: WantedGroup | None,
    releases: Releases,
) -> Projection:
    before = contents.snapshot()
    subscriptions = {each.name: each for each in before.subscriptions if not each.deleting}
    raws = {fields.text(raw, "metadata", "name"): raw for raw in contents.subscriptions}
    # OLM puts a failed resolution on every Subscription of the namespace, so a new one gets it too.
    failures = [each.condition(_RESOLUTION_FAILED) for each in subscriptions.values()]
    shared_conditions = tuple(filter(None, failures))[:1]

    edits, mended, pins = {}, [], []
    for each in wanted:
        pins.append(wanted_pin(each))
        if each.foreign:
            edits[each.name] = _foreign_edit(before.with_pin(pins[-1]).subscription(each.name), each)
            continue
        live = subscriptions.get(each.name)
        settings = wanted_settings(each)
        if live is None:
            rendered = subscription_with(settings, each.name, each.namespace)
            edits[each.name] = Edit(True, frozenset(), ["create the Subscription"])
            subscriptions[each.name] = rendered._replace(
                spec_changed=SYNC_TIME, last_updated=SYNC_TIME, conditions=shared_conditions
            )
        else:
            edits[each.name], applied = _edit(raws[each.name], live, settings, releases.of(raws[each.name]))
            edits[each.name].descriptions.extend(
                describe_catching_up(live.declared_pin().catch_up, each.catches_up)
            )
            rendered = subscription_with(applied, each.name, each.namespace)
            subscriptions[each.name] = _updated(live, rendered, edits[each.name].fields)
        if live is None or edits[each.name].fields - {"config"}:
            mended.append(live or rendered)

    specs = {fields.text(raw, "metadata", "name"): raw.get("spec") or {} for raw in contents.groups}
    group_change = describe_group_change(group, specs.get(group.name)) if group else ""
    if group:
        specs[group.name] = group.spec
    after = before._replace(
        subscriptions=tuple(subscriptions.values()),
        groups=tuple(parse.group({"metadata": {"name": name}, "spec": spec}) for name, spec in specs.items()),
        pins=tuple(pins),
    )
    return Projection(before, without_failures_of(after, mended), edits, group_change, list(specs.values()))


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
    kept = {key: value for key, value in live.annotations.items() if key not in (*RULE_KEYS, names.PIN)}
    updated = live._replace(
        package=rendered.package,
        channel=rendered.channel,
        source=rendered.source,
        source_namespace=rendered.source_namespace,
        manual=rendered.manual,
        starting_csv=rendered.starting_csv,
        config=rendered.config,
        annotations={**kept, **rendered.annotations},
        spec_changed=SYNC_TIME if changed else live.spec_changed,
    )
    if changed & {"source", "sourceNamespace"}:
        return updated._replace(conditions=())
    # Another bundle will be unpacked.
    outdated = {"BundleUnpackFailed"} if changed & {"channel", "startingCSV"} else set()
    if "channel" in changed:
        outdated.add("ChannelDeprecated")
    return updated._replace(
        conditions=tuple(each for each in live.conditions if each.get("type") not in outdated)
    )


def _edit(raw: Json, live: Subscription, wanted: Settings, release: Release | None) -> tuple[Edit, Settings]:
    """Also gives the settings that the Subscription will have."""
    old, missed = settings_of(raw), unapplied.missed_next_time(raw, wanted, release)
    new = {key: old[key] if key in missed else value for key, value in wanted.items()}
    changed = [key for key in new if old[key] != new[key]]
    in_spec = frozenset(key for key in changed if key not in RULE_KEYS)
    edit = Edit(
        is_new=False,
        fields=in_spec,
        descriptions=describe_changes(old, new),
        missed=tuple(missed),
        may_be_missed=not missed and unapplied.may_be_missed(raw, wanted, release),
        conflict=unapplied.conflict(live, in_spec, release),
    )
    return edit, new


def _foreign_edit(live: Subscription | None, wanted: WantedSubscription) -> Edit:
    """The approver writes the pin into its annotations. Its spec stays its owner's."""
    if live is None:
        return Edit(True, frozenset(), [])
    stated = {
        "metadata": {"annotations": dict(live.annotations)},
        "spec": {"startingCSV": live.annotations.get(names.PIN)},
    }
    return Edit(
        False, frozenset(), describe_changes(settings_of(stated), of_the_pin(wanted_settings(wanted)))
    )
