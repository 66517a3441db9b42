"""`status`: where each Subscription stands."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from operators_installer.cli import findings
from operators_installer.cli.catalogs import Catalogs
from operators_installer.cli.reader import Contents, Forbidden, Reader
from operators_installer.decision import diagnose
from operators_installer.decision.pacing import GIVE_UP_AFTER
from operators_installer.decision.phases import Notice, Phase, State, stuck
from operators_installer.decision.reasons import ROUTINE, Reason
from operators_installer.decision.state import assess
from operators_installer.decision.view import Namespace, NotReadYet, Operator, describe
from operators_installer.kube import fields
from operators_installer.olm import names, parse
from operators_installer.olm.model import Snapshot, Subscription

T = TypeVar("T")

GUARD_HOLDS_AUTOMATIC = "GuardHoldsAutomatic"
NOT_PINNED = "NotPinned"


class Standing(NamedTuple):
    state: str  # Ready, Progressing, Blocked, Refused or Unknown
    reason: str
    message: str


class Row(NamedTuple):
    subscription: Subscription
    pinned: str
    installed: str
    newest: str
    guard: str
    standing: Standing
    warnings: tuple[Notice, ...]


def read_status(reader: Reader, namespace: str, warn: Callable[[str], None]) -> list[Row]:
    """Only Subscriptions must be readable: on call, part of the table is better than none."""
    subscriptions = reader.subscriptions(namespace)
    if not subscriptions:
        return []

    def if_permitted(read: Callable[[str], dict[str, list[T]]]) -> dict[str, list[T]] | None:
        try:
            return read(namespace)
        except Forbidden as error:
            warn(str(error))
            return None

    groups, plans, csvs = if_permitted(reader.groups), if_permitted(reader.plans), if_permitted(reader.csvs)
    everyone = (parse.subscription(raw) for found in subscriptions.values() for raw in found)
    catalogs = Catalogs(reader, everyone, warn)
    if catalogs.forbidden:
        warn(str(catalogs.forbidden))

    rows = []
    for name, found in sorted(subscriptions.items()):
        contents = Contents(
            found, (groups or {}).get(name, []), (plans or {}).get(name, []), (csvs or {}).get(name, [])
        )
        snapshot = catalogs.added_to(contents.snapshot())
        if groups is None:
            snapshot = snapshot._replace(groups=None)
        view = Namespace(snapshot)
        for subscription in view.subscriptions:
            rows.append(_row(snapshot, Operator(view, subscription), plans is not None, csvs is not None))
    return rows


def _row(snapshot: Snapshot, operator: Operator, has_plans: bool, has_csvs: bool) -> Row:
    subscription = operator.subscription
    pinned = subscription.starting_csv if subscription.manual else ""
    installed = operator.installed.name if operator.installed else ""
    try:
        state = assess(snapshot, operator.pin) if pinned else _unpinned(operator)
    except NotReadYet:
        state = None
    if held := findings.guard_on_automatic(operator):
        standing = Standing("Blocked", GUARD_HOLDS_AUTOMATIC, held)
    elif state and state.phase is Phase.RUNNING:
        standing = Standing("Ready", state.reason.value if pinned else NOT_PINNED, state.message)
    elif state is None or not (has_plans and has_csvs):
        message = "Its state rests on objects that you may not list."
        standing = Standing("Unknown", Reason.PERMISSION_MISSING.value, message)
    else:
        standing = _unfinished(subscription, state, bool(pinned))
    guard = operator.guard.name if operator.guard else ""
    installed = installed if has_csvs else subscription.installed_csv
    warnings = state.warnings if state else ()
    return Row(subscription, pinned, installed, findings.newest(operator), guard, standing, warnings)


def _unfinished(subscription: Subscription, state: State, is_pinned: bool) -> Standing:
    last_job = _last_job(subscription, state)
    if state.phase in GIVE_UP_AFTER and state.reason is not Reason.NO_UPGRADE_PATH:
        word = "Refused"
    else:
        # Nothing will approve the plan of a Subscription that has no pin.
        is_abandoned = not is_pinned and state.reason is Reason.WAITING_FOR_APPROVAL
        is_stuck = state.is_problem or is_abandoned or state.phase is Phase.UNGUARDED or last_job
        word = "Blocked" if is_stuck else "Progressing"
    return Standing(word, state.reason.value, state.message + last_job)


def _last_job(subscription: Subscription, state: State) -> str:
    """Some refusals, such as NoUpgradePath, show in the cluster only while the approver runs."""
    condition = subscription.condition(names.CONDITION)
    reason = fields.text(condition, "reason")
    if not subscription.manual or condition.get("status") != "False":
        return ""
    if reason in (state.reason.value, *(each.value for each in ROUTINE)):
        return ""
    return f" The last Job said {reason}: {fields.text(condition, 'message')}"


def _unpinned(operator: Operator) -> State:
    """With no pin there is no decision, but the Jobs' diagnoses still apply."""
    subscription, installed = operator.subscription, operator.installed
    if installed and not installed.running:
        return diagnose.csv_not_running(installed)
    for plan, csv in operator.planned:
        is_next = csv.name == subscription.current_csv != subscription.installed_csv
        if is_next and plan.pending:
            why = findings.manual_neighbours(operator) or "Pin the operator, or approve the plan by hand."
            return stuck(Reason.WAITING_FOR_APPROVAL, f"InstallPlan {plan.name} offers {csv.name}. {why}")
        if is_next and plan.phase == "Failed":
            return stuck(Reason.PLAN_FAILED, f"InstallPlan {plan.name} failed: {plan.message}")
    problem = diagnose.catalog_unavailable(operator) or diagnose.olm_failure(operator)
    if installed:
        message = f"{describe(installed)} is installed and running, with no pin."
        return problem or State(Phase.RUNNING, Reason.INSTALLED, message)
    return (
        diagnose.group_problem(operator.namespace.groups_if_read)
        or findings.missing_from_catalog(operator, subscription.starting_csv)
        or problem
        or stuck(Reason.WAITING_FOR_OLM, "Waiting for OLM to install it.")
    )
