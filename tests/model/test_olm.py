"""The model by itself, with plans approved by hand. The quoted messages are real OLM's."""

import json

import pytest

from tests.cluster import Bundle, Package
from tests.model import chart
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS, key_of, name_of
from tests.model.olm.catalogs import PROPERTIES
from tests.model.world import Site, World
from tests.support.site import linear

GUARD_EXISTS = "clusterserviceversion a-pin-guard exists and is not referenced by a subscription"


def subscribe(site, name, version):
    site.store.create(SUBSCRIPTIONS, chart.subscription(site.operator(name, version), [], hooks=True))
    site.world.wait()


def approve_newest(site, seconds=30):
    site.approve(max(site.pending_plans(), key=lambda plan: plan["spec"]["generation"]))
    site.world.wait(seconds)


def wake(site, name="a", **spec):
    change = {"metadata": {"annotations": {"wake": str(site.world.timeline.now)}}, "spec": spec}
    site.store.patch(SUBSCRIPTIONS, site.namespace, name, change)
    site.world.wait()


def set_guard(site, name, versions):
    required = {"type": "olm.package.required", "value": {"packageName": name, "versionRange": versions}}
    metadata = {"namespace": site.namespace, "name": f"{name}-pin-guard"}
    metadata["annotations"] = {PROPERTIES: json.dumps({"properties": [required]})}
    guard = {"metadata": metadata, "spec": {"install": {"spec": {"deployments": []}}}}
    if site.csv(name_of(guard)):
        site.store.patch(CSVS, *key_of(guard), guard)
    else:
        site.store.create(CSVS, guard)


def install_held(site, *packages):
    site.add_catalog(*packages)
    for package in packages:
        subscribe(site, package.name, "1.0.0")
        set_guard(site, package.name, "<=1.0.0")
    approve_newest(site)


def failure(site, name="a"):
    return site.condition(name, "ResolutionFailed").get("message", "")


def test_an_operator_rests_with_a_pending_plan_for_the_entry_nearest_the_head(site):
    site.add_catalog(Package("a", ["1.0.0", "1.1.0", Bundle("1.2.0", skip_range="<1.2.0"), "1.3.0"]))
    subscribe(site, "a", "1.0.0")
    approve_newest(site)
    site.assert_running("a.v1.0.0")
    assert site.pending_csvs() == {"a.v1.2.0"}
    assert site.status("a")["state"] == "UpgradePending"


def test_nothing_is_resolved_while_every_subscription_waits_for_a_plan(site):
    site.add_catalog(linear("a"))
    subscribe(site, "a", "1.0.0")
    wake(site, startingCSV="a.v1.1.0")
    assert site.pending_csvs() == {"a.v1.0.0"}
    site.store.delete(PLANS, *key_of(site.pending_plans()[0]))
    wake(site)
    assert site.pending_csvs() == {"a.v1.1.0"}


def test_a_new_plan_holds_every_outstanding_csv_and_leaves_the_older_plan(site):
    site.add_catalog(linear("a"), linear("b"))
    subscribe(site, "a", "1.0.0")
    subscribe(site, "b", "1.0.0")
    contents = [sorted(plan["spec"]["clusterServiceVersionNames"]) for plan in site.pending_plans()]
    assert sorted(contents) == [["a.v1.0.0"], ["a.v1.0.0", "b.v1.0.0"]]


def test_five_plans_are_kept(site):
    site.add_catalog(linear("a", 7))
    subscribe(site, "a", "1.0.0")
    for _ in range(7):
        approve_newest(site)
        wake(site)
    assert sorted(plan["spec"]["generation"] for plan in site.list(PLANS)) == [3, 4, 5, 6, 7]


@pytest.mark.parametrize(("versions", "outcomes"), [("<=1.1.0", {True, False}), (">1.0.0 <=1.1.0", {True})])
def test_only_a_lower_bound_makes_the_resolver_move_every_time(versions, outcomes):
    def moves(seed):
        site = Site(World(seed))
        install_held(site, linear("a"))
        set_guard(site, "a", versions)
        site.world.wait()
        assert not site.pending_plans(), "a change of the guard alone wakes nothing"
        wake(site)
        return site.pending_csvs() == {"a.v1.1.0"}

    assert set(map(moves, range(12))) == outcomes


def test_a_skipped_bundle_satisfies_no_guard(site):
    install_held(site, Package("a", ["1.0.0", "1.1.0", Bundle("1.2.0", replaces="1.0.0", skips=["1.1.0"])]))
    set_guard(site, "a", ">1.0.0 <=1.1.0")
    wake(site)
    assert failure(site) == (
        "constraints not satisfiable: bundle a-pin-guard requires an operator with package: a and with "
        f"version in range: >1.0.0 <=1.1.0, {GUARD_EXISTS}"
    )


def test_a_channel_with_no_edge_is_a_conflict_only_under_a_lower_bound(site):
    later = [Bundle(version, channels=["next"]) for version in ("2.0.0", "2.1.0")]
    install_held(site, Package("a", ["1.0.0", *later]))
    wake(site, channel="next")
    assert (failure(site), site.status("a")["state"]) == ("", "AtLatestKnown")
    set_guard(site, "a", ">1.0.0 <=2.1.0")
    wake(site)
    assert failure(site) == (
        "constraints not satisfiable: @existing/site//a.v1.0.0, catalog/site/next/a.v2.0.0 and "
        "catalog/site/next/a.v2.1.0 originate from package a, bundle a-pin-guard requires an operator with "
        f"package: a and with version in range: >1.0.0 <=2.1.0, {GUARD_EXISTS}, subscription a exists, "
        "subscription a requires @existing/site//a.v1.0.0"
    )


def test_a_missing_dependency_is_named(site):
    install_held(site, Package("a", ["1.0.0", Bundle("1.1.0", requires={"z": ">=1.0.0"})]))
    set_guard(site, "a", ">1.0.0 <=1.1.0")
    wake(site)
    assert failure(site) == (
        "constraints not satisfiable: bundle a-pin-guard requires an operator with package: a and with "
        "version in range: >1.0.0 <=1.1.0, bundle a.v1.1.0 requires an operator with package: z and with "
        f"version in range: >=1.0.0, {GUARD_EXISTS}"
    )


def test_a_new_subscription_does_not_adopt_a_running_csv(site):
    install_held(site, linear("a"))
    site.store.delete(CSVS, site.namespace, "a-pin-guard")
    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    site.world.wait()
    subscribe(site, "a", "1.0.0")
    assert failure(site) == (
        "constraints not satisfiable: @existing/site//a.v1.0.0 and catalog/site/stable/a.v1.0.0 originate "
        "from package a, clusterserviceversion a.v1.0.0 exists and is not referenced by a subscription, "
        "subscription a exists, subscription a requires catalog/site/stable/a.v1.0.0"
    )


def start_a_slow_upgrade(site):
    site.add_catalog(Package("a", ["1.0.0", Bundle("1.1.0", operator_image="slow-start-60"), "1.2.0"]))
    subscribe(site, "a", "1.0.0")
    approve_newest(site)
    approve_newest(site)
    assert site.phases() == {"a.v1.0.0": "Replacing", "a.v1.1.0": "Installing"}


def test_resolution_fails_while_two_csvs_exist_and_the_condition_outlasts_them(site):
    start_a_slow_upgrade(site)
    during = failure(site)
    assert "clusterserviceversion a.v1.0.0 exists and is not referenced by a subscription" in during
    site.world.wait(120)
    assert (site.phases(), failure(site)) == ({"a.v1.1.0": "Succeeded"}, during)
    wake(site)
    assert (failure(site), site.pending_csvs()) == ("", {"a.v1.2.0"})


def test_two_csvs_in_a_guards_range_have_no_order(site):
    start_a_slow_upgrade(site)
    set_guard(site, "a", "<=1.2.0")
    wake(site)
    assert failure(site).endswith(
        'but 2 replacement chains were found in channel "" of package "a": a.v1.0.0, a.v1.1.0'
    )


def test_a_csv_stays_in_replacing_once_its_successor_is_deleted(site):
    start_a_slow_upgrade(site)
    site.store.delete(CSVS, site.namespace, "a.v1.1.0")
    site.world.wait(3600)
    assert site.phases() == {"a.v1.0.0": "Replacing"}


def test_deleting_the_plan_of_a_generated_subscription_stops_all_resolution(site):
    versions = ["1.0.0", "1.1.0", "1.2.0"]
    site.add_catalog(Package("a", [Bundle(each, requires={"b": each}) for each in versions]), linear("b", 3))
    subscribe(site, "a", "1.0.0")
    approve_newest(site)
    approve_newest(site)
    wake(site)
    assert site.pending_csvs() == {"a.v1.2.0", "b.v1.2.0"}
    site.world.rate_limit.jitter = 0.1, 0.1  # or a resolution might start before b's status is reset
    for plan in site.pending_plans():
        site.store.delete(PLANS, *key_of(plan))
    wake(site)
    assert site.world.resolution.is_wedged(site.namespace)
    assert not site.pending_plans()


def test_a_resolution_overwrites_what_was_written_after_its_first_read(site):
    install_held(site, linear("a"))
    site.world.rate_limit.jitter = 1, 1
    site.world.resolution.queue.add(site.namespace)
    site.world.wait(1.5)
    ours = {"conditions": [{"type": "Pinned", "status": "True"}]}
    site.store.patch(SUBSCRIPTIONS, site.namespace, "a", {"status": ours}, "status")
    site.world.wait()
    assert not site.condition("a")


def test_a_broken_bundle_image_gives_no_plan(site):
    site.add_catalog(linear("a", delivery="broken-image"))
    subscribe(site, "a", "1.0.0")
    assert "BackoffLimitExceeded" in site.condition("a", "BundleUnpackFailed")["message"]
    assert not site.list(PLANS)
