"""`export`: values that pin what is installed, and that render the same Subscriptions."""

from __future__ import annotations

import argparse
import textwrap
from collections.abc import Callable

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.cluster.reader import Forbidden, Reader
from operators_installer.cli.terminal import warn
from operators_installer.cli.values.chart import RULE_KEYS, SPEC_KEYS
from operators_installer.cli.values.chart_checks import SYNC_WAVE, wave_suits_the_jobs
from operators_installer.cli.values.dumping import dump
from operators_installer.decision.view import Namespace, Operator
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Csv, Snapshot, Subscription

# Labels and annotations that OLM, the chart or a deployment tool writes.
_NOT_THE_USERS = (
    *("olm.", "operators.coreos.com/", f"{names.PRODUCT}/", "helm.sh/", "meta.helm.sh/"),
    *(f"app.kubernetes.io/{each}" for each in ("name", "instance", "version", "managed-by")),
    *("kubectl.kubernetes.io/", "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"),
    *("helm.toolkit.fluxcd.io/", "kustomize.toolkit.fluxcd.io/name"),
)
_MANAGED_BY_ACM = "multiclusterhubs.operator.open-cluster-management.io/managed-by"
_DEFAULT_WAVE = "-40"
_UNPACK_SETTINGS = "operatorframework.io/bundle-unpack-"


def run(arguments: argparse.Namespace) -> int:
    reader, namespace = open_cluster(arguments)
    print(export_values(reader, namespace, arguments.pin_automatic, warn), end="")
    return 0


def export_values(reader: Reader, namespace: str, pin_automatic: bool, warn: Callable[[str], None]) -> str:
    operators, renamed, releases = [], [], set()
    subscriptions, csvs = reader.subscriptions(namespace), _csvs(reader, namespace, warn)
    for home, found in sorted(subscriptions.items()):
        for raw in sorted(found, key=lambda raw: fields.text(raw, "metadata", "name")):
            subscription = _as_installed(parse.subscription(raw), csvs.get(home, []))
            notes: list[str] = []
            operator = _operator(raw, subscription, pin_automatic, notes)
            if (
                operator
                and "createSubscription" not in operator
                and subscription.name != subscription.package
            ):
                renamed.append(operator)
                notes = [
                    f"is only a comment, as the chart would name it {subscription.package}, and OLM allows "
                    "one Subscription per package. Delete it (the operator keeps running), then enable the "
                    "entry as Manual: the approver adopts the CSV."
                ]
            elif operator:
                operators.append(operator)
                releases.add(subscription.annotations.get("meta.helm.sh/release-name", ""))
            for note in notes:
                warn(f"Subscription {subscription.namespace}/{subscription.name} {note}")
    for release in sorted(releases - {""}):
        warn(
            f"Helm release {release} owns some of these Subscriptions. Do not upgrade it with this file "
            "alone: it lacks the Jobs' settings and `createNamespace`, so Helm would delete such namespaces."
        )
    if not operators and not renamed:
        warn(f"there is nothing to export in {f'namespace {namespace}' if namespace else 'any namespace'}.")

    text = dump({"operators": operators}) if operators or not renamed else "operators:\n"
    if renamed:
        text += "# Each of these has a Subscription of another name, which must be deleted first.\n"
        text += textwrap.indent(dump(renamed), "# ", lambda line: True)
    groups = _groups(reader, namespace, {each["namespace"] for each in operators + renamed}, warn)
    return text + (dump({"operatorGroups": groups}) if groups else "")


def _csvs(reader: Reader, namespace: str, warn: Callable[[str], None]) -> dict[str, list[Csv]]:
    try:
        return reader.csvs(namespace)
    except Forbidden as error:
        warn(f"{error} Until then the pins rest on each Subscription's status, which can lag.")
        return {}


def _as_installed(subscription: Subscription, csvs: list[Csv]) -> Subscription:
    """`installedCSV` lags an upgrade by seconds, and a pin below the real CSV would be a downgrade."""
    namespace = Namespace(Snapshot((subscription,), (), tuple(csvs), {}, None))
    newest = Operator(namespace, subscription).installed
    return subscription._replace(installed_csv=newest.name) if newest else subscription


def _operator(raw: Json, subscription: Subscription, pin_automatic: bool, notes: list[str]) -> Json | None:
    if subscription.deleting:
        notes.append("is left out: it is being deleted.")
        return None
    if maker := _maker(raw, subscription):
        return _child(subscription, maker, notes)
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
        "namespace": subscription.namespace,
        "channel": subscription.channel,
        "source": subscription.source,
        "sourceNamespace": subscription.source_namespace,
        "installPlanApproval": "Manual" if manual else "Automatic",
        "csv": csv,
        "config": spec.get("config"),
        "labels": _users_own(raw, "labels"),
        "annotations": _annotations(raw, manual, notes),
    }
    return {
        **{key: value for key, value in operator.items() if value},
        **(_rules(subscription) if manual else {}),
        **({"approveAutomaticUpgrades": True} if not manual and subscription.declared_pin().catch_up else {}),
    }


def _maker(raw: Json, subscription: Subscription) -> str:
    """Who would make the Subscription again, or undo the chart's changes to it."""
    if names.GENERATED_BY in subscription.annotations:
        return "OLM made it for a dependency"
    for owner in fields.objects(raw, "metadata", "ownerReferences"):
        return f"it belongs to {fields.text(owner, 'kind')} {fields.text(owner, 'name')}"
    if _MANAGED_BY_ACM in fields.strings(raw, "metadata", "labels"):
        return "it belongs to a MultiClusterHub"
    return "it is pinned that way already" if subscription.declared_pin().foreign else ""


def _child(subscription: Subscription, maker: str, notes: list[str]) -> Json | None:
    stated = subscription.declared_pin()
    csv = subscription.installed_csv or stated.csv or subscription.current_csv
    if not csv:
        notes.append("is left out: nothing is installed or offered, so there is nothing to pin.")
        return None
    advice = "" if stated.hold else " Set `holdAtPin` on it, or its next upgrade will block its neighbours'."
    notes.append(f"gets `createSubscription: false`, as {maker}.{advice}")
    identity = {"name": subscription.package, "namespace": subscription.namespace}
    return {**identity, "createSubscription": False, "csv": csv, **_rules(subscription)}


def _rules(subscription: Subscription) -> Json:
    pin = subscription.declared_pin()
    rules = {
        # It is the old pin's version, if something else is installed.
        names.VERSION: pin.version if subscription.installed_csv in ("", pin.csv) else "",
        names.HOPS: pin.hops,
        names.ALLOW_UPGRADES_OF: list(pin.allow_upgrades_of),
        names.HOLD: pin.hold,
        names.ALLOW_DOWNGRADE: pin.allow_downgrade,
        names.ALLOW_REINSTALL: pin.allow_reinstall and pin.hold,
    }
    chosen: Json = {RULE_KEYS[annotation]: value for annotation, value in rules.items() if value}
    return chosen if pin.self_repair else {**chosen, RULE_KEYS[names.SELF_REPAIR]: False}


def _users_own(raw: Json, kind: str) -> dict[str, str]:
    found = fields.strings(raw, "metadata", kind)
    return {key: value for key, value in found.items() if not key.startswith(_NOT_THE_USERS)}


def _annotations(raw: Json, manual: bool, notes: list[str]) -> dict[str, str]:
    annotations = _users_own(raw, "annotations")
    wave = annotations.pop(SYNC_WAVE, _DEFAULT_WAVE)
    if manual and not wave_suits_the_jobs(wave):
        notes.append(f"loses its sync wave {wave}, which would come before the Jobs' permissions.")
    elif wave != _DEFAULT_WAVE:
        annotations[SYNC_WAVE] = wave
    return annotations


def _groups(reader: Reader, namespace: str, in_use: set[str], warn: Callable[[str], None]) -> list[Json]:
    try:
        found = reader.groups(namespace) if in_use else {}
    except Forbidden as error:
        warn(f"OperatorGroups are left out: {error}")
        return []
    groups = []
    for home in sorted(in_use):
        for raw in found.get(home, []):
            name, spec = fields.text(raw, "metadata", "name"), raw.get("spec") or {}
            foreign = sorted(spec.keys() - {"targetNamespaces", "upgradeStrategy"})
            if name != home or foreign:
                why = f"cannot express spec.{foreign[0]}" if foreign else "names a group after its namespace"
                warn(f"OperatorGroup {home}/{name} is left out, as the chart {why}. Keep it in place.")
                continue
            targets, annotations = spec.get("targetNamespaces") or [], _users_own(raw, "annotations")
            group = {
                "name": name,
                "targetOwnNamespace": name in targets,
                "otherTargetNamespaces": [each for each in targets if each != name],
                "upgradeStrategy": spec.get("upgradeStrategy") != "Default" and spec.get("upgradeStrategy"),
                "annotations": {k: v for k, v in annotations.items() if k.startswith(_UNPACK_SETTINGS)},
            }
            groups.append({key: value for key, value in group.items() if value})
    return groups
