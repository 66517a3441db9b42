"""The guard CSV, which makes OLM's resolver itself stop at the pin."""

import math

import pytest

from operators_installer.cli.dry_run import resolver
from tests.cluster import Bundle, Package
from tests.model.checks import assert_at_rest, assert_gave_up, exit_codes
from tests.model.kube.pod import KILLED
from tests.model.kube.server import Response
from tests.model.kube.store import SUBSCRIPTIONS
from tests.model.release import Release, once_lifted
from tests.model.values import CLIMB, HOLD, retries
from tests.support.site import LOOP_OFF, deadline, linear


def leaping(name):
    return Package(name, ["1.0.0", "1.1.0", "1.2.0", Bundle("1.3.0", skip_range="<1.3.0")])


def without_a_path(name):
    """1.1.0 and 1.2.0 are in the channel, but only 1.3.0 can follow 1.0.0."""
    return Package(name, ["1.0.0", Bundle("1.1.0", replaces=""), "1.2.0", Bundle("1.3.0", skips=["1.0.0"])])


def test_three_releases_share_a_namespace_and_each_moves_alone(site):
    names = "one", "two", "three"
    site.add_catalog(*map(linear, names))
    releases, pins = {name: Release(site.world) for name in names}, {}
    for pin in "1.0.0", "1.1.0":
        for name in names:
            releases[name].apply(site.operator(name, pin, **CLIMB))
            pins[name] = pin
            site.assert_running(*(f"{name}.v{pin}" for name, pin in pins.items()))
    assert_at_rest(site, **pins)


@pytest.mark.parametrize("raised", ["left", "right"])
def test_one_upgrade_switches_it_on_for_two_operators_and_raises_one(site, release, raised):
    site.add_catalog(linear("left", 1), linear("right", 1))
    pins = {"left": "1.0.0", "right": "1.0.0"}
    release.apply(*(site.operator(*each) for each in pins.items()))
    site.add_catalog(leaping("left"), leaping("right"))
    site.world.wait()
    assert site.pending_csvs() == {"left.v1.3.0", "right.v1.3.0"}

    pins[raised] = "1.1.0"
    release.apply(*(site.operator(*each, **CLIMB) for each in pins.items()))
    assert_at_rest(site, **pins)


def test_upgrade_that_needs_another_operator_to_move_too(site, release):
    needy = Package("app", ["1.0.0", Bundle("1.1.0", requires={"library": ">=1.1.0"}), "1.2.0"])
    site.add_catalog(needy, linear("library"))
    for pin in "1.0.0", "1.1.0":
        release.apply(site.operator("app", pin, **CLIMB), site.operator("library", pin, **CLIMB))
    assert_at_rest(site, app="1.1.0", library="1.1.0")


def test_held_upgrade_happens_every_time(site, release):
    """With only an upper bound, the resolver would stay put in about two of three."""
    site.add_catalog(linear("demo", 22))
    for minor in range(21):
        sync = release.apply(site.operator("demo", f"1.{minor}.0", **HOLD))
        assert minor == 0 or f"holds demo at >1.{minor - 1}.0 <=1.{minor}.0" in sync.log
    assert_at_rest(site, demo="1.20.0")


def test_lowered_pin_and_mistyped_pin_leave_the_namespace_resolving(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0", **CLIMB))
    for pin, reason in ("1.0.0", "VersionMismatch"), ("1.30.0", "CSVNotFound"):
        sync = release.apply_and_fail(site.operator("demo", pin, **CLIMB))
        assert_gave_up(site, sync.approvers[-1], "demo", reason)
        assert_at_rest(site, demo="1.1.0")


def test_only_the_operator_without_a_path_stops(site, release):
    site.add_catalog(linear("a"), without_a_path("b"))
    release.apply(*(site.operator(name, "1.0.0", **CLIMB) for name in "ab"))
    (approver,) = release.apply_and_fail(*(site.operator(name, "1.2.0", **CLIMB) for name in "ab")).pods

    assert_gave_up(site, approver, "b", "NoUpgradePath", "has stopped at b.v1.0.0", "pin b.v1.3.0")
    site.world.wait()
    site.assert_running("a.v1.2.0", "b.v1.0.0")
    assert [site.guard_range(name) for name in "ab"] == ["<=1.2.0"] * 2
    assert approver.log[-1].startswith("site/b: NoUpgradePath")
    assert approver.log[-2].startswith("site/a: PlanApproved")
    assert all("site/a" in line or "site/b" in line for line in approver.log)
    assert approver.termination_message.startswith("NoUpgradePath: site/b: ")


def test_lower_bound_of_a_killed_approver_is_removed_although_helm_3_kept_its_pin(site):
    release, once = Release(site.world, "helm3"), CLIMB | LOOP_OFF | retries(0)
    site.add_catalog(linear("a"), without_a_path("b"))
    release.apply(*(site.operator(name, "1.0.0", **once) for name in "ab"))
    values = site.operator("a", "1.0.0", **once), site.operator("b", "1.1.0", **once)
    assert exit_codes(release.apply_and_fail(*values, kill=once_lifted(site, "b")).pods) == [KILLED]
    site.world.wait()
    assert site.condition("a", "ResolutionFailed")
    assert site.guard_range("b") == ">1.0.0 <=1.1.0"

    release.apply_and_fail(site.operator("a", "1.1.0", **once), site.operator("b", "1.0.0", **once))
    assert site.guard_range("b") == "<=1.1.0"
    site.world.wait()
    assert site.phases()["a.v1.1.0"] == "Succeeded"


def test_comes_to_rest_although_olm_undoes_the_first_resets(site, release, monkeypatch):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0"))
    site.world.wait()
    assert site.pending_csvs() == {"demo.v1.2.0"}
    lost, answer = [], site.world.server.answer

    def lose_resets(request, manager):
        """OLM does so by chance, when it writes back a status that it read before the reset."""
        if "'installedCSV'" in str(request.body) and len(lost) < 7:
            lost.append(request)
            return Response(200, site.store.get(SUBSCRIPTIONS, site.namespace, "demo"))
        return answer(request, manager)

    monkeypatch.setattr(site.world.server, "answer", lose_resets)
    sync = release.apply(site.operator("demo", "1.1.0", **HOLD, **deadline(60)))
    assert (exit_codes(sync.approvers), len(lost)) == ([0], 7)
    assert_at_rest(site, demo="1.1.0")


def test_a_later_build_is_reached_though_olm_long_chooses_to_stay(site, release, monkeypatch):
    """Real OLM has stayed thirty times in a row."""
    site.add_catalog(Package("a", ["1.0.0+1", "1.0.0+2"]))
    resolve, began = resolver.resolve, math.inf

    def stays_for_a_minute(*arguments):
        found = resolve(*arguments)
        return found if not site.phases() or site.world.timeline.now > began + 60 else []

    monkeypatch.setattr(resolver, "resolve", stays_for_a_minute)
    release.apply(site.operator("a", "a.v1.0.0-1", holdAtPin=True))
    began = site.world.timeline.now
    release.apply(site.operator("a", "a.v1.0.0-2", holdAtPin=True))
    site.assert_running("a.v1.0.0-2")
