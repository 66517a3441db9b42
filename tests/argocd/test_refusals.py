"""A Job that gives up, as examples/argocd/health-check.lua shows it. Each cause is mended outside Git."""

import pytest

from tests.argocd.checks import (
    HOOKS,
    assert_no_hook_is_left,
    assert_only_the_job_outlives_a_failure,
    exit_codes,
)
from tests.cluster import Bundle, Package, wait_until
from tests.support.release import Release
from tests.support.site import LOOP_OFF, LOOP_ON, deadline, linear

CSV = "demo.v1.0.0"
MARK = "operators-installer/refused", "operators-installer/refusal"
either_loop = pytest.mark.parametrize("loop", [LOOP_ON, LOOP_OFF], ids=["loop-on", "loop-off"])


def mark(site):
    annotations = site.subscription("demo")["metadata"]["annotations"]
    return [annotations[key] for key in MARK if annotations.get(key)]


def leave_an_orphaned_csv(site):
    """With `selfRepair` off the approver refuses that at once, so no short deadline hurries the next sync."""
    site.add_catalog(linear("demo", 1))
    spec = {"name": "demo", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "earlier", spec=spec)
    wait_until(lambda: site.phases().get(CSV) == "Succeeded", "the earlier install", 120)
    site.api.delete("Subscription", "earlier", site.namespace)


def remove_the_orphaned_csv(site):
    site.api.delete("ClusterServiceVersion", CSV, site.namespace)
    wait_until(lambda: not site.csv(CSV), "the CSV to go")


def assert_fails_twice(site, app, hooks, role, message, options=()):
    for attempt in 1, 2:
        assert app.sync(options) == "Failed"
        app.await_state("Degraded")
        assert app.subscription_health("demo")["status"] == "Degraded"
        assert app.subscription_health("demo")["message"].startswith(message)
        assert exit_codes(site)[role].count(3) == (attempt if hooks else 1)
        if hooks:
            assert_only_the_job_outlives_a_failure(site, role)


def assert_next_sync_passes(site, app, hooks, operator, options=()):
    if not hooks:
        assert app.sync(options) == "Failed"  # the Job does not run again, so its refusal stands
        app.commit({**operator, "rerunToken": "mended"}, **{HOOKS: hooks})
    assert app.sync(options) == "Succeeded"
    app.assert_settled()
    site.assert_running(CSV)
    assert mark(site) == []
    if hooks:
        assert_no_hook_is_left(site)


@either_loop
def test_refused_install(site, our_health_check, app, hooks, loop):
    # Client-side and server-side apply take the mark back in different ways.
    options = ["ServerSideApply=true"] if loop is LOOP_OFF else []
    leave_an_orphaned_csv(site)
    operator = site.operator("demo", "1.0.0", selfRepair=False, **loop)
    app.commit(operator, **{HOOKS: hooks})
    app.create()
    assert_fails_twice(
        site, app, hooks, "approver", f"CSVOrphaned: No Subscription references {CSV}", options
    )

    remove_the_orphaned_csv(site)
    assert_next_sync_passes(site, app, hooks, operator, options)


@either_loop
def test_operator_that_never_starts(site, our_health_check, app, hooks, loop):
    site.add_catalog(Package("demo", [Bundle("1.0.0", operator_image="registry.test/never-ready:1")]))
    if loop is LOOP_ON:
        impatient = {"installPlanVerifierActiveDeadlineSeconds": 5}
    else:
        impatient = {
            **deadline(None),
            "installPlanVerifierRetries": 0,
            "attemptSeconds": 5,
            "automaticIntermediateManualUpgradesIncrementalInstallBackoffLimit": 2,
        }
    operator = site.operator("demo", "1.0.0", **{**loop, **impatient})
    app.commit(operator, **{HOOKS: hooks})
    app.create()
    assert_fails_twice(site, app, hooks, "verifier", f"Installing: CSV {CSV} is ")

    pod = {"spec": {"containers": [{"name": "operator", "image": "registry.test/operator:1"}]}}
    site.api.patch("Deployment", "demo", site.namespace, {"spec": {"template": pod}}, style="strategic-merge")
    wait_until(lambda: site.phases()[CSV] == "Succeeded", "the operator to start", 120)
    assert_next_sync_passes(site, app, hooks, operator)


def test_under_helm_4_an_upgrade_after_a_refusal_meets_no_conflict(site):
    leave_an_orphaned_csv(site)
    release, operator = Release(site, helm="helm4"), site.operator("demo", "1.0.0", selfRepair=False)
    release.apply_and_fail(operator)
    site.assert_gave_up("demo", "CSVOrphaned")
    managers = site.subscription("demo")["metadata"]["managedFields"]
    assert ("helm", "Apply") in [(each["manager"], each["operation"]) for each in managers]
    assert mark(site) == []

    remove_the_orphaned_csv(site)
    release.apply(operator)
    site.assert_running(CSV)
