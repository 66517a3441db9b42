"""What `status` and `plan` both say, where the Jobs' decision has no word for it."""

from __future__ import annotations

import shlex

from operators_installer.decision.assess import diagnose
from operators_installer.decision.assess.warnings import warnings_for
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Notice, Phase, State
from operators_installer.decision.reasons import Reason

GUARD_HOLDS_AUTOMATIC = "GuardHoldsAutomatic"


def newest(operator: Operator) -> str:
    channel = operator.channel()
    return channel.head if channel else ""


def missing_from_catalog(operator: Operator, csv_name: str) -> State | None:
    """The package, the channel, or this CSV if one is named. The Jobs wait for OLM to complain first."""
    pin = operator.pin._replace(csv=csv_name or newest(operator))
    return diagnose.not_in_catalog(Operator(operator.namespace, operator.subscription, pin), without_olm=True)


def deprecations(operator: Operator, csv_name: str) -> list[Notice]:
    """What the Jobs would warn of if this CSV ran as the pin."""
    at_pin = Operator(operator.namespace, operator.subscription, operator.pin._replace(csv=csv_name))
    warnings = warnings_for(at_pin, State(Phase.RUNNING, Reason.INSTALLED, ""))
    return [each for each in warnings if each.reason is Reason.DEPRECATED]


def command_to_delete_csv(name: str, namespace: str) -> str:
    return shlex.join(["kubectl", "delete", "csv", name, "-n", namespace])


def guard_on_automatic(operator: Operator) -> str:
    guard = operator.guard
    if operator.subscription.manual or operator.pin.foreign or not guard or not guard.guard or guard.deleting:
        return ""
    command = command_to_delete_csv(guard.name, operator.subscription.namespace)
    return (
        f"The guard {guard.name} holds this Automatic Subscription at {guard.guard.ceiling}. "
        f"To remove it, sync with `holdAtPin: false` on the operator, or run: {command}"
    )


def unlisted_neighbours_wait(namespace: str, subscriptions: list[str]) -> str:
    return (
        f"These values make every InstallPlan in namespace {namespace} Manual, and do not list the Automatic "
        f"{', '.join(subscriptions)}, whose upgrades will then wait for an approval that no Job gives. "
        "List each as Automatic with `approveAutomaticUpgrades`, pin it (with `createSubscription: false`, "
        "whatever its Subscription is named), or give it its own namespace."
    )


def manual_neighbours(operator: Operator) -> str:
    manual = [each.subscription.name for each in operator.neighbours() if each.subscription.manual]
    if operator.subscription.manual or not manual:
        return ""
    return (
        f"Beside the Manual {', '.join(manual)}, OLM makes this operator's plans Manual too, and it has no "
        "Job to approve them. Pin it, set `approveAutomaticUpgrades` on it, or give it its own namespace."
    )
