"""Without `lookup`, each operator's namespace lists the runs of the newest Jobs that work there."""

import pytest

from tests.chart.rendering import WAVE, operator, parsed_arguments, run_hash

OPERATORS = [
    operator("early", namespace="one"),
    operator("late", namespace="one", annotations={WAVE: 5}),
    operator("far", namespace="two"),
    operator("free", namespace="three", installPlanApproval="Automatic"),
]


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
def test_each_job_finds_its_run_and_nothing_needs_the_releases_namespace(helm, job_namespace):
    values = {"operators": OPERATORS, "jobNamespace": job_namespace, "checkSchedule": "@daily"}
    rendered = helm.render(values, tests=True)
    runs = {name: run_hash(rendered.one("Subscription", name)) for name in ("early", "late", "far")}
    listed = {
        each["metadata"]["namespace"]: set(each["data"]["runs"].split()) for each in rendered.run_lists()
    }
    assert listed == {"one": {runs["early"], runs["late"]}, "two": {runs["far"]}, "three": set()}
    (name,) = {each["metadata"]["name"] for each in rendered.run_lists()}
    assert {parsed_arguments(job).runs for job in rendered.all("Job")} == {name}
    assert "home" not in {namespace for _, namespace, _ in rendered.identities()}


def test_no_value_renames_the_list_or_makes_it_a_hook(helm):
    changed = {"approveManualInstallPlanViaHook": False, "fullnameOverride": "ours", "jobNamespace": "jobs"}
    (before,), (after,) = (
        helm.render({"operators": [operator()], **each}).run_lists() for each in ({}, changed)
    )
    assert before["metadata"] == after["metadata"]
    assert before["metadata"]["annotations"] == {WAVE: "-58"}
