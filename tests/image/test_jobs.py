"""The image does the Jobs' work on real OLM, in place of pods that the node never starts."""

import pytest

from tests.cluster import wait_until
from tests.support.release import NO_HOOKS
from tests.support.site import linear

NEVER_STARTS = {**NO_HOOKS, "installPlanApproverAndVerifyJobsImage": "registry.test/never-ready:1"}


def pending_pod(site, role):
    labels = f"app.kubernetes.io/component={role}"
    return wait_until(lambda: site.list("Pod", labels=labels), f"the {role}'s pod")[0]


def plan_writers(site):
    """The ServiceAccounts that have patched an InstallPlan."""
    events = site.cluster.audit_entries()
    plans = f"/namespaces/{site.namespace}/installplans/"
    return {e["user"]["username"] for e in events if e["verb"] == "patch" and plans in e["requestURI"]}


@pytest.mark.parametrize(
    ("code_from_image", "transport"), [(True, "client"), (False, "stdlib")], ids=["own-code", "charts-code"]
)
def test_image_approves_and_verifies_an_install(container, site, release, code_from_image, transport):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0"), codeFromImage=code_from_image, **NEVER_STARTS)
    site.await_pending("demo.v1.1.0")
    assert site.approved_csvs() == set()
    pods = {role: pending_pod(site, role) for role in ("approver", "verifier")}

    for role, pod in pods.items():
        assert (pod["spec"]["containers"][0]["command"] == container.config["Entrypoint"]) is code_from_image
        result = container.run_as_pod(site.cluster, pod, site.folder / role)
        assert result.returncode == 0, result.stdout
        assert f"Python 3.12, {transport} transport" in result.stdout

    site.assert_running("demo.v1.1.0")
    assert site.approved_csvs() == {"demo.v1.1.0"}
    assert site.condition("demo")["reason"] == "Installed"
    account = pods["approver"]["spec"]["serviceAccountName"]
    assert plan_writers(site) == {f"system:serviceaccount:{site.namespace}:{account}"}
    assert [pending_pod(site, role)["status"]["phase"] for role in pods] == ["Pending", "Pending"]


def test_image_gives_up_with_its_reason_and_exit_code(container, site, release):
    operator = site.operator("demo", "1.0.0", installPlanApproverActiveDeadlineSeconds=8)
    release.apply(operator, codeFromImage=True, **NEVER_STARTS)

    result = container.run_as_pod(site.cluster, pending_pod(site, "approver"), site.folder / "pod")
    assert result.returncode == 3, result.stdout
    assert " CatalogUnavailable: " in result.stdout
