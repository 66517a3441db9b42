"""The health check's answers, from Argo CD's own Lua and with no cluster."""

import json
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from operators_installer.olm.names import APPROVES, DRIFT, DRIFTED, REFUSAL, REFUSED, RUN
from tests.argocd.application import EXAMPLES
from tests.cluster import tools

PIN, NEXT = "demo.v1.1.0", "demo.v1.2.0"


def condition(kind, status="True", **fields):
    return {"type": kind, "status": status, **fields}


def subscription(approval, *conditions, annotations=None, quiet_minutes=0, **status):
    manifest = {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "Subscription",
        "metadata": {
            "name": "demo",
            "generation": 2,
            **({"annotations": annotations} if annotations else {}),
        },
        "spec": {
            "name": "demo",
            "startingCSV": PIN,
            **({"installPlanApproval": approval} if approval else {}),
        },
    }
    if conditions or status:
        manifest["status"] = {**status, **({"conditions": conditions} if conditions else {})}
    return manifest, quiet_minutes


def pinned(*conditions, mark=None, **status):
    return subscription("Manual", *conditions, annotations={RUN: "this", **(mark or {})}, **status)


AT_HEAD = {"installedCSV": PIN, "currentCSV": PIN, "state": "AtLatestKnown"}
BELOW_HEAD = {"installedCSV": PIN, "currentCSV": NEXT, "state": "UpgradePending"}
FIRST_PLAN = {"currentCSV": PIN, "state": "UpgradePending"}
UNAPPROVED = condition("InstallPlanPending", reason="RequiresApproval")
INSTALLING = condition("InstallPlanPending", reason="Installing")
UNRESOLVED = condition("ResolutionFailed", message="no operators found")
NO_CATALOG = condition("CatalogSourcesUnhealthy", reason="UnhealthyCatalogSourceFound")
GOOD_CATALOG = condition("CatalogSourcesUnhealthy", "False")
NO_BUNDLE = condition("BundleUnpackFailed", message="deadline exceeded")
FAILED_PLAN = condition("InstallPlanFailed", message="invalid CRD")
REFUSED_NOW = {REFUSED: "this", REFUSAL: "PlanBlocked: 100% ours"}
REFUSED_BEFORE = {**REFUSED_NOW, REFUSED: "earlier"}
DRIFTED_NOW = {DRIFTED: "this/2", DRIFT: "VersionMismatch: both versions"}

CASES = {
    "pinned, drifted": (pinned(mark=DRIFTED_NOW, **AT_HEAD), "Degraded", "both versions"),
    "pinned, drifted in another run": (
        pinned(mark={**DRIFTED_NOW, DRIFTED: "earlier/2"}, **AT_HEAD),
        "Healthy",
        PIN,
    ),
    "pinned, drifted with an earlier spec": (
        pinned(mark={**DRIFTED_NOW, DRIFTED: "this/1"}, **AT_HEAD),
        "Healthy",
        PIN,
    ),
    "drifted to Automatic": (
        subscription("Automatic", annotations={RUN: "this", **DRIFTED_NOW}, **AT_HEAD),
        "Degraded",
        "both",
    ),
    "Automatic, with an approver": (
        subscription("Automatic", UNAPPROVED, annotations={APPROVES: "first-install"}, **BELOW_HEAD),
        "Healthy",
        NEXT,
    ),
    "pinned, without status": (pinned(), "Progressing", f"Nothing is installed, and the pin is {PIN}."),
    "pinned, at the head": (pinned(**AT_HEAD), "Healthy", PIN),
    "pinned, below the head": (pinned(UNAPPROVED, **BELOW_HEAD), "Healthy", PIN),
    "pinned, at another version": (pinned(**{**AT_HEAD, "installedCSV": NEXT}), "Progressing", NEXT),
    "pinned, unresolved": (pinned(UNRESOLVED, NO_CATALOG, quiet_minutes=9), "Progressing", PIN),
    "pinned, unresolved at its pin": (pinned(UNRESOLVED, quiet_minutes=9, **AT_HEAD), "Healthy", PIN),
    "pinned, refused": (pinned(mark=REFUSED_NOW), "Degraded", "PlanBlocked: 100% ours"),
    "pinned, refused at its pin": (pinned(mark=REFUSED_NOW, **AT_HEAD), "Degraded", "PlanBlocked"),
    "pinned, refused without a message": (pinned(mark={REFUSED: "this"}), "Degraded", "A Job gave up"),
    "pinned, refused in another run": (pinned(mark=REFUSED_BEFORE), "Progressing", PIN),
    "pinned, refused in another run, at its pin": (pinned(mark=REFUSED_BEFORE, **AT_HEAD), "Healthy", PIN),
    "pinned, mark emptied by a sync": (pinned(mark={**REFUSED_NOW, REFUSED: ""}, **AT_HEAD), "Healthy", PIN),
    "made Automatic after a refusal": (
        subscription("Automatic", annotations=REFUSED_NOW, **{**AT_HEAD, "installedCSV": NEXT}),
        "Healthy",
        NEXT,
    ),
    "without status": (subscription(None), "Progressing", "Nothing is installed"),
    "Automatic, at the head": (subscription("Automatic", GOOD_CATALOG, **AT_HEAD), "Healthy", PIN),
    "Automatic, upgrading": (subscription("Automatic", INSTALLING, **BELOW_HEAD), "Progressing", "working"),
    "Automatic, held by a neighbour": (subscription(None, UNAPPROVED, **BELOW_HEAD), "Progressing", NEXT),
    "Manual, first plan pending": (
        subscription("Manual", UNAPPROVED, **FIRST_PLAN),
        "Progressing",
        "approval",
    ),
    "Manual, upgrade pending": (
        subscription("Manual", UNAPPROVED, **BELOW_HEAD),
        "Healthy",
        f"{NEXT} awaits",
    ),
    "Manual, upgrade approved": (subscription("Manual", INSTALLING, **BELOW_HEAD), "Progressing", "working"),
    "failed plan": (subscription("Automatic", FAILED_PLAN, **BELOW_HEAD), "Degraded", "invalid CRD"),
    "failed upgrade": (subscription("Manual", state="UpgradeFailed"), "Degraded", "InstallPlan failed"),
    "just unresolved": (subscription("Automatic", UNRESOLVED, **AT_HEAD), "Progressing", "no operators"),
    "long unresolved": (subscription("Automatic", UNRESOLVED, quiet_minutes=3), "Degraded", "no operators"),
    "catalog just gone": (subscription("Manual", NO_CATALOG, **AT_HEAD), "Progressing", "Unhealthy"),
    "catalog long gone": (subscription("Manual", NO_CATALOG, quiet_minutes=3), "Degraded", "Unhealthy"),
    "bundle long missing": (subscription(None, NO_BUNDLE, quiet_minutes=3), "Degraded", "deadline exceeded"),
    "bundle missing before": (subscription(None, NO_BUNDLE, quiet_minutes=3, **AT_HEAD), "Healthy", PIN),
}


def assess(folder, manifest, quiet_minutes, zone="UTC"):
    if "status" in manifest:
        updated = datetime.now(timezone.utc) - timedelta(minutes=quiet_minutes)
        manifest = {**manifest, "status": {**manifest["status"], "lastUpdated": f"{updated:%FT%TZ}"}}
    file = folder / "subscription.json"
    file.write_text(json.dumps(manifest))
    command = [tools.path("argocd"), "admin", "settings", "resource-overrides", "health", file]
    output = subprocess.check_output(
        [*command, "--argocd-cm-path", EXAMPLES / "argocd-cm.yaml"],
        env={"ARGOCD_BINARY_NAME": "argocd", "HOME": str(folder), "TZ": zone},
        text=True,
    )
    answer = dict(line.split(": ", 1) for line in output.splitlines())
    return answer["STATUS"], answer["MESSAGE"]


@pytest.mark.parametrize(("case", "health", "phrase"), CASES.values(), ids=list(CASES))
def test_health(tmp_path, case, health, phrase):
    status, message = assess(tmp_path, *case)
    assert status == health
    assert phrase in message


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Lima"])
def test_age_of_a_fault_is_the_same_in_any_time_zone(tmp_path, zone):
    assert assess(tmp_path, *CASES["just unresolved"][0], zone)[0] == "Progressing"
    assert assess(tmp_path, *CASES["long unresolved"][0], zone)[0] == "Degraded"
