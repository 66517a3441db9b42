"""Pure functions of a snapshot: `assess` tells where an operator stands, and `next_actions` what to do."""

from operators_installer.decision.actions import next_actions
from operators_installer.decision.outcome import decide, decide_as_approver, decide_as_verifier
from operators_installer.decision.reached import milestones
from operators_installer.decision.state import assess

__all__ = ["assess", "decide", "decide_as_approver", "decide_as_verifier", "milestones", "next_actions"]
