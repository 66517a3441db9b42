"""Where an Automatic operator stands. Beside a pinned one, OLM makes its plans wait for approval too."""

from __future__ import annotations

from operators_installer.decision.assess.progress import assess_progress
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import Notice, Phase, State
from operators_installer.decision.reasons import Reason


def assess_automatic(ours: Operator) -> State:
    present = next(iter(ours.in_flight), ours.installed)
    if present and (not ours.pin.catch_up or present.name == _head(ours)):
        runs = ours.installed and ours.installed.running and ours.installed.name == present.name
        reason, words = (Reason.INSTALLED, "is running") if runs else (Reason.INSTALLING, "is approved")
        message = f"{describe(present)} {words}, with no pin."
        return State(Phase.UNPINNED, reason, message, warnings=_waiting_upgrade(ours) if runs else ())
    state = assess_progress(ours)
    is_quiet = state.reason is Reason.WAITING_FOR_PLAN and ours.subscription.state == "AtLatestKnown"
    if present and is_quiet and state.phase is Phase.AWAITING_UPGRADE_PLAN:
        message = (
            f"OLM offers no upgrade from {present.name} toward {_head(ours) or 'the head of its channel'}. "
            "If a pinned neighbour requires this version, raise that pin."
        )
        return State(Phase.NO_OFFER, Reason.NO_UPGRADE_PATH, message)
    return state


def _head(ours: Operator) -> str:
    channel = ours.channel()
    return channel.head if channel else ""


def _waiting_upgrade(ours: Operator) -> tuple[Notice, ...]:
    offered = ours.subscription.current_csv
    if ours.pin.catch_up or any(csv.name == offered for csv in ours.csvs):
        return ()
    message = (
        f"{offered} waits for approval, since a Manual neighbour makes every InstallPlan of the namespace "
        "Manual. Set `approveAutomaticUpgrades`, pin the operator, or give it its own namespace."
    )
    if ours.namespace.approves_itself:
        message = (
            f"{offered} waits in an InstallPlan that was made Manual, and OLM never approves such a one. "
            "Set `approveAutomaticUpgrades` for one sync."
        )
    is_waiting = any(plan.pending and csv.name == offered for plan, csv in ours.planned)
    return (Notice(Reason.WAITING_FOR_APPROVAL, message),) if is_waiting else ()
