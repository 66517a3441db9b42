"""Which proposals are due. The Job and the dry run each pass in their own time."""

from __future__ import annotations

import math
from collections import Counter

from operators_installer.decision.act.proposal import Key, Proposal
from operators_installer.decision.pacing import Cause
from operators_installer.olm.writes import Approve

_ON_SILENCE = (Cause.OLM_IS_QUIET, Cause.OLM_MISSED_THE_GUARD)
_RETRYING_A_PLAN = (Cause.PLAN_FAILED, Cause.FAILED_PLAN_MUST_STAY)


class Schedule:
    """Its counters only bound one pod's repairs. A new pod needs none of them."""

    def __init__(self) -> None:
        self.proposals: list[Proposal] = []
        self._since: dict[Key, float] = {}
        self._tries: Counter[Key] = Counter()
        self._last_made: dict[Key, float] = {}
        self._postponed: dict[Key, float] = {}
        self._olm_lag = 0.0

    def propose(self, proposals: list[Proposal], now: float, olm_lag: float) -> None:
        """`olm_lag` is how much longer than usual OLM takes over this namespace."""
        self.proposals, self._olm_lag = proposals, olm_lag
        self._since = {each.key: self._since.get(each.key, now) for each in proposals}
        self._postponed = {key: until for key, until in self._postponed.items() if key in self._since}

    def note_made(self, proposal: Proposal, now: float) -> None:
        self._tries[proposal.key] += 1
        self._last_made[proposal.key] = now

    def postpone(self, proposal: Proposal, until: float) -> None:
        self._postponed[proposal.key] = until

    def forget_tries(self) -> None:
        self._tries.clear()

    def wants(self, subscription: str) -> bool:
        return any(each.subscription == subscription for each in self.proposals)

    def will_retry_plan(self, subscription: str) -> bool:
        retries = (each for each in self.proposals if each.cause in _RETRYING_A_PLAN)
        return any(each.subscription == subscription and self._has_tries_left(each) for each in retries)

    def next_due(self, olm_worked_at: float) -> float:
        return min((self._due_at(each, olm_worked_at) for each in self.proposals), default=math.inf)

    def due(self, now: float, olm_worked_at: float) -> list[Proposal]:
        """All of the first kind. Only one plan, though: approving it changes what the others would do."""
        due = [each for each in self.proposals if self._due_at(each, olm_worked_at) <= now]
        if due and isinstance(first := due[0].action, Approve):
            approving = (
                each for each in due if isinstance(each.action, Approve) and each.action.plan == first.plan
            )
            return [each._replace(action=first) for each in approving]
        by_key = {each.key: each for each in reversed(due) if type(each.action) is type(due[0].action)}
        return list(by_key.values())[::-1]

    def _has_tries_left(self, proposal: Proposal) -> bool:
        return self._tries[proposal.key] < proposal.cause.pace.limit

    def _due_at(self, proposal: Proposal, olm_worked_at: float) -> float:
        if not self._has_tries_left(proposal):
            return math.inf
        key, delay = proposal.key, proposal.cause.pace.delay
        # OLM is not quiet while it works for the Job's other operators, and a wake lengthens its queue.
        busy_until = -math.inf
        if proposal.cause in _ON_SILENCE:
            busy_until = max(olm_worked_at, self._since[key]) + self._olm_lag
        return max(
            busy_until + delay,
            self._since[key] + delay * (self._tries[key] + 1),
            self._last_made.get(key, -math.inf) + delay,
            self._postponed.get(key, -math.inf),
        )
