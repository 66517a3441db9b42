"""Several operators in one Job."""

import re

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import CLIENT_TRANSPORT, NO_HOOKS, Release
from tests.support.site import HELD, HOPS, LOOP_OFF, Site, deadline, linear, terminated


def without_a_path(name):
    """1.1.0 and 1.2.0 are in the channel, but only 1.3.0 can follow 1.0.0."""
    return Package(name, ["1.0.0", Bundle("1.1.0", replaces=""), "1.2.0", Bundle("1.3.0", skips=["1.0.0"])])


def exit_codes(site, role):
    return [terminated(pod)["exitCode"] for pod in site.pods(role)]


def test_pin_that_helm_3_kept_from_a_failed_upgrade_moves_nothing(site, release):
    site.add_catalog(linear("a", 1), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    site.add_catalog(linear("a", 2), linear("b", 2))
    site.await_pending("a.v1.1.0", "b.v1.1.0")
    quick = deadline(7)
    release.apply_and_fail(site.operator("a", "1.10.0", **quick), site.operator("b", "1.1.0", **quick))

    release.apply_and_fail(site.operator("a", "1.1.0", **quick), site.operator("b", "1.0.0", **quick))
    assert site.subscription("b")["spec"]["startingCSV"] == "b.v1.1.0"
    site.assert_gave_up("b", "PinChanged", "startingCSV b.v1.1.0 where the values say b.v1.0.0", "--force")
    assert site.approved_csvs() == {"a.v1.0.0", "b.v1.0.0"}

    release.apply(site.operator("a", "1.1.0", **HELD), site.operator("b", "1.0.0", **HELD), flags=["--force"])
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_only_the_operator_without_a_path_stops(site, release):
    site.add_catalog(linear("a"), without_a_path("b"))
    release.apply(*(site.operator(name, "1.0.0", **HELD) for name in "ab"))
    release.apply_and_fail(*(site.operator(name, "1.2.0", **HELD) for name in "ab"))

    site.assert_gave_up("b", "NoUpgradePath", "has stopped at b.v1.0.0", "pin b.v1.3.0")
    wait_until(lambda: site.phases() == dict.fromkeys(["a.v1.2.0", "b.v1.0.0"], "Succeeded"), "a to run")
    assert [site.guard_range(name) for name in "ab"] == ["<=1.2.0"] * 2
    *_, success, failure = lines = site.log("approver").splitlines()
    assert (f"{site.namespace}/a: PlanApproved" in success, f"{site.namespace}/b: NoUp" in failure) == (
        True,
        True,
    )
    assert all(re.search(rf"{site.namespace}/[ab]\b", line) for line in lines)
    assert terminated(site.pods("approver")[-1])["message"].startswith(f"NoUpgradePath: {site.namespace}/b: ")


def test_lower_bound_of_a_killed_approver_is_removed_although_helm_3_kept_its_pin(site, release):
    site.add_catalog(linear("a"), without_a_path("b"))
    once = {**HELD, **LOOP_OFF, "installPlanApproverRetries": 0}
    release.apply(*(site.operator(name, "1.0.0", **once) for name in "ab"))
    release.start(site.operator("a", "1.0.0", **once), site.operator("b", "1.1.0", **once))
    wait_until(lambda: site.condition("a", "ResolutionFailed"), "the lower bound to bite", interval=0.05)
    site.kill("approver")
    release.finish(succeeds=False)
    assert site.guard_range("b") == ">1.0.0 <=1.1.0"

    release.apply_and_fail(site.operator("a", "1.1.0", **once), site.operator("b", "1.0.0", **once))
    assert site.guard_range("b") == "<=1.1.0"
    wait_until(lambda: site.phases().get("a.v1.1.0") == "Succeeded", "a to be upgraded all the same")


def test_first_install_of_many_held_operators_loses_no_pod_with_hooks_and_loop_off(site):
    names = [f"op{index}" for index in range(8)]
    site.add_catalog(*(linear(name, 2) for name in names))
    operators = [site.operator(name, "1.0.0", **HELD, **LOOP_OFF) for name in names]
    Release(site, helm="helm4").apply(*operators, **NO_HOOKS, flags=["--wait", "--wait-for-jobs"])
    site.assert_running(*(f"{name}.v1.0.0" for name in names))
    assert exit_codes(site, "approver") == exit_codes(site, "verifier") == [0]


def test_job_that_starts_before_its_subscription_is_updated_just_waits(site, release):
    site.add_catalog(linear("demo", 2))
    release.apply(site.operator("demo", "1.0.0"))
    before = site.subscription("demo")
    release.apply(site.operator("demo", "1.1.0"), **IDLE_JOBS)
    after = site.subscription("demo")

    def put(subscription):
        patch = {
            "metadata": {"annotations": subscription["metadata"]["annotations"]},
            "spec": subscription["spec"],
        }
        site.api.patch("Subscription", "demo", site.namespace, patch)

    put(before)
    job = JobProcess(site, "approver").start().await_log("WaitingForSubscription")
    put(after)
    assert job.finish() == 0
    assert "PinChanged" not in job.log


def test_operator_waits_for_the_hops_of_one_that_it_requires(site, release):
    needy = Package("app", ["1.0.0", Bundle("1.1.0", requires={"library": ">=1.2.0"})])
    site.add_catalog(needy, linear("library"))
    release.apply(site.operator("app", "1.0.0", **HELD), site.operator("library", "1.0.0", **HELD))
    release.apply(site.operator("app", "1.1.0", **HELD), site.operator("library", "1.2.0", **HELD))
    site.assert_running("app.v1.1.0", "library.v1.2.0")


@pytest.mark.parametrize(
    ("helm", "values"), [("helm", {}), ("helm4", {**NO_HOOKS, **CLIENT_TRANSPORT})], ids=["hooks", "no-hooks"]
)
def test_job_namespace_serves_all_namespaces_with_mixed_loops(site, helm, values):
    home, other = Site(site.cluster, site.folder), Site(site.cluster, site.folder)
    try:
        other.add_group()
        for each in site, other:
            each.add_catalog(linear("demo", 3))
        release = Release(home, helm=helm)
        for pin in "1.0.0", "1.2.0":
            operators = site.operator("demo", pin, **HELD), other.operator("demo", pin, **HOPS, **LOOP_OFF)
            release.apply(
                *operators, jobNamespace=home.namespace, **values, flags=["--wait", "--wait-for-jobs"]
            )
        for each in site, other:
            each.assert_running("demo.v1.2.0")
            assert each.pods("approver") == []
        assert exit_codes(home, "approver") == exit_codes(home, "verifier") == [0, 0]
    finally:
        print(home.describe())
        home.remove()
        other.remove()
