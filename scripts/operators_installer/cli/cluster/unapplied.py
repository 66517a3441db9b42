"""Values that do not reach a Subscription.

Without server-side apply, Helm sends only what differs from its last successful revision. So whatever a
failed upgrade or somebody else wrote stays, for as long as the values say what that revision said.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from operators_installer.cli.cluster.releases import Release, release_key
from operators_installer.cli.values.chart import SPEC_KEYS
from operators_installer.cli.values.settings import VALUE_KEYS, Settings, settings_of
from operators_installer.decision import diagnose
from operators_installer.decision.view import Operator
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Subscription

# As diagnose.difference words it.
_DIFFERENCE = re.compile(r"(\w+) (\S+) where the values say (\S+?)[,.] ")


def missed_so_far(raw: Json, release: Release | None) -> Settings:
    """The settings that the release's present values have, and the Subscription does not."""
    subscription, live = parse.subscription(raw), settings_of(raw)
    if release is None:
        manager = subscription.managers.get("installPlanApproval", "helm")
        is_pinned = names.RUN in subscription.annotations and names.APPROVES not in subscription.annotations
        was_manual = is_pinned and not manager.startswith(("helm", "argocd"))
        flipped = {"installPlanApproval": "Manual"} if was_manual and not subscription.manual else {}
        return {**flipped, **_told_by_the_jobs(subscription, live)}
    wanted = release.newest.settings_for(subscription)
    if wanted is None or release.newest.status not in ("deployed", "failed"):
        return {}
    return _left_out(live, wanted, release.base.settings_for(subscription))


def missed_next_time(raw: Json, wanted: Settings, release: Release | None) -> Settings:
    """The wanted settings that a plain `helm upgrade` will not apply."""
    subscription, live = parse.subscription(raw), settings_of(raw)
    if release is None:
        told = _told_by_the_jobs(subscription, live) if _is_patched_by_helm(raw) else {}
        return {key: value for key, value in told.items() if wanted[key] == value}
    if release.newest.is_server_side:
        return {}
    return _left_out(live, wanted, release.base.settings_for(subscription))


def may_be_missed(raw: Json, wanted: Settings, release: Release | None) -> bool:
    """With no record to tell: the pin goes back to what runs, after its Job has failed."""
    subscription = parse.subscription(raw)
    has_failed = subscription.condition(names.CONDITION).get("status") == "False"
    goes_back = wanted["startingCSV"] == subscription.installed_csv != subscription.starting_csv
    return release is None and has_failed and goes_back and _is_patched_by_helm(raw)


def conflict(subscription: Subscription, changed: Iterable[str], release: Release | None) -> str:
    """Server-side apply does not overwrite what somebody else wrote."""
    for field in sorted(changed) if release and release.newest.is_server_side else ():
        manager = subscription.managers.get(field, "helm")
        if not manager.startswith("helm"):
            return (
                f"The field manager {manager} set {field}, so Helm 4 stops at a conflict. "
                "Upgrade with --force-conflicts."
            )
    return ""


def explain_missed(operator: Operator, missed: Iterable[str]) -> str:
    """`operator` has the values' pin."""
    compared = {each.field for each in operator.differences}
    others = ", ".join(VALUE_KEYS[key] for key in missed if key not in compared)
    if compared:
        more = f" Only the upgrade also applies {others}." if others else ""
        return diagnose.difference(operator) + more
    return others and (
        f"Subscription {operator.name} differs from the values in {others}. To apply them, upgrade with "
        "--force under Helm 3 or with --server-side=true --force-conflicts under Helm 4."
    )


def left_behind(subscription: Subscription, release: Release | None) -> str:
    """Helm does not remove what only a failed revision had."""
    if not release or release.newest.status != "deployed" or release.newest.settings_for(subscription):
        return ""
    return (
        f"Its Helm release no longer has Subscription {subscription.name}. To remove it, run `kubectl delete "
        f"subscriptions.operators.coreos.com {subscription.name} -n {subscription.namespace}`."
    )


def _left_out(live: Settings, wanted: Settings, base: Settings | None) -> Settings:
    # Helm adopts a Subscription that only a failed revision had, and sends nothing for it.
    before = base or wanted
    return {key: value for key, value in wanted.items() if live[key] != value == before[key]}


def _told_by_the_jobs(subscription: Subscription, live: Settings) -> Settings:
    """From the `Pinned` condition, as far as the Subscription is still as they found it."""
    said = _DIFFERENCE.findall(fields.text(subscription.condition(names.CONDITION), "message"))
    return {
        field: wanted.replace("(empty)", "")
        for field, actual, wanted in said
        if field in SPEC_KEYS and live[field] == actual.replace("(empty)", "")
    }


def _is_patched_by_helm(raw: Json) -> bool:
    managers = fields.objects(raw, "metadata", "managedFields")
    is_applied = any(each.get("operation") == "Apply" and each.get("manager") == "helm" for each in managers)
    return bool(release_key(parse.subscription(raw))) and not is_applied
