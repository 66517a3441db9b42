"""`deleteCSVOnUninstall` removes what its release asked for or brought, and nothing else."""

import pytest

from tests.cluster import Package
from tests.model.chart import subscription_spec
from tests.model.checks import exit_codes
from tests.model.kube.pod import Killed
from tests.model.kube.store import CSVS, SUBSCRIPTIONS
from tests.model.release import Release
from tests.model.values import HOLD, never_ready
from tests.support.site import deadline, linear

AUTOMATIC = {"installPlanApproval": "Automatic"}


def leave_running(site, version):
    """With no Subscription, as after a plain uninstall."""
    Release(site.world).apply(site.operator("a", version))
    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    site.world.wait()


def uninstall(site, release, operator, **options):
    pods = release.uninstall(operator, **options)
    site.world.wait()
    assert pods[-1].exit_code == 0
    return pods[-1].verdict("a")


@pytest.mark.parametrize("keys", [HOLD, AUTOMATIC], ids=["held", "Automatic"])
def test_operator_and_its_guard_go(site, release, keys):
    site.add_catalog(linear("a", 2))
    operator = site.operator("a", "1.0.0", **keys)
    release.apply(operator)
    site.world.wait(60)
    assert uninstall(site, release, operator).reason == "Uninstalled"
    assert site.list(CSVS) + site.list(SUBSCRIPTIONS) == []


@pytest.mark.parametrize("pin", ["1.1.0", "9.9.9"], ids=["hangs", "mistyped"])
def test_what_the_release_installed_goes_after_an_upgrade_that_failed(site, release, pin):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0"))
    release.apply_and_fail(site.operator("a", pin))
    uninstall(site, release, site.operator("a", pin))
    assert site.phases() == {}


@pytest.mark.parametrize(
    "keys", [{}, AUTOMATIC | {"approveAutomaticUpgrades": True}], ids=["refused", "Automatic"]
)
def test_version_that_ran_before_the_release_stays(site, release, keys):
    site.add_catalog(linear("a", 2))
    leave_running(site, "1.1.0")
    operator = site.operator("a", "1.0.0", **keys)
    release.sync(operator)
    verdict = uninstall(site, release, operator)
    assert (verdict.reason, verdict.message[:14]) == ("UninstallSkipped", "a.v1.1.0 stays")
    site.assert_running("a.v1.1.0")


def test_version_that_somebody_else_approved_stays(site, release):
    site.add_catalog(linear("a", 2))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    site.approve(*site.pending_plans())
    site.world.wait()
    uninstall(site, release, site.operator("a", "1.0.0"))
    site.assert_running("a.v1.1.0")


def test_pin_that_another_subscription_has_stays(site, release):
    site.add_catalog(linear("a", 1))
    operator = site.operator("a", "1.0.0", **deadline(20))
    spec = subscription_spec(site.operator("a", "1.0.0", installPlanApproval="Automatic"))
    site.store.create(
        SUBSCRIPTIONS, {"metadata": {"namespace": site.namespace, "name": "theirs"}, "spec": spec}
    )
    site.world.wait()
    release.apply_and_fail(operator)
    uninstall(site, release, operator)
    site.assert_running("a.v1.0.0")


def test_what_the_last_revision_took_over_stays(site, release):
    site.add_catalog(linear("a", 1))
    operator = site.operator("a", "1.0.0")
    release.apply(operator)
    found = {"metadata": {"annotations": {"operators-installer/found-in-revision": "1"}}}
    site.store.patch(SUBSCRIPTIONS, site.namespace, "a", found)
    assert uninstall(site, release, operator).reason == "UninstallSkipped"
    assert site.status("a")["installedCSV"] == "a.v1.0.0"
    site.assert_running("a.v1.0.0")


def test_older_csv_of_an_upgrade_that_hangs_is_gone_before_its_successor_is_deleted(site, release):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0"))
    release.apply_and_fail(site.operator("a", "1.1.0"))
    seen = []

    def look(request):
        seen.append((request.name, site.phases().get("a.v1.0.0")))

    uninstall(site, release, site.operator("a", "1.1.0"), kill=look)
    assert seen[-2:] == [("a.v1.0.0", "Replacing"), ("a.v1.1.0", None)]


def test_next_pod_finishes_unless_the_release_has_been_installed_again(site, release):
    site.add_catalog(linear("a", 1))
    operator = site.operator("a", "1.0.0")
    release.apply(operator)

    def install_again(request):
        if (request.verb, request.kind) == ("delete", SUBSCRIPTIONS):
            release.overtake(2, operator)
            return Killed

    assert exit_codes(release.uninstall(operator, kill=install_again)) == [137, 0]
    site.assert_running("a.v1.0.0")

    release.apply(operator)
    uninstall(site, release, operator, kill=lambda request: request.kind == SUBSCRIPTIONS and Killed)
    assert site.phases() == {}
