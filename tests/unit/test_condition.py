"""The stored `Pinned` condition is read into fields, and written back unchanged."""

import pytest

from operators_installer.olm import parse
from operators_installer.olm.condition import read_pinned


@pytest.mark.parametrize(
    ("message", "pin", "is_drift", "warnings"),
    [
        ("a.v1: It runs.", "a.v1", False, []),
        ("a.v1: Drift: the pin is a.v1, and nothing is installed.", "a.v1", True, []),
        ('a.v1: OLM says: "Drift: PinChanged\nagain".', "a.v1", False, []),
        ("a.v1: It runs. Warning, PinChanged: So. Warning, Old: So.", "a.v1", False, ["PinChanged", "Old"]),
        ("It names no pin: none.", "", False, []),
    ],
)
def test_message_is_read_into_fields(message, pin, is_drift, warnings):
    stored = {
        "type": "Pinned",
        "status": "True",
        "reason": "R",
        "message": message,
        "lastTransitionTime": "T",
    }
    condition = read_pinned(parse.subscription({"status": {"conditions": [stored]}}))
    assert (condition.pin, condition.is_drift, condition.warning_reasons) == (pin, is_drift, warnings)
    assert condition.as_json() == stored


def test_missing_condition_has_empty_fields():
    assert set(read_pinned(parse.subscription({}))) == set(read_pinned(None)) == {""}
