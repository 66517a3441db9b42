"""Puts each plan that OLM could make next before the Jobs' decision."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.dry_run.guess import Offers
from operators_installer.decision.assess.state import assess
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm import parse
from operators_installer.olm.model import Pin, Plan, PlannedCsv, Snapshot

_NAME = "(next)"
_AFTER_THE_SYNC = "9999"
_AWAITING_A_PLAN = (
    Reason.WAITING_FOR_OLM,
    Reason.WAITING_FOR_PLAN,
    Reason.WAITING_FOR_GUARD,
    Reason.UNPACKING,
)


class Forecast(NamedTuple):
    refusal: State | None
    unknown: list[str]


def operator_in(snapshot: Snapshot, pin: Pin) -> Operator:
    return Namespace(snapshot.with_pin(pin)).operators[pin.subscription]


def forecast(snapshot: Snapshot, pin: Pin, offers: Offers) -> Forecast:
    """A refusal only if the approver would refuse whichever plan comes."""
    state, ours = assess(snapshot, pin), operator_in(snapshot, pin)
    if state.phase is Phase.APPROVABLE:
        plan = next(each for each in snapshot.plans if each.name == state.subject)
        if any(csv.name == pin.csv for csv in plan.csvs):
            return Forecast(None, [])
        return forecast(_once_installed(snapshot, plan), pin, offers)
    if state.is_problem:
        return Forecast(state, [])
    if state.reason not in _AWAITING_A_PLAN:
        pending = [] if state.pin_approved else ["What OLM offers once the install under way has ended."]
        return Forecast(None, pending)

    others = list(filter(None, map(offers.likeliest_for_neighbour, ours.neighbours())))
    futures = {csv.name: _with_plan(snapshot, [*others, csv]) for csv in offers.possible(ours)}
    states = {name: _reworded(assess(future, pin)) for name, future in futures.items()}
    refused = {name: each for name, each in states.items() if each.is_problem}
    is_certain = offers.is_certain(ours)
    if refused and len(refused) == len(states):
        basis = [] if is_certain else [_doubt(ours, offers)]
        return Forecast(refused.get(pin.csv) or next(iter(refused.values())), basis)
    if is_certain and any(each.phase is Phase.APPROVABLE for each in states.values()):
        return forecast(next(iter(futures.values())), pin, offers)
    risks = {each.reason.value: name for name, each in reversed(refused.items())}
    risk = " or ".join(f"{name} ({reason})" for reason, name in reversed(risks.items()))
    return Forecast(None, [_doubt(ours, offers) + (f" The approver would refuse {risk}." if risk else "")])


def _doubt(ours: Operator, offers: Offers) -> str:
    installed = ours.installed.name if ours.installed else "nothing"
    hint = " The olm.skipRange of the channel's head covers it." if offers.head_skips_to(ours) else ""
    return f"Which upgrade OLM offers from {installed}, if any.{hint}"


def _reworded(state: State) -> State:
    return state._replace(message=state.message.replace(f"InstallPlan {_NAME}", "The next InstallPlan"))


def _with_plan(snapshot: Snapshot, offers: list[PlannedCsv]) -> Snapshot:
    """OLM puts what it offers anybody in the namespace into one plan."""
    csvs = {each.package: each for each in offers}
    generation = 1 + max((each.generation for each in snapshot.plans), default=0)
    plan = Plan(_NAME, "", "", generation, _AFTER_THE_SYNC, False, "RequiresApproval", "", (*csvs.values(),))
    subscriptions = (
        each._replace(plan=_NAME, current_csv=csvs[each.package].name) if each.package in csvs else each
        for each in snapshot.subscriptions
    )
    plans = (*(each for each in snapshot.plans if not each.pending), plan)
    return snapshot._replace(subscriptions=tuple(subscriptions), plans=plans)


def _once_installed(snapshot: Snapshot, plan: Plan) -> Snapshot:
    planned = {each.package: each.name for each in plan.csvs}
    gone = {name for each in plan.csvs for name in (each.name, each.replaces)}
    running = (
        parse.csv({"status": {"phase": "Succeeded"}})._replace(
            name=each.name, package=each.package, version=each.version
        )
        for each in plan.csvs
    )
    subscriptions = (
        each._replace(installed_csv=planned[each.package], current_csv=planned[each.package], conditions=())
        if each.package in planned
        else each
        for each in snapshot.subscriptions
    )
    return snapshot._replace(
        subscriptions=tuple(subscriptions),
        plans=(),
        csvs=(*(each for each in snapshot.csvs if each.name not in gone), *running),
    )
