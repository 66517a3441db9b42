"""What `status` shows."""

import json
import sys

import pytest

from tests.unit import objects

HELD = {"hold-at-pin": "true"}


def row(fake):
    result = fake.run("status", "-o", "json")
    assert (result.code, result.err) == (0, "")
    return json.loads(result.out)["subscriptions"][0]


@pytest.mark.parametrize(
    ("settings", "state", "reason"),
    [
        ({}, "Ready", "Installed"),
        ({"pin": "1.1.0"}, "Progressing", "WaitingForApproval"),
        ({"pin": "1.2.0"}, "Refused", "IntermediateUpgradesDisabled"),
        (
            {"pin": "1.2.0", "annotations": {"intermediate-upgrades": "true"}},
            "Progressing",
            "WaitingForApproval",
        ),
        ({"pin": "0.9.0"}, "Refused", "VersionMismatch"),
        ({"phase": "Failed"}, "Blocked", "CSVFailed"),
        ({"pin": ""}, "Blocked", "WaitingForApproval"),
        ({"manual": False}, "Blocked", "WaitingForApproval"),
        ({"manual": False, "offered": ""}, "Ready", "NotPinned"),
        ({"manual": False, "phase": "Installing"}, "Progressing", "Installing"),
    ],
)
def test_state_and_reason(fake, settings, state, reason):
    live = fake.install("demo", "1.0.0", **{"offered": "1.1.0", **settings})
    live["metadata"]["annotations"] |= {"operators-installer/run": "r"} if settings.get("pin") else {}
    fake.add("installplans", objects.plan(objects.csv("demo", "1.1.0", replaces="1.0.0")))
    found = row(fake)
    assert (found["state"], found["reason"]) == (state, reason)


def test_an_automatic_subscription_with_a_wrong_channel(fake):
    fake.add("subscriptions", objects.subscription("demo", "", manual=False))["spec"]["channel"] = "typo"
    assert row(fake)["reason"] == "ChannelNotFound"


def test_flags_a_guard_that_holds_an_automatic_subscription(fake):
    fake.install("demo", "1.0.0", manual=False)
    fake.add("clusterserviceversions", objects.guard("demo", "1.0.0", "<=1.0.0"))
    assert fake.run("status", "-A").out.splitlines() == [
        "NAMESPACE   NAME   PINNED        INSTALLED     NEWEST        STATE     REASON",
        "ops         demo   (Automatic)   demo.v1.0.0   demo.v1.3.0   Blocked   GuardHoldsAutomatic",
        "",
        "ops/demo: The guard demo-pin-guard holds this Automatic Subscription at 1.0.0. "
        "To remove it, sync with `holdAtPin: false` on the operator, or run: "
        "kubectl delete csv demo-pin-guard -n ops",
    ]


def test_repeats_a_refusal_that_only_the_last_job_saw(fake):
    condition = {"type": "Pinned", "status": "False", "reason": "NoUpgradePath", "message": "No upgrade."}
    fake.install("demo", "1.0.0", pin="1.2.0")["status"]["conditions"].append(condition)
    assert row(fake)["message"].endswith(" The last Job said NoUpgradePath: No upgrade.")


@pytest.mark.parametrize(
    ("pin", "reason", "expected"),
    [
        ("demo.v1.2.0", "NoUpgradePath", ("Blocked", "NoUpgradePath")),
        ("demo.v1.2.0", "WaitingForOLM", ("Blocked", "WaitingForPlan")),
        ("demo.v1.2.0", "PinChanged", ("Blocked", "WaitingForPlan")),
        ("demo.v9.0.0", "CSVNotFound", ("Progressing", "WaitingForPlan")),
        ("demo.v1.2.0-rc", "WaitingForOLM", ("Progressing", "WaitingForPlan")),
    ],
)
def test_a_failed_job_counts_only_for_the_pin_that_it_had(fake, pin, reason, expected):
    condition = {"type": "Pinned", "status": "False", "reason": reason, "message": f"{pin}: Words."}
    fake.install("demo", "1.0.0", pin="1.2.0")["status"]["conditions"].append(condition)
    found = row(fake)
    assert (found["state"], found["reason"]) == expected


def test_an_approved_pin_that_outlasts_its_job_is_still_progressing(fake):
    condition = {"type": "Pinned", "status": "False", "reason": "Installing", "message": "demo.v1.0.0: Slow."}
    fake.install("demo", "1.0.0", phase="Installing")["status"]["conditions"].append(condition)
    assert row(fake)["state"] == "Progressing"


def test_names_a_missing_guard(fake):
    fake.install("demo", "1.0.0", annotations=HELD)
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", "WaitingForGuard")
    assert "its guard is missing" in found["message"]


@pytest.mark.parametrize(
    ("pin", "reason", "phrase"),
    [
        ("1.0.0", "WaitingForGuard", "demo-pin-guard requires >1.0.0 <=1.2.0, and not <=1.0.0"),
        ("1.2.0", "NoUpgradePath", "no upgrade from there lies in the range >1.0.0 <=1.2.0"),
    ],
)
def test_names_a_lower_bound_that_a_killed_approver_left(fake, pin, reason, phrase):
    words = (
        "constraints not satisfiable: bundle demo-pin-guard requires an operator with package: demo and with "
        "version in range: >1.0.0 <=1.2.0, clusterserviceversion demo-pin-guard exists and is not referenced "
        "by a subscription"
    )
    fake.add_package("other")
    fake.install("demo", "1.0.0", pin=pin, annotations=HELD, conditions=[("ResolutionFailed", words)])
    fake.install("other", "1.0.0", conditions=[("ResolutionFailed", words)])
    fake.add("clusterserviceversions", objects.guard("demo", "1.2.0", ">1.0.0 <=1.2.0"))
    demo, other = json.loads(fake.run("status", "-o", "json").out)["subscriptions"]
    assert (demo["state"], demo["reason"], other["state"]) == ("Blocked", reason, "Ready")
    assert phrase in demo["message"]
    (warning,) = other["warnings"]
    assert "The guard of demo has a lower bound that nothing satisfies" in warning["message"]


def test_a_pin_that_needs_a_newer_cluster_is_blocked(fake):
    words = "CSV version requirement not met: minKubeVersion (1.99.0) > server version (1.34.3)"
    unmet = {
        "kind": "ClusterServiceVersion",
        "name": "demo",
        "status": "PresentNotSatisfied",
        "message": words,
    }
    fake.add("subscriptions", objects.subscription("demo", "1.0.0", "1.0.0"))
    pending = objects.csv("demo", "1.0.0", "Pending", reason="RequirementsNotMet", requirementStatus=[unmet])
    fake.add("clusterserviceversions", pending)
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", "RequirementsNotMet")
    assert words in found["message"]


def test_a_channel_with_no_edge_from_the_installed_version_is_blocked(fake):
    written = {"manager": "helm", "time": "2025-12-31T00:00:00Z", "fieldsV1": {"f:spec": {"f:channel": {}}}}
    fake.install("demo", "0.9.0", pin="1.2.0")["metadata"]["managedFields"] = [written]
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", "NoUpgradePath")


def test_colour_only_on_a_terminal_and_never_from_the_cluster(fake, monkeypatch):
    fake.install("demo", "1.0.0", manual=False, conditions=[("ResolutionFailed", "a\x1b[2Jb\nc")])
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    piped = fake.run("status").out
    assert "\x1b" not in piped
    assert "a\\x1b[2Jb c" in piped

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert fake.run("status").out == piped.replace("Blocked", "\x1b[31mBlocked\x1b[0m")
    monkeypatch.setenv("NO_COLOR", "1")
    assert fake.run("status").out == piped


@pytest.mark.parametrize("manual", [True, False], ids=["pinned", "Automatic"])
def test_check_fails_on_a_deployment_that_is_scaled_to_nothing(fake, manual):
    fake.install("demo", "1.3.0", manual=manual)
    (csv,) = (item for kind, item in fake.items if kind == "clusterserviceversions")
    csv["spec"]["install"] = {"spec": {"deployments": [{"name": "a;b", "spec": {}}]}}
    metadata = {"name": "a;b", "labels": {"olm.owner": "demo.v1.3.0"}}
    fake.add("deployments", {"metadata": metadata, "spec": {"replicas": 0}})
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", "DeploymentChanged")
    assert "kubectl scale deployment 'a;b' -n ops --replicas=1" in found["message"]
    assert fake.run("status", "--check").code == 1

    fake.failures["deployments"] = 403
    assert "you may not list deployments" in fake.run("status").err
