"""Argo CD 3.3 runs pre-delete hooks, and its patch releases differ in which resources they take for those."""

import pytest

from tests.chart.rendering import mounted_config_maps, operator, pod_spec


def helm_events(resource):
    return resource["metadata"].get("annotations", {}).get("helm.sh/hook", "").split(",")


def is_only_pre_delete(resource):
    return helm_events(resource) == ["pre-delete"]


def is_also_pre_delete(resource):
    return "pre-delete" in helm_events(resource)


def is_pre_delete_and_no_sync_hook(resource):
    return (
        is_also_pre_delete(resource) and "argocd.argoproj.io/hook" not in resource["metadata"]["annotations"]
    )


# From its controller/hook.go and state.go: what a deletion creates, and what a sync leaves out.
RULES = {
    "3.3.0 to 3.3.2": (is_only_pre_delete, is_only_pre_delete),
    "3.3.3 and 3.3.4": (is_also_pre_delete, is_also_pre_delete),
    "from 3.3.5": (is_also_pre_delete, is_pre_delete_and_no_sync_hook),
}


def needed_by(jobs):
    """These Jobs, with their accounts and code."""
    needed = set()
    for job in jobs:
        namespace, account = job["metadata"]["namespace"], pod_spec(job)["serviceAccountName"]
        needed |= {("Job", namespace, job["metadata"]["name"]), ("ServiceAccount", namespace, account)}
        needed |= {(kind, "home", account) for kind in ("Role", "RoleBinding")}
        needed |= {("ConfigMap", namespace, name) for name in mounted_config_maps(job)}
    return needed


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
@pytest.mark.parametrize("hooks", [True, False])
def test_sync_and_deletion_each_get_all_that_their_jobs_need(helm, hooks, job_namespace):
    values = {"approveManualInstallPlanViaHook": hooks, "jobNamespace": job_namespace}
    rendered = helm.render({"operators": [operator(deleteCSVOnUninstall=True)], **values})
    resources = dict(zip(rendered.identities(), rendered.resources, strict=True))
    for_sync = needed_by(rendered.job(role, "demo") for role in ("approver", "verifier"))
    for_deletion = needed_by([rendered.job("uninstall", "demo")])
    assert for_sync & for_deletion == set()

    for version, (is_created_on_deletion, is_left_out_of_sync) in RULES.items():
        assert all(is_created_on_deletion(resources[each]) for each in for_deletion), version
        assert all(is_left_out_of_sync(resources[each]) for each in for_deletion), version
        assert not any(is_left_out_of_sync(resources[each]) for each in for_sync), version
