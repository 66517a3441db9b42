"""A Job acts only while it is its release's newest."""

import pytest

from tests.model.checks import approved_csvs, exit_codes
from tests.model.kube.store import CSVS
from tests.model.release import Release
from tests.model.values import DOWNGRADE, HOLD
from tests.support.site import LOOP_OFF, deadline, linear


@pytest.fixture
def release(world):
    """Helm 3 leaves the interrupted revision's pin on the Subscription, so that tells an old Job nothing."""
    return Release(world, "helm3")


def assert_superseded(sync):
    assert set(exit_codes(sync.pods)) == {3}
    assert {pod.verdict("a").reason for pod in sync.pods} == {"Superseded"}


@pytest.mark.parametrize("seconds_until_the_pin_appears", [1, 200])
def test_waiting_approver_does_not_install_a_pin_that_was_taken_back(
    site, release, seconds_until_the_pin_appears
):
    site.add_catalog(linear("a", 1))
    old, new = (site.operator("a", pin, **HOLD, **deadline(900)) for pin in ("1.0.0", "1.1.0"))
    release.apply(old)
    release.overtake(30, old)
    site.world.timeline.after(30 + seconds_until_the_pin_appears, lambda: site.add_catalog(linear("a", 2)))

    sync = release.apply_and_fail(new)
    assert_superseded(sync)
    assert sync.pods[-1].ended - sync.pods[-1].started < 120
    site.world.wait(300)
    assert (site.guard_range("a"), approved_csvs(site)) == ("<=1.0.0", {"a.v1.0.0"})


@pytest.mark.parametrize("keys", [{}, LOOP_OFF], ids=["loop", "no loop"])
def test_late_pod_does_not_downgrade_once_that_is_no_longer_allowed(site, release, keys):
    site.add_catalog(linear("a", 2))
    release.apply(site.operator("a", "1.1.0"))
    allowed = [site.operator("a", "1.0.0", **DOWNGRADE, **keys)]
    release.sync(*allowed, roles=())
    release.apply_and_fail(site.operator("a", "1.0.0"))

    sync = release.run_earlier_jobs(allowed)
    assert_superseded(sync)
    assert sync.writes == []
    site.assert_running("a.v1.1.0")


@pytest.mark.parametrize("keys", [{}, {"installPlanApproval": "Automatic", "approveAutomaticUpgrades": True}])
def test_job_with_nothing_to_do_does_not_succeed_once_its_values_are_gone(site, release, keys):
    site.add_catalog(linear("a", 1))
    values = [site.operator("a", "1.0.0", **keys)]
    release.apply(*values)
    release.apply(values[0] | {"rerunToken": "again"})
    assert_superseded(release.run_earlier_jobs(values))


def test_superseded_approver_takes_back_its_own_lower_bound(site, release):
    site.add_catalog(linear("a", 2))
    old = site.operator("a", "1.0.0", **HOLD)
    release.apply(old)

    def overtake_once_lifted(sync):
        if sync.writes[-1].kind == CSVS and ">" in site.guard_range("a"):
            release.overtake(0, old)

    assert_superseded(release.apply_and_fail(site.operator("a", "1.1.0", **HOLD), kill=overtake_once_lifted))
    assert ">" not in site.guard_range("a")
    site.assert_running("a.v1.0.0")


def test_check_of_an_earlier_revision_reports_nothing_and_fails(site, release):
    site.add_catalog(linear("a", 2))
    old = [site.operator("a", "1.0.0")]
    release.apply(*old)
    release.apply(site.operator("a", "1.1.0"))
    sync = release.check(operators=old)
    assert (sync.succeeded, sync.writes, sync.pods[-1].verdict("a").reason) == (False, [], "Superseded")
