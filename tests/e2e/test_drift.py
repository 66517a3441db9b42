"""`helm test` and the scheduled check, and the other values that act around a pin."""

from tests.cluster import wait_until
from tests.support.release import Release
from tests.support.site import HELD, linear, terminated

SCHEDULE = {"checkSchedule": "* * * * *", "checkTimeZone": "Europe/Berlin"}


def drift_events(site):
    return [(each["type"], each["reason"]) for each in site.events("demo") if "rift" in each["message"]]


def test_drift_is_reported_and_an_upgrade_is_not(site, release):
    site.add_catalog(linear("demo", 3))
    release.apply(site.operator("demo", "1.0.0"), **SCHEDULE)
    assert "demo.v1.0.0 is installed and running" in release.helm("test")

    # With no hooks, the upgrade stays in the gap before its first Job.
    release.apply(site.operator("demo", "1.1.0"), flags=["--no-hooks"], **SCHEDULE)
    (cron_job,) = site.list("CronJob")
    wait_until(lambda: "CheckSkipped" in site.log("check"), "a check to run on its schedule", timeout=120)
    site.api.patch("CronJob", cron_job["metadata"]["name"], site.namespace, {"spec": {"suspend": True}})
    release.apply(site.operator("demo", "1.1.0"), **SCHEDULE)
    assert {terminated(pod)["exitCode"] for pod in site.pods("check")} == {0}

    plan = site.await_pending("demo.v1.2.0")
    site.api.patch("InstallPlan", plan["metadata"]["name"], site.namespace, {"spec": {"approved": True}})
    wait_until(lambda: site.phases() == {"demo.v1.2.0": "Succeeded"}, "the operator to drift")
    assert [site.run_check(), site.run_check()] == [3, 3]
    wait_until(lambda: sum(job["status"].get("failed", 0) for job in site.list("Job")) == 1, "one to be kept")
    for helm in "helm", "helm4":
        output = Release(site, helm=helm).helm("test", succeeds=False)
        assert "VersionMismatch: Drift: the pin is demo.v1.1.0, and demo.v1.2.0 is installed." in output
    assert site.condition("demo")["status"] == "False"

    release.apply(site.operator("demo", "1.2.0"), **SCHEDULE)
    for channel, code in ("other", 3), ("stable", 0):
        site.api.patch("Subscription", "demo", site.namespace, {"spec": {"channel": channel}})
        assert site.run_check() == code
    assert sorted(drift_events(site)) == [
        ("Normal", "Installed"),
        ("Warning", "PinChanged"),
        ("Warning", "VersionMismatch"),
    ]


def test_automatic_neighbour_is_installed_and_catches_up_from_the_releases_own_catalog(site, release):
    catalogs = [{"name": "catalog", "address": site.serve(linear("demo", 2), linear("free", 3))}]
    free = site.operator("free", "1.0.0", installPlanApproval="Automatic")
    release.apply(site.operator("demo", "1.0.0"), catalogSources=catalogs)

    release.apply(site.operator("demo", "1.0.0"), free, catalogSources=catalogs)
    assert "set `holdAtPin` on that operator" in site.log("approver")
    assert set(site.phases()) == {"demo.v1.0.0"}

    held = site.operator("demo", "1.0.0", **HELD)
    release.apply(held, free, catalogSources=catalogs)
    wait_until(lambda: site.phases().get("free.v1.0.0") == "Succeeded", "the first install")

    release.apply(held, {**free, "approveAutomaticUpgrades": True}, catalogSources=catalogs)
    at_head = dict.fromkeys(["demo.v1.0.0", "free.v1.2.0"], "Succeeded")
    wait_until(lambda: site.phases() == at_head, "the channel's head")
