"""What a handover stores, and its writes. docs/architecture.md tells how they fit together."""

from __future__ import annotations

import json
from enum import Enum
from typing import NamedTuple, Union

from operators_installer.kube.fields import embedded, objects
from operators_installer.kube.resources import Json, Write, delete
from operators_installer.olm import names
from operators_installer.olm.edges import edge_patch
from operators_installer.olm.model import Csv, Plan, PlannedCsv, Subscription
from operators_installer.olm.resources import CSVS, PLANS, SUBSCRIPTIONS


class Way(Enum):
    DOWN = "down"
    UP = "up"
    BACK = "back"  # to a CSV that is still there, as its successor never came to run


class Handover(NamedTuple):
    """It is all on the second Subscription, which has OLM plan the target."""

    subscription: Subscription

    @property
    def target(self) -> str:
        return self.subscription.starting_csv

    @property
    def origin(self) -> str:
        return self.subscription.annotations[names.HANDOVER_FROM]

    @property
    def way(self) -> Way:
        stated = self.subscription.annotations.get(names.HANDOVER_WAY)
        return next((each for each in Way if each.value == stated), Way.DOWN)

    @property
    def run(self) -> str:
        return self.subscription.annotations.get(names.HANDOVER_RUN, "")

    @property
    def origin_ran(self) -> bool:
        return names.ORIGIN_RAN in self.subscription.annotations

    @property
    def origin_replaces(self) -> str:
        return self.subscription.annotations.get(names.ORIGIN_REPLACES, "")


class Begin(NamedTuple):
    subscription: Subscription  # the operator's own
    way: Way
    origin: Csv
    target: str
    channel: str
    run: str

    @property
    def manifest(self) -> Json:
        own = self.subscription
        annotations = {
            names.HANDOVER_FROM: self.origin.name,
            names.HANDOVER_WAY: self.way.value,
            names.HANDOVER_RUN: self.run,
            names.ORIGIN_RAN: "true" if self.origin.running else "",
            names.ORIGIN_REPLACES: self.origin.replaces,
        }
        spec = {
            "name": own.package,
            "channel": self.channel,
            "source": own.source,
            "sourceNamespace": own.source_namespace,
            "installPlanApproval": "Manual",
            "startingCSV": self.target,
            "config": own.config,
        }
        identity = {"apiVersion": SUBSCRIPTIONS.api_version, "kind": "Subscription"}
        # No label is copied: by those, Argo CD and Helm would take it for theirs.
        metadata = {
            "name": own.key + names.HANDOVER_SUFFIX,
            "labels": {"app.kubernetes.io/managed-by": names.PRODUCT},
            "annotations": _those_set(annotations),
            "ownerReferences": [{**identity, "name": own.name, "uid": own.uid}],
        }
        return {**identity, "metadata": metadata, "spec": _those_set(spec)}

    def writes(self) -> list[Write]:
        return [Write("create", SUBSCRIPTIONS, self.subscription.key + names.HANDOVER_SUFFIX, self.manifest)]


class Hide(NamedTuple):
    """With no properties the resolver knows a CSV by its name alone, and lets another have its package."""

    csvs: tuple[Csv, ...]

    def writes(self) -> list[Write]:
        return [
            _annotate(csv, {names.PROPERTIES: _bare(csv.properties), names.HIDDEN_PROPERTIES: csv.properties})
            for csv in self.csvs
        ]


class Reveal(NamedTuple):
    csvs: tuple[Csv, ...]

    def writes(self) -> list[Write]:
        # An empty annotation would stop the namespace.
        return [
            _annotate(csv, {names.PROPERTIES: csv.properties or None, names.HIDDEN_PROPERTIES: None})
            for csv in self.csvs
        ]


class SetReplaces(NamedTuple):
    csv: Csv
    replaces: str

    def writes(self) -> list[Write]:
        body = {"metadata": {"uid": self.csv.uid}, "spec": {"replaces": self.replaces or None}}
        return [Write("patch", CSVS, self.csv.name, body)]


class WriteEdge(NamedTuple):
    plan: Plan
    csv: PlannedCsv
    replaces: str

    def writes(self) -> list[Write]:
        unchanged = {"op": "add", "path": "/metadata/resourceVersion", "value": self.plan.resource_version}
        patch = [unchanged, *edge_patch(self.csv.edge_places, self.replaces)]
        return [Write("patch", PLANS, self.plan.name, patch, "status")]


class Expect(NamedTuple):
    """Points one of the two Subscriptions at the plan.

    While they name different plans, OLM relabels both without a pause, and no other write to one lands.
    And OLM finds a CSV's `config` through `installedCSV`, which it may write only after the first rollout.
    """

    subscription: Subscription
    plan: Plan
    target: str
    installed: str

    def writes(self) -> list[Write]:
        plan = {"apiVersion": PLANS.api_version, "kind": "InstallPlan", "name": self.plan.name}
        status = {
            "installPlanRef": {**plan, "namespace": self.subscription.namespace, "uid": self.plan.uid},
            "installplan": {**plan, "uuid": self.plan.uid},
            "currentCSV": self.target,
            "installedCSV": self.installed,
            "state": "UpgradePending",
        }
        body = {"metadata": {"resourceVersion": self.subscription.resource_version}, "status": status}
        return [Write("patch", SUBSCRIPTIONS, self.subscription.name, body, "status")]


class Revive(NamedTuple):
    """Nothing in OLM leads out of the phase Replacing."""

    csv: Csv

    def writes(self) -> list[Write]:
        status = {"phase": "Pending", "reason": "NeedsReinstall", "message": "its successor is given up"}
        return [Write("patch", CSVS, self.csv.name, {"status": status}, "status")]


class Retire(NamedTuple):
    """Deletes a CSV alone. Its Deployments and bundled objects stay, for the CSV that replaces it."""

    csv: Csv

    def writes(self) -> list[Write]:
        options = {"preconditions": {"uid": self.csv.uid}, "propagationPolicy": "Orphan"}
        return [Write("delete", CSVS, self.csv.name, options)]


class End(NamedTuple):
    handover: Handover

    def writes(self) -> list[Write]:
        second = self.handover.subscription
        return [delete(SUBSCRIPTIONS, second.name, uid=second.uid)]


HandoverAction = Union[Begin, Hide, Reveal, SetReplaces, WriteEdge, Expect, Revive, Retire, End]


def _those_set(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}


def _annotate(csv: Csv, annotations: dict[str, str | None]) -> Write:
    return Write("patch", CSVS, csv.name, {"metadata": {"uid": csv.uid, "annotations": annotations}})


def _bare(properties: str) -> str:
    """OpenShift reads this one there, to hold back its own upgrade."""
    listed = objects(embedded(properties), "properties")
    return json.dumps(
        {"properties": [each for each in listed if each.get("type") == "olm.maxOpenShiftVersion"]}
    )
