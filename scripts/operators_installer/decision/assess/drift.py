"""Drift: between syncs, the cluster is no longer what the values say."""

from __future__ import annotations

from operators_installer.decision.namespace import Namespace
from operators_installer.decision.phases import Phase, State, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm.condition import DRIFT_LEAD
from operators_installer.olm.model import Csv


def drift_in(namespace: Namespace, subscription: str, state: State) -> State | None:
    """Takes what `assess` found, and words it for a time when no Job is at work."""
    if state.phase is Phase.RUNNING:
        return None
    ours = namespace.operators.get(subscription)
    pin = (ours.pin if ours else namespace.pins[subscription]).csv
    csvs = ours.csvs if ours else namespace.csvs_of(subscription)
    if state.phase is Phase.NO_SUBSCRIPTION:
        state = state._replace(message="Its Subscription is gone.")
    elif state.phase is Phase.TO_DOWNGRADE:
        message = "That is newer than the pin. With `allowDowngrade`, the next sync goes back to the pin."
        state = refused(Reason.VERSION_MISMATCH, message)
    elif state.phase is Phase.TO_GO_BACK:
        state = stuck(Reason.CSV_FAILED, "It does not run. The next sync goes back from it.")
    elif state.phase is Phase.INSTALLING_PIN and state.reason in (Reason.INSTALLING, Reason.CSV_FAILED):
        # OLM takes a broken CSV round its phases, and each check would report the next one as news.
        message = "It does not run. Its CSV's status, and the operator's pods, tell why."
        state = stuck(Reason.CSV_FAILED, message)
    return state._replace(
        message=f"{drift_summary(pin, next(iter(csvs), None))} {state.message}", warnings=()
    )


def drift_summary(pin: str, installed: Csv | None) -> str:
    return f"{DRIFT_LEAD}the pin is {pin}, and {installed.name if installed else 'nothing'} is installed."
