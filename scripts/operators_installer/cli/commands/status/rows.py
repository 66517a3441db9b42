"""`status`: a row for each Subscription, and the CSVs that have none."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple, TypeVar

from operators_installer.cli.cluster import findings, unapplied
from operators_installer.cli.cluster.catalogs import PackageManifests
from operators_installer.cli.cluster.findings import GUARD_HOLDS_AUTOMATIC
from operators_installer.cli.cluster.owners import release_key
from operators_installer.cli.cluster.reader import Contents, Forbidden, Reader
from operators_installer.cli.cluster.releases import Release
from operators_installer.cli.commands.status.expected import Expected, Missing, read_expected
from operators_installer.cli.commands.status.health import (
    ROUTINE_REASONS,
    Health,
    has_drifted,
    health_of,
    pin_of,
    state_of,
)
from operators_installer.cli.commands.status.jobs import Jobs
from operators_installer.cli.commands.status.orphans import Orphan, orphans_in
from operators_installer.cli.values.settings import pin_with, settings_of
from operators_installer.decision.namespace import Namespace, NotReadYet, Operator
from operators_installer.decision.phases import Notice, Phase
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Subscription
from operators_installer.olm.versions import parse_version

T = TypeVar("T")

LEFT_BEHIND = "LeftBehind"
_STOPPING_RESOLUTION = (
    Reason.RESOLUTION_FAILED,
    Reason.NAMESPACE_WEDGED,
    Reason.CATALOG_UNAVAILABLE,
    Reason.PACKAGE_NOT_FOUND,
    Reason.CHANNEL_NOT_FOUND,
)


class Head(NamedTuple):
    channel: str
    csv: str


class StatusRow(NamedTuple):
    subscription: Subscription
    pinned: str
    installed: str
    newest: str
    newer_channels: tuple[Head, ...]  # the nearest first
    guard: str
    health: Health
    drifted: bool
    warnings: tuple[Notice, ...]

    @property
    def approval(self) -> str:
        return "Manual" if self.subscription.manual else "Automatic"

    @property
    def fails_check(self) -> bool:
        stops_olm = any(each.reason in _STOPPING_RESOLUTION for each in self.warnings)
        return self.health.state != "Ready" or self.drifted or stops_olm


class Status(NamedTuple):
    rows: list[StatusRow]
    orphans: list[Orphan]

    @property
    def fails_check(self) -> bool:
        return any(row.fails_check for row in self.rows) or any(each.fails_check for each in self.orphans)


def read_status(reader: Reader, namespace: str, is_check: bool, warn: Callable[[str], None]) -> Status:
    """The table. Only Subscriptions must be readable: on call, part of it is better than none."""
    subscriptions = reader.subscriptions(namespace)

    def if_permitted(read: Callable[[str], dict[str, list[T]]]) -> dict[str, list[T]] | None:
        try:
            return read(namespace)
        except Forbidden as error:
            warn(str(error))
            return None

    groups, plans = if_permitted(reader.groups), if_permitted(reader.plans) if subscriptions else {}
    csvs, deployments = if_permitted(reader.csvs), if_permitted(reader.deployments) if subscriptions else {}
    everyone = [parse.subscription(raw) for found in subscriptions.values() for raw in found]
    catalogs = PackageManifests(reader, everyone, warn)
    if catalogs.forbidden:
        warn(str(catalogs.forbidden))
    expected = read_expected(reader, namespace, subscriptions, groups or {})
    for warning in expected.read_warnings(is_check):
        warn(warning)
    jobs = Jobs(reader, everywhere=not namespace)

    status = Status([], [])
    for name in sorted({*subscriptions, *(csvs or {}), *expected.missing}):
        found = subscriptions.get(name, [])
        contents = Contents(
            found, (groups or {}).get(name, []), (plans or {}).get(name, []), (csvs or {}).get(name, [])
        )
        snapshot = catalogs.added_to(contents.snapshot())
        if deployments is not None:
            snapshot = snapshot._replace(deployments=tuple(deployments.get(name, ())))
        view = Namespace(snapshot._replace(groups=None) if groups is None else snapshot)
        missing = expected.missing.get(name, [])
        claimed = {each.subscription.package for each in missing}
        status.orphans.extend(each for each in orphans_in(name, view) if each.package not in claimed)
        raw_by_name = {fields.text(raw, "metadata", "name"): raw for raw in found}
        for subscription in sorted(view.subscriptions, key=lambda each: each.name):
            raw = raw_by_name[subscription.name]
            release = expected.release_of(raw)
            row = _against_the_values(view, subscription, raw, release, plans is not None, csvs is not None)
            if locked := unapplied.pending_rollback(release, chain(*subscriptions.values())):
                row = _with_warning(row, locked)
            trouble = jobs.trouble(subscription, _job_places(raw, release))
            status.rows.append(_with_job_trouble(_with_childs_pin(row, expected), trouble))
        status.rows.extend(_missing_row(view, each) for each in missing)
    return status


def _missing_row(view: Namespace, missing: Missing) -> StatusRow:
    subscription, health = missing
    pin = subscription.declared_pin()
    installed = next((each.name for each in view.csvs_of(subscription.package)), "")
    has_drifted = health.state == "Blocked"
    return StatusRow(
        subscription, pin.csv if pin.manual else "", installed, "", (), "", health, has_drifted, ()
    )


def _with_childs_pin(row: StatusRow, expected: Expected) -> StatusRow:
    """The row, as drifted if a child's owner has made its Subscription anew without the pin."""
    subscription = row.subscription
    pin = expected.childrens_pins.get((subscription.namespace, subscription.package))
    if pin in (None, subscription.annotations.get(names.PIN)):
        return row
    message = f"The values pin {pin}, and no approver has put that on this Subscription. Run the Jobs again."
    note = Notice(Reason.PIN_CHANGED.value, message)
    row = row._replace(pinned=pin or "", drifted=True)
    return (
        row._replace(health=Health("Blocked", *note))
        if row.health.state == "Ready"
        else _with_warning(row, note)
    )


def _against_the_values(
    view: Namespace,
    subscription: Subscription,
    raw: Json,
    release: Release | None,
    has_plans: bool,
    has_csvs: bool,
) -> StatusRow:
    if subscription.declared_pin().foreign:
        return _row(view.operators[subscription.key], has_plans, has_csvs)
    missed = unapplied.missed_so_far(raw, release)
    # As for the Jobs, the values outrank the Subscription.
    pin = pin_with({**settings_of(raw), **missed}, subscription.key)
    targets = release.newest.targets_in(subscription.namespace) if release else None
    operator = Operator(
        view, subscription, pin._replace(name=subscription.declared_pin().name, targets=targets)
    )
    row = _row(operator, has_plans, has_csvs)
    reported = "" if release else unapplied.reported_difference(raw, subscription)
    row = _with_missed_values(row, operator, unapplied.explain_missed(operator, missed) or reported)
    leftover = unapplied.left_behind(subscription, release)
    return _with_warning(row, Notice(LEFT_BEHIND, leftover)) if leftover else row


def _row(operator: Operator, has_plans: bool, has_csvs: bool) -> StatusRow:
    subscription = operator.subscription
    try:
        state = state_of(operator)
    except NotReadYet:
        state = None
    if state and state.phase is not Phase.RUNNING and not (has_plans and has_csvs):
        state = None
    if held := findings.guard_on_automatic(operator):
        health = Health("Blocked", GUARD_HOLDS_AUTOMATIC, held)
    elif state:
        health = health_of(operator, state)
    else:
        message = "Its state rests on objects that you may not list."
        health = Health("Unknown", Reason.PERMISSION_MISSING.value, message)
    installed = operator.installed.name if operator.installed else ""
    notices = state.warnings if state else ()
    return StatusRow(
        subscription,
        pinned=pin_of(operator),
        installed=installed if has_csvs else subscription.installed_csv,
        newest=findings.newest(operator),
        newer_channels=_newer_channels(operator),
        guard=operator.guard.name if operator.guard else "",
        health=health,
        drifted=bool(state and has_drifted(operator, state)),
        warnings=notices,
    )


def _newer_channels(operator: Operator) -> tuple[Head, ...]:
    """Those whose head is newer than both the installed version and its own channel's head."""
    own = operator.channel()
    known = [operator.installed_version, parse_version(own.versions.get(own.head, "")) if own else None]
    newest = max(filter(None, known), default=None)
    heads = (
        (parse_version(channel.versions.get(channel.head, "")), Head(name, channel.head))
        for name, channel in operator.require_catalog().channels.items()
    )
    newer = ((version, head) for version, head in heads if version and newest and version > newest)
    return tuple(head for _, head in sorted(newer))


def _with_warning(row: StatusRow, note: Notice) -> StatusRow:
    return row._replace(warnings=(*row.warnings, note))


def _with_missed_values(row: StatusRow, operator: Operator, explanation: str) -> StatusRow:
    if not explanation:
        return row
    row = row._replace(drifted=True)
    note = Notice(Reason.PIN_CHANGED.value, explanation)
    if row.health.reason == GUARD_HOLDS_AUTOMATIC and operator.pin.manual:
        message = f"Only the guard {row.guard} keeps the operator where it is. {explanation}"
        return row._replace(health=row.health._replace(message=message))
    if row.health.reason == Reason.PIN_CHANGED or operator.differences:
        return row._replace(health=Health("Blocked", *note))
    return _with_warning(row, note)


def _job_places(raw: Json, release: Release | None) -> list[str]:
    key, home = release_key(raw), fields.text(raw, "metadata", "namespace")
    recorded = sorted(release.newest.job_namespaces) if release else []
    if recorded and home not in recorded:
        return recorded
    return [home, *([key.namespace] if key else [])]


def _with_job_trouble(row: StatusRow, trouble: Notice | None) -> StatusRow:
    """The row with this as its cause, or as a warning if it runs or has a problem of its own."""
    if trouble is None:
        return row
    if row.health.state == "Unknown" or row.health.reason in ROUTINE_REASONS:
        return row._replace(health=Health("Blocked", *trouble))
    return _with_warning(row, trouble)
