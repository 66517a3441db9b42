"""Installs and upgrades that should simply work, and waits that come to nothing."""

import re

import pytest

from tests.cluster import Package
from tests.model.checks import approved_csvs, assert_gave_up, event_reasons, exit_codes
from tests.model.kube import jobs
from tests.model.kube.store import PLANS, SUBSCRIPTIONS, key_of
from tests.model.values import CLIMB, never_ready
from tests.model.world import Site
from tests.support.site import HOPS, LOOP_OFF, deadline, linear


def test_pin_below_the_head_stays_through_a_rerun_and_a_deleted_plan(site, release):
    site.add_catalog(linear("demo"))
    operator = site.operator("demo", "1.1.0", **HOPS)
    release.apply(operator)
    site.world.wait()
    assert site.pending_csvs() == {"demo.v1.2.0"}
    pending = site.pending_plans()
    release.apply(operator)  # also mends the condition, should OLM have overwritten it while planning
    csv, events = site.csv("demo.v1.1.0"), event_reasons(site, "demo")

    release.apply(operator)
    assert site.pending_plans() == pending
    assert event_reasons(site, "demo") == events

    for plan in site.list(PLANS):
        site.store.delete(PLANS, *key_of(plan))
    release.apply(operator)
    site.assert_running("demo.v1.1.0")
    assert site.csv("demo.v1.1.0") == csv
    assert approved_csvs(site) == set()


def test_seven_hops_with_the_loop_off_take_one_pod(site, release):
    site.add_catalog(linear("demo", 9))
    release.apply(site.operator("demo", "1.0.0"))

    (approver,) = release.apply(site.operator("demo", "1.7.0", **HOPS, **LOOP_OFF, **deadline(0))).approvers
    site.assert_running("demo.v1.7.0")
    approved = re.findall(r"Approved InstallPlan \S+ which installs demo.v(\S+),", "\n".join(approver.log))
    assert approved == [f"1.{minor}.0" for minor in range(1, 8)]


def install_with_a_late_catalog(site, release, role, **waiting):
    """The model runs one Job at a time, so the verifier's plan is approved by hand."""
    after, reasons = site.world.timeline.after, []
    after(19, lambda: reasons.append(site.condition("demo").get("reason")))
    after(20, lambda: site.add_catalog(linear("demo")))
    if role == "verifier":
        after(30, lambda: site.approve(*site.pending_plans()))
    pods = release.apply(site.operator("demo", "1.0.0", **waiting), hooks=False, roles=[role]).pods
    site.world.wait()
    site.assert_running("demo.v1.0.0")
    assert reasons == ["CatalogUnavailable"]
    return pods


@pytest.mark.parametrize("role", ["approver", "verifier"])
def test_late_catalog_with_the_loop_on_takes_one_pod(site, release, role):
    (pod,) = install_with_a_late_catalog(site, release, role, **deadline(120))
    assert "Attempt (2 of 10): CatalogUnavailable" in "".join(pod.log)


@pytest.mark.parametrize("role", ["approver", "verifier"])
def test_late_catalog_with_the_loop_off_fails_pods_and_converges(site, release, role):
    *failed, last = exit_codes(install_with_a_late_catalog(site, release, role, **LOOP_OFF, **deadline(None)))
    assert (set(failed), last) == ({1}, 0)


@pytest.mark.parametrize("waiting", [deadline(20), LOOP_OFF | deadline(30)], ids=["loop on", "loop off"])
def test_operator_that_never_starts_fails_the_release_in_our_words(site, release, waiting):
    site.add_catalog(Package("demo", [never_ready("1.0.0")]))
    verifier = release.apply_and_fail(site.operator("demo", "1.0.0", **waiting)).verifiers[-1]
    assert_gave_up(site, verifier, "demo", "Installing", "CSV demo.v1.0.0 is Installing", "OLM says")


def test_slow_image_pull_costs_no_budget(site, release, monkeypatch):
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0"))
    monkeypatch.setattr(jobs, "START_SECONDS", 60)
    assert exit_codes(release.apply(site.operator("demo", "1.0.0", **deadline(3))).pods) == [0, 0]


def test_failed_plan_is_quoted(site, release):
    site.add_catalog(linear("demo", 1))
    site.world.plans.failing_steps["demo.v1.0.0"] = 'CustomResourceDefinition "widgets.nodot" is invalid'
    verifier = release.apply_and_fail(site.operator("demo", "1.0.0")).verifiers[-1]
    assert_gave_up(site, verifier, "demo", "PlanFailed", "is invalid")


def test_subscription_that_never_comes(site, release):
    (approver,) = release.apply_and_fail(site.operator("demo", "1.0.0", **deadline(2)), helm_lag=600).pods
    assert site.list(SUBSCRIPTIONS) == []
    assert approver.exit_code == 3
    assert approver.termination_message.startswith("WaitingForSubscription: ")


@pytest.mark.parametrize("hooks", [True, False])
def test_job_namespace_serves_all_namespaces_with_mixed_loops(site, release, hooks):
    other = Site(site.world, "other")
    for each in site, other:
        each.add_catalog(linear("demo", 3))
    for pin in "1.0.0", "1.2.0":
        operators = site.operator("demo", pin, **CLIMB), other.operator("demo", pin, **HOPS, **LOOP_OFF)
        assert exit_codes(release.apply(*operators, job_namespace="jobs", hooks=hooks).pods) == [0, 0]
    for each in site, other:
        each.assert_running("demo.v1.2.0")
