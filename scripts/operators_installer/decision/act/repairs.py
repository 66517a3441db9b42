"""The narrow actions that get OLM going again. Each is None where the values do not allow it."""

from __future__ import annotations

import math

from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.gate import may_be_deleted
from operators_installer.decision.namespace import Operator
from operators_installer.decision.pacing import Cause
from operators_installer.olm import names
from operators_installer.olm.model import Plan
from operators_installer.olm.writes import Adopt, Recheck, Replan, Reset, Wake


def wake(ours: Operator, cause: Cause) -> Proposal | None:
    message = "Asked OLM to resolve the namespace again, as it had gone quiet."
    return (
        Proposal(cause, ours.name, Wake(ours.subscription), message, wakes=False) if ours.may_replan else None
    )


def recheck(ours: Operator) -> Proposal | None:
    """Has OLM resolve again. When busy it reports from an older read, and no wait is sure to cover that."""
    if not (ours.failure.text and ours.may_replan):
        return wake(ours, Cause.VERDICT_NEEDS_A_CHECK)
    subscription = ours.subscription
    question = f"OLM was asked again for {ours.guard_range}, with the values of {subscription.spec_changed}."
    if subscription.complaint(names.RECHECKED) == question:
        return None
    message = "Asked OLM to resolve the namespace again, to be sure of its failure."
    return Proposal(
        Cause.FAILURE_NEEDS_A_CHECK, ours.name, Recheck(subscription, question), message, wakes=False
    )


def delete_plans(ours: Operator, plans: list[Plan], why: str, cause: Cause) -> Proposal | None:
    to_delete = tuple(plan for plan in plans if may_be_deleted(ours.namespace, plan))
    if not to_delete or not ours.may_replan:
        return None
    message = f"Deleted InstallPlan {', '.join(plan.name for plan in to_delete)}: {why}."
    has_a_successor = cause in (Cause.PLAN_IS_SUPERSEDED, Cause.PLAN_MAY_BE_NAMED)
    return Proposal(cause, ours.name, Replan(to_delete), message, wakes=not has_a_successor)


def _delete_spare_plans(ours: Operator) -> Proposal | None:
    """Deletes superseded plans. OLM keeps five, and a generated Subscription must not lose its own."""
    namespace = ours.namespace
    generated = [each for each in namespace.subscriptions if names.GENERATED_BY in each.annotations]
    awaited = {each.plan for each in generated if each.state == "UpgradePending"}
    oldest = min((plan.generation for plan in namespace.plans if plan.name in awaited), default=math.inf)
    named = {each.plan for each in namespace.subscriptions}
    spare = tuple(
        plan
        for plan in namespace.plans[1:]
        if plan.pending and plan.generation > oldest and plan.name not in named
    )
    if not spare or not ours.may_replan:
        return None
    message = f"Deleted InstallPlan {', '.join(plan.name for plan in spare)}: a later plan has superseded it."
    return Proposal(Cause.PLAN_IS_SUPERSEDED, ours.name, Replan(spare), message, wakes=False)


def supersede_plan(ours: Operator, plan: Plan, why: str, cause: Cause) -> Proposal | None:
    if deletion := _delete_spare_plans(ours):
        return deletion
    resetting = reset(ours, cause)
    message = f"Had OLM make a new plan in place of InstallPlan {plan.name}: {why}."
    return resetting._replace(message=message) if resetting else None


def adopt(ours: Operator, csv_name: str, cause: Cause) -> Proposal | None:
    message = f"Linked the Subscription to {csv_name}, which keeps running."
    return Proposal(cause, ours.name, Adopt(ours.subscription, csv_name), message) if ours.may_adopt else None


def reset(ours: Operator, cause: Cause) -> Proposal | None:
    return reset_to(ours, ours.installed.name if ours.installed else "", cause) if ours.may_replan else None


def reset_to(ours: Operator, installed: str, cause: Cause) -> Proposal:
    message = f"Reset the Subscription's status to what is installed: {installed or 'nothing'}."
    return Proposal(cause, ours.name, Reset(ours.subscription, installed or None), message)
