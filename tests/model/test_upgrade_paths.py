"""Upgrades and repairs that must do no harm, and dead ends that must be named."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS, key_of
from tests.model.olm.rate_limit import BUSY
from tests.model.values import CLIMB, DOWNGRADE, HOLD, never_ready, skipping, slow
from tests.support.site import HOPS, linear

RULES = pytest.mark.parametrize("rules", [HOPS, CLIMB], ids=["not held", "held"])


def in_step_with_b():
    versions = "1.0.0", "1.1.0", "1.2.0"
    return Package("a", [Bundle(each, requires={"b": each}) for each in versions]), linear("b", 3)


def leave_a_plan_that_a_dependency_points_at(site, release):
    site.add_catalog(*in_step_with_b())
    release.apply(site.operator("a", "1.0.0"))
    release.apply(site.operator("a", "1.1.0"))
    site.world.wait()
    release.apply(site.operator("a", "1.1.0", rerunToken="wakes OLM"))
    site.world.wait()
    assert site.pending_csvs() >= {"a.v1.2.0", "b.v1.2.0"}


@RULES
def test_moving_to_a_mirror_works_while_a_dependency_points_at_the_pending_plan(site, release, rules):
    leave_a_plan_that_a_dependency_points_at(site, release)
    site.add_catalog(*in_step_with_b(), name="mirror")
    pointed_at = site.status("b-stable-catalog-site")["installPlanRef"]["name"]
    sync = release.apply(site.operator("a", "1.2.0", source="mirror", **rules))
    site.assert_running("a.v1.2.0", "b.v1.2.0")
    assert pointed_at not in sync.deleted(PLANS) + sync.approvals()


def test_refused_syncs_do_not_crowd_out_the_plan_that_a_dependency_points_at(site, release):
    """OLM keeps five plans, and each sync has a new one made."""
    needy = [Bundle(f"1.{minor}.0", requires={"b": ">=1.0.0"}) for minor in range(3)]
    site.add_catalog(Package("a", needy[:1]), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.add_catalog(Package("a", needy), linear("b", 2))
    for attempt in range(8):
        site.world.wait()
        sync = release.apply_and_fail(site.operator("a", "1.2.0", rerunToken=str(attempt)))
        assert sync.approvers[-1].verdict("a").reason == "IntermediateUpgradesDisabled"
    release.apply(site.operator("a", "1.2.0", **HOPS))
    site.assert_running("a.v1.2.0", "b.v1.1.0")


def test_a_namespace_that_somebody_wedged_by_deleting_that_plan_is_diagnosed(site, release):
    leave_a_plan_that_a_dependency_points_at(site, release)
    site.world.rate_limit.jitter = 0.1, 0.1  # or a resolution might start before b's status is reset
    for plan in site.pending_plans():
        site.store.delete(PLANS, *key_of(plan))
    site.world.wait()
    assert site.world.resolution.is_wedged(site.namespace)
    reason, message = release.apply_and_fail(site.operator("a", "1.2.0")).approvers[-1].verdict("a")
    assert reason == "NamespaceWedged"
    assert "b-stable-catalog-site" in message


@RULES
def test_going_back_up_after_a_downgrade_is_an_ordinary_upgrade(site, release, rules):
    site.add_catalog(Package("a", ["1.0.0", slow("1.1.0", 10), "1.2.0"]))
    release.apply(site.operator("a", "1.2.0", **rules, **DOWNGRADE))
    release.apply(site.operator("a", "1.0.0", **rules, **DOWNGRADE))
    # The released chart leaves this mark for good.
    mark = {"metadata": {"annotations": {"operators-installer/downgraded-from": "a.v1.2.0"}}}
    site.store.patch(SUBSCRIPTIONS, site.namespace, "a", mark)
    sync = release.apply(site.operator("a", "1.2.0", **rules, **DOWNGRADE))
    assert (sync.deleted(CSVS), len(sync.approvals())) == ([], 2)
    site.assert_running("a.v1.2.0")


@RULES
def test_a_plan_for_a_version_that_the_catalog_has_since_withdrawn_is_made_afresh(site, release, rules):
    site.add_catalog(linear("a", 2))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    assert site.pending_csvs() == {"a.v1.1.0"}
    mended = Bundle("1.1.1", replaces="1.0.0"), Bundle("1.2.0", skips=["1.1.0"])
    site.add_catalog(Package("a", ["1.0.0", "1.1.0", *mended]))
    site.world.wait()

    sync = release.apply(site.operator("a", "1.1.1", **rules))
    assert len(sync.approvals()) == 1
    site.assert_running("a.v1.1.1")


@RULES
def test_the_advice_for_a_failed_plan_works(site, release, rules):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0", **rules))
    site.world.plans.failing_steps["a.v1.1.0"] = "error validating existing CRs against new CRD's schema"
    values = site.operator("a", "1.1.0", **rules)
    reason, message = release.apply_and_fail(values).pods[-1].verdict("a")
    assert reason == "PlanFailed"
    assert "error validating existing CRs" in message and "pin a.v1.0.0 with `allowDowngrade`" in message

    site.world.plans.failing_steps.clear()
    release.apply(site.operator("a", "1.0.0", **rules, **DOWNGRADE))
    release.apply(values)
    site.assert_running("a.v1.1.0")


def test_a_skipped_pin_is_refused_where_olm_stops_with_the_ways_on(site, release):
    site.add_catalog(Package("a", ["1.18.0", *skipping("1.19.0", before="1.18.1", after="1.19.1")]))
    release.apply(site.operator("a", "1.18.0", **CLIMB))
    (approver,) = release.apply_and_fail(site.operator("a", "1.19.0", **CLIMB)).pods
    reason, message = approver.verdict("a")
    assert (approver.exit_code, reason) == (3, "NoUpgradePath")
    assert "1.18.1" in message and "1.19.1" in message and "allowReinstall" in message
    assert "constraints not satisfiable" not in message
    assert approver.ended - approver.started < 75, "it does not wait out its deadline"

    release.apply(site.operator("a", "1.19.1", **CLIMB))
    site.assert_running("a.v1.19.1")


def test_of_two_builds_on_offer_the_advice_names_the_one_that_olm_prefers(site, release):
    builds = [Bundle(f"1.2.0+{each}", skip_range=">=1.0.0 <1.2.0", channels=["next"]) for each in (1, 2)]
    site.add_catalog(Package("a", ["1.0.0", Bundle("1.1.0", replaces="", channels=["next"]), *builds]))
    release.apply(site.operator("a", "1.0.0", **CLIMB))
    sync = release.apply_and_fail(site.operator("a", "1.1.0", channel="next", **CLIMB))
    assert "pin a.v1.2.0-2, which OLM offers" in sync.approvers[-1].verdict("a").message
    release.apply(site.operator("a", "a.v1.2.0-2", channel="next", **CLIMB))


def test_without_a_guard_a_skipped_pin_is_not_promised_to_hold_at_pin_alone(site, release):
    site.add_catalog(Package("a", skipping()))
    release.apply(site.operator("a", "1.0.0"))
    reason, message = release.apply_and_fail(site.operator("a", "1.1.0", **HOPS)).pods[-1].verdict("a")
    assert reason == "PlanSkipsPin"
    assert "a.v1.2.0" in message and "allowReinstall" in message


@RULES
def test_a_channel_with_no_edge_is_refused_soon_in_plain_words(site, release, rules):
    later = [Bundle(version, channels=["next"]) for version in ("2.0.0", "2.1.0")]
    site.add_catalog(Package("a", ["1.0.0", *later]))
    release.apply(site.operator("a", "1.0.0", **rules))
    (approver,) = release.apply_and_fail(site.operator("a", "2.1.0", channel="next", **rules)).pods
    reason, message = approver.verdict("a")
    assert (approver.exit_code, reason) == (3, "NoUpgradePath")
    assert ("no upgrade from there" if rules is CLIMB else "channel next has no upgrade") in message
    assert ("set `allowReinstall`" if rules is CLIMB else "`holdAtPin` and `allowReinstall`") in message
    assert "originate from" not in message
    assert approver.log[-1].endswith("Waiting cannot help.")
    assert approver.ended - approver.started < 75, "it does not wait out its deadline"


def test_the_namespace_resolves_again_after_a_refusal(site, release):
    site.add_catalog(Package("a", skipping()))
    release.apply(site.operator("a", "1.0.0", **HOLD))
    release.apply_and_fail(site.operator("a", "1.1.0", **HOLD))
    site.world.wait()
    assert not site.condition("a", "ResolutionFailed")


def test_a_new_guard_brings_the_subscription_to_rest(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    assert site.pending_csvs() == {"a.v1.1.0"}
    release.apply(site.operator("a", "1.0.0", **HOLD))
    site.world.wait()
    assert not site.pending_plans()
    assert (site.status("a")["state"], site.status("a")["currentCSV"]) == ("AtLatestKnown", "a.v1.0.0")


def test_a_downgrade_leaves_a_version_that_a_neighbour_requires(site, release):
    site.add_catalog(linear("a", 3), Package("b", [Bundle("1.0.0", requires={"a": ">=1.1.0"})]))
    neighbour = site.operator("b", "1.0.0")
    release.apply(site.operator("a", "1.2.0"), neighbour)
    sync = release.apply_and_fail(site.operator("a", "1.0.0", **DOWNGRADE), neighbour)
    reason, message = sync.approvers[-1].verdict("a")
    assert reason == "DowngradeBlocked" and "b.v1.0.0 requires a" in message
    site.assert_running("a.v1.2.0", "b.v1.0.0")

    release.apply(site.operator("a", "1.1.0", **DOWNGRADE), neighbour)
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_a_downgrade_does_not_start_if_its_plan_would_pass_a_neighbours_pin(site, release):
    site.add_catalog(linear("a", 2), linear("b"))
    release.apply(site.operator("a", "1.1.0"), site.operator("b", "1.0.0"))
    lower = site.operator("a", "1.0.0", **DOWNGRADE)
    sync = release.apply_and_fail(lower, site.operator("b", "1.0.0"))
    assert sync.approvers[-1].verdict("a").reason == "DowngradeBlocked"
    site.assert_running("a.v1.1.0", "b.v1.0.0")

    release.apply(lower, site.operator("b", "1.0.0", **HOLD))
    site.assert_running("a.v1.0.0", "b.v1.0.0")


@pytest.mark.parametrize("typo", [{"channel": "stabel"}, {"source": "mirorr"}], ids=["channel", "source"])
def test_the_old_version_stays_beside_a_typo_that_olm_has_yet_to_report(site, release, typo):
    site.add_catalog(linear("a"), linear("b"))
    release.apply(site.operator("a", "1.1.0", **HOLD), site.operator("b", "1.0.0", **HOLD))
    site.world.rate_limit.jitter = BUSY
    lower = site.operator("a", "1.0.0", **HOLD, **DOWNGRADE)
    release.apply_and_fail(lower, site.operator("b", "1.0.0", **HOLD, **typo))
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_the_old_version_stays_beside_a_new_operator_that_cannot_be_installed(site, release):
    site.add_catalog(linear("a"), linear("b"))
    release.apply(site.operator("a", "1.1.0", **HOLD))
    site.world.rate_limit.jitter = BUSY
    release.apply_and_fail(site.operator("a", "1.0.0", **HOLD, **DOWNGRADE), site.operator("b", "9.0.0"))
    site.assert_running("a.v1.1.0")


def test_the_old_version_stays_beside_a_mistyped_pin_whose_upgrade_no_plan_shows_yet(site, release):
    site.add_catalog(linear("a", 2), linear("b", 1))
    release.apply(site.operator("a", "1.1.0"), site.operator("b", "1.0.0"))
    site.world.wait()
    site.world.rate_limit.jitter = BUSY
    site.add_catalog(linear("a", 2), linear("b"))
    release.apply_and_fail(site.operator("a", "1.0.0", **DOWNGRADE), site.operator("b", "9.0.0"))
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_the_old_version_stays_beside_a_removed_operator_that_has_no_plan_yet(site, release):
    needy = Bundle("1.1.0", requires={"absent": ">=1.0.0"})
    site.add_catalog(linear("a"), Package("b", ["1.0.0", needy]))
    release.apply(site.operator("a", "1.1.0", **HOLD), site.operator("b", "1.0.0"))
    site.world.wait()
    site.store.delete(CSVS, site.namespace, "b.v1.0.0")
    site.world.wait()
    site.world.rate_limit.jitter = BUSY
    release.apply_and_fail(site.operator("a", "1.0.0", **HOLD, **DOWNGRADE), site.operator("b", "1.1.0"))
    site.assert_running("a.v1.1.0")


def test_a_downgrade_and_the_upgrade_of_a_neighbour_without_a_guard_share_a_sync(site, release):
    site.add_catalog(linear("a"), linear("b"))
    release.apply(site.operator("a", "1.1.0", **HOLD), site.operator("b", "1.0.0"))
    site.world.wait()
    release.apply(site.operator("a", "1.0.0", **HOLD, **DOWNGRADE), site.operator("b", "1.1.0"))
    site.assert_running("a.v1.0.0", "b.v1.1.0")


def test_two_upgrades_that_never_run_are_both_taken_back(site, release):
    site.add_catalog(*(Package(name, ["1.0.0", never_ready("1.1.0")]) for name in "ab"))
    release.apply(*(site.operator(name, "1.0.0", **HOLD) for name in "ab"))
    site.world.wait()
    release.apply_and_fail(*(site.operator(name, "1.1.0", **HOLD) for name in "ab"))
    release.apply(*(site.operator(name, "1.0.0", **HOLD, **DOWNGRADE) for name in "ab"))
    site.assert_running("a.v1.0.0", "b.v1.0.0")


def test_the_old_version_stays_for_a_new_neighbour_that_requires_it(site, release):
    site.add_catalog(linear("a"), Package("b", [Bundle("1.0.0", requires={"a": ">=1.1.0"})]))
    release.apply(site.operator("a", "1.1.0", **HOLD))
    release.apply_and_fail(site.operator("a", "1.0.0", **HOLD, **DOWNGRADE), site.operator("b", "1.0.0"))
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_a_pin_that_its_subscription_has_forgotten_is_adopted(site, release):
    """As when the plan that it waited for is deleted while a later plan installs the same CSV."""
    site.add_catalog(linear("a", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    forgotten = dict.fromkeys(
        ("installedCSV", "currentCSV", "state", "installPlanRef", "installPlanGeneration")
    )
    site.store.patch(SUBSCRIPTIONS, site.namespace, "a", {"status": forgotten}, "status")
    site.world.wait()
    release.apply(site.operator("a", "1.0.0"))
    assert site.status("a")["installedCSV"] == "a.v1.0.0"


@RULES
def test_a_downgrade_leads_back_from_a_version_that_never_runs(site, release, rules):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0", **rules))
    release.apply_and_fail(site.operator("a", "1.1.0", **rules))
    release.apply(site.operator("a", "1.0.0", **rules, **DOWNGRADE))
    site.assert_running("a.v1.0.0")


def test_bundles_that_olm_must_unpack_are_climbed_too(site, release):
    site.add_catalog(linear("a", delivery="image"))
    release.apply(site.operator("a", "1.0.0", **CLIMB))
    release.apply(site.operator("a", "1.2.0", **CLIMB))
    site.assert_running("a.v1.2.0")


def test_channel_without_an_edge_is_found_out_after_a_stale_plan_was_deleted(site, release):
    site.add_catalog(Package("a", ["1.0.0", "1.1.0", Bundle("2.0.0", channels=["next"])]))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    assert site.pending_csvs() == {"a.v1.1.0"}
    sync = release.apply_and_fail(site.operator("a", "2.0.0", channel="next", **HOPS))
    assert sync.approvers[-1].verdict("a").reason == "NoUpgradePath"


def test_a_later_build_that_olm_does_not_offer_ends_with_where_to_look(site, release):
    site.add_catalog(Package("a", ["1.0.0+1", Bundle("1.0.0+2", requires={"absent": ">=1.0.0"})]))
    release.apply(site.operator("a", "a.v1.0.0-1", **HOLD))
    sync = release.apply_and_fail(site.operator("a", "a.v1.0.0-2", **HOLD))
    assert "`plan --catalog`" in sync.approvers[-1].verdict("a").message
