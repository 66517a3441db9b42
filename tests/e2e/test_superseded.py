"""A Job of an earlier revision changes nothing, whatever the later one's Jobs are named."""

import pytest

from tests.support.release import Release
from tests.support.site import deadline, linear

HELD = {"holdAtPin": True, **deadline(300)}


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_approver_that_an_interrupt_has_left_running_installs_nothing(site, elsewhere, helm):
    release = Release(site, helm=helm)
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0", **HELD))
    release.start(site.operator("demo", "1.1.0", **HELD))
    site.await_log("approver", "CSVNotFound")
    release.interrupt()

    # Helm 3 leaves the interrupted pin on the Subscription, which the new Jobs then refuse.
    release.start(
        site.operator("demo", "1.0.0", holdAtPin=True, **deadline(5)), jobNamespace=elsewhere.namespace
    )
    release.finish(succeeds=helm == "helm4")
    site.api.delete("CatalogSource", "catalog", site.namespace)
    site.add_catalog(linear("demo", 2))
    assert site.await_job("approver") == "PodFailurePolicy"
    assert "Superseded: " in site.log("approver")
    assert (site.approved_csvs(), site.guard_range("demo")) == ({"demo.v1.0.0"}, "<=1.0.0")
