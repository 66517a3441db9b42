"""What the Jobs do for an Automatic operator. They serve one only beside a Manual Subscription."""

from __future__ import annotations

from operators_installer.cli.cluster import findings
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason


def may_upgrade(ours: Operator) -> bool:
    return ours.namespace.approves_itself or ours.pin.catch_up


def warnings(ours: Operator) -> list[str]:
    """Some may be empty."""
    return [findings.guard_on_automatic(ours), _beside_manual(ours)]


def second_subscription(ours: Operator, installed: str) -> Notice:
    owner = next((each.name for each in ours.namespace.subscriptions if each.installed_csv == installed), "")
    if owner:
        message = f"{installed} belongs to Subscription {owner}, and OLM allows one per package."
        return Notice(Reason.DUPLICATE_SUBSCRIPTION, f"{message} Delete that one, and pin the operator.")
    message = f"No Subscription references {installed}, and an Automatic operator has no Job to adopt it."
    return Notice(Reason.CSV_ORPHANED, f"{message} Pin it for one release, or delete the CSV.")


def _beside_manual(ours: Operator) -> str:
    if may_upgrade(ours):
        return ""
    manual = ", ".join(each.subscription.name for each in ours.neighbours() if each.subscription.manual)
    has_approver = any(each.manual for each in ours.namespace.pins.values())
    fate = "The approver approves only its first install" if has_approver else "No Job approves them"
    return (
        f"Beside the Manual {manual}, OLM makes this operator's InstallPlans Manual too. {fate}. "
        "Set `approveAutomaticUpgrades`, pin it, or give it its own namespace."
    )
