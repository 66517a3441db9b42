"""The `Pinned` condition of a Subscription. It is stored in clusters, so its format must stay readable.

OLM keeps only a condition's standard fields, so the message carries the rest, as
`PIN: [Drift: ]TEXT[ Warning, REASON: TEXT]...`.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.model import Subscription

DRIFT_LEAD = "Drift: "
WARNING_LEAD = "Warning, "


class PinnedCondition(NamedTuple):
    status: str  # True, False or Unknown. Empty where the Subscription has no such condition.
    reason: str
    pin: str
    text: str
    since: str = ""  # a timestamp, which stays while the status does

    @property
    def message(self) -> str:
        return f"{self.pin}: {self.text}" if self.pin else self.text

    @property
    def is_drift(self) -> bool:
        """True if a check wrote it."""
        return self.text.startswith(DRIFT_LEAD)

    @property
    def warning_reasons(self) -> list[str]:
        return re.findall(rf" {WARNING_LEAD}(\w+): ", self.text)

    def as_json(self) -> Json:
        return {
            "type": names.CONDITION,
            "status": self.status,
            "reason": self.reason,
            "message": self.message,
            "lastTransitionTime": self.since,
        }


def read_pinned(subscription: Subscription | None) -> PinnedCondition:
    """Its `Pinned` condition, with every field empty if it has none."""
    stored = subscription.condition(names.CONDITION) if subscription else {}
    message = text(stored, "message")
    about = re.fullmatch(r"(\S+): (.*)", message, re.DOTALL)
    pin, rest = about.groups() if about else ("", message)
    return PinnedCondition(
        text(stored, "status"), text(stored, "reason"), pin, rest, text(stored, "lastTransitionTime")
    )
