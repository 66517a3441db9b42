"""Resource names are valid and distinct, and each reference finds its resource."""

from collections import Counter

import pytest

from tests.chart.rendering import CODE, DNS_LABEL, WAVE, mounted_config_maps, operator, pod_spec
from tests.support.job_process import served_operators

LONG = "a-package-with-a-name-that-is-far-too-long-to-fit-whole."
OPERATORS = [
    operator(f"{LONG}one", csv="x" * 53 + ".v1.0.0", deleteCSVOnUninstall=True),
    operator(f"{LONG}two", csv="x" * 53 + ".v1.0.0"),
    operator(f"{LONG}one", namespace="elsewhere", deleteCSVOnUninstall=True),
    operator(f"{LONG}two", csv="x" * 53 + ".v1.0.0", namespace="elsewhere", annotations={WAVE: 5}),
    operator("operators", annotations={WAVE: 5}),
    operator("3scale.io", installPlanApproval="Automatic", deleteCSVOnUninstall=True, namespace="third"),
]


@pytest.mark.parametrize("prefix", ["", "A Prefix_" * 9], ids=["plain", "fullnameOverride"])
@pytest.mark.parametrize("hooks", [True, False])
@pytest.mark.parametrize(("job_namespace", "jobs", "copies"), [(None, 11, 5), ("jobs", 7, 2), ("home", 7, 2)])
def test_job_account_role_and_code_agree(helm, job_namespace, jobs, copies, hooks, prefix):
    values = {"operators": OPERATORS, "approveManualInstallPlanViaHook": hooks, "fullnameOverride": prefix}
    rendered = helm.render({**values, "jobNamespace": job_namespace}, release="r" * 53)
    resources = dict(zip(rendered.identities(), rendered.resources, strict=True))
    assert len(resources) == len(rendered.resources)
    assert (len(rendered.all("Job")), len(rendered.code())) == (jobs, copies * len(CODE["parts"]))

    for job in rendered.all("Job"):
        name, namespace = job["metadata"]["name"], job["metadata"]["namespace"]
        account = pod_spec(job)["serviceAccountName"]
        assert DNS_LABEL.fullmatch(name)
        assert ("ServiceAccount", namespace, account) in resources
        assert all(("ConfigMap", namespace, each) in resources for each in mounted_config_maps(job))
        subject = {"kind": "ServiceAccount", "name": account, "namespace": namespace}
        roles = [
            resources["Role", each["metadata"]["namespace"], each["roleRef"]["name"]]
            for each in rendered.all("RoleBinding")
            if each["subjects"] == [subject]
        ]
        assert names_in(roles, "jobs") == [(namespace, name)]
        served = sorted(served_operators(pod_spec(job)))
        assert sorted(name for _, name in names_in(roles, "subscriptions")) == served


def names_in(roles, resource):
    return [
        (role["metadata"]["namespace"], name)
        for role in roles
        for rule in role["rules"]
        if resource in rule["resources"]
        for name in rule.get("resourceNames", [])
    ]


@pytest.mark.parametrize("neighbours", [[], [operator("late", annotations={WAVE: 5})]], ids=len)
def test_operator_alone_in_its_jobs_keeps_the_names_that_clusters_have(helm, neighbours):
    rendered = helm.render({"operators": [operator(deleteCSVOnUninstall=True), *neighbours]})
    for kind in "Job", "ServiceAccount", "Role", "RoleBinding":
        found = [rendered.one(kind, f"demo-{role}") for role in ("approver", "verifier", "uninstall")]
        assert [each["metadata"]["name"][-10:] for each in found] == [
            "73fca7fa60",
            "129001d21c",
            "9e01702152",
        ]


def test_releases_and_modes_share_only_the_names_that_they_must(helm):
    values = {"operators": [operator(namespace="tools")]}
    renderings = [
        helm.render(values),
        helm.render(values, release="other"),
        helm.render(values, namespace="other"),
        helm.render({**values, "approveManualInstallPlanViaHook": False}),
    ]
    found = Counter(each for rendered in renderings for each in rendered.identities())
    (run_list,) = renderings[0].run_lists()
    assert {identity: count for identity, count in found.items() if count > 1} == {
        ("Subscription", "tools", "demo"): 4,
        ("ConfigMap", "tools", run_list["metadata"]["name"]): 2,  # of one release, with hooks on and off
    }


def test_hook_keeps_its_name_when_the_pin_moves(helm):
    old, new = (helm.render({"operators": [operator(csv=csv)]}) for csv in ("demo.v1.0.0", "demo.v2.0.0"))
    assert old.identities() == new.identities()


@pytest.mark.parametrize(("hooks", "waves"), [(True, []), (False, ["7"])])
def test_without_hooks_an_empty_object_follows_the_last_verifier(helm, hooks, waves):
    late = operator("late", annotations={WAVE: "5"})
    rendered = helm.render({"operators": [late, operator()], "approveManualInstallPlanViaHook": hooks})
    last = rendered.all("Secret")
    assert [each["metadata"]["annotations"][WAVE] for each in last] == waves
    assert all(set(each) == {"apiVersion", "kind", "metadata"} for each in last)
