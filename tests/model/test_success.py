"""A Job or a check passes only if what the values say is what runs."""

import pytest

from tests.model.kube.store import DEPLOYMENTS, PLANS, SUBSCRIPTIONS, annotations_of
from tests.model.release import Release
from tests.support.site import deadline, linear


def mode(value):
    return {"config": {"env": [{"name": "MODE", "value": value}]}}


def test_config_that_a_failed_upgrade_has_left_fails_until_it_is_applied(site):
    site.add_catalog(linear("a", 1))
    release, good = Release(site.world, "helm3"), site.operator("a", "1.0.0", **mode("good"))
    release.apply(good)
    release.apply_and_fail(site.operator("a", "9.9.9", **mode("bad")))
    site.store.patch(
        SUBSCRIPTIONS, site.namespace, "a", {"spec": {"startingCSV": "a.v1.0.0"}}, manager="helm"
    )

    for sync in release.apply_and_fail(good), release.check("test"):
        verdict = sync.pods[-1].verdict("a")
        assert (sync.succeeded, verdict.reason) == (False, "PinChanged")
        assert "a `config` whose env is not that of the values" in verdict.message
        assert "--force" in verdict.message
    release.apply(good, force=True)


def test_config_that_olm_has_yet_to_apply_is_waited_for(site, release):
    site.add_catalog(linear("a", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.world.csvs.is_paused = True
    changed = site.operator("a", "1.0.0", **mode("new"), **deadline(30))
    assert release.apply_and_fail(changed).verifiers[-1].verdict("a").reason == "RollingOut"
    assert site.condition("a")["status"] == "False"

    site.world.timeline.after(15, lambda: setattr(site.world.csvs, "is_paused", False))
    release.apply(changed)


@pytest.mark.parametrize("role", ["test", "check"])
def test_deployment_that_is_scaled_to_nothing_is_drift(site, release, role):
    site.add_catalog(linear("a", 1))
    release.apply(site.operator("a", "1.0.0"), checked=role == "check")
    site.store.patch(DEPLOYMENTS, site.namespace, "a", {"spec": {"replicas": 0}})
    sync = release.check(role)
    assert (sync.succeeded, sync.pods[-1].verdict("a").reason) == (False, "DeploymentChanged")


def test_approval_leaves_a_record_in_the_same_write(site, release):
    site.add_catalog(linear("a", 1), linear("b", 1))
    sync = release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    (approval,) = (each.body for each in sync.writes if each.kind == PLANS)
    run = annotations_of(site.store.get(SUBSCRIPTIONS, site.namespace, "a"))["operators-installer/run"]
    assert approval["spec"] == {"approved": True}
    assert annotations_of(approval) == {
        "operators-installer/approved-by": f"home/{release.name}",
        "operators-installer/run": run,
        "operators-installer/pin": "a.v1.0.0,b.v1.0.0",
    }
