"""Where an operator stands while it, or a neighbour, is in a handover."""

from __future__ import annotations

from operators_installer.decision.assess import diagnose
from operators_installer.decision.assess.planning import blocked_plan
from operators_installer.decision.gate import Judgement, judge_handover_plan
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Phase, Stage, State, olm_says
from operators_installer.decision.reasons import Reason
from operators_installer.olm.edges import edge_patch
from operators_installer.olm.handover import Handover, Way
from operators_installer.olm.model import Plan, PlannedCsv, Subscription

_NEEDS_A_PLAN = (Stage.UNSTARTED, Stage.PLANNING, Stage.DEAD_END, Stage.CONFLICT)
_FOR_LACK_OF_A_PLAN = (Reason.PLAN_BLOCKED, Reason.WAITING_FOR_GUARD)
_BLOCKED = {Reason.DOWNGRADING: Reason.DOWNGRADE_BLOCKED, Reason.REINSTALLING: Reason.REINSTALL_BLOCKED}


def assess_handover(ours: Operator) -> State | None:
    """None if it has no handover, and nothing is left of one."""
    handover = ours.handover
    if not (handover or ours.hidden_csvs):
        return None
    if not ours.may_hand_over:
        return State(Phase.HANDOVER_STRANDED, Reason.HANDOVER_UNFINISHED, _unfinished(ours))
    if handover and not ours.has_open_handover:
        message = f"The handover from {handover.origin} to {handover.target} is approved."
        trouble = (diagnose.plan_trouble(plan) for plan, _ in ours.handover_plans if plan.in_flight)
        return State(Phase.HANDOVER_APPROVED, _reason(handover), message + next(trouble, ""), handover.origin)
    if not (handover and ours.handover_is_wanted):
        message = "The approver undoes an earlier handover: if none is running, run the Jobs again."
        return State(Phase.HANDOVER_OUTDATED, Reason.DOWNGRADING, message)
    phase, words = _progress(ours, handover)
    reason = _BLOCKED[_reason(handover)] if phase is Phase.HANDOVER_BLOCKED else _reason(handover)
    origin = ours.csvs[0]
    meanwhile = "still runs" if handover.origin_ran and not origin.failing else "is left in place"
    return State(phase, reason, f"{origin.name} {meanwhile}. {words}", origin.name)


def behind_a_handover(ours: Operator, state: State) -> State:
    """What OLM says of its neighbours means nothing during a handover, and none of them gets a plan."""
    other = next(iter(ours.namespace.in_handover), None)
    needs_a_plan = state.phase.stage in _NEEDS_A_PLAN or state.reason in _FOR_LACK_OF_A_PLAN
    if not (other and needs_a_plan) or state.pin_approved or state.phase is Phase.UNSEEN:
        return state
    if other.is_of_this_release and other.may_hand_over:
        return State(
            Phase.AWAITING_HANDOVER, Reason.WAITING_FOR_PLAN, f"The handover of {other.name} goes first."
        )
    return State(Phase.AWAITING_HANDOVER, Reason.HANDOVER_UNFINISHED, _unfinished(other))


def given_up(state: State) -> State:
    """The state to end in, from one of the stage HANDOVER."""
    return State(Phase.REFUSED, _BLOCKED.get(state.reason, state.reason), state.message)


def lacks_its_edge(handover: Handover, csv: PlannedCsv) -> bool:
    if handover.origin == handover.target:
        return False
    return csv.replaces != handover.origin or bool(edge_patch(csv.edge_places, handover.origin))


def closes_a_circle(ours: Operator, handover: Handover) -> bool:
    """True if OLM would delete the target at once. The `replaces` of a CSV that hangs must stay, though."""
    return handover.way is not Way.BACK and ours.csvs[0].replaces == handover.target


def unaware_of(plan: Plan, ours: Operator, handover: Handover) -> Subscription | None:
    """One of its two Subscriptions, if that does not expect the plan's CSV as it should."""
    second = handover.subscription
    for each in ours.subscription, second:
        # When going back OLM moves both on by itself, as the target exists.
        if each.plan != plan.name or (each.current_csv != handover.target and handover.way is not Way.BACK):
            return each
    return second if second.installed_csv != handover.target and handover.way is not Way.BACK else None


def approver_must_stay(ours: Operator) -> bool:
    """True while the pin has a predecessor that only the approver can clear away, or clear up after."""
    pinned = ours.csv_named(ours.pin.csv)
    previous = ours.csv_named(pinned.replaces) if pinned else ours.installed
    return bool(
        previous and ours.may_hand_over and (not previous.gives_way or previous.name in ours.handed_over_from)
    )


def _reason(handover: Handover) -> Reason:
    return Reason.REINSTALLING if handover.way is Way.UP else Reason.DOWNGRADING


def _unfinished(operator: Operator) -> str:
    return (
        f"A handover of {operator.name} is unfinished, so no InstallPlan is approved in this namespace. "
        "The operator runs on meanwhile. If no approver is at work on it, sync its release once more, with "
        f"`allowDowngrade` or `allowReinstall` on for {operator.name}."
    )


def _progress(ours: Operator, handover: Handover) -> tuple[Phase, str]:
    """Its phase, and words that are also the cause if it gets no further."""
    if not handover.subscription.last_updated:
        name = handover.subscription.name
        return Phase.HANDOVER_UNSEEN, f"OLM has not looked at {name}. Check that its catalog-operator runs."
    if failed := next((plan for plan, _ in ours.handover_plans if plan.approved), None):
        return Phase.HANDOVER_BLOCKED, f"InstallPlan {failed.name} failed.{diagnose.plan_trouble(failed)}"
    judgement = judge_handover_plan(ours)
    if not judgement or judgement.stale or judgement.predates or not judgement.csv.is_unpacked:
        return _without_a_plan(ours, handover)
    if judgement.blockers:
        return _blocked(ours, handover, judgement)
    if all(_is_ready(each, judgement.plan) for each in ours.namespace.in_handover):
        return Phase.HANDOVER_READY, f"InstallPlan {judgement.plan.name} puts {handover.target} in its place."
    return Phase.HANDOVER_PLANNED, (
        f"OLM has planned {handover.target}, which is approved once the operator's pods have restarted. "
        "If that lasts, look at those pods and their Events."
    )


def _blocked(ours: Operator, handover: Handover, judgement: Judgement) -> tuple[Phase, str]:
    if any(each.is_handover for each in judgement.blockers):  # OLM's next plan will have them all
        return _without_a_plan(ours, handover)
    state = blocked_plan(ours, judgement)
    return Phase.HANDOVER_BLOCKED if state.is_problem else Phase.HANDOVER_ASKING, state.message


def _without_a_plan(ours: Operator, handover: Handover) -> tuple[Phase, str]:
    second, target = handover.subscription, handover.target
    if unpacking := diagnose.unpack_failure(second):
        return Phase.HANDOVER_BLOCKED, unpacking.message
    # OLM leaves an earlier failure in place while it unpacks.
    if words := second.complaint("BundleUnpacking"):
        return Phase.HANDOVER_ASKING, (
            f"OLM has yet to unpack {target}.{olm_says(words)} If that lasts, its bundle image may not be "
            f"pullable: look at the unpack Job in namespace {second.source_namespace}."
        )
    if ours.failure.text and not _failure_is_outdated(ours):
        return Phase.HANDOVER_BLOCKED, f"OLM cannot plan {target}.{diagnose.quoted_failure(ours)}"
    return Phase.HANDOVER_ASKING, f"OLM has yet to plan {target}.{diagnose.quoted_failure(ours)}"


def _failure_is_outdated(ours: Operator) -> bool:
    """True if it is from before all were hidden, or before the guards had changed."""
    everyone = ours.namespace.in_handover
    to_hide = {csv.name for each in everyone for csv in each.csvs}
    is_prepared = all(not each.guard and len(each.hidden_csvs) == len(each.csvs) for each in everyone)
    names_a_bound = any(each.is_of_this_release for each in diagnose.blamed_guards(ours))
    is_about_us = names_a_bound or bool(ours.failure.rivals & to_hide)
    return not is_prepared or is_about_us or diagnose.failure_is_over(ours)


def _is_ready(operator: Operator, plan: Plan) -> bool:
    """Takes one whose handover the plan carries out."""
    handover, csv = operator.handover, next(csv for each, csv in operator.handover_plans if each is plan)
    if not handover or operator.hidden_csvs or lacks_its_edge(handover, csv) or not csv.is_unpacked:
        return False
    if closes_a_circle(operator, handover) or unaware_of(plan, operator, handover):
        return False
    origin = operator.csvs[0]
    if not handover.origin_ran or origin.failing or handover.way is Way.BACK:
        return True
    # If OLM were still at work on it when the Subscription moves on, it would roll it out without `config`.
    deployments = (
        each for each in operator.namespace.snapshot.deployments or () if each.owner == origin.name
    )
    return origin.running and not any(each.is_of_a_hidden_csv for each in deployments)
