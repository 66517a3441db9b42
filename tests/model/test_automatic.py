"""Automatic operators beside pinned ones, whose plans OLM makes Manual too."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.chart import WAVE
from tests.model.checks import approved_csvs, exit_codes
from tests.model.values import HOLD, never_ready, slow
from tests.support.site import LOOP_OFF, deadline, linear

CATCH_UP = {"approveAutomaticUpgrades": True}


def automatic(site, first="", **keys):
    return site.operator("free", first, installPlanApproval="Automatic", **keys)


def warnings(site):
    return {each["reason"]: each["message"] for each in site.events("free") if each["type"] == "Warning"}


@pytest.mark.parametrize("wave", ["-44", "-40", "5"])
@pytest.mark.parametrize("hooks", [True, False])
def test_first_install_is_approved(site, release, wave, hooks):
    site.add_catalog(linear("a"), linear("free"))
    pinned = site.operator("a", "1.0.0", **HOLD)
    release.apply(pinned, hooks=hooks)
    release.apply(pinned, automatic(site, annotations={WAVE: wave}), hooks=hooks)
    site.world.wait()
    site.assert_running("a.v1.0.0", "free.v1.3.0")
    assert not warnings(site)
    assert not site.condition("free")


def test_upgrades_wait_with_a_warning_until_they_are_asked_for(site, release):
    site.add_catalog(linear("a"), Package("free", ["1.0.0", slow("1.1.0", 90), "1.2.0", "1.3.0"]))
    pinned = site.operator("a", "1.0.0", **HOLD)
    release.apply(pinned, automatic(site, "1.0.0"))
    site.world.wait()
    release.apply(pinned, automatic(site, "1.0.0"))
    site.assert_running("a.v1.0.0", "free.v1.0.0")
    assert "approveAutomaticUpgrades" in warnings(site)["WaitingForApproval"]

    release.apply(pinned, automatic(site, "1.0.0", **CATCH_UP))
    site.world.wait()
    site.assert_running("a.v1.0.0", "free.v1.3.0")


@pytest.mark.parametrize("keys", [{}, CATCH_UP])
def test_pinned_neighbour_in_the_way_is_a_warning_whose_advice_works(site, release, keys):
    site.add_catalog(linear("a"), linear("free"))
    release.apply(site.operator("a", "1.0.0"))
    sync = release.apply(site.operator("a", "1.0.0"), automatic(site, **keys))
    assert approved_csvs(site) == {"a.v1.0.0"}
    assert "set `holdAtPin` on that operator" in warnings(site)["PlanBlocked"]
    assert "only a warning" in sync.approvers[-1].verdict("free").message

    release.apply(site.operator("a", "1.0.0", **HOLD), automatic(site, **keys))
    site.world.wait()
    site.assert_running("a.v1.0.0", "free.v1.3.0")


def test_catching_up_stops_with_a_warning_where_a_pin_requires_an_older_version(site, release):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"free": "<=1.1.0"})]), linear("free"))
    release.apply(site.operator("a", "1.0.0"), automatic(site, "1.0.0", **CATCH_UP))
    site.assert_running("a.v1.0.0", "free.v1.1.0")
    assert "raise that pin" in warnings(site)["NoUpgradePath"]


@pytest.mark.parametrize(
    "budget", [{}, deadline(0), LOOP_OFF | deadline(40)], ids=["deadline", "none", "loop off"]
)
def test_hop_that_never_runs_costs_no_pod(site, release, budget):
    site.add_catalog(linear("a", 1), Package("free", ["1.0.0", never_ready("1.1.0"), "1.2.0"]))
    sync = release.apply(site.operator("a", "1.0.0", **budget), automatic(site, "1.0.0", **CATCH_UP))
    assert exit_codes(sync.approvers) == [0]
    assert "free.v1.2.0" not in approved_csvs(site)
    assert "free.v1.1.0" in warnings(site)["Installing"]


def test_mistyped_channel_is_a_warning(site, release):
    site.add_catalog(linear("a", 1), linear("free"))
    release.apply(site.operator("a", "1.0.0"))
    release.apply(site.operator("a", "1.0.0"), automatic(site, channel="stabel"))
    assert "Nearest: stable" in warnings(site)["ChannelNotFound"]


def test_guard_of_an_operator_that_went_automatic_is_removed(site, release):
    site.add_catalog(linear("a", 1), linear("free"))
    pinned = site.operator("a", "1.0.0")
    release.apply(pinned, site.operator("free", "1.0.0", **HOLD))
    release.apply(pinned, automatic(site, **CATCH_UP))
    site.world.wait()
    site.assert_running("a.v1.0.0", "free.v1.3.0")


def test_guard_goes_when_its_operator_becomes_automatic(site, release):
    site.add_catalog(linear("a", 2))
    release.apply(site.operator("a", "1.0.0", holdAtPin=True))
    release.apply(site.operator("a", "1.0.0", installPlanApproval="Automatic", holdAtPin=False))
    site.world.wait(60)
    assert site.guard_range("a") is None
    site.assert_running("a.v1.1.0")
