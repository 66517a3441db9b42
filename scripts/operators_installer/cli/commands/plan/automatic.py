"""What the Jobs do for an Automatic operator. They serve one only beside a Manual Subscription."""

from __future__ import annotations

from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import State, refused
from operators_installer.decision.reasons import Reason


def has_approver(ours: Operator) -> bool:
    return ours.pin.catch_up or any(each.manual for each in ours.namespace.pins.values())


def may_upgrade(ours: Operator) -> bool:
    return ours.namespace.approves_itself or ours.pin.catch_up


def beside_manual(ours: Operator) -> str:
    if may_upgrade(ours):
        return ""
    manual = ", ".join(each.subscription.name for each in ours.neighbours() if each.subscription.manual)
    fate = "The approver approves only its first install" if has_approver(ours) else "No Job approves them"
    return (
        f"Beside the Manual {manual}, OLM makes this operator's InstallPlans Manual too. {fate}. "
        "Set `approveAutomaticUpgrades`, pin it, or give it its own namespace."
    )


def second_subscription(ours: Operator, installed: str) -> State:
    owner = next((each.name for each in ours.namespace.subscriptions if each.installed_csv == installed), "")
    if owner:
        message = f"{installed} belongs to Subscription {owner}, and OLM allows one per package."
        return refused(Reason.DUPLICATE_SUBSCRIPTION, f"{message} Delete that one, and pin the operator.")
    message = f"No Subscription references {installed}, and an Automatic operator has no Job to adopt it."
    return refused(Reason.CSV_ORPHANED, f"{message} Pin it for one release, or delete the CSV.")
