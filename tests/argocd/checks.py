"""What several tests want to be true after a sync."""

from tests.cluster import wait_until
from tests.support.site import terminated

HOOKS = "approveManualInstallPlanViaHook"
OURS = "app.kubernetes.io/name=operators-installer"


def exit_codes(site):
    """Of every pod that the two Jobs have had."""
    return {
        role: [terminated(pod)["exitCode"] for pod in site.pods(role)] for role in ("approver", "verifier")
    }


def assert_no_hook_is_left(site):
    kinds = "Job", "Pod", "ServiceAccount", "Role", "RoleBinding", "ConfigMap"
    wait_until(lambda: not _hooks(site, kinds), "the hooks to be deleted")


def assert_only_the_job_outlives_a_failure(site, role):
    kinds = "ServiceAccount", "Role", "RoleBinding", "ConfigMap"
    wait_until(lambda: not _hooks(site, kinds), "the permissions to go")
    pods = site.list("Pod", labels=f"app.kubernetes.io/component={role}")
    assert any(site.api.logs(pod["metadata"]["name"], site.namespace) for pod in pods)


def assert_second_sync_changes_nothing(site, app, hooks):
    def state():
        objects = [each for kind in ("Subscription", "ClusterServiceVersion") for each in site.list(kind)]
        return (
            {each["metadata"]["uid"]: (each["metadata"]["annotations"], each["spec"]) for each in objects},
            {plan["metadata"]["uid"] for plan in site.plans(approved=True)},
        )

    before, codes = state(), exit_codes(site)
    assert app.sync() == "Succeeded"
    app.assert_settled()
    assert state() == before
    # A hook runs in every sync, and an ordinary Job only once.
    assert exit_codes(site) == {role: earlier + [0] * hooks for role, earlier in codes.items()}


def _hooks(site, kinds):
    """The list of runs is an ordinary resource, and stays."""
    names = (each["metadata"]["name"] for kind in kinds for each in site.list(kind, labels=OURS))
    return [each for each in names if not each.startswith("operators-installer-runs-")]
