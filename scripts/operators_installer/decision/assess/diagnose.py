"""Says why there is no plan, or why a CSV is not running, with the fix."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable

from operators_installer.decision.assess.olm_reasons import (
    CSV_ADVICE,
    PLAN_ADVICE,
    RESOLUTION_ADVICE,
    UNPACK_ADVICE,
)
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Phase, State, olm_says, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv, Group, Pin, Plan, Subscription

_IMMUTABLE_SELECTOR = re.compile(r'Deployment.apps "([^"]+)" is invalid: .*spec.selector: .*is immutable')


def csv_not_running(csv: Csv) -> State:
    state = f"CSV {csv.name} is {'being deleted' if csv.deleting else csv.phase or 'new'}."
    if csv.deleting or csv.phase == "Succeeded":
        return State(Phase.INSTALLING_STEP, Reason.INSTALLING, state, csv.name)
    if csv.unfit:
        return stuck(
            Reason.REQUIREMENTS_NOT_MET,
            f"CSV {csv.name} cannot run on this cluster.{olm_says(csv.unfit)} Give it what it lacks, "
            "or pin a version that is made for it (with `allowDowngrade`, if that is an older one).",
        )
    olm_reason = csv.retry_reason or csv.reason
    if csv.retry_reason:
        words = f"{csv.retry_reason}: {csv.retry_message}"
        state = f"CSV {csv.name} has failed, and OLM keeps retrying.{olm_says(words)}"
    else:
        state += olm_says(": ".join(filter(None, (csv.reason, csv.message))))
    if csv.waits_in_vain:
        return stuck(Reason.REQUIREMENTS_NOT_MET, f"{state} {_advice_on_requirements(csv)}")
    if deployment := deployment_with_another_selector(csv):
        command = shlex.join(["kubectl", "delete", "deployment", deployment, "-n", csv.namespace])
        fix = f"Kubernetes cannot change a Deployment's selector. Run `{command}`, and OLM makes it anew."
        return stuck(Reason.CSV_FAILED, f"{state} {fix}")
    if olm_reason not in CSV_ADVICE and not csv.failing:
        hint = {
            "InstallWaiting": " If that lasts, look at the operator's pods and Events.",
            "RequirementsNotMet": " If that lasts, look at its InstallPlan, or install what is missing.",
        }
        return State(Phase.INSTALLING_STEP, Reason.INSTALLING, state + hint.get(csv.reason, ""), csv.name)
    reason, fix = CSV_ADVICE.get(olm_reason, (Reason.CSV_FAILED, ""))
    message = " ".join(filter(None, (state, fix)))
    return (refused if csv.reason == "InstallComponentFailedNoRetry" else stuck)(reason, message)


def _advice_on_requirements(csv: Csv) -> str:
    for account in csv.missing_accounts:
        command = shlex.join(["kubectl", "create", "serviceaccount", account, "-n", csv.namespace])
        return f"OLM does not restore a ServiceAccount. Run `{command}`, and it carries on."
    return "No InstallPlan is bringing that. Provide it, and OLM carries on."


def deployment_with_another_selector(csv: Csv) -> str:
    """The name of the one that OLM cannot update for that cause, if any."""
    found = _IMMUTABLE_SELECTOR.search(f"{csv.message} {csv.retry_message}")
    return found[1] if found else ""


def advice_to_start_over(ours: Operator, csv: Csv) -> str:
    """What has OLM install this CSV again. Deleting a successor would take the old one's objects along."""
    if ours.csv_named(csv.replaces):
        return f"pin {csv.replaces} with `allowDowngrade`, and then this version again"
    needs = "" if ours.may_replan else " with `selfRepair` on"
    return f"delete CSV {csv.name} and run the Jobs again{needs}"


def name_is_taken(ours: Operator, csv_name: str) -> State | None:
    """A refusal if OLM has copied a CSV of this name here. It takes the copy for the installed operator."""
    home = ours.namespace.require_copy(csv_name)
    if not home:
        return None
    is_at_pin = ours.installed and ours.installed.name == ours.pin.csv
    by_guard = (
        ", or set `holdAtPin` (or `preset: recommended`), so that OLM does not offer it" if is_at_pin else ""
    )
    return refused(
        Reason.CSV_NAME_TAKEN,
        f"OLM cannot install {csv_name} here: that runs in namespace {home}, whose OperatorGroup targets "
        "this one, so its copy has the name. Remove the operator from one of the two, or keep the targets "
        f"of {home} apart from this namespace{by_guard}.",
    )


def plan_trouble(plan: Plan) -> str:
    """OLM's words and what mends them, as sentences to append."""
    advice = (f" {fix}" for phrase, fix in PLAN_ADVICE if phrase in plan.message)
    return olm_says(plan.message) + next(advice, "")


def reason_in_flight(plan: Plan) -> Reason:
    """OLM retries what it is forbidden for ever. Any other error fails the plan within a minute."""
    return Reason.PLAN_STALLED if "is forbidden" in plan.message else Reason.PLAN_APPROVED


def source_missing(pin: Pin) -> State | None:
    """A refusal if the values lack a key without which OLM finds no catalog."""
    keys = {"`source`": pin.source, "`sourceNamespace`": pin.source_namespace}
    lacking = " and no ".join(key for key, value in keys.items() if value == "" and not pin.foreign)
    message = (
        f"The values give {pin.subscription} no {lacking}. "
        "They are the name and the namespace of its CatalogSource: set both, there or in `operatorDefaults`."
    )
    return refused(Reason.SOURCE_MISSING, message) if lacking else None


def group_problem(groups: list[Group] | None) -> State | None:
    """The state unless there is exactly one OperatorGroup. OLM then makes no plan, and does not say so."""
    if groups is None or len(groups) == 1:
        return None
    reason, fix = CSV_ADVICE["TooManyOperatorGroups" if groups else "NoOperatorGroup"]
    found = (
        f"several OperatorGroups: {', '.join(each.name for each in groups)}" if groups else "no OperatorGroup"
    )
    return stuck(reason, f"The namespace has {found}. {fix}")


def namespace_wedged(namespace: Namespace) -> State | None:
    """The state if a generated Subscription has lost its plan. OLM says so only in its own log."""
    for each in namespace.subscriptions:
        generator = each.annotations.get(names.GENERATED_BY)
        has_moved_on = each.installed_csv not in ("", each.starting_csv)
        if (
            generator
            and not each.plan
            and (has_moved_on or all(plan.name != generator for plan in namespace.plans))
        ):
            return stuck(
                Reason.NAMESPACE_WEDGED,
                f"OLM cannot resolve the namespace: Subscription {each.name} has lost its InstallPlan, and "
                f"OLM keeps going back to {generator}, which made it. Run `kubectl annotate "
                f"subscriptions.operators.coreos.com {each.name} -n {each.namespace} {names.GENERATED_BY}-`.",
            )
    return None


def catalog_unavailable(ours: Operator) -> State | None:
    """The state if our catalog is missing or unhealthy. OLM's conditions cover every catalog in sight."""
    subscription, failure = ours.subscription, ours.failure
    source, source_namespace = subscription.source, subscription.source_namespace
    signs = (
        f"catalogsource {source_namespace}/{source}:",
        f"source {source}/{source_namespace}:",  # older OLM
        f"from catalog {source} in namespace {source_namespace} ",
    )
    complaint = failure.gist() if any(sign in failure.text for sign in signs) else ""
    if (source, source_namespace) not in subscription.healthy_catalogs:
        complaint = subscription.complaint("CatalogSourcesUnhealthy") or complaint
    if not complaint:
        return None
    return stuck(
        Reason.CATALOG_UNAVAILABLE,
        f"CatalogSource {source_namespace}/{source} is missing or unhealthy."
        f"{olm_says(complaint, subscription.foreseen)} "
        "Check `source` and `sourceNamespace`, and the catalog's pod.",
    )


def not_in_catalog(ours: Operator, without_olm: bool = False) -> State | None:
    """The state if the catalog lacks the package, the channel or the pin.

    It is never a refusal: a catalog that is being updated or mirrored may gain what it lacks.
    A missing package counts only once OLM complains too, unless `without_olm` is set.
    """
    subscription, catalog, channel = ours.subscription, ours.require_catalog(), ours.channel()
    failure = ours.failure.text
    channel_key = "the channel that the Subscription's owner sets" if ours.pin.foreign else "`channel`"

    def missing(reason: Reason, what: str, wanted: str, known: Iterable[str], key: str) -> State:
        where = f"Catalog {subscription.source_namespace}/{subscription.source} has no {what}."
        quoted = quoted_failure(ours) if subscription.name in ours.failure.unsatisfiable else ""
        message = f"{where}{_nearest(wanted, known)}{quoted} Correct {key}, or the catalog."
        may_be_moved = ours.pin.foreign and ours.true_pin_version()  # by its owner, to another channel
        return State(Phase.STUCK if may_be_moved else Phase.NOT_IN_CATALOG, reason, message)

    # PackageManifests can lag or be absent, so OLM's own words count too.
    if f"no operators found in package {ours.package} " in failure or (
        catalog.other_packages and (failure or without_olm)
    ):
        what = f"package {ours.package}"
        return missing(Reason.PACKAGE_NOT_FOUND, what, ours.package, catalog.other_packages, "`name`")
    in_channel = f"channel {subscription.channel} of package {ours.package}"
    if f"no operators found in {in_channel} " in failure or (
        channel is None and ours.catalog_lacks(ours.pin.csv)
    ):
        state = missing(
            Reason.CHANNEL_NOT_FOUND, in_channel, subscription.channel, catalog.channels, channel_key
        )
        advice = "" if ours.pin.foreign else _advice_to_quote(subscription.channel, catalog.channels)
        return state._replace(message=state.message + advice)
    is_unlisted = f"no operators found with name {ours.pin.csv} " in failure or ours.catalog_lacks(
        ours.pin.csv
    )
    if ours.pin.csv and is_unlisted:
        others = sorted(name for name, each in catalog.channels.items() if ours.pin.csv in each.versions)
        what = f"CSV {ours.pin.csv} in {in_channel}" + (f" (it is in: {', '.join(others)})" if others else "")
        versions = channel.versions if channel else ()
        return missing(Reason.CSV_NOT_FOUND, what, ours.pin.csv, versions, f"`csv` or {channel_key}")
    return None


def advice_to_name_a_channel(ours: Operator) -> str:
    """A sentence, if the Subscription has no channel and the default one lacks the pin."""
    catalog = ours.require_catalog()
    channels = sorted(name for name, each in catalog.channels.items() if ours.pin.csv in each.versions)
    if ours.subscription.channel or ours.pin.foreign or not channels or catalog.default_channel in channels:
        return ""
    return (
        f"With no `channel`, OLM prefers the upgrades of the default channel, {catalog.default_channel}. "
        f"Set `channel` to {' or '.join(map(json.dumps, channels))}."
    )


def _advice_to_quote(wanted: str, channels: Iterable[str]) -> str:
    """A sentence to append, if YAML turns one of the channels into `wanted` when it is not quoted."""
    for name in sorted(channels):
        if re.fullmatch(r"[0-9]+\.[0-9]*0", name) and name.rstrip("0").rstrip(".") == wanted:
            return f' YAML reads an unquoted {name} as {wanted}, so quote it: `channel: "{name}"`.'
    return ""


def being_replaced(ours: Operator) -> list[Csv]:
    """The CSVs whose predecessor the failure names. OLM cannot resolve while both exist, nor just after."""
    failure = ours.failure
    return [
        csv
        for csv in ours.namespace.csvs
        if csv.replaces
        and (
            csv.replaces in failure.unreferenced
            or ("replacement chains" in failure.text and csv.replaces in failure.text)
        )
    ]


def blamed_guards(ours: Operator) -> list[Operator]:
    """The operators whose lower bound, as it is now, the failure names."""
    return [
        each
        for each in ours.namespace.operators.values()
        if each.guard and each.is_lifted and (each.guard.name, each.guard_range) in ours.failure.ranges
    ]


def failure_is_over(ours: Operator) -> bool:
    """True if the cause has passed: something has gone, a guard has changed, or a CSV is recorded."""
    namespace = ours.namespace
    present = {csv.name for csv in namespace.csvs}
    guards = {(name, wanted) for name, guard in namespace.guards.items() for _, wanted in guard.requires}
    of_guards = {each for each in ours.failure.ranges if each[0].endswith(names.GUARD_SUFFIX)}
    gone = ours.failure.unsatisfiable - {each.name for each in namespace.subscriptions}
    recorded = ours.failure.unreferenced & {each.installed_csv for each in namespace.subscriptions}
    gone |= (_handovers_named(ours) - namespace.handovers.keys()) | (ours.failure.rivals - present)
    return bool(gone or of_guards - guards or recorded - {csv.replaces for csv in namespace.csvs}) or any(
        csv.replaces not in present for csv in being_replaced(ours)
    )


def _handovers_named(ours: Operator) -> set[str]:
    named = {each for each in ours.failure.subscriptions if each.endswith(names.HANDOVER_SUFFIX)}
    return named - {each.name for each in ours.namespace.subscriptions}


def failure_will_pass(ours: Operator) -> bool:
    replacing = being_replaced(ours)
    is_upgrading = bool(replacing) and not any(csv_not_running(csv).is_problem for csv in replacing)
    return is_upgrading or bool(_handovers_named(ours)) or failure_is_over(ours)


def quoted_failure(ours: Operator) -> str:
    """The gist of OLM's failed resolution, as a sentence to append."""
    return olm_says(ours.failure.gist(), ours.subscription.foreseen)


def resolution_failure(ours: Operator) -> State | None:
    if not ours.failure.text or failure_will_pass(ours):
        return None
    message = f"OLM cannot resolve the namespace.{quoted_failure(ours)} {_resolution_fix(ours)}"
    return stuck(Reason.RESOLUTION_FAILED, message.rstrip())


def _resolution_fix(ours: Operator) -> str:
    namespace = ours.subscription.namespace
    for other in blamed_guards(ours):
        return (
            f"The guard of {other.name} has a lower bound that nothing satisfies. "
            f"The approver of {other.name} removes it: if none is running, run its Jobs again."
        )
    for name in sorted(ours.failure.unsatisfiable - {ours.subscription.name}):
        pin = ours.namespace.pins.get(name)
        if pin and not pin.foreign:
            return f"Correct the values of {name}."
        return (
            f"Correct Subscription {name}. If no values list it any more, as after a failed upgrade, run "
            f"`kubectl delete subscriptions.operators.coreos.com {shlex.quote(name)} -n {namespace}`."
        )
    for csv in being_replaced(ours):
        return f"That lasts until {csv.name} runs."
    return next((fix for phrase, fix in RESOLUTION_ADVICE if phrase in ours.failure.gist()), "")


def unpack_failure(subscription: Subscription) -> State | None:
    words = subscription.complaint("BundleUnpackFailed")
    fix = next((f" {fix}" for phrase, fix in UNPACK_ADVICE if phrase in words), "")
    message = f"OLM cannot turn a bundle into a plan.{olm_says(words)}{fix}"
    return stuck(Reason.UNPACK_FAILED, message) if words else None


def olm_failure(ours: Operator) -> State | None:
    return resolution_failure(ours) or unpack_failure(ours.subscription)


def _nearest(wanted: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # only a stuck install pays for this import

    nearest = get_close_matches(wanted, sorted(known), n=5, cutoff=0)
    return f" Nearest: {', '.join(nearest)}." if nearest else ""
