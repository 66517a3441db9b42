"""Entries of `operators`, from the live Subscriptions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from operators_installer.cli.cluster.findings import unlisted_neighbours_wait
from operators_installer.cli.cluster.owners import is_from_the_chart, place_of
from operators_installer.cli.cluster.reader import Forbidden, Reader
from operators_installer.cli.commands.export.metadata import users_annotations, users_labels
from operators_installer.cli.commands.export.scope import Scope
from operators_installer.cli.values.chart import SPEC_KEYS
from operators_installer.cli.values.chart_checks import SYNC_WAVE, is_foreign, is_pinned, wave_suits_the_jobs
from operators_installer.cli.values.effective import Key
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Csv, Snapshot, Subscription
from operators_installer.olm.rules import RULES

_MANAGED_BY_ACM = "multiclusterhubs.operator.open-cluster-management.io/managed-by"


def export_operators(
    reader: Reader, namespace: str, scope: Scope, pin_automatic: bool, warn: Callable[[str], None]
) -> dict[Key, Json]:
    """By namespace and package."""
    operators: dict[Key, Json] = {}
    recorded = {place: entry for each in scope.recorded for place, entry in each.values.operators.items()}
    homes = {place_of(raw)[0] for raw in scope.subscriptions} if namespace else {""}
    csvs = {home: found for each in sorted(homes) for home, found in _csvs(reader, each, warn).items()}
    by_claim = sorted(scope.subscriptions, key=_claim)
    chosen = {(place_of(raw)[0], fields.text(raw, "spec", "name")): raw for raw in by_claim}
    for raw in scope.subscriptions:
        subscription = _as_installed(parse.subscription(raw), csvs.get(place_of(raw)[0], []))
        place = subscription.namespace, subscription.package
        notes: list[str] = []
        if subscription.is_handover:
            continue
        if subscription.deleting:
            operator = None
            notes += [] if place in recorded else ["is left out: it is being deleted."]
        elif why := _why_a_child(raw, subscription, recorded.get(place)):
            operator = _child(subscription, why, notes)
        else:
            operator = _operator(raw, subscription, pin_automatic, notes)
        if operator and chosen[place] is not raw:
            notes = [f"is left out, as {place[1]} has another there, and OLM allows only one. Delete it."]
        elif operator:
            operators[place] = operator
        for note in notes:
            warn(f"Subscription {subscription.namespace}/{subscription.name} {note}")
    return operators


def _claim(raw: Json) -> tuple[bool, ...]:
    """Of two Subscriptions for one package, the chart's own counts, or else the one that has installed it."""
    subscription = parse.subscription(raw)
    is_lasting = not (subscription.is_handover or subscription.deleting)
    return is_lasting, is_from_the_chart(raw), bool(subscription.installed_csv)


def waiting_neighbours(scope: Scope, operators: dict[Key, Json]) -> Iterator[str]:
    """Warns of the Automatic Subscriptions that are left out of a namespace that becomes Manual."""
    manual = {place[0] for place, each in operators.items() if is_pinned(each) and not is_foreign(each)}
    left_out = defaultdict(list)
    for each in map(parse.subscription, (*scope.subscriptions, *scope.bystanders)):
        if each.manual and not each.is_handover:
            manual.discard(each.namespace)
        elif not (each.manual or each.deleting) and (each.namespace, each.package) not in operators:
            left_out[each.namespace].append(each.name)
    for namespace in sorted(manual & left_out.keys()):
        yield unlisted_neighbours_wait(namespace, left_out[namespace])


def _csvs(reader: Reader, namespace: str, warn: Callable[[str], None]) -> dict[str, list[Csv]]:
    try:
        return reader.csvs(namespace)
    except Forbidden as error:
        warn(f"{error} Until then the pins rest on each Subscription's status, which can lag.")
        return {}


def _as_installed(subscription: Subscription, csvs: list[Csv]) -> Subscription:
    """It with the CSV that is really there. `installedCSV` lags, and a lower pin would be a downgrade."""
    namespace = Namespace(Snapshot((subscription,), (), tuple(csvs), {}, None))
    newest = Operator(namespace, subscription).installed
    return subscription._replace(installed_csv=newest.name) if newest else subscription


def _operator(raw: Json, subscription: Subscription, pin_automatic: bool, notes: list[str]) -> Json | None:
    manual = subscription.manual or pin_automatic
    csv = subscription.starting_csv
    if not manual:
        notes.append("stays Automatic, so it is not pinned. Add --pin-automatic to pin it.")
    else:
        csv = subscription.installed_csv or subscription.starting_csv or subscription.current_csv
        if not csv:
            notes.append("is left out: nothing is installed or offered, so there is nothing to pin.")
            return None
        if not subscription.installed_csv:
            notes.append(f"has nothing installed. Its pin is {csv}, which a sync will install.")
        elif csv != subscription.starting_csv:
            was = subscription.starting_csv or "unset"
            notes.append(f"gets the installed {csv} as its startingCSV, which was {was}.")
    spec = raw.get("spec") or {}
    for field in sorted(spec.keys() - {*SPEC_KEYS, "config"}):
        notes.append(f"has spec.{field}, which the chart cannot express.")

    operator = {
        "name": subscription.package,
        "subscriptionName": subscription.name != subscription.package and subscription.name,
        "namespace": subscription.namespace,
        "channel": subscription.channel,
        "source": subscription.source,
        "sourceNamespace": subscription.source_namespace,
        "installPlanApproval": "Manual" if manual else "Automatic",
        "csv": csv,
        "config": spec.get("config"),
        "labels": users_labels(raw),
        "annotations": _annotations(raw, manual, notes),
    }
    return {
        **{key: value for key, value in operator.items() if value},
        **(_rules(subscription) if manual else {}),
        **({"approveAutomaticUpgrades": True} if not manual and subscription.declared_pin().catch_up else {}),
    }


def _why_a_child(raw: Json, subscription: Subscription, recorded: Json | None) -> str:
    """Why it is a child, if it is: who would make it again, or undo the chart's changes to it."""
    if recorded is not None:
        return "its release pins it that way" if is_foreign(recorded) else ""
    if is_from_the_chart(raw) and not subscription.declared_pin().foreign:
        return ""  # as a child, its release would delete it
    if names.GENERATED_BY in subscription.annotations:
        return "OLM made it for a dependency"
    for owner in fields.objects(raw, "metadata", "ownerReferences"):
        return f"it belongs to {fields.text(owner, 'kind')} {fields.text(owner, 'name')}"
    if _MANAGED_BY_ACM in fields.strings(raw, "metadata", "labels"):
        return "it belongs to a MultiClusterHub"
    return "it is pinned that way already" if subscription.declared_pin().foreign else ""


def _child(subscription: Subscription, why: str, notes: list[str]) -> Json | None:
    stated = subscription.declared_pin()
    csv = subscription.installed_csv or stated.csv or subscription.current_csv
    if not csv:
        notes.append("is left out: nothing is installed or offered, so there is nothing to pin.")
        return None
    advice = "" if stated.hold else " Set `holdAtPin` on it, or its next upgrade will block its neighbours'."
    notes.append(f"gets `createSubscription: false`, as {why}.{advice}")
    identity = {"name": subscription.package, "namespace": subscription.namespace}
    return {**identity, "createSubscription": False, "csv": csv, **_rules(subscription)}


def _rules(subscription: Subscription) -> Json:
    """The values for the rules that it states, where they are not the default."""
    pin = subscription.declared_pin()
    pin = pin._replace(
        # It is the old pin's version, if something else is installed.
        version=pin.version if subscription.installed_csv in ("", pin.csv) else "",
        allow_reinstall=pin.allow_reinstall and pin.hold,
    )
    return {
        rule.value: list(setting) if isinstance(setting, tuple) else setting
        for rule in RULES
        if (setting := getattr(pin, rule.field)) != rule.default
    }


def _annotations(raw: Json, manual: bool, notes: list[str]) -> dict[str, str]:
    annotations = users_annotations(raw, default_wave="-40")
    if manual and SYNC_WAVE in annotations and not wave_suits_the_jobs(annotations[SYNC_WAVE]):
        wave = annotations.pop(SYNC_WAVE)
        notes.append(f"loses its sync wave {wave}, which would come before the Jobs' permissions.")
    return annotations
