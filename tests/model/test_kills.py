"""Each pod dies as its first change lands, and the next one goes on from there."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import approved_csvs, assert_at_rest, assert_nothing_is_left
from tests.model.kube.pod import KILLED, Killed
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS
from tests.model.release import at_write
from tests.model.values import CLIMB, DOWNGRADE, never_ready
from tests.support.site import HOPS, linear


def kill_at_every_write(release, operator):
    """Runs approvers until one succeeds, and then the verifier. Returns the writes that killed one."""

    def kill(sync):
        # A pod that dies at each wake would repeat it, and get nowhere.
        return "operators-installer/wake" not in str(sync.writes[-1].body) and Killed

    writes = []
    for _ in range(30):
        sync = release.sync(operator, roles=["approver"], kill=kill)
        writes += [each for each in sync.writes if "operators-installer/wake" not in str(each.body)]
        if sync.succeeded:
            release.apply(operator, roles=["verifier"])
            return writes
        assert sync.approvers[-1].exit_code == KILLED
    raise AssertionError("the work was never finished")


def test_upgrade(site, release):
    site.add_catalog(linear("demo", 5))
    release.apply(site.operator("demo", "1.0.0"))
    assert len(kill_at_every_write(release, site.operator("demo", "1.3.0", **HOPS))) >= 3
    site.assert_running("demo.v1.3.0")
    assert "demo.v1.4.0" not in approved_csvs(site)


def test_held_upgrade_inside_a_skip_range(site, release):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", "1.2.0", Bundle("1.3.0", skip_range="<1.3.0")]))
    release.apply(site.operator("demo", "1.0.0"))
    site.world.wait()
    assert site.pending_csvs() == {"demo.v1.3.0"}
    assert len(kill_at_every_write(release, site.operator("demo", "1.2.0", **CLIMB))) >= 6
    assert_at_rest(site, demo="1.2.0")


@pytest.mark.parametrize("hold", [False, True], ids=["free", "held"])
def test_downgrade_touches_only_olms_objects(site, release, hold):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.2.0", holdAtPin=hold))
    lower = site.operator("demo", "1.0.0", holdAtPin=hold, selfRepair=False, **DOWNGRADE)
    writes = kill_at_every_write(release, lower)
    assert len(writes) >= 3
    assert {each.kind for each in writes} == {SUBSCRIPTIONS, PLANS, CSVS}
    site.assert_running("demo.v1.0.0")
    assert site.guard_range("demo") == ("<=1.0.0" if hold else None)


@pytest.mark.parametrize("pin", ["1.0.0", "1.1.0"])
@pytest.mark.parametrize("names", ["ab", "abc"])
@pytest.mark.parametrize("write", range(1, 40, 6))
def test_hanging_upgrades_are_undone_together_wherever_the_pod_dies(site, release, pin, names, write):
    site.add_catalog(*(Package(name, ["1.0.0", "1.1.0", never_ready("1.2.0")]) for name in names))
    release.apply(*(site.operator(name, "1.1.0") for name in names))
    release.apply_and_fail(*(site.operator(name, "1.2.0") for name in names))
    with site.world.journal_on_failure():
        lower = (site.operator(name, pin, **DOWNGRADE) for name in names)
        release.apply(*lower, force=True, kill=at_write(write))
        assert_nothing_is_left(site, *(f"{name}.v{pin}" for name in names))
