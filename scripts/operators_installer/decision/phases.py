"""Where an operator stands, as a value."""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import NamedTuple

from operators_installer.decision.reasons import ROUTINE, Reason
from operators_installer.olm.condition import WARNING_LEAD

NEVER = math.inf


class Stage(Enum):
    UNSTARTED = auto()  # a plan is expected, and OLM is not seen to work on it
    PLANNING = auto()  # a plan is expected, or is there
    WORKING = auto()  # on anything else before the pin's approval
    DEAD_END = auto()  # OLM has no upgrade, which is checked once more before anybody acts on it
    CONFLICT = auto()  # the same, but a neighbour's next version may open a way
    HANDOVER = auto()  # one is under way, and can still be undone
    APPROVED = auto()  # nothing is left to approve
    DONE = auto()


class GuardRule(Enum):
    """What becomes of a held operator's guard."""

    REST = auto()  # up to the pin, with no lower bound
    LIFT = auto()  # with a lower bound: otherwise the resolver would stay or move at random
    KEEP = auto()  # OLM has answered the lower bound, and would take its answer back without it
    STAY = auto()  # a higher ceiling would put the operator into its neighbours' plans, and block them
    KEEP_AND_STAY = auto()
    ABSENT = auto()  # a hidden CSV cannot satisfy it, nor can a target that its channel skips
    AT_TARGET = auto()  # of the handover, though that is not installed yet


class Phase(Enum):
    """What comes next. A user sees the reason, which is finer: many reasons leave an operator STUCK."""

    stage: Stage
    guard: GuardRule
    gives_up_after: float  # seconds in this phase. With NEVER, the Job waits for as long as its budget lasts.
    rereads: bool  # while it lasts, the catalog and the OperatorGroups are read again

    def __new__(cls, stage: Stage, guard: GuardRule, gives_up_after: float, rereads: bool) -> Phase:
        phase = object.__new__(cls)
        phase._value_ = len(cls.__members__)  # two phases may have the same traits
        phase.stage, phase.guard, phase.gives_up_after, phase.rereads = stage, guard, gives_up_after, rereads
        return phase

    NO_SUBSCRIPTION = Stage.UNSTARTED, GuardRule.REST, NEVER, False
    # The release may yet update the Subscriptions.
    AWAITING_UPDATE = Stage.WORKING, GuardRule.REST, NEVER, True
    DIFFERS = Stage.WORKING, GuardRule.REST, NEVER, False  # the Subscription is not what the values say
    UNSEEN = Stage.UNSTARTED, GuardRule.REST, NEVER, True  # by OLM
    AWAITING_OWNER = Stage.WORKING, GuardRule.STAY, NEVER, True  # of a child, to put it on the pin's channel

    AWAITING_INSTALL_PLAN = Stage.UNSTARTED, GuardRule.REST, NEVER, True
    AWAITING_UPGRADE_PLAN = Stage.PLANNING, GuardRule.LIFT, NEVER, True
    AWAITING_GUARD = Stage.WORKING, GuardRule.REST, NEVER, True
    # The plan moves one that is still starting.
    AWAITING_NEIGHBOUR = Stage.WORKING, GuardRule.KEEP, NEVER, True
    APPROVABLE = Stage.PLANNING, GuardRule.KEEP, NEVER, True
    INSTALLING_STEP = Stage.WORKING, GuardRule.KEEP_AND_STAY, NEVER, False
    INSTALLING_PIN = Stage.APPROVED, GuardRule.REST, NEVER, False
    UNGUARDED = Stage.APPROVED, GuardRule.REST, NEVER, True  # the pin runs, but not with the values' guard
    RUNNING = Stage.DONE, GuardRule.REST, NEVER, True
    UNPINNED = Stage.DONE, GuardRule.REST, NEVER, True  # an Automatic one has come as far as a Job takes it

    STALE_PLAN = Stage.PLANNING, GuardRule.KEEP, NEVER, True
    FAILED_PLAN = Stage.WORKING, GuardRule.REST, 8, True  # its CSV may not need the step that failed
    MISDIRECTED = Stage.UNSTARTED, GuardRule.KEEP, NEVER, True  # it expects a CSV that no plan will install
    UNRECORDED = Stage.WORKING, GuardRule.REST, NEVER, True  # the Subscription does not name a step's CSV yet
    ORPHANED = Stage.WORKING, GuardRule.REST, NEVER, True
    # Orphaned, with `selfRepair` off. OLM may yet record it.
    UNADOPTABLE = Stage.WORKING, GuardRule.REST, 5, True
    TO_DOWNGRADE = Stage.WORKING, GuardRule.REST, NEVER, True
    TO_GO_BACK = Stage.WORKING, GuardRule.REST, NEVER, True  # from an upgrade that hangs
    TO_REINSTALL = Stage.DEAD_END, GuardRule.KEEP, NEVER, True

    HANDOVER_UNSEEN = Stage.HANDOVER, GuardRule.KEEP, NEVER, False  # by OLM
    HANDOVER_ASKING = Stage.HANDOVER, GuardRule.ABSENT, NEVER, False
    HANDOVER_BLOCKED = Stage.HANDOVER, GuardRule.ABSENT, NEVER, False  # `Teams` decides when it gives up
    HANDOVER_PLANNED = Stage.HANDOVER, GuardRule.AT_TARGET, NEVER, False
    HANDOVER_READY = Stage.HANDOVER, GuardRule.AT_TARGET, NEVER, False
    HANDOVER_APPROVED = Stage.WORKING, GuardRule.AT_TARGET, NEVER, False
    HANDOVER_OUTDATED = Stage.WORKING, GuardRule.STAY, NEVER, False  # of other values, so it is undone
    # The values no longer allow it. A superseded Job may be undoing it just now.
    HANDOVER_STRANDED = Stage.WORKING, GuardRule.STAY, 15, False
    IN_A_CIRCLE = Stage.PLANNING, GuardRule.KEEP, NEVER, False  # the installed CSV `replaces` the planned one
    AWAITING_HANDOVER = Stage.WORKING, GuardRule.STAY, NEVER, False  # a neighbour's

    # With no guard, silence is the only sign that OLM finds nothing newer, and a busy OLM is silent too.
    NO_OFFER = Stage.DEAD_END, GuardRule.REST, 20, True
    # In these three the whole namespace cannot resolve, as a guard's lower bound is unsatisfied.
    NO_PATH = Stage.DEAD_END, GuardRule.KEEP, 6, True  # nothing follows the installed version in that range
    CONFLICT = Stage.CONFLICT, GuardRule.KEEP, 6, True  # another operator or a dependency is in the way
    # No path, and something keeps a handover from beginning.
    REINSTALL_BLOCKED = Stage.CONFLICT, GuardRule.KEEP, 6, True

    STUCK = Stage.WORKING, GuardRule.STAY, NEVER, True  # on a problem that may pass
    NOT_IN_CATALOG = Stage.WORKING, GuardRule.STAY, NEVER, True  # the same, but the preset waits less
    REFUSED = Stage.WORKING, GuardRule.STAY, 0, True  # waiting cannot help
    # A rotated token reaches the pod within a minute or so.
    LOCKED_OUT = Stage.WORKING, GuardRule.REST, 90, True
    # The Job is. A new one's permissions may be a moment late.
    SUPERSEDED = Stage.WORKING, GuardRule.REST, 5, True


class Notice(NamedTuple):
    reason: str  # a Reason, or one that only the command line has
    message: str

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}" if self.reason else self.message


class State(NamedTuple):
    phase: Phase
    reason: Reason
    message: str
    subject: str = ""  # the plan or the CSV that it is about
    warnings: tuple[Notice, ...] = ()

    @property
    def is_problem(self) -> bool:
        return self.reason not in ROUTINE and self.phase.stage is not Stage.DONE

    @property
    def under_way(self) -> bool:
        """OLM is unpacking, installing, or working out the next hop."""
        is_working = self.phase.stage is not Stage.UNSTARTED or self.reason is Reason.UNPACKING
        return self.phase.stage is Stage.HANDOVER or (is_working and self.reason in ROUTINE)

    @property
    def pin_approved(self) -> bool:
        return self.phase.stage in (Stage.APPROVED, Stage.DONE)

    @property
    def full_message(self) -> str:
        return " ".join([self.message, *(f"{WARNING_LEAD}{each}" for each in self.warnings)])


def stuck(reason: Reason, message: str) -> State:
    return State(Phase.STUCK, reason, message)


def refused(reason: Reason, message: str) -> State:
    return State(Phase.REFUSED, reason, message)


def olm_says(message: str, foreseen: bool = False) -> str:
    """OLM's own words as a sentence to append, cut so that ours fit in a termination message too."""
    if len(message) > 1500:
        message = message[:1500] + "..."
    return f' OLM {"would say" if foreseen else "says"}: "{message}".' if message else ""
