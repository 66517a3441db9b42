"""One namespace as it would be just after the sync, before any Job has run."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from operators_installer.cli.cluster import unapplied
from operators_installer.cli.cluster.owners import place_of
from operators_installer.cli.cluster.reader import Contents
from operators_installer.cli.cluster.releases import Release, Releases
from operators_installer.cli.commands.plan.changes import (
    Edit,
    describe_catching_up,
    describe_group_change,
    edit_between,
    of_the_pin,
)
from operators_installer.cli.dry_run.snapshots import RESOLUTION_FAILED, SYNC_TIME, without_failures_of
from operators_installer.cli.values.chart import RULE_KEYS, WantedGroup, WantedSubscription
from operators_installer.cli.values.effective import Key
from operators_installer.cli.values.settings import (
    settings_of,
    subscription_with,
    wanted_pin,
    wanted_settings,
)
from operators_installer.decision.assess import differences
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Snapshot, Subscription


class Projection(NamedTuple):
    before: Snapshot
    after: Snapshot  # with the values' pins
    edits: dict[str, Edit]  # by package
    group_change: str
    group_specs: list[Json]  # after the sync


def project(
    contents: Contents,
    wanted: list[WantedSubscription],
    group: WantedGroup | None,
    deleted_groups: Collection[Key],
    releases: Releases,
) -> Projection:
    before = contents.snapshot()
    pins = tuple(map(wanted_pin, wanted))
    present = Namespace(before._replace(pins=pins)).operators
    subscriptions = {each.name: each for each in before.subscriptions if not each.deleting}
    raws = {place_of(raw)[1]: raw for raw in contents.subscriptions}
    # OLM puts a failed resolution on every Subscription of the namespace, so a new one gets it too.
    failures = [each.condition(RESOLUTION_FAILED) for each in subscriptions.values()]
    shared_conditions = tuple(filter(None, failures))[:1]

    edits, mended = {}, []
    for each in wanted:
        package, name = each.name, each.subscription_name
        if each.foreign:
            edits[package] = _foreign_edit(present.get(package), each)
        elif name in subscriptions:
            edits[package], subscriptions[name] = _edited(
                raws[name], present[package], each, releases.of(raws[name])
            )
            mended += [present[package].subscription] if edits[package].fields - {"config"} else []
        else:
            edits[package] = Edit(True, ["create the Subscription"])
            subscriptions[name] = subscription_with(wanted_settings(each), name, each.namespace)._replace(
                spec_changed=SYNC_TIME, last_updated=SYNC_TIME, conditions=shared_conditions
            )
            mended.append(subscriptions[name])

    groups = (raw for raw in contents.groups if place_of(raw) not in deleted_groups)
    specs = {place_of(raw)[1]: raw.get("spec") or {} for raw in groups}
    group_change = describe_group_change(group, specs.get(group.name)) if group else ""
    if group:
        specs[group.name] = group.spec
        for raw in contents.groups:
            if missed := unapplied.targets_missed_next_time(raw, group.targets, releases.of(raw)):
                notice = Notice(Reason.PIN_CHANGED, f"A plain upgrade will not apply these values. {missed}")
                edits = {
                    name: each._replace(warnings=(*each.warnings, notice)) for name, each in edits.items()
                }
    after = before._replace(
        subscriptions=tuple(subscriptions.values()),
        groups=tuple(parse.group({"metadata": {"name": name}, "spec": spec}) for name, spec in specs.items()),
        pins=pins,
        old_plans=frozenset(each.uid for each in before.plans),  # as they will be when a Job starts
    )
    return Projection(before, without_failures_of(after, mended), edits, group_change, list(specs.values()))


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


def _edited(
    raw: Json, present: Operator, wanted: WantedSubscription, release: Release | None
) -> tuple[Edit, Subscription]:
    """The Subscription lacks whatever Helm will not apply."""
    live, settings = present.subscription, wanted_settings(wanted)
    old, missed = settings_of(raw), unapplied.missed_next_time(raw, settings, release)
    new = {key: old[key] if key in missed else value for key, value in settings.items()}
    edit = edit_between(old, new)
    edit.changes.extend(describe_catching_up(live.declared_pin().catch_up, wanted.catches_up))
    updated = _updated(live, subscription_with(new, live.name, live.namespace), edit.fields)
    warnings = []
    if not release and (advice := unapplied.may_be_rolling_back(raw)):
        warnings.append(Notice("", advice))
    if missed:
        explanation = unapplied.explain_missed(Operator(present.namespace, updated), missed)
        warnings.append(
            Notice(Reason.PIN_CHANGED, f"A plain upgrade will not apply these values. {explanation}")
        )
    elif unapplied.may_be_missed(raw, settings, release):
        explanation = differences.of_the_subscription(present)
        warnings.append(
            Notice(Reason.PIN_CHANGED, f"A plain upgrade may not apply these values. {explanation}")
        )
    if conflict := unapplied.conflict(live, edit.fields, release):
        warnings.append(Notice("", conflict))
    return edit._replace(warnings=tuple(warnings)), updated


def _foreign_edit(present: Operator | None, wanted: WantedSubscription) -> Edit:
    """The approver writes the pin into its annotations. Its spec stays its owner's."""
    if present is None:
        return Edit(True, [])
    live = present.subscription
    stated = {
        "metadata": {"annotations": dict(live.annotations)},
        "spec": {"startingCSV": live.annotations.get(names.PIN), "channel": live.channel},
    }
    return edit_between(settings_of(stated), of_the_pin(wanted_settings(wanted)))
