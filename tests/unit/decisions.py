"""Asks the decision what an approver asks it in one round."""

from typing import NamedTuple

from operators_installer.decision.act.actions import next_actions
from operators_installer.decision.act.proposal import Proposal
from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.phases import State


class Round(NamedTuple):
    state: State
    proposals: list[Proposal]

    @property
    def changes(self):
        """The reason that each proposal would be logged with."""
        return [each.cause.pace.reason for each in self.proposals]

    @property
    def approves(self):
        return "PlanApproved" in self.changes

    @property
    def action(self):
        """The only one."""
        (proposal,) = self.proposals
        return proposal.action


def one_round(snapshot, pin):
    namespace = Namespace(snapshot.with_pin(pin))
    state = assess_in(namespace, pin.subscription)
    return Round(state, next_actions(namespace, {pin.subscription: state}))
