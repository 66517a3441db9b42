"""An action, with why and for whom."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.decision.pacing import Cause
from operators_installer.olm.writes import Action, Wake

Key = tuple[Cause, str]
_ABOUT_ONE_OPERATOR = (Cause.GUARD_IS_GONE, Cause.VERDICT_NEEDS_A_CHECK)


class Proposal(NamedTuple):
    cause: Cause
    subscription: str
    action: Action
    message: str  # for the log and the Event
    wakes: bool = True  # OLM must be told afterwards; once is enough for any number of actions

    @property
    def key(self) -> Key:
        """What delays and limits count by. Most wakes serve the whole namespace."""
        is_shared = isinstance(self.action, Wake) and self.cause not in _ABOUT_ONE_OPERATOR
        return self.cause, "" if is_shared else self.subscription
