"""Several operators in one namespace, which OLM resolves as a whole."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.chart import WAVE
from tests.model.kube.pod import KILLED
from tests.model.kube.store import CSVS, SUBSCRIPTIONS
from tests.model.release import Release, once_lifted
from tests.model.values import CLIMB, HOLD, never_ready, retries, skipping, slow
from tests.model.world import Site
from tests.support.site import HOPS, LOOP_OFF, deadline, linear


def test_a_pin_that_helm_3_kept_from_a_failed_upgrade_is_not_followed(site):
    release = Release(site.world, "helm3")
    site.add_catalog(linear("a"), linear("b"))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    release.apply_and_fail(site.operator("a", "1.9.0"), site.operator("b", "1.1.0"))

    sync = release.apply_and_fail(site.operator("a", "1.1.0"), site.operator("b", "1.0.0"))
    reason, message = sync.approvers[-1].verdict("b")
    assert reason == "PinChanged"
    assert "startingCSV b.v1.1.0 where the values say b.v1.0.0" in message and "--force" in message
    site.assert_running("a.v1.0.0", "b.v1.0.0")

    release.apply(site.operator("a", "1.1.0", **CLIMB), site.operator("b", "1.0.0", **CLIMB), force=True)
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_a_neighbour_is_not_stepped_on_before_its_current_version_runs(site, release):
    site.add_catalog(linear("a"), Package("b", [slow("1.0.0", 60), "1.1.0", "1.2.0"]))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"), roles=["approver"])
    site.world.wait(20)
    assert site.phases() == {"a.v1.0.0": "Succeeded", "b.v1.0.0": "Installing"}
    assert site.pending_csvs() >= {"a.v1.1.0", "b.v1.1.0"}

    release.apply(site.operator("a", "1.1.0", **HOLD), site.operator("b", "1.2.0", **HOPS))
    site.assert_running("a.v1.1.0", "b.v1.2.0")


def test_a_neighbour_that_never_runs_is_never_stepped_on(site, release):
    site.add_catalog(linear("a"), Package("b", [never_ready("1.0.0"), "1.1.0", "1.2.0"]))
    release.apply_and_fail(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    release.apply_and_fail(site.operator("a", "1.1.0"), site.operator("b", "1.2.0", **HOPS))
    assert not site.csv("b.v1.1.0")


def test_a_step_waits_until_the_installing_version_runs(site, release):
    site.add_catalog(Package("a", [slow("1.0.0", 60), "1.1.0"]))
    release.apply(site.operator("a", "1.0.0"), roles=["approver"])
    site.world.wait(20)
    assert (site.phases(), site.pending_csvs()) == ({"a.v1.0.0": "Installing"}, {"a.v1.1.0"})

    sync = release.apply(site.operator("a", "1.1.0"))
    assert sync.approvers[0].ended > 60
    site.assert_running("a.v1.1.0")


def test_twenty_one_installed_operators_get_their_guards(site, release):
    names = [f"p{number}" for number in range(21)]
    site.add_catalog(*(linear(name, 1) for name in names))
    release.apply(*(site.operator(name, "1.0.0", **deadline(600)) for name in names))
    release.apply(*(site.operator(name, "1.0.0", **HOLD) for name in names))
    assert [site.guard_range(name) for name in names] == ["<=1.0.0"] * 21


def test_twenty_one_held_operators_climb_together(site, release):
    names = [f"p{number}" for number in range(21)]
    site.add_catalog(*map(linear, names))
    release.apply(*(site.operator(name, "1.0.0", **CLIMB, **deadline(600)) for name in names))
    sync = release.apply(*(site.operator(name, "1.2.0", **CLIMB, **deadline(600)) for name in names))
    site.assert_running(*(f"{name}.v1.2.0" for name in names))
    assert len(sync.approvals()) <= 4, "one plan for each hop would do"


def test_ten_held_operators_take_one_plan_for_each_hop(site, release):
    names = [f"p{number}" for number in range(10)]
    site.add_catalog(*map(linear, names))
    release.apply(*(site.operator(name, "1.0.0", **CLIMB) for name in names))
    site.world.wait(120)
    sync = release.apply(*(site.operator(name, "1.2.0", **CLIMB) for name in names))
    assert len(sync.approvals()) <= 3  # one more if OLM begins to resolve while the guards are being set


def test_an_operator_waits_while_the_sibling_that_it_needs_makes_two_hops(site, release):
    needy = Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.3.0"})])
    site.add_catalog(needy, linear("b"))
    release.apply(site.operator("a", "1.0.0", **CLIMB), site.operator("b", "1.0.0", **CLIMB))
    release.apply(site.operator("a", "1.1.0", **CLIMB), site.operator("b", "1.3.0", **CLIMB))
    site.assert_running("a.v1.1.0", "b.v1.3.0")


def leave_a_lower_bound(site, release):
    site.add_catalog(linear("a"), Package("b", skipping()))
    single_pod = HOLD | LOOP_OFF | retries(0)
    release.apply(site.operator("a", "1.0.0", **HOLD), site.operator("b", "1.0.0", **HOLD))
    values = site.operator("a", "1.0.0", **single_pod), site.operator("b", "1.1.0", **single_pod)
    sync = release.apply_and_fail(*values, kill=once_lifted(site, "b"))
    assert [pod.exit_code for pod in sync.pods] == [KILLED]
    assert site.guard_range("b") == ">1.0.0 <=1.1.0"
    return values


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_next_approver_removes_a_lower_bound_that_a_killed_one_left(site, helm):
    release = Release(site.world, helm)
    leave_a_lower_bound(site, release)
    release.sync(site.operator("a", "1.1.0", **HOLD), site.operator("b", "1.0.0", **HOLD))
    assert ">" not in site.guard_range("b")
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_the_verifier_reads_a_lifted_guard_that_nothing_satisfies_as_the_approver_does(site, release):
    values = leave_a_lower_bound(site, release)
    verifier = release.apply_and_fail(*values, roles=["verifier"]).verifiers[-1]
    approver = release.apply_and_fail(*values).approvers[-1]
    assert verifier.verdict("b").reason == approver.verdict("b").reason == "NoUpgradePath"


def test_the_verifier_does_not_pass_a_held_operator_whose_guard_is_gone(site, release):
    site.add_catalog(linear("a"))
    values = site.operator("a", "1.0.0", **HOLD)
    release.apply(values)
    site.store.delete(CSVS, site.namespace, "a-pin-guard")
    site.world.wait()
    reason, message = release.apply_and_fail(values, roles=["verifier"]).verifiers[-1].verdict("a")
    assert reason == "WaitingForGuard" and "missing" in message
    release.apply(values)
    assert site.guard_range("a") == "<=1.0.0"


@pytest.mark.parametrize("loop", [{}, LOOP_OFF], ids=["loop on", "loop off"])
def test_an_operator_with_no_path_does_not_stop_its_neighbour(site, release, loop):
    site.add_catalog(linear("a"), Package("b", skipping("1.2.0", after="1.3.0")))
    release.apply(*(site.operator(name, "1.0.0", **CLIMB) for name in "ab"), hooks=False)
    sync = release.apply_and_fail(
        *(site.operator(name, "1.2.0", **CLIMB, **loop) for name in "ab"), hooks=False
    )
    assert sync.approvers[-1].verdict("b").reason == "NoUpgradePath"
    assert sync.verifiers[-1].verdict("a").reason == "Installed"
    site.assert_running("a.v1.2.0", "b.v1.0.0")


def test_two_operators_with_no_path_are_both_told_so(site, release):
    site.add_catalog(Package("a", skipping()), Package("b", skipping()), linear("c"))
    release.apply(*(site.operator(name, "1.0.0", **HOLD) for name in "abc"))
    sync = release.apply_and_fail(*(site.operator(name, "1.1.0", **HOLD) for name in "abc"))
    assert [sync.approvers[-1].verdict(name).reason for name in "ab"] == ["NoUpgradePath"] * 2
    site.world.wait()
    site.assert_running("a.v1.0.0", "b.v1.0.0", "c.v1.1.0")


def test_a_first_install_of_eight_held_operators_loses_no_pod(site, release):
    names = [f"p{number}" for number in range(8)]
    site.add_catalog(*map(linear, names))
    sync = release.apply(*(site.operator(name, "1.0.0", **HOLD, **LOOP_OFF) for name in names), hooks=False)
    assert [pod.exit_code for pod in sync.pods] == [0, 0]


def test_jobs_that_start_before_helm_has_patched_the_subscription_just_wait(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"), hooks=False)
    sync = release.apply(site.operator("a", "1.1.0"), hooks=False, helm_lag=3)
    assert "WaitingForSubscription" in sync.log
    assert "PinChanged" not in sync.log and "--force" not in sync.log


def test_progress_in_any_namespace_keeps_a_shared_pod_waiting(world, release):
    sites = [Site(world, f"site-{number}") for number in range(30)]
    for site in sites:
        site.add_catalog(linear("a"))
    values = [site.operator("a", "1.0.0", **LOOP_OFF, **deadline(0)) for site in sites]
    sync = release.apply(*values, hooks=False, job_namespace="jobs")
    assert sync.approvers[0].ended > 30, "OLM's queue is far longer than one attempt"
    assert [pod.exit_code for pod in sync.pods] == [0, 0]


def test_only_the_operators_of_a_jobs_own_wave_have_their_guards_lifted(site, release):
    site.add_catalog(linear("a"), linear("b"))
    later = {"annotations": {WAVE: "-20"}}
    release.apply(site.operator("a", "1.0.0", **CLIMB), site.operator("b", "1.0.0", **CLIMB, **later))
    sync = release.apply(site.operator("a", "1.2.0", **CLIMB), site.operator("b", "1.2.0", **CLIMB, **later))
    first_wave = [each for each in sync.approvers[0].requests if each.is_write]
    assert ">" in str([each.body for each in first_wave if each.name == "a-pin-guard"])
    assert ">" not in str([each.body for each in first_wave if each.name == "b-pin-guard"])
    site.assert_running("a.v1.2.0", "b.v1.2.0")


def test_a_plan_that_would_pass_a_neighbours_pin_needs_allow_upgrades_of(site, release):
    site.add_catalog(linear("a"), linear("b"))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    site.world.wait()
    sync = release.apply_and_fail(site.operator("a", "1.1.0"), site.operator("b", "1.0.0"))
    assert sync.approvers[-1].verdict("a").reason == "PlanBlocked"
    site.assert_running("a.v1.0.0", "b.v1.0.0")

    release.apply_and_fail(site.operator("a", "1.1.0", allowUpgradesOf=["b"]), site.operator("b", "1.0.0"))
    site.assert_running("a.v1.1.0", "b.v1.1.0")


def test_allow_upgrades_of_covers_only_plans_that_advance_the_operator_that_sets_it(site, release):
    site.add_catalog(linear("a", 1), linear("b"), linear("c"))
    generous = site.operator("a", "1.0.0", allowUpgradesOf=["*"])
    release.apply(generous, site.operator("b", "1.0.0"), site.operator("c", "1.0.0"))
    site.world.wait()
    release.apply_and_fail(generous, site.operator("b", "1.1.0"), site.operator("c", "1.0.0"))
    site.assert_running("a.v1.0.0", "b.v1.0.0", "c.v1.0.0")


def test_a_new_operator_that_needs_two_hops_of_a_neighbour_says_to_raise_that_first(site, release):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"b": ">=1.2.0"})]), linear("b", 3))
    release.apply(site.operator("b", "1.0.0", **CLIMB))
    new, raised = site.operator("a", "1.0.0"), site.operator("b", "1.2.0", **CLIMB)
    sync = release.apply_and_fail(new, raised)
    assert "before you add" in sync.approvers[-1].verdict("a").message

    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    release.apply(raised, force=True)
    release.apply(new, raised)
    site.assert_running("a.v1.0.0", "b.v1.2.0")
