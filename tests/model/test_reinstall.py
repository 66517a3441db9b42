"""`allowReinstall`: a handover where OLM has no upgrade to it, and nowhere else."""

import itertools

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import assert_at_rest, assert_gave_up, assert_nothing_is_left, handovers
from tests.model.release import Release, at_write, once_lifted
from tests.model.values import CLIMB, HOLD, REINSTALL, skipping, slow
from tests.model.world import Site, World
from tests.support.site import linear


def skipped_bundle(site):
    site.add_catalog(Package("a", ["0.9.0", *skipping()]))
    return site.operator("a", "0.9.0"), site.operator("a", "1.1.0"), "a.v1.0.0"


def build_metadata_twin(site):
    last = Bundle("1.0.0+3", replaces="", skips=["1.0.0+1", "1.0.0+2"])
    site.add_catalog(Package("a", ["1.0.0+1", Bundle("1.0.0+2", replaces=""), last]))
    return site.operator("a", "a.v1.0.0-1"), site.operator("a", "a.v1.0.0-2"), "a.v1.0.0-1"


def channel_with_no_edge(site):
    site.add_catalog(
        Package("a", ["1.0.0", *(Bundle(each, channels=["next"]) for each in ("2.0.0", "2.1.0"))])
    )
    return site.operator("a", "1.0.0"), site.operator("a", "2.1.0", channel="next"), "a.v1.0.0"


def mirror_without_the_versions_between(site):
    site.add_catalog(linear("a"))
    site.add_catalog(Package("a", [Bundle("1.2.0", replaces="a.v1.1.0"), "1.3.0"]), name="mirror")
    return site.operator("a", "1.0.0"), site.operator("a", "1.2.0", source="mirror"), "a.v1.0.0"


# Each gives the first values, the next ones, and the last CSV that OLM reaches by itself.
DEAD_ENDS = pytest.mark.parametrize(
    "dead_end",
    [skipped_bundle, build_metadata_twin, channel_with_no_edge, mirror_without_the_versions_between],
)


@DEAD_ENDS
def test_olm_goes_as_far_as_it_can_and_then_the_operator_is_handed_over(site, release, dead_end):
    first, then, last_reached = dead_end(site)
    release.apply(first | REINSTALL)
    sync = release.apply(then | REINSTALL)
    site.assert_running(then["csv"])
    assert handovers(sync) == [then["csv"]]
    (begun,) = (each for each in site.events("a") if each["reason"] == "HandoverBegun")
    assert last_reached in begun["message"]


@DEAD_ENDS
def test_without_the_value_the_dead_end_is_refused_and_the_value_named(site, release, dead_end):
    first, then, last_reached = dead_end(site)
    release.apply(first | CLIMB)
    reason, message = release.apply_and_fail(then | CLIMB).approvers[-1].verdict("a")
    assert reason == "NoUpgradePath" and "allowReinstall" in message
    site.assert_running(last_reached)


@DEAD_ENDS
def test_a_reinstall_survives_a_kill_at_any_write(dead_end):
    for write in itertools.count(1):
        site = Site(World(seed=write))
        release = Release(site.world)
        first, then, _ = dead_end(site)
        release.apply(first | REINSTALL)
        with site.world.journal_on_failure():
            sync = release.apply(then | REINSTALL, kill=at_write(write))
            site.assert_running(then["csv"])
        if not sync.kills:
            break
    assert write > 5


def test_the_log_and_the_event_name_the_versions_passed_over(site, release):
    later = [Bundle(each, channels=["next"]) for each in ("2.0.0", "2.1.0", "2.2.0")]
    site.add_catalog(Package("a", ["1.0.0", *later]))
    release.apply(site.operator("a", "1.0.0", **REINSTALL))
    sync = release.apply(site.operator("a", "2.1.0", channel="next", **REINSTALL))
    (begun,) = (each["message"] for each in site.events("a") if each["reason"] == "HandoverBegun")
    assert "2.0.0" in begun and "2.2.0" not in begun
    assert begun.removeprefix("a.v2.1.0: ") in sync.log


def test_two_operators_of_one_namespace_are_both_reinstalled(site, release):
    site.add_catalog(Package("a", skipping()), Package("b", skipping()))
    release.apply(*(site.operator(name, "1.0.0", **REINSTALL) for name in "ab"))
    release.apply(*(site.operator(name, "1.1.0", **REINSTALL) for name in "ab"))
    site.assert_running("a.v1.1.0", "b.v1.1.0")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "builds",
    [
        [Bundle("1.0.0+1"), Bundle("1.0.0+2")],
        [Bundle("1.0.0", release=str(number)) for number in (8, 9, 10)],
    ],
    ids=["twins", "releases"],
)
def test_a_way_up_through_a_later_build_is_no_dead_end(builds, seed):
    site = Site(World(seed=seed))
    release, packages = Release(site.world), [Package(name, [*builds, "1.1.0", "1.2.0"]) for name in "ab"]
    site.add_catalog(*packages)
    first = "{}-v1.0.0-8" if builds[0].release else "{}.v1.0.0-1"
    with site.world.journal_on_failure():
        release.apply(*(site.operator(name, first.format(name), **REINSTALL) for name in "ab"))
        sync = release.apply(*(site.operator(name, "1.1.0", **REINSTALL) for name in "ab"))
        assert_at_rest(site, a="1.1.0", b="1.1.0")
    assert not handovers(sync)


def test_a_slow_step_is_no_dead_end(site, release):
    site.add_catalog(Package("a", ["1.0.0", slow("1.1.0", 90), "1.2.0"], delivery="image"))
    release.apply(site.operator("a", "1.0.0", **REINSTALL))
    assert not handovers(release.apply(site.operator("a", "1.2.0", **REINSTALL)))


def test_it_does_not_stand_in_for_hops_that_are_switched_off(site, release):
    site.add_catalog(linear("a"))
    rules = HOLD | {"allowReinstall": True}
    release.apply(site.operator("a", "1.0.0", **rules))
    sync = release.apply_and_fail(site.operator("a", "1.2.0", **rules))
    assert sync.approvers[-1].verdict("a").reason == "IntermediateUpgradesDisabled"
    site.assert_running("a.v1.0.0")


def test_it_never_lowers_a_version(site, release):
    site.add_catalog(Package("a", skipping()))
    release.apply(site.operator("a", "1.2.0", **REINSTALL))
    sync = release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL))
    assert sync.approvers[-1].verdict("a").reason == "VersionMismatch"
    site.assert_running("a.v1.2.0")


@pytest.mark.parametrize(
    "packages",
    [
        (Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.1.0"})]), linear("b")),
        (Package("a", ["1.0.0", Bundle("1.1.0", requires={"absent": ">=1.0.0"})]), linear("b")),
        (linear("a"), Package("b", [Bundle("1.0.0", requires={"a": "<1.1.0"})])),
        (Package("a", skipping()), Package("b", [Bundle("1.0.0", requires={"a": "<1.1.0"})])),
    ],
    ids=["a neighbour's guard", "a missing package", "a neighbour's need", "that need, and no path"],
)
def test_it_never_gets_past_a_conflict(site, release, packages):
    site.add_catalog(*packages)
    neighbour = site.operator("b", "1.0.0", **HOLD)
    release.apply(site.operator("a", "1.0.0", **REINSTALL), neighbour)
    release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL), neighbour)
    site.assert_running("a.v1.0.0", "b.v1.0.0")


def test_the_neighbour_that_stands_in_the_way_is_named(site, release):
    site.add_catalog(Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.1.0"})]), linear("b"))
    neighbour = site.operator("b", "1.0.0", **HOLD)
    release.apply(site.operator("a", "1.0.0", **REINSTALL), neighbour)
    (approver,) = release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL), neighbour).pods
    assert_gave_up(site, approver, "a", "NoUpgradePath", "a.v1.1.0 requires an operator with package: b")
    assert site.guard_range("a") == "<=1.1.0"


@pytest.mark.parametrize("fault", ["reachable", "has_package_manifests"])
def test_it_never_starts_on_a_catalog_that_cannot_be_read(site, release, fault):
    site.add_catalog(Package("a", skipping()))
    release.apply(site.operator("a", "1.0.0", **REINSTALL))
    setattr(site.catalog(), fault, False)
    assert not handovers(release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL)))

    setattr(site.catalog(), fault, True)
    release.apply(site.operator("a", "1.1.0", **REINSTALL, rerunToken="again"))
    site.assert_running("a.v1.1.0")


def test_an_old_verdict_is_no_proof_once_the_catalog_has_a_path(site, release):
    site.add_catalog(Package("a", skipping()))
    release.apply(site.operator("a", "1.0.0", **CLIMB))
    values = site.operator("a", "1.1.0", **CLIMB)
    release.apply_and_fail(values, kill=once_lifted(site, "a"))
    site.world.resolution.queue.add(site.namespace)
    site.world.wait()
    assert ">1.0.0 <=1.1.0" in site.condition("a", "ResolutionFailed")["message"]

    site.add_catalog(linear("a"))
    assert not handovers(release.apply(values | REINSTALL))


def test_a_pin_whose_dependency_is_missing_leaves_the_old_version_running(site, release):
    needy = Bundle("1.1.0", requires={"absent": ">=1.0.0"})
    site.add_catalog(Package("a", ["1.0.0", needy, Bundle("1.2.0", replaces="1.0.0", skips=["1.1.0"])]))
    release.apply(site.operator("a", "1.0.0", **REINSTALL))
    _, message = release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL)).pods[-1].verdict("a")
    assert "absent" in message and "a.v1.0.0" in message
    assert_nothing_is_left(site, "a.v1.0.0")


def test_operator_that_a_neighbour_requires_stays_if_its_pin_is_skipped(site, release):
    site.add_catalog(Package("a", skipping()), Package("b", [Bundle("1.0.0", requires={"a": ">=1.0.0"})]))
    neighbour = site.operator("b", "1.0.0")
    release.apply(site.operator("a", "1.0.0", **REINSTALL), neighbour)
    sync = release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL), neighbour)
    assert sync.approvers[-1].verdict("a").reason == "ReinstallBlocked"
    site.assert_running("a.v1.0.0", "b.v1.0.0")


def test_a_stuck_neighbour_does_not_keep_it_from_its_pin(site, release):
    stranded = Package("b", ["1.0.0", Bundle("1.1.0", requires={"absent": ">=1.0.0"})])
    site.add_catalog(Package("a", skipping()), stranded)
    release.apply(site.operator("a", "1.0.0", **REINSTALL), site.operator("b", "1.0.0"))
    sync = release.apply_and_fail(site.operator("a", "1.1.0", **REINSTALL), site.operator("b", "1.1.0"))
    assert sync.approvers[-1].verdict("b").reason != "Installed"
    assert_nothing_is_left(site, "a.v1.1.0", "b.v1.0.0")
