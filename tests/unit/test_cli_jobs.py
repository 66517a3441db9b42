"""What `status` says of a Job that has no pod, or whose pod cannot start or end."""

import pytest

from tests.unit.test_cli_requests import FakeCluster
from tests.unit.test_cli_status import row

RUN = "0123456789"
THEN, LATER = "2026-01-01T00:00:00Z", "2026-01-01T00:01:00Z"
QUOTA = 'Error creating: pods "p" is forbidden: exceeded quota: small, requested: pods=1'
INTERNAL = "image-registry.openshift-image-registry.svc:5000/tools/python:3.12"
OUT_OF_TIME = {"conditions": [{"type": "Failed", "status": "True", "reason": "DeadlineExceeded"}]}


@pytest.fixture
def fake(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        cluster.add_group()
        cluster.add_package("demo")
        cluster.subscription = cluster.install("demo", "1.0.0", pin="1.1.0", annotations={"run": RUN})
        yield cluster


def add_job(fake, role="approver", namespace="ops", run=RUN, created=THEN, **status):
    labels = {"app.kubernetes.io/component": role}
    container = {"name": role, "args": [f"--run={run}"]}
    job = {
        "metadata": {"name": role, "uid": f"uid-{role}", "labels": labels, "creationTimestamp": created},
        "spec": {"template": {"spec": {"containers": [container]}}},
        "status": status,
    }
    fake.add("jobs", job, namespace=namespace)


def add_pod(fake, phase="Pending", spec=None, created=THEN, **status):
    metadata = {"name": "approver-x", "uid": "uid-approver-x", "creationTimestamp": created}
    metadata["ownerReferences"] = [{"uid": "uid-approver"}]
    fake.add("pods", {"metadata": metadata, "spec": spec, "status": {"phase": phase, **status}})


def add_event(fake, about, reason, message, namespace="ops", at=THEN):
    subject = {"kind": "Pod" if about.endswith("-x") else "Job", "name": about, "uid": f"uid-{about}"}
    event = {
        "metadata": {},
        "involvedObject": subject,
        "reason": reason,
        "message": message,
        "lastTimestamp": at,
    }
    fake.add("events", event, namespace=namespace)


def waiting(reason, message="", image="python"):
    return [
        {"name": "approver", "image": image, "state": {"waiting": {"reason": reason, "message": message}}}
    ]


def assert_blocked(fake, reason, *phrases):
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", reason)
    for phrase in phrases:
        assert phrase in found["message"]


def assert_no_trouble(fake):
    found = row(fake)
    assert (found["state"], found["warnings"]) == ("Progressing", [])


@pytest.mark.parametrize("status", [{}, OUT_OF_TIME])
def test_a_quota_and_the_approver_comes_first(fake, status):
    for role in "verifier", "approver":
        add_job(fake, role, **status)
        add_event(fake, role, "FailedCreate", QUOTA)
    assert_blocked(fake, "JobHasNoPod", "Job ops/approver", QUOTA, "`resources`")


def test_a_pod_that_security_rules_refuse(fake):
    add_job(fake)
    add_event(fake, "approver", "FailedCreate", 'violates PodSecurity "restricted:latest"')
    assert_blocked(fake, "JobHasNoPod", "`podSecurityContext`")


def test_a_refusal_that_a_pod_has_followed_is_over(fake):
    add_job(fake, failed=1)
    add_event(fake, "approver", "FailedCreate", QUOTA)
    add_pod(fake, "Failed", created=LATER)
    assert_no_trouble(fake)


@pytest.mark.parametrize(
    "keys",
    [
        {"run": "9999999999"},
        {"active": 1},
        {"created": "9999-01-01T00:00:00Z"},
        {"conditions": [{"type": "Complete", "status": "True"}]},
        {"conditions": [{"type": "Failed", "status": "True", "reason": "PodFailurePolicy"}]},
        OUT_OF_TIME,
    ],
)
def test_a_job_that_is_anothers_or_running_or_new_or_over(fake, keys):
    add_job(fake, **keys)
    assert_no_trouble(fake)


@pytest.mark.parametrize(
    ("image", "spec", "fix"),
    [
        ("python", {}, "Mirror the image"),
        (INTERNAL, {}, "made before OpenShift gave its account the internal registry's pull secret"),
        (INTERNAL, {"imagePullSecrets": [{"name": "a"}]}, "Mirror the image"),
    ],
)
def test_an_image_that_cannot_be_pulled(fake, image, spec, fix):
    add_job(fake, active=1)
    add_pod(fake, spec=spec, containerStatuses=waiting("ImagePullBackOff", "Back-off pulling image", image))
    assert_blocked(fake, "JobCannotStart", "Pod approver-x of Job ops/approver", "Back-off pulling", fix)
    add_event(fake, "approver-x", "Failed", "Failed to pull image: authentication required")
    add_event(fake, "approver-x", "Failed", "Error: ImagePullBackOff", at=LATER)
    assert_blocked(fake, "JobCannotStart", "authentication required", fix)


def test_events_outlast_a_pod_that_the_deadline_deleted(fake):
    add_job(fake, failed=1, **OUT_OF_TIME)
    add_event(fake, "approver-x", "Failed", "Of an earlier Job.", at="2025-01-01T00:00:00Z")
    assert_no_trouble(fake)
    add_event(fake, "approver-x", "Failed", "Failed to pull image: manifest unknown")
    assert_blocked(fake, "JobCannotStart", "ran out of time", "manifest unknown")


@pytest.mark.parametrize(
    "status",
    [
        {"conditions": [{"type": "PodScheduled", "status": "False", "message": "the cause"}]},
        {"containerStatuses": waiting("CreateContainerConfigError", "the cause")},
        {"initContainerStatuses": waiting("CrashLoopBackOff", "the cause")},
    ],
)
def test_other_pods_that_cannot_start(fake, status):
    add_job(fake, active=1)
    add_pod(fake, **status)
    assert_blocked(fake, "JobCannotStart", "the cause")


def test_a_pod_that_is_being_created_is_in_trouble_only_with_a_warning(fake):
    add_job(fake, active=1)
    add_pod(fake, containerStatuses=waiting("ContainerCreating"))
    add_event(fake, "approver-x", "FailedScheduling", "0/3 nodes are available")
    assert_no_trouble(fake)
    add_event(fake, "approver-x", "FailedMount", 'configmap "code" not found')
    assert_blocked(fake, "JobCannotStart", 'configmap "code" not found')


def test_a_sidecar_that_never_exits_is_told_even_once_the_pin_runs(fake):
    ours = {"name": "approver", "state": {"running": {}}}
    add_job(fake, active=1)
    add_pod(fake, "Running", containerStatuses=[ours, {"name": "istio-proxy", "state": {"running": {}}}])
    assert_no_trouble(fake)
    ours["state"] = {"terminated": {"exitCode": 0}}
    assert_blocked(fake, "JobCannotEnd", "istio-proxy keeps running", "`podAnnotations`")
    fake.subscription["spec"]["startingCSV"] = "demo.v1.0.0"
    found = row(fake)
    assert (found["state"], [each["reason"] for each in found["warnings"]]) == ("Ready", ["JobCannotEnd"])


def test_the_operators_own_problem_comes_first(fake):
    fake.subscription["spec"]["startingCSV"] = "demo.v9.0.0"
    add_job(fake)
    found = row(fake)
    assert (found["reason"], [each["reason"] for each in found["warnings"]]) == (
        "CSVNotFound",
        ["JobHasNoPod"],
    )


def test_finds_a_job_in_another_namespace(fake):
    add_job(fake, namespace="tools")
    add_event(fake, "approver", "FailedCreate", QUOTA, namespace="tools")
    assert_blocked(fake, "JobHasNoPod", "Job tools/approver", QUOTA)
    assert QUOTA in fake.run("status", "-A").out

    fake.failures["jobs", ""] = 403
    assert_no_trouble(fake)
    marks = {"meta.helm.sh/release-name": "pins", "meta.helm.sh/release-namespace": "tools"}
    fake.subscription["metadata"]["annotations"].update(marks)
    assert QUOTA in fake.run("status").out


def test_says_less_where_it_may_list_less(fake):
    add_job(fake)
    add_event(fake, "approver", "FailedCreate", QUOTA)
    fake.failures.update({("jobs", ""): 403, "pods": 403})
    assert_blocked(fake, "JobHasNoPod", QUOTA)
    fake.failures["events"] = 403
    assert_blocked(fake, "JobHasNoPod", "has had no pod for over a minute")
    fake.failures["jobs"] = 403
    assert_no_trouble(fake)
