"""Subscriptions that somebody else creates."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import approved_csvs, assert_gave_up
from tests.model.kube.store import CSVS, SUBSCRIPTIONS, annotations_of
from tests.model.release import Release
from tests.model.values import CLIMB, HOLD, REINSTALL, skipping
from tests.support.site import HOPS, LOOP_OFF, deadline, linear

NAME = "made-by-its-owner"


def child(site, pin, **keys):
    return site.operator("child", pin, createSubscription=False, **keys)


def subscribe(site, first="1.0.0", approval="Manual", name=NAME, package="child"):
    spec = {"name": package, "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    spec |= {"installPlanApproval": approval, "startingCSV": first and f"{package}.v{first}"}
    metadata = {"namespace": site.namespace, "name": name}
    site.store.create(SUBSCRIPTIONS, {"metadata": metadata, "spec": spec}, manager="owner")


def owner_sets(site, **spec):
    site.store.patch(SUBSCRIPTIONS, site.namespace, NAME, {"spec": spec}, manager="owner")


def annotations(site):
    return annotations_of(site.store.get(SUBSCRIPTIONS, site.namespace, NAME))


@pytest.mark.parametrize("keys", [{}, HOLD, LOOP_OFF | deadline(0)], ids=["plain", "held", "loop off"])
def test_first_install_is_approved_when_the_subscription_appears_a_minute_later(site, release, keys):
    site.add_catalog(linear("child"))
    site.world.timeline.after(60, lambda: subscribe(site, "1.1.0"))
    release.apply(child(site, "1.1.0", channel="not compared", **keys))
    site.assert_running("child.v1.1.0")
    assert site.condition(NAME)["status"] == "True"
    assert annotations(site)["operators-installer/pin"] == "child.v1.1.0"


def test_subscription_that_never_appears_is_named(site, release):
    site.add_catalog(linear("child"))
    verdict = release.apply_and_fail(child(site, "1.0.0")).approvers[-1].verdict("child")
    assert verdict.reason == "WaitingForSubscription"
    assert "No Subscription for package child" in verdict.message


@pytest.mark.parametrize(("approval", "keys"), [("Manual", HOPS), ("Manual", CLIMB), ("Automatic", CLIMB)])
def test_pin_is_raised_over_hops_while_starting_csv_stays(site, release, approval, keys):
    site.add_catalog(linear("child", 5))
    site.world.timeline.after(3, lambda: subscribe(site, approval=approval))
    release.apply(child(site, "1.0.0", **keys))
    site.assert_running("child.v1.0.0")
    release.apply(child(site, "1.3.0", **keys))
    site.assert_running("child.v1.3.0")
    assert site.guard_range("child") == ("<=1.3.0" if keys is CLIMB else None)


def test_owners_first_version_is_no_hop(site, release):
    site.add_catalog(linear("child"))
    subscribe(site)
    release.apply(child(site, "1.1.0"))
    site.assert_running("child.v1.1.0")
    assert release.apply_and_fail(child(site, "1.3.0")).approvers[-1].verdict("child").reason == (
        "IntermediateUpgradesDisabled"
    )


@pytest.mark.parametrize(("first", "keys"), [("", {}), ("1.2.0", {}), ("1.2.0", HOLD)])
def test_first_version_past_the_pin_is_not_approved(site, release, first, keys):
    site.add_catalog(linear("child"))
    subscribe(site, first)
    verdict = release.apply_and_fail(child(site, "1.1.0", **keys)).approvers[-1].verdict("child")
    assert verdict.reason == "PlanSkipsPin"
    assert "set `startingCSV` to child.v1.1.0" in verdict.message
    assert (approved_csvs(site), site.guard_range("child")) == (set(), None)

    owner_sets(site, startingCSV="child.v1.1.0")
    release.apply(child(site, "1.1.0", **keys))
    site.assert_running("child.v1.1.0")


def test_guard_chooses_the_first_version_where_the_owner_does_not(site, release):
    site.add_catalog(linear("child"))
    subscribe(site, first="")
    release.apply(child(site, "1.1.0", **HOLD))
    site.assert_running("child.v1.1.0")


def test_guard_that_nothing_satisfies_does_not_outlast_a_failed_first_install(site, release):
    site.add_catalog(Package("child", ["1.0.0", Bundle("1.1.0", replaces="", skips=["1.0.0"])]))
    subscribe(site, first="")
    pod = release.apply_and_fail(child(site, "1.0.0", **HOLD)).approvers[-1]
    assert "set `startingCSV` to child.v1.0.0" in pod.verdict("child").message
    site.world.wait()
    assert site.guard_range("child") is None
    assert not site.condition(NAME, "ResolutionFailed")


@pytest.mark.parametrize("keys", [{}, HOLD])
def test_overshoot_is_reported(site, release, keys):
    site.add_catalog(linear("child"))
    subscribe(site, first="", approval="Automatic")
    site.world.wait()
    pod = release.apply_and_fail(child(site, "1.1.0", **keys)).approvers[-1]
    assert pod.verdict("child").reason == site.condition(NAME)["reason"] == "VersionMismatch"
    site.assert_running("child.v1.3.0")


def test_automatic_child_that_nothing_holds_is_a_warning(site, release):
    site.add_catalog(linear("child", 1))
    subscribe(site, approval="Automatic")
    assert "PinNotHeld" in release.apply(child(site, "1.0.0")).log
    assert "PinNotHeld" not in release.apply(child(site, "1.0.0", **HOLD)).log


def test_a_child_is_handed_over_to_a_skipped_pin(site, release):
    site.add_catalog(Package("child", skipping()))
    subscribe(site)
    release.apply(child(site, "1.0.0", **REINSTALL))
    release.apply(child(site, "1.1.0", **REINSTALL))
    site.assert_running("child.v1.1.0")


def test_another_release_honours_the_pin_of_an_automatic_subscription(site, release):
    site.add_catalog(linear("a", 1), linear("b", 1), linear("child"))
    ours = site.operator("a", "1.0.0")
    release.apply(ours)
    subscribe(site, approval="Automatic")
    release.apply(ours, child(site, "1.0.0"))

    other = Release(site.world)
    pod = other.apply_and_fail(site.operator("b", "1.0.0")).approvers[-1]
    assert_gave_up(site, pod, "b", "PlanBlocked", "pin child.v1.0.0", "operators-installer/pin-")
    site.assert_running("a.v1.0.0", "child.v1.0.0")

    release.apply(ours, child(site, "1.0.0", **HOLD))
    other.apply(site.operator("b", "1.0.0"))
    site.assert_running("a.v1.0.0", "b.v1.0.0", "child.v1.0.0")


def test_rules_follow_the_values(site, release):
    site.add_catalog(linear("child"))
    subscribe(site)
    release.apply(child(site, "1.0.0", **CLIMB))
    assert annotations(site)["operators-installer/hold-at-pin"] == "true"
    release.apply(child(site, "1.0.0"))
    assert "operators-installer/hold-at-pin" not in annotations(site)
    assert site.guard_range("child") is None


def test_pin_leaves_a_subscription_that_the_chart_takes_over(site, release):
    site.add_catalog(linear("child"))
    subscribe(site, name="child")
    release.apply(child(site, "1.0.0"))
    release.apply(site.operator("child", "1.1.0"))
    assert "operators-installer/pin" not in annotations_of(
        site.store.get(SUBSCRIPTIONS, site.namespace, "child")
    )


def test_subscription_that_only_has_the_packages_name_is_not_taken_for_it(site, release):
    site.add_catalog(linear("child"), linear("other", 1))
    subscribe(site, name="child", package="other", approval="Automatic")
    subscribe(site)
    release.apply(child(site, "1.0.0"))
    site.assert_running("child.v1.0.0", "other.v1.0.0")
    assert not site.condition("child")


def parent_requiring(version_range):
    return Package("parent", [Bundle("1.0.0", requires={"child": version_range})])


def test_dependency_is_pinned_and_raised(site, release):
    site.add_catalog(parent_requiring(">=1.0.0"), linear("child", 1))
    parent = site.operator("parent", "1.0.0")
    release.apply(parent, child(site, "1.0.0", **CLIMB))
    site.add_catalog(parent_requiring(">=1.0.0"), linear("child"))
    release.apply(parent, child(site, "1.2.0", **CLIMB))
    site.assert_running("parent.v1.0.0", "child.v1.2.0")


def test_plan_that_brings_a_dependency_past_its_pin_is_not_approved(site, release):
    site.add_catalog(parent_requiring(">=1.0.0"), linear("child"))
    parent = site.operator("parent", "1.0.0")
    pod = release.apply_and_fail(parent, child(site, "1.1.0")).approvers[-1]
    assert pod.verdict("parent").reason == "PlanBlocked"
    assert "planned child.v1.3.0, pin child.v1.1.0" in pod.verdict("parent").message
    assert not approved_csvs(site)

    release.apply(parent, site.operator("child", "1.1.0"))
    site.assert_running("parent.v1.0.0", "child.v1.1.0")


def test_child_waits_without_alarm_for_its_parent_to_change_the_channel(site, release):
    bundles = [Bundle("1.0.0"), Bundle("2.0.0", replaces="", skip_range="<2.0.0", channels=["next"])]
    parent = Package("parent", ["1.0.0", Bundle("2.0.0", operator_image="registry.test/slow-start-30")])
    site.add_catalog(parent, Package("child", bundles))
    subscribe(site, approval="Automatic")
    release.apply(site.operator("parent", "1.0.0", **HOLD), child(site, "1.0.0", **HOLD))

    def follow(_):
        if site.phases().get("parent.v2.0.0") == "Succeeded":
            owner_sets(site, channel="next", startingCSV="child.v2.0.0")

    site.store.watch(CSVS, follow)
    release.apply(site.operator("parent", "2.0.0", **HOLD), child(site, "2.0.0", **HOLD))
    site.assert_running("parent.v2.0.0", "child.v2.0.0")
    assert "Warning" not in {each["type"] for each in site.events(NAME)}
