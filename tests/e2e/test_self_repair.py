"""Adopting an orphaned CSV, replacing an outdated plan, and waking OLM."""

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import HOPS, deadline, linear


def uid(item):
    return item["metadata"]["uid"]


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


def test_nothing_is_repaired_during_a_slow_upgrade(site, release):
    slow = Bundle("1.1.0", operator_image="registry.test/slow-start-18:1")
    site.add_catalog(Package("demo", ["1.0.0", slow, "1.2.0"]))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.2.0", **HOPS))
    site.assert_running("demo.v1.2.0")
    assert not {"CSVAdopted", "SubscriptionReset"} & set(site.event_reasons("demo"))
    log = site.log("approver")
    assert "PlanReplaced" not in log[log.index("PlanApproved") :]  # the first plan is older than the values
    assert log.index("demo.v1.1.0 is Installing") < log.index("installs demo.v1.2.0")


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


@pytest.mark.parametrize("change", [{"channel": "fast"}, {"source": "mirror"}], ids=["channel", "source"])
def test_plan_from_an_earlier_channel_or_source_is_replaced(site, release, change):
    jump = Bundle("2.0.0", skip_range="<2.0.0", channels=["fast"])
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", jump]))
    site.add_catalog(Package("demo", ["1.0.0", "2.0.0"]), name="mirror")
    release.apply(site.operator("demo", "1.0.0"))
    site.await_pending("demo.v1.1.0")

    release.apply(site.operator("demo", "2.0.0", **HOPS, **change))
    site.assert_running("demo.v2.0.0")
    assert site.approved_csvs() == {"demo.v1.0.0", "demo.v2.0.0"}


def test_plan_that_generated_a_subscription_is_never_deleted(site, release):
    site.add_catalog(linear("demo"), linear("library", 1))
    release.apply(site.operator("demo", "1.2.0"), **IDLE_JOBS)
    stale = site.await_pending("demo.v1.2.0")
    spec = {"name": "library", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "library", spec=spec)
    site.await_pending("demo.v1.2.0", "library.v1.0.0")
    generated = {"metadata": {"annotations": {"olm.generated-by": stale["metadata"]["name"]}}}
    site.api.patch("Subscription", "library", site.namespace, generated)

    release.apply(site.operator("demo", "1.1.0"))
    assert site.phases()["demo.v1.1.0"] == "Succeeded"
    assert uid(stale) in map(uid, site.plans(approved=False))


def test_plan_of_a_removed_neighbour_does_not_install_it(site, release):
    site.add_catalog(linear("demo", 2), linear("other", 1))
    release.apply(site.operator("demo", "1.0.0"))
    neighbour = Release(site, "neighbour")
    neighbour.apply(site.operator("other", "1.0.0"), **IDLE_JOBS)
    shared = site.await_pending("demo.v1.1.0", "other.v1.0.0")
    neighbour.helm("uninstall")
    for plan in site.plans(approved=False):
        if uid(plan) != uid(shared):
            site.api.delete("InstallPlan", plan["metadata"]["name"], site.namespace)

    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    assert "other.v1.0.0" not in site.approved_csvs()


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


def test_waking_is_bounded(site, release, proxy):
    site.add_catalog(Package("demo", [Bundle("1.0.0", requires={"absent": ">=1.0.0"})]))
    release.apply(site.operator("demo", "1.0.0", **deadline(14)), **IDLE_JOBS)
    # A Subscription that has had a plan and has no state is woken each second.
    status = {"status": {"installPlanGeneration": 1}}
    wait_until(lambda: site.condition("demo", "ResolutionFailed"), "OLM to try")
    site.api.patch("Subscription", "demo", site.namespace, status, subresource="status")

    job = JobProcess(site, "approver", proxy=proxy)
    assert job.run() == 3
    assert job.log.count("OLMWoken: ") == site.event_reasons("demo").count("OLMWoken") == 5
