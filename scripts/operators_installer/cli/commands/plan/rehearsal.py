"""Lets the approvers make their repairs on a copy of the namespace, to see what lies behind them."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from operators_installer.cli.commands.plan.projection import without_failures_of
from operators_installer.decision.act.actions import next_actions
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.pacing import Cause
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.kube.resources import Write
from operators_installer.olm import names, parse
from operators_installer.olm.model import Guard, Snapshot, Subscription
from operators_installer.olm.resources import CSVS, PLANS
from operators_installer.olm.writes import Action, RestGuard, SetGuard

# The changes that are rehearsed. Approving, and waking OLM, lead to what only OLM knows.
REPAIRS = {
    Reason.GUARD_SET: "set the guard",
    Reason.GUARD_REMOVED: "remove the guard",
    Reason.CSV_ADOPTED: "adopt the installed CSV",
    Reason.CSV_REMOVED: "delete the installed CSV, and keep its CRDs and custom resources",
    Reason.PLAN_REPLACED: "have OLM replace its InstallPlan",
    Reason.SUBSCRIPTION_RESET: "reset the Subscription's status",
}


class Rehearsal(NamedTuple):
    snapshot: Snapshot
    repairs: dict[str, list[Reason]]  # by Subscription


def rehearse(snapshot: Snapshot) -> Rehearsal:
    repairs: dict[str, list[Reason]] = defaultdict(list)
    served = [pin.subscription for pin in snapshot.pins if pin.manual]
    for _ in range(2 * len(REPAIRS) * len(served)):
        proposals, before = _next_repairs(snapshot, served), snapshot
        for proposal in proposals:
            owner, reason = proposal.subscription, proposal.cause.pace.reason
            # Every upgrade has its plan made afresh, so that is no news.
            if reason not in repairs[owner] and proposal.cause is not Cause.PLAN_IS_OLD:
                repairs[owner].append(reason)
            snapshot = _after(snapshot, proposal.action)
        owners = {each.subscription for each in proposals}
        snapshot = without_failures_of(
            snapshot, [each for key, each in snapshot.subscriptions_by_key().items() if key in owners]
        )
        if snapshot == before:
            break
    return Rehearsal(snapshot, repairs)


def _next_repairs(snapshot: Snapshot, served: list[str]) -> list[Proposal]:
    """All the guards at once, as the approver sets them. Any other repair can change what the rest need."""
    namespace = Namespace(snapshot)
    states = {name: assess_in(namespace, name) for name in served}
    proposals = [each for each in next_actions(namespace, states) if each.cause.pace.reason in REPAIRS]
    guards = [
        each for each in proposals if each.cause.pace.reason in (Reason.GUARD_SET, Reason.GUARD_REMOVED)
    ]
    return guards or proposals[:1]


def _after(snapshot: Snapshot, action: Action) -> Snapshot:
    if isinstance(action, SetGuard):
        return _with_guard(snapshot, action.subscription, action.guard, action.version_range)
    if isinstance(action, RestGuard):
        return _with_guard(snapshot, action.subscription, None, action.version_range)
    for write in action.writes():
        snapshot = _apply(snapshot, write)
    return snapshot


def _with_guard(snapshot: Snapshot, held: Subscription, marks: Guard | None, version_range: str) -> Snapshot:
    name = names.guard_name(held.key)
    before = next((each for each in snapshot.csvs if each.name == name), parse.csv({}))
    guard = before._replace(name=name, guard=marks or before.guard, requires=((held.package, version_range),))
    return snapshot._replace(csvs=(*(each for each in snapshot.csvs if each.name != name), guard))


def _apply(snapshot: Snapshot, write: Write) -> Snapshot:
    if write.resource == CSVS:
        return snapshot._replace(csvs=tuple(each for each in snapshot.csvs if each.name != write.name))
    if write.resource == PLANS:
        # OLM resets the Subscriptions that waited for a deleted plan.
        subscriptions = (
            each._replace(plan="", current_csv=each.installed_csv, state="")
            if each.plan == write.name
            else each
            for each in snapshot.subscriptions
        )
        plans = (each for each in snapshot.plans if each.name != write.name)
        return snapshot._replace(plans=tuple(plans), subscriptions=tuple(subscriptions))
    patched = (_patched(each, write) if each.name == write.name else each for each in snapshot.subscriptions)
    return snapshot._replace(subscriptions=tuple(patched))


def _patched(subscription: Subscription, write: Write) -> Subscription:
    if write.subresource == "status":
        csv_name = fields.text(write.body, "status", "installedCSV")
        return subscription._replace(installed_csv=csv_name, current_csv=csv_name, state="", plan="")
    added = fields.strings(write.body, "metadata", "annotations")
    return subscription._replace(annotations={**subscription.annotations, **added})
