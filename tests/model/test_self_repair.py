"""Replacing an outdated plan, and waking OLM."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import approved_csvs, event_reasons, exit_codes
from tests.model.kube.store import PLANS, SUBSCRIPTIONS, key_of, name_of
from tests.model.olm.plans import GENERATED_BY
from tests.model.olm.rate_limit import BUSY
from tests.model.release import Release
from tests.model.values import slow
from tests.support.site import HOPS, deadline, linear


def test_nothing_is_repaired_during_a_slow_upgrade(site, release):
    site.add_catalog(Package("demo", ["1.0.0", slow("1.1.0", 60), "1.2.0"]))
    release.apply(site.operator("demo", "1.0.0"))
    log = "\n".join(release.apply(site.operator("demo", "1.2.0", **HOPS)).approvers[-1].log)
    site.assert_running("demo.v1.2.0")
    assert not {"CSVAdopted", "SubscriptionReset"} & set(event_reasons(site, "demo"))
    assert "PlanReplaced" not in log[log.index("PlanApproved") :]  # the first plan is older than the values
    assert log.index("demo.v1.1.0 is Installing") < log.index("installs demo.v1.2.0")


@pytest.mark.parametrize("change", [{"channel": "fast"}, {"source": "mirror"}], ids=["channel", "source"])
def test_plan_from_an_earlier_channel_or_source_is_replaced(site, release, change):
    jump = Bundle("2.0.0", skip_range="<2.0.0", channels=["fast"])
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", jump]))
    site.add_catalog(Package("demo", ["1.0.0", "2.0.0"]), name="mirror")
    release.apply(site.operator("demo", "1.0.0"))
    site.world.wait()
    assert site.pending_csvs() == {"demo.v1.1.0"}

    release.apply(site.operator("demo", "2.0.0", **HOPS, **change))
    site.assert_running("demo.v2.0.0")
    assert approved_csvs(site) == {"demo.v1.0.0", "demo.v2.0.0"}


def test_plan_that_generated_a_subscription_is_never_deleted(site, release):
    site.add_catalog(linear("demo"), linear("library", 1))
    release.apply(site.operator("demo", "1.2.0"), roles=[])
    site.world.wait()
    (stale,) = site.pending_plans()
    library = site.operator("library", "", installPlanApproval="Automatic")
    Release(site.world).apply(library)
    site.world.wait()
    assert site.pending_csvs() == {"demo.v1.2.0", "library.v1.0.0"}
    generated = {"metadata": {"annotations": {GENERATED_BY: name_of(stale)}}}
    site.store.patch(SUBSCRIPTIONS, site.namespace, "library", generated)

    release.apply(site.operator("demo", "1.1.0"))
    assert site.phases()["demo.v1.1.0"] == "Succeeded"
    assert stale in site.pending_plans()


def test_plan_of_a_removed_neighbour_does_not_install_it(site, release):
    site.add_catalog(linear("demo", 2), linear("other", 1))
    release.apply(site.operator("demo", "1.0.0"))
    neighbour = Release(site.world)
    neighbour.apply(site.operator("other", "1.0.0"), roles=[])
    site.world.wait()
    neighbour.apply()
    site.world.wait(0)
    for plan in site.pending_plans():
        if "other.v1.0.0" not in plan["spec"]["clusterServiceVersionNames"]:
            site.store.delete(PLANS, *key_of(plan))
    assert site.pending_csvs() == {"demo.v1.1.0", "other.v1.0.0"}

    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    assert "other.v1.0.0" not in approved_csvs(site)


def test_waking_is_bounded(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", requires={"absent": ">=1.0.0"})]))
    values = site.operator("demo", "1.0.0", **deadline(14))
    release.apply(values, roles=[])
    site.world.wait()
    assert site.condition("demo", "ResolutionFailed")
    # A Subscription that has had a plan and has no state is woken each second.
    status = {"status": {"installPlanGeneration": 1}}
    site.store.patch(SUBSCRIPTIONS, site.namespace, "demo", status, "status")

    sync = release.apply_and_fail(values)
    assert exit_codes(sync.pods) == [3]
    assert sync.log.count("OLMWoken: ") == event_reasons(site, "demo").count("OLMWoken") == 5


def test_the_approver_stays_until_olm_has_recorded_the_plan_that_follows_a_replaced_one(site, release):
    """OLM may yet write back an older status and forget the pin, which only an approver can mend."""
    site.add_catalog(linear("demo", 2))
    release.apply(site.operator("demo", "1.0.0"))
    site.world.wait()
    site.world.rate_limit.jitter = BUSY
    sync = release.apply(site.operator("demo", "1.1.0"), roles=["approver"])
    assert "PlanReplaced" in sync.log
    assert site.status("demo")["installPlanRef"]["name"] in sync.approvals()
