"""When a CSV that OLM calls Succeeded counts as running."""

import json

import pytest

from operators_installer.decision.assess.state import assess
from operators_installer.olm.config import digests
from operators_installer.olm.deployments import deployment
from operators_installer.olm.parse import group
from tests.unit.objects import csv, pin, plan, snapshot, subscription

MODE = {"name": "MODE", "value": "good"}
ROLLED_OUT = {"observedGeneration": 2, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1}
OF_OLM = {"f:metadata": {"f:labels": {"f:olm.deployment-spec-hash": {}}}}


def template(**container):
    return {"template": {"spec": {"containers": [{"name": "operator", **container}]}}}


def sets_variable(manager, name):
    variables = {"f:env": {".": {}, "k:" + json.dumps({"name": name}): {}}}
    pod = {"f:containers": {'k:{"name":"operator"}': variables}}
    fields = {"f:spec": {"f:template": {"f:spec": pod}}, **(OF_OLM if manager == "olm" else {})}
    return {"manager": manager, "fieldsV1": fields}


def state_of(config=None, container=None, managers=(), spec=None, status=None, wanted=None, **objects):
    ours, pinned = subscription("demo", "1.1.0", "1.1.0"), objects.get("pinned") or csv("demo", "1.1.0")
    ours["spec"]["config"] = config
    pinned["spec"]["install"] = {
        "spec": {"deployments": [{"name": "demo", "spec": template() | (wanted or {})}]}
    }
    metadata = {
        "name": "demo",
        "generation": 2,
        "labels": {"olm.owner": "demo.v1.1.0"},
        "managedFields": list(managers),
    }
    found = {
        "metadata": metadata,
        "spec": template(**container or {}) | (spec or {}),
        "status": ROLLED_OUT | (status or {}),
    }
    namespace = snapshot([ours], objects.get("plans", ()), [pinned, *objects.get("csvs", ())])
    namespace = namespace._replace(
        deployments=(deployment(found),), new_csvs=objects.get("new_csvs", frozenset())
    )
    return assess(namespace, pin("1.1.0", config=tuple(digests(objects.get("values", config) or {}).items())))


CASES = {
    "all is well": ({}, "Installed"),
    "scaled to 0": ({"spec": {"replicas": 0}}, "DeploymentChanged"),
    "the CSV asks for no pod": ({"spec": {"replicas": 0}, "wanted": {"replicas": 0}}, "Installed"),
    "paused": ({"spec": {"paused": True}, "status": {"updatedReplicas": 0}}, "DeploymentChanged"),
    "paused, with nothing to roll out": ({"spec": {"paused": True}}, "Installed"),
    "a change is unseen": ({"status": {"observedGeneration": 1}}, "RollingOut"),
    "an old pod is left": ({"status": {"replicas": 2}}, "RollingOut"),
    "no pod is ready": ({"status": {"readyReplicas": 0}}, "RollingOut"),
    "a variable is missing": ({"config": {"env": [MODE]}}, "RollingOut"),
    "it is there": (
        {"config": {"env": [MODE]}, "container": {"env": [{"name": "OTHER"}, MODE]}},
        "Installed",
    ),
    "it was to be emptied": (
        {"config": {"env": [MODE | {"value": ""}]}, "container": {"env": [MODE]}},
        "RollingOut",
    ),
    "somebody changed it": (
        {
            "config": {"env": [MODE]},
            "container": {"env": [MODE | {"value": "bad"}]},
            "managers": [sets_variable("kubectl-set", "MODE")],
        },
        "DeploymentChanged",
    ),
    "OLM has yet to remove it": (
        {"container": {"env": [MODE]}, "managers": [sets_variable("olm", "MODE")]},
        "RollingOut",
    ),
    "the CSV has it too": (
        {
            "container": {"env": [MODE]},
            "managers": [sets_variable("olm", "MODE")],
            "wanted": template(env=[MODE]),
        },
        "Installed",
    ),
    "OLM adds the cluster's proxy": (
        {"container": {"env": [{"name": "NO_PROXY"}]}, "managers": [sets_variable("olm", "NO_PROXY")]},
        "Installed",
    ),
    "a webhook adds one": (
        {"container": {"env": [MODE]}, "managers": [sets_variable("olm", "OTHER")]},
        "Installed",
    ),
    "a quantity is respelled": (
        {
            "config": {"resources": {"limits": {"memory": "1.5Gi"}}},
            "container": {"resources": {"limits": {"memory": "1536Mi"}}},
        },
        "Installed",
    ),
    "an older OLM ignores it": (
        {"config": {"envFrom": [{"prefix": "A"}], "annotations": {"a": "b"}}},
        "Installed",
    ),
    "it clears the affinity": ({"config": {"affinity": {}}}, "Installed"),
    "it clears a part of it": ({"config": {"affinity": {"nodeAffinity": {}}}}, "Installed"),
    "an older API drops it": ({"values": {"annotations": {"a": "b"}}}, "Installed"),
    "a client has added what is empty": ({"config": {"resources": {}, "env": []}, "values": {}}, "Installed"),
    "the values lack it": (
        {"config": {"env": [MODE]}, "container": {"env": [MODE]}, "values": {}},
        "PinChanged",
    ),
    "an empty selector counts": ({"values": {"nodeSelector": {"infra": ""}}}, "PinChanged"),
}


@pytest.mark.parametrize(("case", "reason"), CASES.values(), ids=CASES)
def test_deployment_and_config(case, reason):
    state = state_of(**case)
    assert state.reason == reason
    assert "good" not in state.message
    assert "bad" not in state.message


@pytest.mark.parametrize(
    ("phase", "step", "reason"),
    [
        ("Installing", "Unknown", "PlanApproved"),
        ("Failed", "Unknown", "PlanFailed"),
        ("Failed", "Present", "Installed"),  # on a neighbour's step
    ],
)
def test_own_steps_of_the_newest_approved_plan_must_be_done(phase, step, reason):
    older, newest = (
        plan(csv("demo", "1.1.0"), generation=each, approved=True, phase="Failed") for each in (1, 2)
    )
    newest["status"]["phase"], newest["status"]["plan"][0]["status"] = phase, "Created"
    crd = {"kind": "CustomResourceDefinition", "name": "widgets.example.test"}
    newest["status"]["plan"].append({"resolving": "demo.v1.1.0", "resource": crd, "status": step})
    assert state_of(plans=[older, newest]).reason == reason


@pytest.mark.parametrize(
    ("status", "case", "reason"),
    [
        ({}, {"csvs": [csv("demo", "1.0.0", "Deleting")]}, "RollingOut"),
        ({}, {"new_csvs": {"uid-demo-1.1.0"}}, "RollingOut"),
        ({}, {}, "Installed"),
        ({"certsLastUpdated": "2026-01-01T00:00:00Z"}, {"new_csvs": {"uid-demo-1.1.0"}}, "Installed"),
    ],
    ids=["the old CSV is there", "it has just gone", "the certificate has outlived it", "it has its own"],
)
def test_upgrade_with_a_webhook_waits_for_its_own_certificate(status, case, reason):
    pinned = csv("demo", "1.1.0", replaces="1.0.0", **status)
    pinned["spec"]["webhookdefinitions"] = [{"type": "ValidatingAdmissionWebhook"}]
    assert state_of(pinned=pinned, **case).reason == reason


@pytest.mark.parametrize("quoted", ['pass"word', r'"pass\"word"', 'Invalid value: "an earlier word"'])
def test_what_olm_quotes_of_a_config_is_hidden(quoted):
    failed = csv(
        "demo", "1.1.0", "Failed", reason="InstallComponentFailed", message=f"spec: {quoted}: is wrong"
    )
    message = state_of({"env": [{"name": "SECRET", "value": 'pass"word'}]}, pinned=failed).message
    assert "(hidden): is wrong" in message
    assert "word" not in message


@pytest.mark.parametrize(
    ("watched", "wanted", "reason"),
    [
        ("a,b", ("b", "a"), "Installed"),
        ("", (), "Installed"),
        ("a,b", ("a",), "PinChanged"),
        ("", ("a",), "PinChanged"),
    ],
)
def test_an_operator_that_watches_other_namespaces_than_the_values_say_is_no_success(watched, wanted, reason):
    pinned = csv("demo", "1.1.0")
    pinned["metadata"].setdefault("annotations", {})["olm.targetNamespaces"] = watched
    live = group(
        {"metadata": {"name": "group"}, "spec": {"targetNamespaces": list(filter(None, watched.split(",")))}}
    )
    namespace = snapshot([subscription("demo", "1.1.0", "1.1.0")], (), [pinned])._replace(groups=(live,))
    assert assess(namespace, pin("1.1.0", targets=wanted)).reason == reason
