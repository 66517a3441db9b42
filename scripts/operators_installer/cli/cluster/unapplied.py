"""Values that do not reach a Subscription.

Without server-side apply, Helm sends only what differs from its last successful revision. So whatever a
failed upgrade or somebody else wrote stays, for as long as the values say what that revision said.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterable

from operators_installer.cli.cluster.owners import place_of, record_namespaces, release_key
from operators_installer.cli.cluster.releases import Release
from operators_installer.cli.values.settings import VALUE_KEYS, Settings, settings_of
from operators_installer.decision.assess import differences
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.condition import read_pinned
from operators_installer.olm.model import Subscription

ROLLBACK_PENDING = "RollbackPending"
_PENDING_ROLLBACK = "pending-rollback"
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def missed_so_far(raw: Json, release: Release | None) -> Settings:
    """The settings that the release's present values have, and the Subscription does not."""
    subscription, live = parse.subscription(raw), settings_of(raw)
    if release is None:
        wanted = _last_applied(subscription) or _approval_of_the_values(subscription)
    elif release.newest.status in ("deployed", "failed"):
        wanted = release.newest.settings_for(subscription) or {}
    else:
        wanted = {}
    return {key: value for key, value in wanted.items() if live[key] != value}


def missed_next_time(raw: Json, wanted: Settings, release: Release | None) -> Settings:
    """The wanted settings that a plain `helm upgrade` will not apply."""
    if release is None or release.newest.is_server_side or release.newest.status == _PENDING_ROLLBACK:
        return {}
    # Helm adopts a Subscription that only a failed revision had, and sends nothing for it.
    live, before = settings_of(raw), release.base.settings_for(parse.subscription(raw)) or wanted
    return {key: value for key, value in wanted.items() if live[key] != value == before[key]}


def targets_missed_next_time(raw: Json, targets: tuple[str, ...], release: Release | None) -> str:
    """The same for an OperatorGroup's targets, in words."""
    namespace = place_of(raw)[0]
    if release is None or release.newest.is_server_side or release.base.targets_in(namespace) != targets:
        return ""
    return differences.of_the_group(parse.group(raw), namespace, targets)


def may_be_missed(raw: Json, wanted: Settings, release: Release | None) -> bool:
    """True, with no record to tell, if a Job found values unapplied, or a failed pin goes back."""
    subscription = parse.subscription(raw)
    has_failed = read_pinned(subscription).status == "False"
    goes_back = wanted["startingCSV"] == subscription.installed_csv != subscription.starting_csv
    was_reported = reported_difference(raw, subscription) and wanted != settings_of(raw)
    return release is None and bool(was_reported or (has_failed and goes_back)) and _is_patched_by_helm(raw)


def reported_difference(raw: Json, subscription: Subscription) -> str:
    """The last Job's words, if it found values unapplied and nobody has written the spec since."""
    report = read_pinned(subscription)
    # The condition's own time stays while its status does.
    writers = fields.objects(raw, "metadata", "managedFields")
    times = [fields.text(each, "time") for each in writers if each.get("manager") == names.PRODUCT]
    is_current = subscription.spec_changed <= max([report.since, *times])
    # Beside a running pin, 0.1.0 made it a warning.
    is_difference = Reason.PIN_CHANGED in (report.reason, *report.warning_reasons)
    return f"The last Job reported on {report.message}" if is_difference and is_current else ""


def conflict(subscription: Subscription, changed: Iterable[str], release: Release | None) -> str:
    """Why Helm 4 would stop, if it would: server-side apply does not overwrite what others wrote."""
    for field in sorted(changed) if release and release.newest.is_server_side else ():
        manager = subscription.managers.get(field, "helm")
        if not manager.startswith("helm"):
            return (
                f"The field manager {manager} set {field}, so Helm 4 stops at a conflict. "
                "Upgrade with --force-conflicts."
            )
    return ""


def explain_missed(operator: Operator, missed: Iterable[str]) -> str:
    """How it differs from the values, and the fix. `operator` has the values' pin."""
    compared = {each.field for each in operator.differences}
    others = ", ".join(VALUE_KEYS[key] for key in missed if key not in compared)
    if compared:
        more = f" Only the upgrade also applies {others}." if others else ""
        return differences.of_the_subscription(operator) + more
    return others and (
        f"Subscription {operator.name} differs from the values in {others}. To apply them, upgrade with "
        "--force under Helm 3 or with --server-side=true --force-conflicts under Helm 4."
    )


def left_behind(subscription: Subscription, release: Release | None) -> str:
    """Advice if its release no longer has it: Helm does not remove what only a failed revision had."""
    if not release or release.newest.status != "deployed" or release.newest.settings_for(subscription):
        return ""
    command = ["kubectl", "delete", "subscriptions.operators.coreos.com", subscription.name]
    return (
        f"Its Helm release no longer has Subscription {subscription.name}. "
        f"To remove it, run `{shlex.join([*command, '-n', subscription.namespace])}`."
    )


def pending_rollback(release: Release | None, subscriptions: Iterable[Json]) -> Notice | None:
    """The way out of a rollback whose hook has failed. `subscriptions` may be anybody's."""
    if not release or release.newest.status != _PENDING_ROLLBACK:
        return None
    key = release.newest.release
    own = [raw for raw in subscriptions if release_key(raw) == key]
    if any(len(record_namespaces(raw)) > 1 for raw in own):
        return None  # Flux unlocks its releases by itself
    pinned = [each for each in map(parse.subscription, own) if each.manual]
    running = [
        revision
        for revision in release.history
        if revision.status in ("deployed", "failed")
        and all(
            settings["startingCSV"] == each.installed_csv
            for each in pinned
            if (settings := revision.settings_for(each))
        )
    ]
    number = str((release.base if release.base in running else running[0]).number) if running else "REVISION"
    command = shlex.join(["helm", "rollback", key.name, number, "-n", key.namespace])
    return Notice(
        ROLLBACK_PENDING,
        f"Helm release {key} is {_PENDING_ROLLBACK}, so Helm refuses every upgrade. Unless that rollback is "
        f"still at work, roll back to the revision that runs: `{command}`.",
    )


def may_be_rolling_back(raw: Json) -> str:
    """Advice for where no record tells a refused rollback from a refused upgrade."""
    is_refused = read_pinned(parse.subscription(raw)).reason == Reason.VERSION_MISMATCH and release_key(raw)
    advice = "If `helm history` shows pending-rollback, only a rollback to the revision that runs helps."
    return advice if is_refused else ""


def _last_applied(subscription: Subscription) -> Settings:
    """What Argo CD or kubectl applied, unless another tool has synced the Subscription since."""
    applied = fields.embedded(subscription.annotations.get(_LAST_APPLIED, ""))
    run = fields.text(applied, "metadata", "annotations", names.RUN)
    is_current = run and run == subscription.annotations.get(names.RUN)
    return settings_of(applied) if is_current and isinstance(applied, dict) else {}


def _approval_of_the_values(subscription: Subscription) -> Settings:
    """Manual, if somebody else changed that: only a Manual Subscription has a run and no `approves`."""
    manager = subscription.managers.get("installPlanApproval", "helm")
    is_pinned = names.RUN in subscription.annotations and names.APPROVES not in subscription.annotations
    was_manual = is_pinned and not manager.startswith(("helm", "argocd"))
    return {"installPlanApproval": "Manual"} if was_manual else {}


def _is_patched_by_helm(raw: Json) -> bool:
    managers = fields.objects(raw, "metadata", "managedFields")
    is_applied = any(each.get("operation") == "Apply" and each.get("manager") == "helm" for each in managers)
    return bool(release_key(raw)) and not is_applied
