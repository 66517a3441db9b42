"""What `allowDowngrade` checks before it removes an operator."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import assert_gave_up
from tests.model.kube.patches import merged
from tests.model.kube.pod import Pod
from tests.model.kube.store import CSVS, GROUPS
from tests.model.olm.rate_limit import BUSY
from tests.model.release import Release
from tests.model.values import DOWNGRADE, HOLD, never_ready
from tests.model.world import Site, World
from tests.support.site import linear


def test_nothing_is_removed_unless_the_pin_can_be_installed(site, release):
    needy = Package("needy", [Bundle("1.0.0", requires={"demo": ">=1.1.0"})])
    site.add_catalog(linear("demo", 2), linear("other", 2), needy)
    release.apply(site.operator("demo", "1.1.0"))
    running, neighbour = site.csv("demo.v1.1.0"), Release(site.world)

    def is_refused(pin, phrase):
        sync = release.apply_and_fail(site.operator("demo", pin, **DOWNGRADE))
        assert_gave_up(site, sync.approvers[-1], "demo", "DowngradeBlocked", phrase)
        assert site.csv("demo.v1.1.0") == running

    is_refused("0.9.0", "has no CSV demo.v0.9.0")

    neighbour.apply(site.operator("absent", "1.0.0"), roles=[])
    site.world.wait()
    assert site.condition("demo", "ResolutionFailed")
    is_refused("1.0.0", "cannot resolve the namespace")

    neighbour.apply(site.operator("other", "1.0.0"))
    is_refused("1.0.0", "would also move other (installed other.v1.0.0")

    neighbour.apply(site.operator("other", "1.1.0"), site.operator("needy", "1.0.0"))
    is_refused("1.0.0", "needy.v1.0.0 requires demo >=1.1.0")


def test_two_operators_that_require_each_others_exact_version_go_back_together(site, release):
    versions = "1.0.0", "1.1.0"
    site.add_catalog(Package("a", [Bundle(each, requires={"b": each}) for each in versions]), linear("b", 2))
    for pin in reversed(versions):
        release.apply(*(site.operator(name, pin, allowDowngrade=True, holdAtPin=True) for name in "ab"))
        site.assert_running(f"a.v{pin}", f"b.v{pin}")


@pytest.mark.parametrize("seed", range(20))
def test_a_neighbours_upgrade_that_never_runs_does_not_keep_the_removed_operator_away(seed):
    site = Site(World(seed=seed))
    release, rules = Release(site.world), DOWNGRADE | HOLD
    site.add_catalog(linear("a", 2), Package("b", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.1.0", **rules), site.operator("b", "1.0.0", **rules))
    site.world.wait(60)
    with site.world.journal_on_failure():
        release.apply_and_fail(site.operator("a", "1.0.0", **rules), site.operator("b", "1.1.0", **rules))
        assert site.phases()["a.v1.0.0"] == "Succeeded"


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_restoring_the_pin_recovers_from_an_older_version_that_never_runs(site, helm):
    release = Release(site.world, helm)
    site.add_catalog(Package("demo", [never_ready("1.0.0"), "1.1.0", "1.2.0"]))
    release.apply(site.operator("demo", "1.2.0"))
    sync = release.apply_and_fail(site.operator("demo", "1.0.0", **DOWNGRADE))
    assert "pin demo.v1.2.0 again" in sync.verifiers[-1].termination_message

    release.apply(site.operator("demo", "1.2.0", **DOWNGRADE), force=helm == "helm3")
    site.assert_running("demo.v1.2.0")


@pytest.mark.parametrize(
    "neighbours_values",
    [{"csv": "b.v1.0.0-1"}, {"csv": "b.v1.2.0"}],
    ids=["at its pin", "with hops off"],
)
def test_nothing_is_removed_beside_a_held_neighbour_that_has_a_later_build(site, release, neighbours_values):
    site.add_catalog(linear("a", 2), Package("b", ["1.0.0+1", "1.0.0+2", "1.1.0", "1.2.0"]))
    neighbour = site.operator("b", "b.v1.0.0-1", **HOLD)
    release.apply(site.operator("a", "1.1.0"), neighbour)
    sync = release.apply_and_fail(site.operator("a", "1.0.0", **DOWNGRADE), neighbour | neighbours_values)
    assert_gave_up(site, sync.approvers[-1], "a", "DowngradeBlocked", "would also move b")
    assert "Set `holdAtPin`" not in sync.approvers[-1].verdict("a").message
    site.assert_running("a.v1.1.0", "b.v1.0.0-1")


def test_held_operators_go_down_one_at_a_time_so_that_a_bad_pin_stops_only_one(site, release):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"absent": ">=1.0.0"}), "1.1.0"]), linear("b", 2))
    release.apply(*(site.operator(name, "1.1.0", **HOLD) for name in "ab"))
    sync = release.apply_and_fail(*(site.operator(name, "1.0.0", **HOLD, **DOWNGRADE) for name in "ab"))
    assert sync.approvers[-1].verdict("b").reason == "DowngradeBlocked"
    assert site.phases()["b.v1.1.0"] == "Succeeded"


@pytest.mark.parametrize("seed", range(20))
def test_undoing_a_hand_approval_of_two_upgrades_leaves_both_operators_installed(seed):
    site = Site(World(seed=seed))
    release = Release(site.world)
    site.add_catalog(linear("a", 2), linear("b", 2))
    values = [site.operator(name, "1.0.0", **DOWNGRADE) for name in "ab"]
    release.apply(*values)
    site.world.wait(60)
    site.world.rate_limit.jitter = BUSY
    site.approve(max(site.pending_plans(), key=lambda plan: plan["spec"]["generation"]))
    with site.world.journal_on_failure():
        release.sync(*values)
        site.world.wait(60)
        assert {name[0] for name, phase in site.phases().items() if phase == "Succeeded"} == {"a", "b"}


def test_a_hanging_upgrade_is_not_undone_beside_another_that_cannot_be(site, release):
    site.add_catalog(*(Package(name, ["1.0.0", never_ready("1.1.0"), "1.2.0"]) for name in "ab"))
    release.apply(*(site.operator(name, "1.0.0") for name in "ab"))
    release.apply_and_fail(*(site.operator(name, "1.1.0") for name in "ab"))
    sync = release.apply_and_fail(
        site.operator("a", "1.0.0", allowUpgradesOf=["b"], **DOWNGRADE),
        site.operator("b", "1.0.0", **DOWNGRADE),
        force=True,
    )
    assert_gave_up(site, sync.approvers[-1], "b", "DowngradeBlocked", "would also move a")
    assert "a.v1.0.0" in site.phases()


@pytest.mark.parametrize("seed", range(30))
def test_operators_without_a_guard_come_back_in_one_plan(seed):
    """Their CSVs go one by one, so OLM may first make a plan for only some of them."""
    site = Site(World(seed=seed))
    release = Release(site.world)
    site.add_catalog(*(linear(name, 2) for name in "abc"))
    release.apply(*(site.operator(name, "1.1.0") for name in "abc"))
    release.apply(*(site.operator(name, "1.0.0", **DOWNGRADE) for name in "abc"))
    site.assert_running("a.v1.0.0", "b.v1.0.0", "c.v1.0.0")


def test_running_dependent_of_a_hanging_upgrade_goes_down_only_by_hand(site, release):
    site.add_catalog(
        Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.1.0"})]),
        Package("b", ["1.0.0", never_ready("1.1.0")]),
    )
    lower = [site.operator(name, "1.0.0", **HOLD, **DOWNGRADE) for name in "ab"]
    release.apply(*lower)
    release.apply_and_fail(*(site.operator(name, "1.1.0", **HOLD) for name in "ab"))
    sync = release.apply_and_fail(*lower, force=True)
    assert_gave_up(site, sync.approvers[-1], "b", "DowngradeBlocked", "a.v1.1.0 requires b >=1.1.0")
    assert site.phases()["a.v1.1.0"] == "Succeeded"

    site.world.store.delete(CSVS, site.namespace, "a.v1.1.0")
    release.apply(*lower)
    site.assert_running("a.v1.0.0", "b.v1.0.0")


def test_nothing_is_removed_on_the_word_of_a_watch(site, release, monkeypatch):
    """A neighbour that needs the newer version arrives while the Job waits, and its watches miss that."""
    site.add_catalog(linear("demo", 2), Package("needy", [Bundle("1.0.0", requires={"demo": ">=1.1.0"})]))
    release.apply(site.operator("demo", "1.1.0"))
    site.store.create(GROUPS, {"metadata": {"namespace": site.namespace, "name": "second"}, "spec": {}})
    monkeypatch.setattr(Pod, "wait", lambda pod, mirrors, seconds: pod.spend(seconds))

    def arrive():
        site.store.delete(GROUPS, site.namespace, "second")
        catalog = site.catalog()
        needy = catalog.manifest(next(each for each in catalog.entries if each.package == "needy"))
        site.store.create(CSVS, merged(needy, {"metadata": {"namespace": site.namespace}}))

    site.world.timeline.after(2, arrive)
    sync = release.apply_and_fail(site.operator("demo", "1.0.0", **DOWNGRADE))
    assert sync.deleted(CSVS) == []
