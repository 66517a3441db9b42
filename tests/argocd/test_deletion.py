"""What goes with an Application, and what stays."""

import pytest

from tests.argocd.checks import HOOKS, OURS
from tests.cluster import wait_until
from tests.support.site import linear

CSV = "demo.v1.0.0"


@pytest.mark.parametrize(
    ("delete_csv", "hooks"),
    [(False, True), (True, True), (True, False)],
    ids=["default", "deleteCSVOnUninstall-hooks-on", "deleteCSVOnUninstall-hooks-off"],
)
def test_operator_outlives_its_application_and_is_adopted_by_the_next(
    bare_site, our_health_check, app, delete_csv, hooks
):
    site = bare_site
    site.add_catalog(linear("demo", 2))
    operator = site.operator("demo", "1.0.0", holdAtPin=True, deleteCSVOnUninstall=delete_csv)
    app.commit(operator, operatorGroups=[{"targetOwnNamespace": True}], **{HOOKS: hooks})
    app.create()
    assert app.sync() == "Succeeded"
    app.assert_settled()
    uid = site.csv(CSV)["metadata"]["uid"]
    assert site.guard_range("demo")

    app.delete(cascade=True)
    for kind in "Subscription", "OperatorGroup", "Job", "ServiceAccount", "ConfigMap":
        assert site.list(kind, labels=OURS) == []
    wait_until(lambda: not site.guard_range("demo"), "the guard to follow its Subscription")
    assert "deletionTimestamp" not in site.csv(CSV)["metadata"]
    assert site.api.get("Deployment", "demo", site.namespace)["status"]["readyReplicas"] == 1

    app.create()
    assert app.sync() == "Succeeded"
    app.assert_settled()
    site.assert_running(CSV)
    assert site.csv(CSV)["metadata"]["uid"] == uid
    assert site.pods("uninstall") == []


def test_deletion_without_the_finalizer_leaves_everything(site, our_health_check, app):
    site.add_catalog(linear("demo", 1))
    app.commit(site.operator("demo", "1.0.0", deleteCSVOnUninstall=True))
    app.create()
    assert app.sync() == "Succeeded"

    app.delete(cascade=False)
    assert site.status("demo")["installedCSV"] == CSV
    site.assert_running(CSV)
    assert site.pods("uninstall") == []


def test_namespace_outlives_a_prune_and_its_application(bare_site, new_site, app):
    pruned, last = (new_site(create_namespace=False) for _ in range(2))
    groups = [{"name": each.namespace, "createNamespace": True} for each in (pruned, last)]
    app.commit(operatorGroups=groups)
    app.create()
    assert app.sync() == "Succeeded"

    app.commit(operatorGroups=groups[1:])
    assert app.sync() == "Succeeded"
    app.await_state("Healthy", "Synced")
    app.delete(cascade=True)
    for each in pruned, last:
        assert each.list("OperatorGroup") == []
        assert "deletionTimestamp" not in bare_site.api.get("Namespace", each.namespace)["metadata"]
