"""What the API server really lets the Jobs' accounts do."""

import pytest

from tests.chart.rendering import HELMS, WAVE, Manifests
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import LOOP_OFF, linear

CSVS = "clusterserviceversions"
READ = {
    *(
        (verb, resource, "")
        for verb in ("list", "watch")
        for resource in ("subscriptions", "installplans", CSVS, "deployments")
    ),
    ("list", "operatorgroups", ""),
    ("list", "packagemanifests", ""),
}
APPROVE = {("patch", "installplans", "")}
REPLAN = {("delete", "installplans", "")}
CONDITIONS = {("list", "operatorconditions", "")}


def read_and_report(*names):
    patches = {
        ("patch", resource, name) for resource in ("subscriptions", "subscriptions/status") for name in names
    }
    return READ | patches | {("create", "events", "")}


def remove_guards(*names):
    return {("delete", CSVS, f"{name}-pin-guard") for name in names}


def hold(*names):
    return REPLAN | {("create", CSVS, ""), *(("patch", CSVS, f"{name}-pin-guard") for name in names)}


def hand_over(name):
    anywhere = {("patch", each, "") for each in (CSVS, f"{CSVS}/status", "installplans/status")}
    second = {
        ("delete", "subscriptions", f"{name}-handover"),
        ("patch", "subscriptions/status", f"{name}-handover"),
    }
    return REPLAN | CONDITIONS | anywhere | second | {("create", "subscriptions", ""), ("delete", CSVS, "")}


def granted(job, namespace):
    """Beyond what every account may do, and reading the list of runs in the release's namespace."""

    def rights(account):
        user = f"system:serviceaccount:{job.namespace}:{account}"
        path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
        review = job.site.api.request("POST", path, {"spec": {"namespace": namespace}}, as_user=user)
        return {
            (verb, resource, name)
            for rule in review["status"]["resourceRules"]
            for verb in rule["verbs"]
            for resource in rule["resources"]
            for name in rule.get("resourceNames", [""])
        }

    found = rights(job.account) - rights("default")
    run_lists = {each for each in found if each[2].startswith("operators-installer-runs-")}
    assert [each[:2] for each in run_lists] == [("get", "configmaps")] * (namespace == job.site.namespace)
    return found - run_lists


@pytest.mark.parametrize("apart", [False, True], ids=["beside", "jobNamespace"])
@pytest.mark.parametrize(
    ("keys", "extra"),
    [
        ({"selfRepair": False}, remove_guards("demo")),
        ({}, remove_guards("demo") | REPLAN),
        ({"holdAtPin": True}, remove_guards("demo") | hold("demo")),
        ({"allowDowngrade": True}, hand_over("demo")),
        ({"holdAtPin": True, "allowReinstall": True}, hold("demo") | hand_over("demo")),
        (LOOP_OFF, remove_guards("demo") | REPLAN),
    ],
    ids=["no-self-repair", "defaults", "hold", "downgrade", "reinstall", "loop-off"],
)
def test_accounts_can_do_what_their_values_need_and_no_more(site, elsewhere, release, keys, extra, apart):
    job_namespace = elsewhere.namespace if apart else None
    release.apply(site.operator("demo", "1.0.0", **keys), jobNamespace=job_namespace, **IDLE_JOBS)
    for role, more in ("approver", APPROVE | extra), ("verifier", extra & CONDITIONS):
        job = JobProcess(site, role, "demo", namespace=job_namespace)
        expected = {
            site.namespace: read_and_report("demo") | more,
            elsewhere.namespace: set(),
            "default": set(),
        }
        if keys is LOOP_OFF:
            expected[job.namespace].add(("get", "jobs", job.name))
        assert {namespace: granted(job, namespace) for namespace in expected} == expected


@pytest.mark.parametrize("together", [False, True], ids=["beside", "jobNamespace"])
def test_shared_job_can_do_in_each_namespace_what_its_operators_there_need(
    site, elsewhere, release, together
):
    release.apply(
        site.operator("plain", "1.0.0", selfRepair=False),
        site.operator("held", "1.0.0", holdAtPin=True),
        site.operator("later", "1.0.0", holdAtPin=True, allowDowngrade=True, annotations={WAVE: 5}),
        site.operator("follower", "", installPlanApproval="Automatic"),
        elsewhere.operator("far", "1.0.0", allowDowngrade=True),
        jobNamespace=site.namespace if together else None,
        **IDLE_JOBS,
    )
    approver, verifier = (JobProcess(site, role, "plain") for role in ("approver", "verifier"))
    here, there = read_and_report("plain", "held"), read_and_report("far") | CONDITIONS
    assert granted(verifier, site.namespace) == here
    served = "plain", "held", "follower"
    approving = read_and_report(*served) | APPROVE | remove_guards(*served)
    assert granted(approver, site.namespace) == approving | hold("held", "later")
    assert granted(verifier, elsewhere.namespace) == (there if together else set())
    assert granted(approver, elsewhere.namespace) == (
        there | APPROVE | hand_over("far") if together else set()
    )

    later = JobProcess(site, "approver", "later")
    assert granted(later, site.namespace) == read_and_report("later") | APPROVE | hand_over("later") | hold(
        "held", "later"
    )
    assert granted(later, elsewhere.namespace) == set()


@pytest.mark.parametrize("helm", HELMS)
def test_permissions_in_one_hook_are_created_replaced_and_removed(site, elsewhere, helm):
    def permissions():
        kinds, ours = (
            ("ServiceAccount", "Role", "RoleBinding"),
            "app.kubernetes.io/instance=release,app.kubernetes.io/component",
        )
        return [
            found for each in (site, elsewhere) for kind in kinds for found in each.list(kind, labels=ours)
        ]

    site.add_catalog(linear("demo", 2))
    release, values = Release(site, helm=helm), {"jobNamespace": elsewhere.namespace}
    operator = site.operator("demo", "1.0.0", deleteCSVOnUninstall=True, **LOOP_OFF)
    # As an interrupted run leaves them: some of the items, and with rules that would not do.
    for role in Manifests(release.render(operator, **values)).all("Role"):
        site.api.create({**role, "rules": []})

    release.apply(operator, **values)
    site.assert_running("demo.v1.0.0")
    release.helm("test")
    assert {each["metadata"]["labels"]["app.kubernetes.io/component"] for each in permissions()} == {
        "uninstall"
    }
    assert site.list("Job") == []

    release.helm("uninstall")
    assert (site.phases(), permissions()) == ({}, [])
