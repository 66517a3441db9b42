"""The Pinned condition, and what happens when it cannot be written."""

import time

from tests.cluster import wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import deadline, linear


def take_away(site, account, resource, verb):
    role = site.api.get("Role", account, site.namespace)
    rules = [
        {**rule, "resources": [each], "verbs": [v for v in rule["verbs"] if (each, v) != (resource, verb)]}
        for rule in role["rules"]
        for each in rule["resources"]
    ]
    site.api.patch("Role", account, site.namespace, {"rules": [rule for rule in rules if rule["verbs"]]})


def test_refusal_outlasts_olms_writes_in_a_subscriptions_first_seconds(site):
    site.add_catalog(linear("unrelated", 1))
    release = Release(site)
    release.apply(site.operator("demo", "1.0.0", **deadline(1)), **IDLE_JOBS)
    template = site.subscription("demo")
    job = JobProcess(site, "approver")
    for _ in range(8):
        site.api.delete("Subscription", "demo", site.namespace)
        job.start()
        site.create(template["apiVersion"], "Subscription", "demo", spec=template["spec"])
        assert job.finish() == 3
        time.sleep(1)
        assert site.condition("demo").get("status") == "False"


def test_condition_is_written_again_and_keeps_olms_and_the_spec(site, release):
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    before = site.subscription("demo")
    JobProcess(site, "approver").start()
    wait_until(lambda: site.condition("demo").get("reason") == "CatalogUnavailable", "the condition")

    outdated = {"type": "Pinned", "status": "True", "reason": "Installed", "message": "demo.v0.9.0: runs"}
    for replacement in [], [outdated]:
        olms = [each for each in site.status("demo")["conditions"] if each["type"] != "Pinned"]
        status = {"status": {"conditions": olms + replacement}}
        site.api.patch("Subscription", "demo", site.namespace, status, subresource="status")
        wait_until(
            lambda: site.condition("demo").get("reason") == "CatalogUnavailable", "the condition again"
        )
        types = [each["type"] for each in site.status("demo")["conditions"]]
        assert types.count("Pinned") == 1
        assert "CatalogSourcesUnhealthy" in types
    after = site.subscription("demo")
    assert (after["spec"], after["metadata"]["generation"]) == (
        before["spec"],
        before["metadata"]["generation"],
    )


def test_missing_permission_is_named_and_the_verifier_does_not_hide_it(site, release):
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0", **deadline(3)), **IDLE_JOBS)
    site.await_pending("demo.v1.0.0")
    approver, verifier = JobProcess(site, "approver"), JobProcess(site, "verifier")
    take_away(site, approver.account, "installplans", "patch")

    assert (approver.run(), verifier.run()) == (3, 3)
    for job in approver, verifier:
        assert job.termination_log.read_text().startswith("PermissionMissing: ")
        assert "may not patch installplans.operators.coreos.com" in job.termination_log.read_text()
    assert site.condition("demo")["reason"] == "PermissionMissing"


def test_install_succeeds_without_leave_to_report_or_to_watch(site, release):
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    jobs = JobProcess(site, "approver"), JobProcess(site, "verifier")
    for job in jobs:
        for resource, verb in (
            ("events", "create"),
            ("subscriptions/status", "patch"),
            ("installplans", "watch"),
        ):
            take_away(site, job.account, resource, verb)
        job.start().await_log("may not watch installplans")
    site.add_catalog(linear("demo", 1))

    assert [job.finish() for job in jobs] == [0, 0]
    assert all("Could not report" in job.log for job in jobs)
    assert site.condition("demo") == {}
    site.assert_running("demo.v1.0.0")
