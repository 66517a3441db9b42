"""Reads `--pins`: a JSON list with one object for each of the release's operators in a namespace."""

from __future__ import annotations

from typing import Any, NamedTuple

from operators_installer.kube.fields import embedded
from operators_installer.olm import names
from operators_installer.olm.model import Pin
from operators_installer.olm.rules import RULES
from operators_installer.olm.versions import parse_version

_TYPES = {
    **dict.fromkeys(("namespace", "subscription", "name", "csv", "approves"), str),
    **dict.fromkeys(("channel", "source", "source-namespace", "config", "targets"), str),
    **dict.fromkeys((rule.name for rule in RULES), str),
    **dict.fromkeys(("foreign", "automatic", "other-job", "wait-loop", "fails-fast"), bool),
    **dict.fromkeys(("retries", "deadline", "attempt-seconds", "step-seconds"), int),
}


class BadArguments(Exception):
    """Its message names the argument and what is wrong with it."""


class WaitLimits(NamedTuple):
    """What an operator's budget is made from. A check and an Automatic operator have none."""

    wait_loop: bool  # all attempts are made in this pod
    retries: int  # attempts with the wait loop, and further pods without it
    deadline: int | None  # seconds. None is unset, and 0 is no limit.
    attempt_seconds: int  # without the wait loop: the wait while nothing happens
    step_seconds: int  # without the wait loop: the wait while OLM installs
    fails_fast: bool  # on a pin that a healthy catalog lacks


class PinEntry(NamedTuple):
    namespace: str
    pin: Pin
    is_served: bool  # if not, it is there only so that plans are judged by its values too
    limits: WaitLimits

    @property
    def label(self) -> str:
        return f"{self.namespace}/{self.pin.subscription}"


def parse_pins(document: str) -> list[PinEntry]:
    listed = embedded(document)
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise BadArguments("--pins must be a JSON list of objects")
    return [_entry(each) for each in listed]


def _entry(given: dict[str, Any]) -> PinEntry:
    for key, value in given.items():
        if type(value) is not _TYPES.get(key) or (isinstance(value, int) and value < 0):
            raise BadArguments(f"--pins cannot have {key}: {value!r}")
    limits = WaitLimits(
        wait_loop=given.get("wait-loop", False),
        retries=given.get("retries", 0),
        deadline=given.get("deadline"),
        attempt_seconds=given.get("attempt-seconds", 0),
        step_seconds=given.get("step-seconds", 0),
        fails_fast=given.get("fails-fast", False),
    )
    entry = PinEntry(given.get("namespace", ""), _pin(given), not given.get("other-job"), limits)
    if problem := _problem(entry):
        raise BadArguments(f"--pins has {problem} for {entry.label}")
    return entry


def _pin(given: dict[str, Any]) -> Pin:
    rules: dict[str, Any] = {rule.field: rule.from_text(given.get(rule.name, "")) for rule in RULES}
    return Pin(
        subscription=given.get("subscription", ""),
        name=given.get("name", ""),
        csv=given.get("csv", ""),
        manual=not given.get("automatic"),
        channel=given.get("channel"),
        source=given.get("source"),
        source_namespace=given.get("source-namespace"),
        foreign=given.get("foreign", False),
        catch_up=given.get("approves") == names.UPGRADES,
        config=_digests(given["config"]) if "config" in given else None,
        targets=tuple(filter(None, given["targets"].split(","))) if "targets" in given else None,
        **rules,
    )


def _digests(text: str) -> tuple[tuple[str, str], ...]:
    """The pairs of KEY=DIGEST,KEY=DIGEST."""
    pairs = (each.partition("=") for each in text.split(",") if each)
    return tuple((key, digest) for key, _, digest in pairs)


def _problem(entry: PinEntry) -> str:
    pin = entry.pin
    if not (entry.namespace and pin.subscription):
        return "no namespace or no subscription"
    if pin.manual and not pin.csv:
        return "no csv"
    if pin.version and parse_version(pin.version) is None:
        return f"version {pin.version!r}, which is not a semantic version,"
    return "allow-reinstall without hold-at-pin" if pin.allow_reinstall and not pin.hold else ""
