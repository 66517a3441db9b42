"""The scheduled check under Argo CD."""

import pytest

from tests.cluster import wait_until
from tests.support.site import linear

pytestmark = pytest.mark.usefixtures("our_health_check")
SCHEDULE = {"checkSchedule": "@every 10s"}


def await_cron_job(site, has_failed):
    """As Argo CD's own check of a CronJob sees it."""

    def has_ended_so():
        (status,) = (each["status"] for each in site.list("CronJob"))
        succeeded, scheduled = status.get("lastSuccessfulTime"), status.get("lastScheduleTime")
        return succeeded and scheduled and (succeeded < scheduled and not status.get("active")) == has_failed

    wait_until(has_ended_so, "a scheduled check to end", timeout=120)


def test_drift_is_degraded_until_a_sync_mends_it(site, app):
    site.add_catalog(linear("demo", 3))
    app.commit(site.operator("demo", "1.0.0", allowDowngrade=True), **SCHEDULE)
    app.create()

    def drift():
        await_cron_job(site, has_failed=False)
        app.assert_settled()
        wait_until(lambda: site.status("demo")["currentCSV"] == "demo.v1.1.0", "the next offer", 90)
        plan = site.status("demo")["installPlanRef"]["name"]
        site.api.patch("InstallPlan", plan, site.namespace, {"spec": {"approved": True}})
        await_cron_job(site, has_failed=True)
        app.await_state("Degraded", "Synced")
        message = app.subscription_health("demo")["message"]
        assert "the pin is demo.v1.0.0, and demo.v1.1.0 is installed" in message

    assert app.sync() == "Succeeded"
    assert not site.pods("test")
    drift()
    assert app.sync() == "Succeeded"
    site.assert_running("demo.v1.0.0")

    drift()
    app.commit(site.operator("demo", "1.1.0"), **SCHEDULE)
    assert app.sync() == "Succeeded"
    app.assert_settled()
