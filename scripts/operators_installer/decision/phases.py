"""Where an operator stands, as a value."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from operators_installer.decision.reasons import ROUTINE, Reason


class Phase(Enum):
    """What comes next. A user sees the reason, which is finer: many reasons leave an operator STUCK."""

    NO_SUBSCRIPTION = auto()
    AWAITING_UPDATE = auto()  # it may only be that the release has yet to update the Subscriptions
    DIFFERS = auto()  # the Subscription is not what the values say
    UNSEEN = auto()  # by OLM
    AWAITING_OWNER = auto()  # of a foreign Subscription, to put it on the pin's channel

    AWAITING_INSTALL_PLAN = auto()
    AWAITING_UPGRADE_PLAN = auto()
    AWAITING_GUARD = auto()
    AWAITING_NEIGHBOUR = auto()  # the plan is good, but moves an operator that is still starting
    APPROVABLE = auto()
    INSTALLING_STEP = auto()
    INSTALLING_PIN = auto()  # nothing is left to approve
    UNGUARDED = auto()  # the pin runs, but its guard is not what the values say
    RUNNING = auto()
    UNPINNED = auto()  # an Automatic operator has come as far as a Job takes it

    STALE_PLAN = auto()
    FAILED_PLAN = auto()
    MISDIRECTED = auto()  # the Subscription expects a CSV that no plan will install
    UNRECORDED = auto()  # a step's CSV exists, and the Subscription does not name it yet
    ORPHANED = auto()
    UNADOPTABLE = auto()  # orphaned, with `selfRepair` off
    TO_DOWNGRADE = auto()
    TO_RESTORE = auto()  # the pin again, in place of a CSV that cannot run
    TO_REINSTALL = auto()  # OLM has no upgrade to the pin

    NO_OFFER = auto()  # with no guard, OLM finds nothing newer
    NO_PATH = auto()  # nothing follows the installed version in the guard's range
    CONFLICT = auto()  # something may, but another operator or a dependency is in the way
    REINSTALL_BLOCKED = auto()  # there is no path, and the pin might not install either
    STUCK = auto()  # on a problem that may pass
    REFUSED = auto()  # waiting cannot help
    LOCKED_OUT = auto()  # of the API server
    SUPERSEDED = auto()  # the Job is, by a later revision or an uninstall


_WORKING_ON_AN_INSTALL = frozenset(Phase) - {
    Phase.NO_SUBSCRIPTION,
    Phase.UNSEEN,
    Phase.AWAITING_INSTALL_PLAN,
    Phase.MISDIRECTED,
}


class Notice(NamedTuple):
    reason: Reason
    message: str


class State(NamedTuple):
    phase: Phase
    reason: Reason
    message: str
    subject: str = ""  # the plan or the CSV that it is about
    warnings: tuple[Notice, ...] = ()

    @property
    def is_problem(self) -> bool:
        return self.reason not in ROUTINE and self.phase not in (Phase.RUNNING, Phase.UNPINNED)

    @property
    def under_way(self) -> bool:
        """OLM is unpacking, installing, or working out the next hop."""
        is_working = self.phase in _WORKING_ON_AN_INSTALL or self.reason is Reason.UNPACKING
        return is_working and self.reason in ROUTINE

    @property
    def pin_approved(self) -> bool:
        return self.phase in (Phase.INSTALLING_PIN, Phase.UNGUARDED, Phase.RUNNING)

    @property
    def full_message(self) -> str:
        return " ".join([self.message, *(f"Warning, {reason}: {text}" for reason, text in self.warnings)])


def stuck(reason: Reason, message: str) -> State:
    return State(Phase.STUCK, reason, message)


def refused(reason: Reason, message: str) -> State:
    return State(Phase.REFUSED, reason, message)


def olm_says(message: str) -> str:
    """OLM's own words as a sentence to append, cut so that ours fit in a termination message too."""
    if len(message) > 1500:
        message = message[:1500] + "..."
    return f' OLM says: "{message}".' if message else ""
