"""The scheduled check under Argo CD."""

import pytest

from tests.cluster import wait_until
from tests.support.site import linear

pytestmark = pytest.mark.usefixtures("our_health_check")
SCHEDULE = {"checkSchedule": "0 0 29 2 *"}
# What a scheduled Job that fails leaves behind, and Argo CD's own check of a CronJob calls Degraded.
LAST_RUN_FAILED = {
    "status": {"lastSuccessfulTime": "2020-01-01T00:00:00Z", "lastScheduleTime": "2099-01-01T00:00:00Z"}
}


def test_drift_is_degraded_until_a_sync_mends_it(site, app):
    site.add_catalog(linear("demo", 3))
    app.commit(site.operator("demo", "1.0.0", allowDowngrade=True), **SCHEDULE)
    app.create()

    def drift():
        assert site.run_check() == 0
        app.assert_settled()
        wait_until(lambda: site.status("demo")["currentCSV"] == "demo.v1.1.0", "the next offer", 90)
        plan = site.status("demo")["installPlanRef"]["name"]
        site.api.patch("InstallPlan", plan, site.namespace, {"spec": {"approved": True}})
        wait_until(lambda: site.phases() == {"demo.v1.1.0": "Succeeded"}, "the operator to drift")
        assert site.run_check() == 3
        app.await_state("Degraded", "Synced")
        message = app.subscription_health("demo")["message"]
        assert "the pin is demo.v1.0.0, and demo.v1.1.0 is installed" in message
        (cron_job,) = site.list("CronJob")
        site.api.patch(
            "CronJob", cron_job["metadata"]["name"], site.namespace, LAST_RUN_FAILED, subresource="status"
        )

    assert app.sync() == "Succeeded"
    assert not site.pods("test")
    drift()
    assert app.sync() == "Succeeded"
    site.assert_running("demo.v1.0.0")

    drift()
    app.commit(site.operator("demo", "1.1.0"), **SCHEDULE)
    assert app.sync() == "Succeeded"
    app.assert_settled()
