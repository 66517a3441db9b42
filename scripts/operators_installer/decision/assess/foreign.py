"""A Subscription that somebody else creates: its spec, and so its first version, are theirs."""

from __future__ import annotations

from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Notice, Phase, State, refused
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names


def guard_chooses_first_version(ours: Operator) -> bool:
    """True if a guard can steer the install: with no `startingCSV`, OLM takes the newest that it allows."""
    is_open = ours.pin.foreign and ours.pin.hold and not (ours.installed or ours.subscription.starting_csv)
    return is_open and ours.true_pin_version() is not None and not ours.catalog_lacks(ours.pin.csv)


def starts_past_the_pin(ours: Operator, offer: str) -> State | None:
    """For a plan past the pin. None where it is no first install, or a guard will get a better one."""
    if ours.installed or not ours.pin.foreign or guard_chooses_first_version(ours):
        return None
    by_guard = "" if ours.subscription.starting_csv else " set `holdAtPin` (as `preset: recommended` does),"
    return refused(
        Reason.PLAN_SKIPS_PIN,
        f"{offer}, past the pin. The first version is the choice of the Subscription's owner. "
        f"You can pin that version,{by_guard} or have the owner set `startingCSV` to {ours.pin.csv}.",
    )


def reassess(ours: Operator, state: State) -> State:
    if not ours.pin.foreign:
        return state
    return _no_first_version(ours, state) or _awaiting_its_owner(ours, state) or state


def _no_first_version(ours: Operator, state: State) -> State | None:
    """NO_PATH if no first version satisfies the guard, which keeps the namespace from resolving."""
    is_blamed = ours.guard and (ours.guard.name, ours.guard_range) in ours.failure.ranges
    if not (is_blamed and state.phase is Phase.AWAITING_INSTALL_PLAN):
        return None
    message = (
        f"OLM finds no first version in the guard's range {ours.guard_range}. A version that its channel "
        f"only skips needs the Subscription's owner to set `startingCSV` to {ours.pin.csv}."
    )
    return State(Phase.NO_PATH, Reason.NO_UPGRADE_PATH, message)


def _awaiting_its_owner(ours: Operator, state: State) -> State | None:
    """AWAITING_OWNER if a parent such as ODF may yet move it to the pin's channel, once upgraded itself."""
    if state.reason is not Reason.CSV_NOT_FOUND or ours.true_pin_version() is None:
        return None
    for other in ours.neighbours():
        has_arrived = other.installed and other.installed.running and other.installed.name == other.pin.csv
        if other.is_of_this_release and other.pin.manual and not (other.pin.foreign or has_arrived):
            message = (
                f"Channel {ours.subscription.channel} does not have the pin. "
                f"Its owner may change the channel once {other.pin.csv} runs."
            )
            return State(Phase.AWAITING_OWNER, Reason.WAITING_FOR_SUBSCRIPTION, message)
    return None


def would_not_stay(ours: Operator) -> str:
    """Why OLM would take it past its pin again, as soon as a handover had ended."""
    if ours.pin.foreign and ours.namespace.approves_itself and not ours.pin.hold:
        return (
            "OLM would upgrade it again at once. "
            "Set `holdAtPin`, as `preset: recommended` does, "
            f"or have the owner of Subscription {ours.subscription.name} make it Manual."
        )
    return ""


def nothing_holds(ours: Operator) -> list[Notice]:
    if not ours.pin.foreign or ours.pin.hold or not ours.namespace.approves_itself:
        return []
    message = (
        f"Subscription {ours.subscription.name} is Automatic, so OLM will upgrade it past the pin unasked. "
        "Set `holdAtPin`, as `preset: recommended` does, or have its owner make it Manual."
    )
    return [Notice(Reason.PIN_NOT_HELD, message)]


def advice_to_unpin(other: Operator) -> str:
    """A sentence to append. Taking an entry out of the values leaves its pin on the Subscription."""
    if not other.pin.foreign or other.is_of_this_release:
        return ""
    subscription = other.subscription
    return (
        f" If no values pin {other.package} any more, run `kubectl annotate "
        f"subscriptions.operators.coreos.com {subscription.name} -n {subscription.namespace} {names.PIN}-`."
    )
