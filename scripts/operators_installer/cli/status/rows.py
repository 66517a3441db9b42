"""One row for each Subscription."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from operators_installer.cli.cluster import findings, unapplied
from operators_installer.cli.cluster.catalogs import Catalogs
from operators_installer.cli.cluster.findings import Note
from operators_installer.cli.cluster.reader import Contents, Forbidden, Reader
from operators_installer.cli.cluster.releases import Release, read_releases, release_key
from operators_installer.cli.status.jobs import Jobs
from operators_installer.cli.values.settings import pin_with, settings_of
from operators_installer.decision import diagnose
from operators_installer.decision.pacing import GIVE_UP_AFTER
from operators_installer.decision.phases import Phase, State, stuck
from operators_installer.decision.reasons import ROUTINE, Reason
from operators_installer.decision.state import assess
from operators_installer.decision.view import Namespace, NotReadYet, Operator, describe
from operators_installer.kube import fields
from operators_installer.olm import names, parse
from operators_installer.olm.model import Subscription

T = TypeVar("T")

GUARD_HOLDS_AUTOMATIC = "GuardHoldsAutomatic"
LEFT_BEHIND = "LeftBehind"
NOT_PINNED = "NotPinned"
_ROUTINE = {each.value for each in ROUTINE}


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
    warnings: tuple[Note, ...]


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
    everyone = [parse.subscription(raw) for found in subscriptions.values() for raw in found]
    catalogs = Catalogs(reader, everyone, warn)
    if catalogs.forbidden:
        warn(str(catalogs.forbidden))
    pinned_by_the_chart = (each for each in everyone if names.RUN in each.annotations)
    releases = read_releases(reader, pinned_by_the_chart, everywhere=not namespace)
    jobs = Jobs(reader, everywhere=not namespace)

    rows = []
    for name, found in sorted(subscriptions.items()):
        contents = Contents(
            found, (groups or {}).get(name, []), (plans or {}).get(name, []), (csvs or {}).get(name, [])
        )
        snapshot = catalogs.added_to(contents.snapshot())
        if groups is None:
            snapshot = snapshot._replace(groups=None)
        view = Namespace(snapshot)
        for raw in sorted(found, key=lambda raw: fields.text(raw, "metadata", "name")):
            subscription = view.operators[fields.text(raw, "metadata", "name")].subscription
            release = releases.get(release_key(subscription))
            missed = unapplied.missed_so_far(raw, release)
            # As for the Jobs, the values outrank the Subscription.
            operator = Operator(
                view, subscription, pin_with({**settings_of(raw), **missed}, subscription.name)
            )
            row = _row(operator, plans is not None, csvs is not None)
            row = _with_missed_values(row, operator, unapplied.explain_missed(operator, missed))
            if leftover := unapplied.left_behind(subscription, release):
                row = _with_warning(row, Note(LEFT_BEHIND, leftover))
            rows.append(
                _with_job_trouble(row, jobs.trouble(subscription, _job_places(subscription, release)))
            )
    return rows


def _row(operator: Operator, has_plans: bool, has_csvs: bool) -> Row:
    subscription = operator.subscription
    pinned = subscription.starting_csv if subscription.manual else ""
    installed = operator.installed.name if operator.installed else ""
    try:
        state = assess(operator.namespace.snapshot, operator.pin) if pinned else _unpinned(operator)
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
    notices = state.warnings if state else ()
    warnings = tuple(Note(reason.value, text) for reason, text in notices if reason is not Reason.PIN_CHANGED)
    return Row(subscription, pinned, installed, findings.newest(operator), guard, standing, warnings)


def _with_warning(row: Row, note: Note) -> Row:
    return row._replace(warnings=(*row.warnings, note))


def _with_missed_values(row: Row, operator: Operator, explanation: str) -> Row:
    if not explanation:
        return row
    note, differences = Note(Reason.PIN_CHANGED.value, explanation), operator.differences
    if row.standing.reason == GUARD_HOLDS_AUTOMATIC and operator.pin.manual:
        message = f"Only the guard {row.guard} keeps the operator where it is. {explanation}"
        return row._replace(standing=row.standing._replace(message=message))
    if row.standing.reason == Reason.PIN_CHANGED or any(each.is_about_the_pin for each in differences):
        return row._replace(standing=Standing("Blocked", *note))
    return _with_warning(row, note)


def _job_places(subscription: Subscription, release: Release | None) -> list[str]:
    key = release_key(subscription)
    recorded = sorted(release.newest.job_namespaces) if release else []
    if recorded and subscription.namespace not in recorded:
        return recorded
    return [subscription.namespace, *([key.namespace] if key else [])]


def _with_job_trouble(row: Row, trouble: Note | None) -> Row:
    """It is the row's cause, unless the operator runs all the same, or has a problem of its own."""
    if trouble is None:
        return row
    if row.standing.state == "Unknown" or row.standing.reason in _ROUTINE:
        return row._replace(standing=Standing("Blocked", *trouble))
    return _with_warning(row, trouble)


def _unfinished(subscription: Subscription, state: State, is_pinned: bool) -> Standing:
    reason, said = _last_job(subscription, state)
    if state.phase in GIVE_UP_AFTER and state.reason is not Reason.NO_UPGRADE_PATH:
        word = "Refused"
    else:
        # Nothing will approve the plan of a Subscription that has no pin.
        is_abandoned = not is_pinned and state.reason is Reason.WAITING_FOR_APPROVAL
        is_stuck = state.is_problem or is_abandoned or state.phase is Phase.UNGUARDED or said
        word = "Blocked" if is_stuck else "Progressing"
    knew_more = said and not (state.is_problem or state.pin_approved)
    return Standing(word, reason if knew_more else state.reason.value, state.message + said)


def _last_job(subscription: Subscription, state: State) -> Note:
    """Why a Job failed on this pin, as a sentence to append. NoUpgradePath shows only while one runs."""
    condition = subscription.condition(names.CONDITION)
    reason, message = fields.text(condition, "reason"), fields.text(condition, "message")
    about = re.match(r"(\S+): ", message)
    is_of_another_pin = about and about[1] != subscription.starting_csv
    if not subscription.manual or condition.get("status") != "False" or is_of_another_pin:
        return Note("", "")
    # A difference from the values is judged afresh, since it may be over.
    if reason in _ROUTINE or reason == Reason.PIN_CHANGED:
        # OLM finishes an approved install by itself. Anything else needs another Job.
        has_stopped = not (state.pin_approved or state.is_problem)
        said = f" The last Job gave up at {reason}: run the Jobs again." if has_stopped else ""
        return Note(state.reason.value, said)
    return Note(reason, "" if reason == state.reason else f" The last Job said {reason}: {message}")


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
        warnings = tuple(findings.deprecations(operator, installed.name))
        return problem or State(Phase.RUNNING, Reason.INSTALLED, message, warnings=warnings)
    return (
        diagnose.group_problem(operator.namespace.groups_if_read)
        or findings.missing_from_catalog(operator, subscription.starting_csv)
        or problem
        or stuck(Reason.WAITING_FOR_OLM, "Waiting for OLM to install it.")
    )
