"""How far one operator has come toward its pin, leaving its guard aside."""

from __future__ import annotations

from operators_installer.decision.assess import diagnose, differences, handover_start, rollout
from operators_installer.decision.assess.olm_reasons import OF_THE_SURROUNDINGS, OF_THE_TARGETS
from operators_installer.decision.assess.planning import assess_plans
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import Phase, State, olm_says, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Csv
from operators_installer.olm.versions import parse_version


def assess_progress(ours: Operator) -> State:
    for check in (_plan_in_flight, _succeeded_at_pin, _being_deleted, _linked_to_a_copy, _missing_link):
        if state := check(ours):
            return state
    installed = ours.installed
    if installed is None:
        return _failed_plan(ours) or assess_plans(ours)
    for check in (_version_conflict, handover_start.assess_way_down, _broken_link, _failed_plan):
        if state := check(ours):
            return state
    if installed.name == ours.pin.csv or not ours.may_be_replaced():
        return _not_running(ours, installed)
    state = handover_start.still_held_back(ours) or assess_plans(ours)
    if state.phase is not Phase.APPROVABLE and installed.running and len(ours.csvs) > 1:
        # Resolution fails while both exist, so OLM's complaints mean nothing yet.
        message = f"{installed.name} runs, and OLM is removing the version before it."
        return State(Phase.INSTALLING_STEP, Reason.INSTALLING, message, installed.name)
    return state


def _succeeded_at_pin(ours: Operator) -> State | None:
    csv = ours.installed
    if csv and csv.running and csv.name == ours.pin.csv == ours.subscription.installed_csv:
        if unapplied := _unapplied_targets(ours, csv):
            return State(Phase.INSTALLING_PIN, Reason.PIN_CHANGED, f"{csv.name} runs. {unapplied}", csv.name)
        running = State(Phase.RUNNING, Reason.INSTALLED, f"{describe(csv)} is installed and running.")
        return rollout.why_not_running(ours, csv) or running
    return None


def _installing(ours: Operator, csv_name: str) -> Phase:
    return Phase.INSTALLING_PIN if csv_name == ours.pin.csv else Phase.INSTALLING_STEP


def _plan_in_flight(ours: Operator) -> State | None:
    for plan, csv in ours.planned:
        if plan.in_flight and all(csv.name != each.name for each in ours.csvs):
            message = f"InstallPlan {plan.name} is approved and installs {csv.name}."
            message += diagnose.plan_trouble(plan)
            return State(_installing(ours, csv.name), diagnose.reason_in_flight(plan), message, plan.name)
    return None


def _being_deleted(ours: Operator) -> State | None:
    return diagnose.csv_not_running(ours.installed) if ours.installed and ours.installed.deleting else None


def _version_conflict(ours: Operator) -> State | None:
    stated = parse_version(ours.pin.version)
    at_pin = ours.installed and ours.installed.name == ours.pin.csv
    actual = ours.true_pin_version() if stated and not at_pin else None
    if actual is None or actual == stated:
        return None
    message = (
        f"`version` is {ours.pin.version}, but the pinned CSV has version {actual}. Correct or remove it."
    )
    return refused(Reason.PIN_VERSION_CONFLICT, message)


def _not_running(ours: Operator, csv: Csv) -> State:
    if ours.is_left_behind:
        return stuck(
            Reason.CSV_FAILED,
            f"OLM keeps {csv.name} in Replacing, although the CSV that replaced it is gone. "
            "Set `allowDowngrade` to have OLM take it up again.",
        )
    state = diagnose.csv_not_running(csv)
    phase = (
        Phase.INSTALLING_PIN if csv.name == ours.pin.csv and state.phase is not Phase.REFUSED else state.phase
    )
    if unapplied := _unapplied_targets(ours, csv):
        message = f"CSV {csv.name} is {csv.phase}.{olm_says(csv.message)} {unapplied}"
        return State(phase, Reason.PIN_CHANGED, message, csv.name)
    message, reason = state.message, state.reason
    if state.phase is Phase.REFUSED:
        message += f" Then {diagnose.advice_to_start_over(ours, csv)}."
    # OLM says why it cannot apply a CRD only on the plan, and retries for a minute before that fails.
    if plan := next((plan for plan, each in ours.planned if plan.in_flight and each.name == csv.name), None):
        message += diagnose.plan_trouble(plan)
        if diagnose.reason_in_flight(plan) is Reason.PLAN_STALLED and not state.is_problem:
            reason = Reason.PLAN_STALLED
    is_failed = state.reason is Reason.CSV_FAILED and _may_be_due_to_the_version(ours, csv)
    if is_failed or not ours.is_on_its_route or csv.replaces in ours.handed_over_from:
        message += handover_start.advice_to_leave(ours, csv)
    return State(phase, reason, message, csv.name)


def _unapplied_targets(ours: Operator, csv: Csv) -> str:
    """The groups are read only if the CSV gives cause."""
    if ours.pin.targets is None:
        return ""
    watches_others = csv.targets is not None and set(csv.targets.split(",")) != set(ours.pin.targets or [""])
    if not (watches_others or csv.reason in OF_THE_TARGETS):
        return ""
    groups, namespace = ours.namespace.require_groups(), ours.subscription.namespace
    return differences.of_the_group(groups[0], namespace, ours.pin.targets) if len(groups) == 1 else ""


def _may_be_due_to_the_version(ours: Operator, csv: Csv) -> bool:
    if csv.reason in OF_THE_SURROUNDINGS:
        return ours.csv_named(csv.replaces) is not None  # the version before it has put up with them
    return not diagnose.deployment_with_another_selector(csv)


def _unlinked_csv(ours: Operator) -> Csv | None:
    """The package's CSV, if our Subscription names none that exists."""
    is_linked = any(csv.name == ours.subscription.installed_csv for csv in ours.namespace.csvs)
    return None if is_linked else ours.installed


def _other_owner(ours: Operator, csv: Csv) -> str:
    return next((each.name for each in ours.neighbours() if each.subscription.installed_csv == csv.name), "")


def _linked_to_a_copy(ours: Operator) -> State | None:
    """A refusal where adopting the real CSV cannot last, as OLM would offer the copy's version again."""
    recorded, installed = ours.subscription.installed_csv, ours.installed
    if not recorded or any(csv.name == recorded for csv in ours.namespace.csvs):
        return None
    is_offered_again = installed and installed.name == ours.pin.csv and not ours.pin.hold
    return diagnose.name_is_taken(ours, recorded) if recorded == ours.pin.csv or is_offered_again else None


def _missing_link(ours: Operator) -> State | None:
    """A link that the approver can make. That comes first, since OLM cannot resolve without it."""
    csv = _unlinked_csv(ours)
    if csv and ours.may_adopt and len(ours.csvs) == 1 and not _other_owner(ours, csv):
        return _broken_link(ours)
    return None


def _broken_link(ours: Operator) -> State | None:
    csv = _unlinked_csv(ours)
    if not csv:
        return None
    if owner := _other_owner(ours, csv):
        return stuck(
            Reason.DUPLICATE_SUBSCRIPTION,
            f"{csv.name} belongs to Subscription {owner}, and OLM allows one per package. "
            "Delete that Subscription; the operator keeps running.",
        )
    if csv.name in (ours.subscription.current_csv, ours.announced_csv):
        # OLM records only a CSV that the Subscription expects, and a deleted plan can make it forget.
        is_expected_pin = csv.name == ours.pin.csv == ours.subscription.current_csv
        phase = Phase.INSTALLING_PIN if is_expected_pin else Phase.UNRECORDED
        return State(phase, Reason.INSTALLING, f"OLM has yet to record {csv.name} as installed.", csv.name)
    found = f"No Subscription references {', '.join(each.name for each in ours.csvs)}, so OLM cannot resolve."
    if not ours.may_adopt:
        fix = "Switch `selfRepair` on to adopt it, or delete the CSV."
        return State(Phase.UNADOPTABLE, Reason.CSV_ORPHANED, f"{found} {fix}")
    if len(ours.csvs) > 1:
        return stuck(Reason.CSV_ORPHANED, f"{found} It can be adopted once only one CSV is left.")
    fix = "The approver adopts it."
    if not ours.subscription.last_updated:
        fix = "The approver adopts it once OLM has looked at the Subscription: check its catalog-operator."
    return State(Phase.ORPHANED, Reason.CSV_ORPHANED, f"{found} {fix}", csv.name)


def _failed_plan(ours: Operator) -> State | None:
    approved = [(plan, csv) for plan, csv in ours.planned if plan.approved]
    if not approved:
        return None
    plan, csv = approved[0]
    existing = next((each for each in ours.csvs if each.name == csv.name), None)
    superseded = any(other.pending and other.generation > plan.generation for other, _ in ours.planned)
    if plan.phase != "Failed" or csv.name != ours.subscription.current_csv or (existing and existing.running):
        return None
    if not existing and (csv.created or superseded):
        return None  # its CSV was removed on purpose, or OLM has planned again
    fix = "run the Jobs again" if ours.may_replan else "delete the plan and run the Jobs again"
    fix = diagnose.advice_to_start_over(ours, existing) if existing else fix
    message = f"InstallPlan {plan.name} failed.{diagnose.plan_trouble(plan)} Once that is mended, {fix}."
    return State(Phase.FAILED_PLAN, Reason.PLAN_FAILED, message, plan.name)
