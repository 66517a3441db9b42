"""Syncs that pass with examples/argocd/health-check.lua, with no guard and no retry."""

import pytest

from tests.argocd.checks import HOOKS, assert_second_sync_changes_nothing, exit_codes
from tests.cluster import wait_until
from tests.support.site import HOPS, linear

pytestmark = pytest.mark.usefixtures("our_health_check")


def test_pin_below_the_head_is_healthy_and_follows_a_commit(site, app, hooks):
    site.add_catalog(linear("demo", 5))
    app.commit(site.operator("demo", "1.0.0", **HOPS), **{HOOKS: hooks})
    app.create()
    assert app.sync() == "Succeeded"
    site.await_pending("demo.v1.1.0")
    app.assert_settled()
    first = site.approved_csvs()  # OLM keeps five plans, and the upgrade makes as many

    app.commit(site.operator("demo", "1.3.0", **HOPS), **{HOOKS: hooks})
    assert app.sync() == "Succeeded"
    site.assert_running("demo.v1.3.0")
    assert first | site.approved_csvs() == {f"demo.v1.{minor}.0" for minor in range(4)}
    site.await_pending("demo.v1.4.0")
    app.assert_settled()
    assert app.subscription_health("demo")["message"] == "At its pin, demo.v1.3.0."

    assert_second_sync_changes_nothing(site, app, hooks)


def test_with_hooks_off_a_new_image_or_variable_replaces_the_jobs(site, app):
    site.add_catalog(linear("demo", 2))
    image = {"installPlanApproverAndVerifyJobsImage": "registry.test/python-39:1"}
    variable = {"installPlanApproverAndVerifyJobsExtraEnv": [{"name": "TZ", "value": "UTC"}]}
    names = set()
    for values in {}, image, {**image, **variable}:
        app.commit(site.operator("demo", "1.0.0"), **{HOOKS: False}, **values)
        if not app.exists():
            app.create()
        assert app.sync() == "Succeeded"
        app.assert_settled()
        jobs = {job["metadata"]["name"] for job in site.list("Job")}
        assert len(jobs) == 2
        assert jobs.isdisjoint(names)
        names |= jobs
    assert exit_codes(site) == {"approver": [0, 0, 0], "verifier": [0, 0, 0]}


def test_passing_resolution_failure_fails_neither_a_pinned_nor_an_automatic_operator(site, app, hooks):
    automatic = {**site.operator("follower", ""), "installPlanApproval": "Automatic"}
    app.commit(site.operator("demo", "1.0.0"), automatic, **{HOOKS: hooks})
    site.add_catalog(linear("other", 1))
    app.create()
    finish = app.start_sync()

    def unresolved():
        conditions = [str(each.get("status", {}).get("conditions")) for each in site.list("Subscription")]
        return sum("ResolutionFailed" in each for each in conditions) == 2

    wait_until(unresolved, "OLM to complain on both Subscriptions", 200)
    app.refresh()  # Argo CD ignores a new status that leaves the health as it was
    assert [app.subscription_health(name)["status"] for name in ("demo", "follower")] == ["Progressing"] * 2
    assert app.subscription_health("follower")["message"].startswith("ResolutionFailed: ")
    assert app.operation()["phase"] == "Running"
    site.add_catalog(linear("demo", 2), linear("follower", 1))

    assert finish() == "Succeeded"
    app.assert_settled()
    assert site.status("follower")["installedCSV"] == "follower.v1.0.0"
    assert site.phases()["demo.v1.0.0"] == "Succeeded"


def test_automatic_operator_that_cannot_be_installed_fails_the_sync_and_does_not_hang_it(site, app):
    site.add_catalog(linear("demo", 2), linear("free", 2))
    free = site.operator("free", "1.0.0", installPlanApproval="Automatic")
    app.commit(site.operator("demo", "1.0.0"))
    app.create()
    assert app.sync() == "Succeeded"

    app.commit(site.operator("demo", "1.0.0"), free)
    assert app.sync() == "Failed"
    app.await_state("Degraded")
    assert "set `holdAtPin` on that operator" in app.subscription_health("free")["message"]

    app.commit(site.operator("demo", "1.0.0", holdAtPin=True), free)
    assert app.sync() == "Succeeded"
    site.await_pending("free.v1.1.0")
    app.assert_settled()
