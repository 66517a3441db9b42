"""The pin is not installed and nothing is installing: is there a plan to approve, and if not, why not?"""

from __future__ import annotations

from operators_installer.decision.assess import dead_ends, diagnose, differences, foreign, handover_start
from operators_installer.decision.gate import PERMITTED, Judgement, Move, judge_pending_plans, moved_by
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import Phase, State, olm_says, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv

_PURPOSES: dict[Move | None, str] = {
    Move.TO_PIN: "the pin",
    Move.UNPINNED: "which has no pin",
    Move.HANDOVER: "the handover's target",
}


def assess_plans(ours: Operator) -> State:
    # A plan that was superseded stays pending after its successor has installed the same CSV.
    present = {csv.name for csv in ours.csvs}
    judgements = [each for each in judge_pending_plans(ours) if each.csv.name not in present]
    approvable = [each for each in judgements if each.approvable]
    if approvable:
        # Once a plan has installed one operator, its next upgrade is in every later plan.
        best = max(approvable, key=lambda each: _moves_of_this_release(ours, each))
        message = f"InstallPlan {best.plan.name} installs {content(best)}, and waits for the approver Job."
        state = State(Phase.APPROVABLE, Reason.WAITING_FOR_APPROVAL, message, best.plan.name)
        return diagnose.name_is_taken(ours, best.csv.name) or state
    live = next((each for each in judgements if not (each.stale or each.predates)), None)
    if live:
        return _not_approvable(ours, live)
    # Other stale plans are in nobody's way.
    own = next((each for each in judgements if each.plan.name == ours.subscription.plan), None)
    return _stale(ours, own) if own else _without_a_plan(ours)


def content(judgement: Judgement) -> str:
    purpose = _PURPOSES.get(judgement.move, "a step toward the pin")
    others = ", ".join(csv.name for csv in judgement.plan.csvs if csv != judgement.csv)
    return f"{describe(judgement.csv)}, {purpose}" + (f", along with {others}" if others else "")


def pin_version_unknown(ours: Operator, lead: str) -> State:
    message = (
        f"{lead} neither the catalog nor the pin's name gives the pin's version. Set `version` beside `csv`."
    )
    # A catalog that could not be read may yet answer.
    return (refused if ours.require_catalog().channels else stuck)(Reason.PIN_VERSION_UNKNOWN, message)


def _moves_of_this_release(ours: Operator, judgement: Judgement) -> int:
    return sum(each.is_of_this_release for each, _ in moved_by(ours.namespace, judgement.plan))


def _stale(ours: Operator, judgement: Judgement) -> State:
    name = judgement.plan.name
    if not judgement.stale:
        message = f"The approver has InstallPlan {name} made afresh: {judgement.predates}."
        state = State(Phase.STALE_PLAN, Reason.WAITING_FOR_PLAN, message, name)
        is_futile = judgement.move is Move.PIN_NOT_IN_CATALOG
        return (
            diagnose.catalog_unavailable(ours)
            or (diagnose.not_in_catalog(ours) if is_futile else None)
            or state
        )
    fix = "The approver replaces it." if ours.may_replan else "Delete it, or switch `selfRepair` on."
    message = f"{judgement.plan.title} is out of date: {judgement.stale}. {fix}"
    return State(Phase.STALE_PLAN, Reason.PLAN_STALE, message, name)


def _not_approvable(ours: Operator, judgement: Judgement) -> State:
    plan, csv, move = judgement.plan, judgement.csv, judgement.move
    if move in PERMITTED:
        return blocked_plan(ours, judgement)
    if move is Move.PIN_NOT_IN_CATALOG and (not_listed := diagnose.not_in_catalog(ours)):
        return not_listed

    offer = f"{plan.title} goes from {describe(ours.installed)} to {describe(csv)}"
    if move is Move.STEP_NOT_PERMITTED:
        return refused(
            Reason.HOPS_DISABLED,
            f"{offer}, which is short of the pin. "
            "Set `automaticIntermediateManualUpgrades` to pass through it, as `preset: recommended` does, "
            "or pin each version in turn.",
        )
    if ours.is_twin_of_pin(csv):
        return _twin_on_offer(ours, judgement, offer)
    has_version = ours.pin_version(csv) is not None
    if move is Move.PAST_PIN and (too_late := foreign.starts_past_the_pin(ours, offer)):
        return too_late
    if move is Move.PAST_PIN and ours.pin.hold and has_version:
        message = f"{offer}, past the pin. The guard will make OLM plan again."
        return State(Phase.AWAITING_GUARD, Reason.WAITING_FOR_GUARD, message, plan.name)
    if move is Move.PAST_PIN and (advice := diagnose.advice_to_name_a_channel(ours)):
        return refused(Reason.PLAN_SKIPS_PIN, f"{offer}, past the pin. {advice}")
    if move is Move.PAST_PIN:
        return refused(
            Reason.PLAN_SKIPS_PIN,
            f"{offer}, past the pin. You can pin {csv.name}, or set `holdAtPin` to make OLM stop at the pin, "
            "as `preset: recommended` does. "
            "If the channel only skips the pin, no upgrade leads there, and it takes `allowReinstall` too.",
        )
    return (
        _order_unknown(ours, judgement, offer) if has_version else pin_version_unknown(ours, f"{offer}, but")
    )


def _twin_on_offer(ours: Operator, judgement: Judgement, offer: str) -> State:
    """The state when OLM prefers a build of the same version, which no guard can tell from the pin."""
    twin = judgement.csv
    if ours.pin.hold and ours.pin.allow_reinstall:
        return handover_start.assess_way_up(ours, twin.name)
    if not ours.seems_past_pin(twin):
        return _order_unknown(ours, judgement, offer)
    reason = (
        Reason.PLAN_SKIPS_PIN
        if judgement.move is Move.PAST_PIN and not ours.pin.hold
        else Reason.NO_UPGRADE_PATH
    )
    message = dead_ends.cannot_upgrade(
        ours, f"it offers only {twin.name}, another build of that version", twin.name
    )
    return refused(reason, message)


def _order_unknown(ours: Operator, judgement: Judgement, offer: str) -> State:
    return refused(
        Reason.VERSION_ORDER_UNKNOWN,
        f"{offer}, and neither its version nor the catalog tells whether that lies before or past the pin. "
        f"If it lies before, pin {judgement.csv.name} first. Or {dead_ends.reinstall_advice(ours)}.",
    )


def blocked_plan(ours: Operator, judgement: Judgement) -> State:
    name, blockers = judgement.plan.name, judgement.blockers
    moved = "; ".join(each.description for each in blockers)
    blocked = f"{judgement.plan.title} is blocked, because it would also move {moved}."
    others = [each.operator for each in blockers if each.operator]
    if all(each.must_run_first for each in blockers):
        states = [diagnose.csv_not_running(each.installed) for each in others if each.installed]
        problem = next((each for each in states if each.is_problem), None)
        message = f"{blocked} Its present version must run first. {(problem or states[0]).message}"
        if problem:
            return stuck(Reason.PLAN_BLOCKED, message)
        return State(Phase.AWAITING_NEIGHBOUR, Reason.WAITING_FOR_APPROVAL, message, name)
    if circle := next((each.circle for each in blockers if each.circle), None):
        return _in_a_circle(ours, circle, blocked)
    differing = next((each for each in others if each.differences), None)
    if differing:
        return stuck(Reason.PLAN_BLOCKED, f"{blocked} {differences.of_the_subscription(differing)}")
    awaited = next((each.awaited for each in blockers if each.awaited), None)
    if awaited and not awaited.foreign:
        return stuck(
            Reason.PLAN_BLOCKED,
            f"{blocked} Subscription {awaited.subscription} does not exist yet, and OLM takes the newest "
            f"version of a dependency. Put {awaited.subscription} in an earlier sync wave than {ours.name}.",
        )
    if awaited:
        return stuck(
            Reason.PLAN_BLOCKED,
            f"{blocked} OLM takes the newest version of a dependency. Raise that pin, or remove its "
            "`createSubscription: false`, so that the chart subscribes to it at the pin.",
        )
    packages = ", ".join(each.package for each in others)
    accept = f", or accept that with `allowUpgradesOf: [{packages}]`" if ours.pin.manual else ""
    is_held = others and all(each.pin.hold and each.guard for each in others)
    by_guard = "set `holdAtPin` on that operator (as `preset: recommended` does), raise its pin"
    first_ways = "raise that operator's pin" if is_held else by_guard
    return stuck(
        Reason.PLAN_BLOCKED,
        f"{blocked} OLM puts all upgrades of a namespace in one plan. "
        f"Ways out: {first_ways}, give it its own namespace{accept}."
        + "".join(map(foreign.advice_to_unpin, others)),
    )


def _in_a_circle(ours: Operator, csv: Csv, blocked: str) -> State:
    if ours.may_hand_over and csv in ours.csvs:
        message = f"The approver clears the `replaces` that a handover has left on {csv.name}."
        return State(Phase.IN_A_CIRCLE, Reason.WAITING_FOR_APPROVAL, message, csv.name)
    return stuck(
        Reason.PLAN_BLOCKED,
        f"{blocked} A handover has left that. Run `kubectl patch clusterserviceversion {csv.name} "
        f'-n {ours.subscription.namespace} --type merge -p \'{{"spec":{{"replaces":null}}}}\'`.',
    )


def _without_a_plan(ours: Operator) -> State:
    subscription, installed = ours.subscription, ours.installed
    failure = diagnose.olm_failure(ours)
    # A first install that is going well is spared the lookups.
    problem = (
        diagnose.group_problem(ours.namespace.groups_if_read)
        or diagnose.namespace_wedged(ours.namespace)
        or diagnose.catalog_unavailable(ours)
        or (diagnose.not_in_catalog(ours) if failure or installed else None)
    )
    if problem:
        return problem
    if not subscription.state and all(
        each.get("type") == names.CONDITION for each in subscription.conditions
    ):
        message = (
            "OLM has not looked at the Subscription yet. If that lasts, check that its catalog-operator runs."
        )
        return State(Phase.UNSEEN, Reason.WAITING_FOR_OLM, message)
    if subscription.current_csv not in ("", *(csv.name for csv in ours.csvs)):
        message = f"The Subscription expects {subscription.current_csv}, which no plan will install."
        fix = "" if ours.may_replan else " Switch `selfRepair` on to reset it."
        return State(Phase.MISDIRECTED, Reason.WAITING_FOR_PLAN, message + fix, subscription.current_csv)
    if installed and (dead_end := dead_ends.assess_dead_end(ours)):
        return dead_end

    phase = Phase.AWAITING_UPGRADE_PLAN if installed else Phase.AWAITING_INSTALL_PLAN
    subject = installed.name if installed else ""
    return State(phase, *_why_no_plan_yet(ours, failure), subject)


def _why_no_plan_yet(ours: Operator, failure: State | None) -> tuple[Reason, str]:
    if failure:
        return failure.reason, failure.message
    if unpacking := ours.subscription.complaint("BundleUnpacking"):
        return Reason.UNPACKING, f"OLM is unpacking a bundle.{olm_says(unpacking)}"
    for csv in diagnose.being_replaced(ours):
        if not csv.running:
            return Reason.WAITING_FOR_PLAN, f"OLM makes no plan in this namespace until {csv.name} runs."
    if not ours.installed:
        return Reason.WAITING_FOR_PLAN, "Waiting for OLM to plan the install."
    hint = ""
    if ours.pin.manual and not ours.pin.hold:
        hint = " If that lasts, it may have none: `holdAtPin` makes it say why."
    elif ours.pin.manual and ours.is_twin_of_pin(ours.installed):
        hint = (
            " If that lasts, it may have none. "
            "It never says why between builds of one version, but `plan --catalog` does."
        )
    return Reason.WAITING_FOR_PLAN, f"Waiting for OLM to plan the upgrade from {ours.installed.name}.{hint}"
