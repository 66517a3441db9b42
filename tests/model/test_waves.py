"""Argo CD applies a wave's Subscriptions only when the waves before it have succeeded."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.chart import WAVE
from tests.model.checks import approved_csvs, assert_at_rest
from tests.model.release import Release
from tests.model.values import CLIMB
from tests.support.site import deadline, linear

LATER = {"annotations": {WAVE: "5"}}


@pytest.mark.parametrize("pin", ["1.1.0", "1.3.0"], ids=["below the head", "at the head"])
def test_dependency_that_a_later_wave_pins_blocks_until_it_goes_first(site, pin):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"b": ">=1.0.0"})]), linear("b"))
    release, keys = Release(site.world, "argocd"), CLIMB | deadline(60)
    sync = release.apply_and_fail(
        site.operator("a", "1.0.0", **keys), site.operator("b", pin, **keys, **LATER)
    )
    verdict = sync.approvers[-1].verdict("a")
    assert (verdict.reason, approved_csvs(site)) == ("PlanBlocked", set())
    assert "Put b in an earlier sync wave than a" in verdict.message

    release.apply(site.operator("a", "1.0.0", **keys, **LATER), site.operator("b", pin, **keys))
    site.assert_running("a.v1.0.0", f"b.v{pin}")


@pytest.mark.parametrize("tool", ["helm4", "argocd"])
@pytest.mark.parametrize("was_held", [True, False])
def test_guard_of_a_later_wave_rises_only_in_that_wave(site, tool, was_held):
    site.add_catalog(linear("a", 2), linear("b", 1))
    release = Release(site.world, tool)
    release.apply(
        site.operator("a", "1.0.0", **CLIMB), site.operator("b", "1.0.0", holdAtPin=was_held, **LATER)
    )
    site.add_catalog(linear("a", 2), linear("b", 2))
    site.world.wait()
    raised = site.operator("a", "1.1.0", **CLIMB), site.operator("b", "1.1.0", **CLIMB, **LATER)

    def look(sync):
        if not sync.approvers:
            seen.add(site.guard_range("b"))

    seen = set()
    release.apply(*raised, kill=look)
    assert seen <= {None, "<=1.0.0"}
    assert_at_rest(site, a="1.1.0", b="1.1.0")
