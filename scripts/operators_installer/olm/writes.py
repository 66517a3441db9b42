"""What the approver can do, as typed values, and each of them as API requests."""

from __future__ import annotations

import json
from typing import NamedTuple, Union

from operators_installer.kube.resources import Json, Write, annotate, delete
from operators_installer.olm import names
from operators_installer.olm.handover import HandoverAction
from operators_installer.olm.model import Csv, Guard, Plan, Subscription
from operators_installer.olm.resources import CSVS, PLANS, SUBSCRIPTIONS

_INSTALL_MODES = ("OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces")
# OLM sets these again if they still hold.
_OF_THE_PLAN = ("InstallPlanPending", "InstallPlanFailed", "InstallPlanMissing")
_OF_THE_RESOLUTION = ("ResolutionFailed", "BundleUnpacking")


class Approve(NamedTuple):
    plan: Plan
    pins: tuple[str, ...] = ()  # of the release's operators that it moves
    release: str = ""  # NAMESPACE/NAME
    run: str = ""
    origins: tuple[str, ...] = ()  # of the handovers that it carries out

    def writes(self) -> list[Write]:
        record = {names.APPROVED_BY: self.release, names.RUN: self.run, names.PIN: ",".join(self.pins)}
        record.update({names.HANDOVER_FROM: ",".join(self.origins)} if self.origins else {})
        # The version as a precondition, so that only what was judged is approved.
        metadata = {"resourceVersion": self.plan.resource_version, "annotations": record}
        return [Write("patch", PLANS, self.plan.name, {"metadata": metadata, "spec": {"approved": True}})]


class Replan(NamedTuple):
    """Deleting a plan resets every Subscription that waits for it."""

    plans: tuple[Plan, ...]

    def writes(self) -> list[Write]:
        # The version as a precondition, so that a plan which somebody approved meanwhile is kept.
        return [delete(PLANS, plan.name, resourceVersion=plan.resource_version) for plan in self.plans]


class Reset(NamedTuple):
    """Points the status at one CSV, or at none. OLM then resolves, and its next plan supersedes the last."""

    subscription: Subscription
    csv: str | None

    def writes(self) -> list[Write]:
        subscription = self.subscription
        status: Json = {"installedCSV": self.csv, "currentCSV": self.csv, "state": None}
        # Given no reference, OLM would point a generated Subscription back at the plan that made it.
        if names.GENERATED_BY in subscription.annotations:
            status["conditions"] = _without(subscription, *_OF_THE_RESOLUTION)
        else:
            conditions = _without(subscription, *_OF_THE_PLAN, *_OF_THE_RESOLUTION)
            status.update(installPlanRef=None, installplan=None, conditions=conditions)
        return [_set_status(subscription, status)]


class Recheck(NamedTuple):
    """Takes OLM's failure away. If it comes back, it is from a resolution that began after the first."""

    subscription: Subscription
    question: str  # tells a later pod what has been asked already

    def writes(self) -> list[Write]:
        note = {"type": names.RECHECKED, "status": "True", "message": self.question}
        conditions = [*_without(self.subscription, *_OF_THE_RESOLUTION, names.RECHECKED), note]
        return [_set_status(self.subscription, {"conditions": conditions})]


class Adopt(Reset):
    """The same write, for a CSV that runs without a Subscription."""


class Wake(NamedTuple):
    """Any change to a Subscription makes OLM resolve its namespace."""

    subscription: Subscription
    guard_is_gone: bool = False

    def writes(self) -> list[Write]:
        was_owed = self.subscription.annotations.get(names.WAKE, "").endswith(names.REMOVING_GUARD)
        return [_touch(self.subscription, one_more_is_owed=was_owed and not self.guard_is_gone)]


class Declare(NamedTuple):
    """States a pin on a Subscription that the chart does not render, for other releases to honour."""

    subscription: Subscription
    annotations: dict[str, str | None]

    def writes(self) -> list[Write]:
        return [annotate(SUBSCRIPTIONS, self.subscription.name, self.annotations)]


class SetGuard(NamedTuple):
    subscription: Subscription
    existing: Csv | None
    guard: Guard
    version_range: str

    @property
    def is_lift(self) -> bool:
        return self.version_range.startswith(">")

    def writes(self) -> list[Write]:
        subscription, existing = self.subscription, self.existing
        name = names.guard_name(subscription.key)
        metadata: Json = {
            "annotations": {
                names.PROPERTIES: _requirement(subscription.package, self.version_range),
                names.GUARD_PIN: self.guard.pin,
                names.GUARD_CEILING: self.guard.ceiling,
            }
        }
        # Only when it changes: on OpenShift that takes the right to delete the guard.
        if not (existing and existing.guard and existing.guard.owner_uid == subscription.uid):
            owner = {"apiVersion": SUBSCRIPTIONS.api_version, "kind": "Subscription"}
            metadata["ownerReferences"] = [{**owner, "name": subscription.name, "uid": subscription.uid}]
        if existing:
            metadata["resourceVersion"] = existing.resource_version
            return [Write("patch", CSVS, name, {"metadata": metadata})]
        return [Write("create", CSVS, name, _guard_manifest(name, subscription.package, metadata))]


class RestGuard(NamedTuple):
    """Takes a guard's lower bound away. It needs no fresh read, so a pod can do it on its way out."""

    subscription: Subscription
    pin: str
    version_range: str

    def writes(self) -> list[Write]:
        def path(annotation: str) -> str:
            return "/metadata/annotations/" + annotation.replace("/", "~1")

        requirement = _requirement(self.subscription.package, self.version_range)
        patch: list[Json] = [
            # A later revision may own the guard by now.
            {"op": "test", "path": path(names.GUARD_PIN), "value": self.pin},
            {"op": "replace", "path": path(names.PROPERTIES), "value": requirement},
        ]
        return [Write("patch", CSVS, names.guard_name(self.subscription.key), patch)]


class RemoveGuard(NamedTuple):
    subscription: Subscription
    guard: Csv

    def writes(self) -> list[Write]:
        note = _touch(self.subscription, one_more_is_owed=True)
        return [note, delete(CSVS, self.guard.name, uid=self.guard.uid)]


Action = Union[
    Approve, Replan, Reset, Recheck, Wake, Declare, SetGuard, RestGuard, RemoveGuard, HandoverAction
]


def _without(subscription: Subscription, *kinds: str) -> list[Json]:
    return [each for each in subscription.conditions if each.get("type") not in kinds]


def _set_status(subscription: Subscription, status: Json) -> Write:
    body = {"metadata": {"resourceVersion": subscription.resource_version}, "status": status}
    return Write("patch", SUBSCRIPTIONS, subscription.name, body, "status")


def _touch(subscription: Subscription, one_more_is_owed: bool) -> Write:
    value = subscription.resource_version + (names.REMOVING_GUARD if one_more_is_owed else "")
    return annotate(SUBSCRIPTIONS, subscription.name, {names.WAKE: value})


def _requirement(package: str, version_range: str) -> str:
    value = {"packageName": package, "versionRange": version_range}
    return json.dumps({"properties": [{"type": "olm.package.required", "value": value}]})


def _guard_manifest(name: str, package: str, metadata: Json) -> Json:
    labels = {names.GUARD_LABEL: "true", "app.kubernetes.io/managed-by": names.PRODUCT}
    return {
        "apiVersion": CSVS.api_version,
        "kind": "ClusterServiceVersion",
        "metadata": {"name": name, "labels": labels, **metadata},
        "spec": {
            "displayName": f"Version guard for {package}",
            "description": f"Runs nothing. Keeps OLM from upgrading {package} past its pin (holdAtPin).",
            "provider": {"name": names.PRODUCT},
            "version": "0.0.0",
            "installModes": [{"type": mode, "supported": True} for mode in _INSTALL_MODES],
            "install": {"strategy": "deployment", "spec": {"deployments": []}},
        },
    }
