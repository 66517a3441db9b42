"""What `status` and `plan` both say, where the Jobs' decision has no word for it."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.decision import diagnose
from operators_installer.decision.phases import Notice, Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.decision.view import Operator
from operators_installer.decision.warnings import warnings_for


class Note(NamedTuple):
    """Its reason is one of the Jobs', or one that only the command line has."""

    reason: str
    message: str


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


def guard_on_automatic(operator: Operator) -> str:
    guard = operator.guard
    if operator.subscription.manual or operator.pin.foreign or not guard or not guard.guard or guard.deleting:
        return ""
    return (
        f"The guard {guard.name} holds this Automatic Subscription at {guard.guard.ceiling}, and no Job will "
        f"remove it. Run: kubectl delete csv {guard.name} -n {operator.subscription.namespace}"
    )


def manual_neighbours(operator: Operator) -> str:
    manual = [each.subscription.name for each in operator.neighbours() if each.subscription.manual]
    if operator.subscription.manual or not manual:
        return ""
    return (
        f"Beside the Manual {', '.join(manual)}, OLM makes this operator's plans Manual too, and it has no "
        "Job to approve them. Pin it, set `approveAutomaticUpgrades` on it, or give it its own namespace."
    )
