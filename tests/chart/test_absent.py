"""What the chart renders for `state: absent`."""

import pytest

from tests.chart.rendering import WAVE, operator, parsed_arguments, pins, pod_spec

ABSENT = {"name": "old", "state": "absent"}


def rules_of(rendered, job, namespace):
    place = pod_spec(job)["serviceAccountName"], namespace
    (role,) = (
        e for e in rendered.all("Role") if (e["metadata"]["name"], e["metadata"]["namespace"]) == place
    )
    return {(*each["resources"], *each["verbs"]): each.get("resourceNames") for each in role["rules"]}


@pytest.mark.parametrize("hooks", [True, False])
@pytest.mark.parametrize("job_namespace", [None, "jobs"])
def test_a_listed_job_with_few_rights_takes_the_subscriptions_place(helm, hooks, job_namespace):
    values = {"approveManualInstallPlanViaHook": hooks, "jobNamespace": job_namespace}
    rendered = helm.render({"operators": [ABSENT], **values})
    job, (runs,) = rendered.one("Job"), rendered.run_lists()
    arguments = parsed_arguments(job)
    assert (rendered.all("Subscription"), job["metadata"]["namespace"]) == ([], job_namespace or "home")
    assert (arguments.command, arguments.release, arguments.run) == (
        "remove",
        "home/release",
        runs["data"]["runs"],
    )
    assert {**rules_of(rendered, job, "home"), **rules_of(rendered, job, job_namespace or "home")} == {
        ("subscriptions", "installplans", "clusterserviceversions", "list", "watch"): None,
        ("subscriptions", "delete"): ["old"],
        ("clusterserviceversions", "delete"): None,
        ("configmaps", "get"): [runs["metadata"]["name"]],
        ("jobs", "get"): [job["metadata"]["name"]],
    }


def test_only_for_a_child_may_it_delete_any_subscription(helm):
    child = {**ABSENT, "namespace": "far", "createSubscription": False}
    rendered = helm.render({"operators": [ABSENT, child], "jobNamespace": "jobs"})
    granted = [
        rules_of(rendered, rendered.one("Job"), each)["subscriptions", "delete"] for each in ("home", "far")
    ]
    assert granted == [["old"], None]


def test_it_goes_first_and_leaves_its_neighbours_as_if_it_were_not_listed(helm):
    kept = operator("old", holdAtPin=True, allowReinstall=True, deleteCSVOnUninstall=True, state="absent")
    others = [
        operator(holdAtPin=True, annotations={WAVE: "-44"}),
        {"name": "b", "installPlanApproval": "Automatic"},
    ]
    alone, both = (
        helm.render({"operators": each, "checkSchedule": "@daily"}) for each in (others, [kept, *others])
    )
    remover = both.job("remover", "old")
    assert pins(remover) == [
        [{"namespace": "home", "subscription": "old", "csv": "old.v1.0.0", "automatic": True}]
    ]
    for kind in "Subscription", "Job", "CronJob":
        assert [each["spec"] for each in both.all(kind) if each != remover] == [
            e["spec"] for e in alone.all(kind)
        ]
    code, removal, approval = (
        int(each["metadata"]["annotations"]["helm.sh/hook-weight"])
        for each in (both.one("Role", "operators-remover"), remover, both.job("approver", "demo"))
    )
    assert code < removal < approval


def test_an_operator_is_not_both_present_and_absent(helm):
    assert "home/old is already operators[0]" in helm.refusal({"operators": [operator("old"), ABSENT]})
    assert "operators[0].name is required" in helm.refusal({"operators": [{"state": "absent"}]})
