"""`helm test` and the scheduled check."""

import pytest

from tests.cluster import Package
from tests.model.chart import subscription_spec
from tests.model.checks import exit_codes
from tests.model.kube.store import CSVS, JOBS, SUBSCRIPTIONS, annotations_of, status_of
from tests.model.release import Release
from tests.model.values import DOWNGRADE, HOLD, never_ready
from tests.support.site import linear


def approve_by_hand(site):
    site.world.wait()
    site.approve(site.pending_plans()[0])
    site.world.wait()


def delete_guard(site):
    site.store.delete(CSVS, site.namespace, "a-pin-guard")
    site.world.wait()


def break_operator(site, phase="Pending", reason="InstallComponentFailed"):
    csv = site.csv("a.v1.0.0")
    site.world.plans.incomplete.add(csv["metadata"]["uid"])
    site.store.set_status(CSVS, csv, status_of(csv) | {"phase": phase, "reason": reason})


def lose_a_requirement(site):
    break_operator(site)
    site.world.wait()


def change(**spec):
    return lambda site: site.store.patch(
        SUBSCRIPTIONS, site.namespace, "a", {"spec": spec}, manager="somebody"
    )


def marks(site):
    stored = annotations_of(site.store.get(SUBSCRIPTIONS, site.namespace, "a"))
    return {key: stored.get(f"operators-installer/{key}") for key in ("run", "drifted", "drift")}


def events_since(site, before):
    return [(each["type"], each["reason"]) for each in site.events("a") if each not in before]


DRIFTS = {
    "approved by hand": ({}, approve_by_hand, "VersionMismatch", "a.v1.1.0 is installed"),
    "approved by hand, may go back": (
        DOWNGRADE,
        approve_by_hand,
        "VersionMismatch",
        "the next sync goes back",
    ),
    "guard deleted": (HOLD, delete_guard, "WaitingForGuard", "its guard is missing"),
    "operator broken": ({}, lose_a_requirement, "RequirementsNotMet", "Provide it"),
    "channel changed": ({}, change(channel="fast"), "PinChanged", "somebody set that"),
    "made Automatic": (HOLD, change(installPlanApproval="Automatic"), "PinChanged", "Automatic"),
}


@pytest.mark.parametrize("role", ["test", "check"])
@pytest.mark.parametrize(("keys", "cause", "reason", "phrase"), DRIFTS.values(), ids=DRIFTS)
def test_drift_is_reported_once_and_left_as_it_is(site, release, role, keys, cause, reason, phrase):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0", **keys), checked=role == "check")
    site.world.wait()
    quiet = release.check(role)
    assert (quiet.succeeded, quiet.writes) == (True, [])

    cause(site)
    events = site.events("a")
    first = release.check(role)
    verdict, condition = first.pods[-1].verdict("a"), site.condition("a")
    assert (exit_codes(first.pods), verdict.reason) == ([3], reason)
    assert verdict.message.startswith("Drift: the pin is a.v1.0.0, and ")
    assert phrase in verdict.message
    assert (condition["status"], condition["reason"]) == ("False", reason)
    assert marks(site)["drifted"].startswith(f"{marks(site)['run']}/")
    assert {each.kind for each in first.writes} == {SUBSCRIPTIONS}

    site.world.wait()
    again = release.check(role)
    assert (again.succeeded, again.writes) == (False, [])
    assert events_since(site, events) == [("Warning", reason)]


def test_recovery_is_reported_once(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"), checked=True)
    change(channel="fast")(site)
    assert not release.check().succeeded
    change(channel="stable")(site)
    site.world.wait()
    events = site.events("a")
    assert release.check().succeeded
    assert not release.check().writes
    assert events_since(site, events) == [("Normal", "Installed")]
    assert (site.condition("a")["status"], marks(site)["drift"]) == ("True", None)


def test_sync_that_mends_the_drift_clears_the_report(site, release):
    site.add_catalog(linear("a"))
    operator = site.operator("a", "1.0.0", **HOLD)
    release.apply(operator, checked=True)
    delete_guard(site)
    assert not release.check().succeeded
    release.apply(operator, checked=True)
    assert (site.condition("a")["status"], marks(site)["drift"]) == ("True", None)


def test_mark_stays_off_from_the_start_of_a_sync_until_its_jobs_have_ended(site, release):
    site.add_catalog(linear("a"))
    operator = site.operator("a", "1.0.0", **HOLD)
    release.apply(operator, checked=True)
    delete_guard(site)
    assert not release.check().succeeded
    assert release.check("unmark").succeeded
    release.apply(operator, checked=True, roles=())
    assert release.check().succeeded
    assert marks(site)["drifted"] is None


def test_deleted_subscription_is_drift(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"), checked=True)
    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    assert "Its Subscription is gone" in release.check().pods[-1].termination_message


def test_upgrade_raises_no_alarm_before_between_or_during_its_jobs(site, release):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    old, new = site.operator("a", "1.0.0"), site.operator("a", "1.1.0")
    release.apply(old, checked=True)

    def assert_skipped(**options):
        sync = release.check(**options)
        assert (sync.succeeded, sync.writes, sync.pods[-1].verdict("a").reason) == (True, [], "CheckSkipped")

    release.apply(new, checked=True, roles=())
    assert_skipped()
    assert_skipped(operators=[old])
    release.apply(new, checked=True, roles=["approver"])
    assert_skipped()

    site.world.wait(3600)
    verifier = site.store.get(JOBS, site.namespace, "verifier-40")
    site.store.set_status(JOBS, verifier, {"active": 1})
    assert_skipped()
    unfinished = release.check("test")
    assert (unfinished.succeeded, unfinished.writes) == (False, [])


@pytest.mark.parametrize("pin", ["1.1.0", "9.9.9"], ids=["verifier", "approver"])
def test_failed_upgrade_is_drift_at_once(site, release, pin):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0"), checked=True)
    release.apply_and_fail(site.operator("a", pin), checked=True)
    assert not release.check().succeeded


def test_upgrade_whose_jobs_never_ran_becomes_drift(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"), checked=True)
    release.apply(site.operator("a", "1.1.0"), checked=True, roles=())
    site.world.wait(1800)
    assert "a.v1.0.0 is installed" in release.check().pods[-1].termination_message


def test_pod_that_restarts_is_no_drift(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"), checked=True)
    break_operator(site)
    site.world.timeline.after(8, site.world.plans.incomplete.clear)
    site.world.timeline.after(
        9, lambda: site.store.set_status(CSVS, site.csv("a.v1.0.0"), {"phase": "Pending"})
    )
    assert release.check().succeeded


@pytest.mark.parametrize("tool", ["helm4", "argocd"])
def test_child_that_is_deleted_soon_after_its_sync_is_drift(site, tool):
    site.add_catalog(linear("a", 1))
    release, child = Release(site.world, tool), site.operator("a", "1.0.0", createSubscription=False)
    if tool == "helm4":
        release.apply(child, checked=True, roles=())
        assert release.check().pods[-1].verdict("a").reason == "CheckSkipped"

    spec = subscription_spec(site.operator("a", "1.0.0", installPlanApproval="Automatic"))
    site.store.create(SUBSCRIPTIONS, {"metadata": {"namespace": site.namespace, "name": "a"}, "spec": spec})
    release.apply(child, checked=True)
    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    assert "Its Subscription is gone" in release.check().pods[-1].termination_message
