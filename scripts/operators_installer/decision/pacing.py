"""When the approver acts, and how often. All times are seconds."""

from __future__ import annotations

from enum import Enum, unique
from typing import NamedTuple

from operators_installer.decision.reasons import Reason


class Pace(NamedTuple):
    reason: Reason  # of the log line and the Event
    delay: float  # for which the cause must have stood; it grows with each try
    limit: int  # tries on one object, in one pod, between two steps of progress
    why: str


# Each resolution writes back the statuses that it began with, and after a deleted plan OLM may resolve
# for half a minute without a pause.
_OVERWRITTEN = 20


@unique
class Cause(Enum):
    """Why the approver would act. Of those that are due, it takes the kind that comes first here."""

    PIN_IS_UNDECLARED = Pace(Reason.PIN_RECORDED, 0, 5, "other releases must know it before anything moves")

    GUARD_IS_OFF_RANGE = Pace(Reason.GUARD_SET, 0, 20, "another release's approver may race us")
    GUARD_IS_UNWANTED = Pace(Reason.GUARD_REMOVED, 0, 5, "it would hold OLM back")
    BOUND_IS_LEFT_OVER = Pace(Reason.GUARD_SET, 0, 3, "few tries, as a later revision may want it")
    BOUND_IS_ABANDONED = Pace(Reason.GUARD_SET, 12, 3, "its own approver would have given up by now")

    HANDOVER_IS_OFF = Pace(Reason.HANDOVER_UNDONE, 0, 40, "it keeps the namespace from resolving")
    UNDO_IS_COMPLETE = Pace(Reason.HANDOVER_UNDONE, 2, 20, "a resolution under way may yet make a plan")
    CSV_IS_TOO_NEW = Pace(Reason.HANDOVER_BEGUN, 0, 9, "the values ask for it")
    UPGRADE_IS_UNWANTED = Pace(Reason.HANDOVER_BEGUN, 3, 9, "it may be about to start")
    UPGRADE_HANGS = Pace(Reason.HANDOVER_BEGUN, 30, 9, "it may only be slow, and the pin lies beyond it")
    NO_UPGRADE_EXISTS = Pace(Reason.HANDOVER_BEGUN, 6, 5, "the proof must outlast a second resolution")
    HANDOVER_CAN_GO_ON = Pace(Reason.HANDOVER_STEP, 0, 80, "each step waits only for the one before")
    HANDOVER_IS_COMPLETE = Pace(Reason.HANDOVER_STEP, 1, 9, "OLM's own cache must have seen the last step")
    EDGE_IS_LEFT_OVER = Pace(Reason.HANDOVER_STEP, 2, 5, "by it, OLM leaves the deleted CSV's webhooks on")
    CSV_IS_GIVEN_UP = Pace(Reason.CSV_REMOVED, 0, 5, "its predecessor is ready to take over")
    CSV_IS_IN_THE_WAY = Pace(Reason.CSV_REMOVED, 10, 5, "it may only be restarting")
    CSV_IS_ORPHANED = Pace(Reason.CSV_ADOPTED, 1, _OVERWRITTEN, "OLM writes a new status first")
    CSV_IS_UNRECORDED = Pace(Reason.CSV_ADOPTED, 15, _OVERWRITTEN, "OLM nearly always records it")

    PLAN_IS_OLD = Pace(Reason.PLAN_REPLACED, 0.1, _OVERWRITTEN, "its age is a fact; a reset supersedes it")
    PLAN_IS_SUPERSEDED = Pace(Reason.PLAN_REPLACED, 0, 5, "nothing waits for it")
    PLAN_MAY_BE_NAMED = Pace(Reason.PLAN_REPLACED, 5, 5, "OLM has yet to record its successor")
    PLAN_IS_STALE = Pace(Reason.PLAN_REPLACED, 0.5, 5, "plans, CSVs and statuses change one by one")
    PLAN_FAILED = Pace(Reason.PLAN_REPLACED, 0, 2, "a third plan would fail as well")
    PLAN_MUST_STAY = Pace(Reason.PLAN_REPLACED, 1, _OVERWRITTEN, "a reset supersedes it")
    FAILED_PLAN_MUST_STAY = Pace(Reason.SUBSCRIPTION_RESET, 0, 5, "the next plan may fail as well")
    STATUS_IS_OUTDATED = Pace(Reason.SUBSCRIPTION_RESET, 1, _OVERWRITTEN, "we removed what it names")
    STATUS_LEADS_NOWHERE = Pace(Reason.SUBSCRIPTION_RESET, 3, _OVERWRITTEN, "its plan may be on the way")

    PLAN_IS_GOOD = Pace(Reason.PLAN_APPROVED, 0, 5, "nothing is gained by waiting")
    PLAN_LACKS_OTHERS = Pace(Reason.PLAN_APPROVED, 5, 5, "OLM's next plan may have them all")
    PLAN_HAS_ITS_EDGE = Pace(Reason.PLAN_APPROVED, 2, 5, "a CSV that OLM is still at would lose its `config`")
    PLAN_LEAVES_A_BROKEN_CSV = Pace(Reason.PLAN_APPROVED, 30, 5, "that may only be slow to start")
    PLAN_IS_UNCONFIRMED = Pace(Reason.PLAN_APPROVED, 8, 5, "an unreadable catalog may come back")

    GUARD_IS_GONE = Pace(Reason.OLM_WOKEN, 0.5, 5, "OLM's own cache must have seen it go")
    OLM_WILL_NOT_GO_ON = Pace(Reason.OLM_WOKEN, 1, 5, "after a reset or a hop it seldom does unasked")
    OLM_CHOOSES_AT_RANDOM = Pace(Reason.OLM_WOKEN, 1, 120, "no range tells builds apart, and it mostly stays")
    FAILURE_NEEDS_A_CHECK = Pace(Reason.OLM_WOKEN, 1, 4, "it may come from a resolution that began too early")
    VERDICT_NEEDS_A_CHECK = Pace(Reason.OLM_WOKEN, 2, 1, "one more resolution before we act on it")
    OLM_MISSED_THE_GUARD = Pace(Reason.OLM_WOKEN, 3, 5, "its cache may have lagged behind the wake")
    OLM_IS_QUIET = Pace(Reason.OLM_WOKEN, 7, 5, "a first plan takes up to 5 s")

    @property
    def pace(self) -> Pace:
        return self.value


def olm_lag(guards: int) -> float:
    """How much longer OLM takes over a namespace with several guards.

    For each guard, it lists the Subscriptions whenever it looks at one of them, at five requests a second.
    """
    return 1.5 * max(guards - 1, 0)


# For how long an approver waits for an Automatic operator, while nothing moves. Then it only warns.
AUTOMATIC_BLOCKED, AUTOMATIC_IDLE, AUTOMATIC_UNDER_WAY = 3, 60, 225
# An operator in a conflict lets the others of its Job go first, well before a verifier would give up.
YIELD_AFTER = 2
# For how long operators that are handed over together may be blocked, before others take their turn.
HANDOVER_BLOCKED_FOR = 8
# The same while OLM is silent: for the first team, and for each later one.
FIRST_SILENCE, LATER_SILENCE = 45, 20
# With no deadline set, a handover is undone after this, which is within Helm's default timeout.
HANDOVER_WAIT = 225
# With hooks off, and under Argo CD, a Job can start before its Subscriptions are updated.
UPDATE_GRACE = 15
# A plan that is older when a pod first sees it counts as older than the catalog's content.
PLAN_SHELF_LIFE = 15
# A catalog's health report that is later than a plan by more than this tells of a new CatalogSource.
HEALTH_REPORT_LAG = 120
# For how long a new CSV may wait for its requirements, or for a certificate of its own. The old one stays
# if its Secret has another owner.
NEW_CSV = 60
# Under the preset: for how long a healthy catalog may lack the pin.
MISSING_PIN_WAIT = 40
# For how long a check must see drift. An operator whose pod has just been moved gets longer.
DRIFT_AFTER, RESTART_GRACE = 3, 15
# For how long after new values a scheduled check waits for their Jobs to end.
SYNC_GRACE = 1800
