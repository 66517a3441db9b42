"""Adopting an orphaned CSV, and replacing a plan that is outdated, gone or failed."""

import time

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.site import deadline, linear


def uid(item):
    return item["metadata"]["uid"]


def test_operator_outlives_the_releases_operator_group_and_recovers_with_it(bare_site, release):
    site, groups = bare_site, [{"targetOwnNamespace": True}]
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0"), operatorGroups=groups)
    (deployment,) = site.list("Deployment")

    def has_failed():
        # OLM misses the group only when it next looks at the CSV.
        touch = {"metadata": {"annotations": {"touched": str(time.time())}}}
        status = site.api.patch("ClusterServiceVersion", "demo.v1.0.0", site.namespace, touch)["status"]
        return (status["phase"], status["reason"]) == ("Failed", "NoOperatorGroup")

    release.helm("uninstall")
    wait_until(has_failed, "OLM to miss the OperatorGroup", interval=2)
    release.apply(site.operator("demo", "1.0.0"), operatorGroups=groups)
    site.assert_running("demo.v1.0.0")
    assert list(map(uid, site.list("Deployment"))) == [uid(deployment)]


def test_reinstall_adopts_the_running_operator_and_upgrades_go_on(site, release, proxy):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.0.0"))
    csv, (deployment,) = site.csv("demo.v1.0.0"), site.list("Deployment")

    release.helm("uninstall")
    release.apply_and_fail(site.operator("demo", "1.0.0", selfRepair=False))
    site.assert_gave_up("demo", "CSVOrphaned", "selfRepair")

    release.apply(site.operator("demo", "1.0.0"))
    assert "CSVAdopted" in site.event_reasons("demo")
    assert (uid(site.csv("demo.v1.0.0")), uid(site.list("Deployment")[0])) == (uid(csv), uid(deployment))

    release.helm("uninstall")
    release.apply(site.operator("demo", "1.1.0"), **IDLE_JOBS)
    assert JobProcess(site, "approver", proxy=proxy).run_killed_at_every_write(proxy) >= 2
    assert JobProcess(site, "verifier").run() == 0
    site.assert_running("demo.v1.1.0")


def test_plan_for_an_earlier_pin_is_replaced(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.2.0"), **IDLE_JOBS)
    stale = site.await_pending("demo.v1.2.0")

    release.apply_and_fail(site.operator("demo", "1.1.0", selfRepair=False, **deadline(3)))
    site.assert_gave_up("demo", "PlanStale", "the pin is now demo.v1.1.0", "selfRepair")
    assert list(map(uid, site.plans(approved=False))) == [uid(stale)]

    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    assert "PlanReplaced" in site.event_reasons("demo")
    assert uid(stale) not in map(uid, site.list("InstallPlan"))


def test_upgrade_goes_on_after_its_plan_or_the_csv_was_deleted(site, release):
    site.add_catalog(linear("demo", 2))
    release.apply(site.operator("demo", "1.0.0"))
    plan = site.await_pending("demo.v1.1.0")
    site.api.delete("InstallPlan", plan["metadata"]["name"], site.namespace)
    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")

    site.api.delete("ClusterServiceVersion", "demo.v1.1.0", site.namespace)
    wait_until(lambda: not site.phases(), "the CSV to go")
    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")


def test_plan_that_failed_before_its_csv_is_replaced(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", "Not_A_Valid_Name"), "1.1.0"]))
    release.apply(site.operator("demo", "Not_A_Valid_Name"), **IDLE_JOBS)
    assert JobProcess(site, "approver").run() == 0
    wait_until(lambda: site.condition("demo", "InstallPlanFailed"), "the plan to fail", timeout=120)

    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    assert "it failed before it created its CSV" in site.log("approver")
