"""The command line on what real Helm and a real API server leave behind."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from operators_installer.cli.main import main
from tests.cluster import wait_until
from tests.e2e.test_cli import Viewer
from tests.support.release import Release
from tests.support.site import deadline, linear

RELEASES = {"": ["secrets"]}


def verdict(viewer, release, operator):
    return json.loads(viewer.run("plan", "-f", release.values_file([operator]), "-o", "json")[1])[
        "operators"
    ][0]


def test_tells_what_helm_3_keeps_of_a_failed_upgrade_and_the_advice_works(site, release, capsys):
    site.add_catalog(linear("demo"))
    viewer, good = Viewer(site, capsys), site.operator("demo", "1.0.0", channel="")
    release.apply(good)
    release.apply_and_fail(site.operator("demo", "1.2.0"))
    assert "may not apply" in verdict(viewer, release, good)["warnings"][0]

    viewer.may_list(site, "releases", RELEASES)
    wait_until(lambda: verdict(viewer, release, good)["changes"] == [], "plan to promise nothing", timeout=20)
    assert viewer.status("reason") == [("IntermediateUpgradesDisabled",)]
    release.apply_and_fail(good | deadline(2))
    assert site.subscription("demo")["spec"]["startingCSV"] == "demo.v1.2.0"
    ((state, reason, message),) = viewer.status("state", "reason", "message")
    assert (state, reason) == ("Blocked", "PinChanged")
    assert "and channel stable where the values say (empty)" in message

    subprocess.run(
        shlex.split(re.search(r"kubectl patch .*}'", message)[0]), env=site.cluster.env, check=True
    )
    assert viewer.status("pinned", "state", "warnings") == [("demo.v1.0.0", "Ready", [])]

    assert viewer.run("status", "--check")[0] == 0
    for kind, name in ("Subscription", "demo"), ("ClusterServiceVersion", "demo.v1.0.0"):
        site.api.request("DELETE", site.api.path(kind, site.namespace, name))
        assert (viewer.run("status", "--check")[0], viewer.status("reason")) == (
            1,
            [("SubscriptionMissing",)],
        )


def test_tells_why_a_job_in_another_namespace_has_no_pod_and_then_cannot_start(site, elsewhere, capsys):
    site.add_catalog(linear("demo", 1))
    elsewhere.create("v1", "ResourceQuota", "none", spec={"hard": {"pods": "0"}})
    wait_until(lambda: elsewhere.list("v1/ResourceQuota")[0]["status"].get("hard"), "the quota to count")
    viewer = Viewer(site, capsys)
    viewer.may_list(site, "releases", RELEASES)
    viewer.may_list(elsewhere, "jobs", {"batch": ["jobs"], "": ["pods", "events"]})
    elsewhere.create("v1", "Secret", "empty")
    variable = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "empty", "key": "absent"}}}
    Release(site, helm="helm4").start(
        site.operator("demo", "1.0.0"),
        jobNamespace=elsewhere.namespace,
        installPlanApproverAndVerifyJobsExtraEnv=[variable],
    )

    def told(reason):
        return next((text for found, text in viewer.status("reason", "message") if found == reason), "")

    assert "exceeded quota: none" in wait_until(lambda: told("JobHasNoPod"), "no pod", timeout=90)
    site.api.request("DELETE", site.api.path("v1/ResourceQuota", elsewhere.namespace, "none"))
    assert "absent" in wait_until(lambda: told("JobCannotStart"), "a pod that cannot start", timeout=90)


def test_an_administrator_who_impersonates_has_only_that_users_rights(bare_site, capsys):
    viewer, file = Viewer(bare_site, capsys), bare_site.folder / "kubeconfig"
    config = json.loads(Path(bare_site.cluster.env["KUBECONFIG"]).read_text())

    def code(user, *scope):
        config["users"][0]["user"].update(user)
        file.write_text(json.dumps(config))
        return main(["status", "--kubeconfig", str(file), *scope])

    wait_until(lambda: code({"as": viewer.user}, "-n", bare_site.namespace) == 0, "the Role to count")
    assert code({"as": viewer.user}, "-A") == 1
    assert code({"as": "somebody", "as-groups": ["others", "system:masters"]}, "-A") == 0
