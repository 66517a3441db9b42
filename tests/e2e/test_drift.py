"""`helm test` and the scheduled check, and the other values that act around a pin."""

from tests.cluster import Bundle, Package, wait_until
from tests.support.release import Release
from tests.support.site import HELD, linear, terminated

SCHEDULE = {"checkSchedule": "@every 6s", "checkTimeZone": "Europe/Berlin"}


def exit_codes(site):
    return [terminated(pod)["exitCode"] for pod in site.pods("check")]


def drift_events(site):
    return [(each["type"], each["reason"]) for each in site.events("demo") if "rift" in each["message"]]


def test_drift_is_reported_and_an_upgrade_is_not(site, release):
    site.add_catalog(
        Package("demo", ["1.0.0", Bundle("1.1.0", operator_image="registry.test/slow-start-25"), "1.2.0"])
    )
    release.apply(site.operator("demo", "1.0.0"), **SCHEDULE)
    release.apply(site.operator("demo", "1.1.0"), **SCHEDULE)
    assert "demo.v1.1.0 is installed and running" in release.helm("test")
    assert set(exit_codes(site)) == {0}
    assert any("CheckSkipped" in pod.log.read_text() for pod in site.pods("check"))

    # After a slow start OLM does not resolve again by itself.
    site.kubectl("annotate", "subscriptions.operators.coreos.com", "demo", "woken=true")
    plan = site.await_pending("demo.v1.2.0")
    site.api.patch("InstallPlan", plan["metadata"]["name"], site.namespace, {"spec": {"approved": True}})
    wait_until(lambda: exit_codes(site).count(3) >= 2, "two checks to fail", timeout=120)
    wait_until(
        lambda: len([job for job in site.list("Job") if job["status"].get("failed")]) == 1, "one to be kept"
    )
    for helm in "helm", "helm4":
        output = Release(site, helm=helm).helm("test", succeeds=False)
        assert "VersionMismatch: Drift: the pin is demo.v1.1.0, and demo.v1.2.0 is installed." in output
    assert site.condition("demo")["status"] == "False"
    assert drift_events(site) == [("Warning", "VersionMismatch")]

    release.apply(site.operator("demo", "1.2.0"), **SCHEDULE)
    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"channel": "other"}})
    wait_until(
        lambda: ("Warning", "PinChanged") in drift_events(site), "the channel to be reported", timeout=90
    )
    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"channel": "stable"}})
    wait_until(
        lambda: ("Normal", "Installed") in drift_events(site), "the recovery to be reported", timeout=90
    )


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
