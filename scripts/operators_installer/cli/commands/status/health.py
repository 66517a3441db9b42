"""One word for where a Subscription stands, with its reason."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.cluster import findings
from operators_installer.decision.assess import diagnose, rollout
from operators_installer.decision.assess.drift import drift_in, drift_summary
from operators_installer.decision.assess.state import assess
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import NEVER, Notice, Phase, State, stuck
from operators_installer.decision.reasons import ROUTINE, Reason
from operators_installer.olm import config, names
from operators_installer.olm.condition import read_pinned
from operators_installer.olm.model import Subscription

NOT_PINNED = "NotPinned"
ROUTINE_REASONS = {each.value for each in ROUTINE}
_NOBODY_APPROVES = (
    "No Job of this chart serves this Subscription, so nothing will approve it. Pin it, with "
    "`createSubscription: false` if somebody else creates it, or approve the InstallPlan by hand."
)


class Health(NamedTuple):
    state: str  # Ready, Progressing, Blocked, Refused or Unknown
    reason: str
    message: str


def pin_of(operator: Operator) -> str:
    """The pin as the Subscription states it, whatever the values say."""
    stated = operator.subscription.declared_pin()
    return stated.csv if stated.manual else ""


def has_jobs(subscription: Subscription) -> bool:
    return any(map(subscription.annotations.get, (names.RUN, names.PIN)))


def state_of(operator: Operator) -> State:
    if pin_of(operator):
        return assess(operator.namespace.snapshot, operator.pin)
    if operator.subscription.manual or names.APPROVES not in operator.subscription.annotations:
        return _assess_unpinned(operator)
    # An upgrade that waits for the next sync is no fault of a running operator.
    state = assess(operator.namespace.snapshot, operator.pin._replace(catch_up=False))
    if state.phase is not Phase.UNPINNED:
        return state
    own = _assess_unpinned(operator, heeds_plans=False)
    waiting = () if operator.subscription.declared_pin().catch_up else state.warnings
    return own._replace(warnings=(*own.warnings, *waiting))


def health_of(operator: Operator, state: State) -> Health:
    if state.phase is Phase.RUNNING:
        return Health("Ready", state.reason.value if pin_of(operator) else NOT_PINNED, state.message)
    health = _health_unless_running(operator, state)
    if not has_drifted(operator, state):
        return health
    drift = drift_in(operator.namespace, operator.name, state)
    if drift and state.phase in (Phase.TO_DOWNGRADE, Phase.TO_GO_BACK):
        return Health("Blocked", drift.reason.value, drift.message)
    return health._replace(message=f"{drift_summary(operator.pin.csv, operator.installed)} {health.message}")


def has_drifted(operator: Operator, state: State) -> bool:
    """True if it has left a pin that it once ran. If it never ran that, a sync may be under way."""
    subscription = operator.subscription
    if not (has_jobs(subscription) and pin_of(operator)) or state.phase is Phase.RUNNING:
        return False
    report = read_pinned(subscription)
    had_arrived = report.status == "True" or report.is_drift
    return (had_arrived and report.pin == operator.pin.csv) or state.reason is Reason.VERSION_MISMATCH


def _health_unless_running(operator: Operator, state: State) -> Health:
    if state.phase is Phase.APPROVABLE and not has_jobs(operator.subscription):
        message = f"InstallPlan {state.subject} waits for approval. {_NOBODY_APPROVES}"
        return Health("Blocked", state.reason.value, message)
    reason, said = _last_jobs_failure(operator, state)
    if state.phase.gives_up_after < NEVER and state.reason is not Reason.NO_UPGRADE_PATH:
        word = "Refused"
    else:
        is_abandoned = state.phase is Phase.STUCK and state.reason is Reason.WAITING_FOR_APPROVAL
        is_stuck = state.is_problem or is_abandoned or state.phase is Phase.UNGUARDED or said
        word = "Blocked" if is_stuck else "Progressing"
    knew_more = said and not (state.is_problem or state.pin_approved)
    return Health(word, reason if knew_more else state.reason.value, state.message + said)


def _last_jobs_failure(operator: Operator, state: State) -> Notice:
    """Why a Job failed on this pin, as a sentence to append. NoUpgradePath shows only while one runs."""
    report, pin = read_pinned(operator.subscription), pin_of(operator)
    reason = report.reason
    if not pin or report.status != "False" or report.pin not in ("", pin) or report.is_drift:
        return Notice("", "")
    # A difference from the values is judged afresh, since it may be over.
    if reason in ROUTINE_REASONS or reason == Reason.PIN_CHANGED:
        # OLM finishes an approved install by itself. Anything else needs another Job.
        has_stopped = not (state.pin_approved or state.is_problem)
        said = f" The last Job gave up at {reason}: run the Jobs again." if has_stopped else ""
        return Notice(state.reason.value, said)
    # 0.1.0 quoted OLM in full.
    message = config.without_values(report.message, [operator.subscription.config])
    return Notice(reason, "" if reason == state.reason else f" The last Job said {reason}: {message}")


def _assess_unpinned(operator: Operator, heeds_plans: bool = True) -> State:
    """The state of an operator with no pin, from the Jobs' diagnoses."""
    subscription, installed = operator.subscription, operator.installed
    if installed and not installed.running:
        return diagnose.csv_not_running(installed)
    for plan, csv in operator.planned:
        is_next = csv.name == subscription.current_csv != subscription.installed_csv
        if is_next and plan.pending and heeds_plans:
            why = findings.manual_neighbours(operator) or _NOBODY_APPROVES
            return stuck(Reason.WAITING_FOR_APPROVAL, f"InstallPlan {plan.name} offers {csv.name}. {why}")
        if is_next and plan.phase == "Failed":
            return stuck(Reason.PLAN_FAILED, f"InstallPlan {plan.name} failed: {plan.message}")
    problem = diagnose.catalog_unavailable(operator) or diagnose.olm_failure(operator)
    if installed:
        message = f"{describe(installed)} is installed and running, with no pin."
        warnings = tuple(findings.deprecations(operator, installed.name))
        running = State(Phase.RUNNING, Reason.INSTALLED, message, warnings=warnings)
        return problem or rollout.why_not_running(operator, installed) or running
    return (
        diagnose.group_problem(operator.namespace.groups_if_read)
        or findings.missing_from_catalog(operator, subscription.starting_csv)
        or problem
        or stuck(Reason.WAITING_FOR_OLM, "Waiting for OLM to install it.")
    )
