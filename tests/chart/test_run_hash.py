"""With hooks off, a Job runs again exactly when its name changes. It cannot change in any other way."""

import pytest

from tests.chart.rendering import EXTRA_ENV, IMAGE, WAVE, operator, run_hash
from tests.chart.shapes import copy_chart

RUNS_AGAIN = {
    "pin": ({"csv": "demo.v2.0.0"}, {}),
    "channel": ({"channel": "fast"}, {}),
    "source": ({"source": "mirror"}, {}),
    "config": ({"config": {"env": []}}, {}),
    "rerunToken": ({"rerunToken": 0}, {}),
    "a switch": ({"holdAtPin": True}, {}),
    "the verifier's budget": ({"installPlanVerifierRetries": 1}, {}),
    "image": ({}, {IMAGE: "registry.test/python:2"}),
    "its group": ({}, {"operatorGroups": [{"targetOwnNamespace": True}]}),
    "jobNamespace": ({}, {"jobNamespace": "jobs"}),
    "codeFromImage": ({}, {"codeFromImage": True}),
    "env": ({}, {EXTRA_ENV: [{"name": "A", "value": "b"}]}),
    "resources": ({}, {"resources": {"limits": {"memory": "1Gi"}}}),
    "labels of the pod": ({}, {"commonLabels": {"team": "a"}}),
}
STAYS = {
    "the Subscription's metadata": ({"labels": {"team": "a"}, "annotations": {"note": "a"}}, {}),
    "deleteCSVOnUninstall": ({"deleteCSVOnUninstall": True}, {}),
    "another spelling": ({"attemptSeconds": "0m10s", "installPlanApproverRetries": "10"}, {}),
    "another namespace's group": ({}, {"operatorGroups": [{"name": "away"}]}),
}


def state(helm, keys=None, values=None, others=(), **options):
    """The hash, and the specs of the Jobs that it names."""
    operators = [*others, operator(**keys or {})]
    values = {"approveManualInstallPlanViaHook": False, "operators": operators, **(values or {})}
    rendered = helm.render(values, **options)
    run = run_hash(rendered.one("Subscription", "demo"))
    jobs = [rendered.job(role, "demo") for role in ("approver", "verifier")]
    assert [job["metadata"]["name"].split("-", 1)[1] for job in jobs] == [
        f"approver-{run}",
        f"verifier-{run}",
    ]
    return run, [job["spec"] for job in jobs]


@pytest.fixture(scope="module")
def before(helm):
    return state(helm)


@pytest.mark.parametrize("change", RUNS_AGAIN)
def test_runs_again(helm, before, change):
    assert state(helm, *RUNS_AGAIN[change])[0] != before[0]


@pytest.mark.parametrize("change", STAYS)
def test_stays(helm, before, change):
    assert state(helm, *STAYS[change]) == before


def test_operator_in_another_namespace_changes_nothing(helm, before):
    assert state(helm, others=[operator("far", namespace="elsewhere")]) == before


@pytest.mark.parametrize(
    ("neighbour", "change", "runs_again"),
    [
        ({}, {"csv": "near.v2.0.0"}, True),
        ({}, {"rerunToken": "again"}, True),
        ({}, {"config": {"env": []}}, True),
        ({}, {"labels": {"team": "a"}}, False),
        ({"annotations": {WAVE: 5}}, {"csv": "near.v2.0.0"}, True),
        ({"annotations": {WAVE: 5}}, {"rerunToken": "again", "installPlanApproverRetries": 1}, False),
        ({"installPlanApproval": "Automatic"}, {"channel": "fast"}, True),
    ],
    ids=str,
)
def test_neighbour_counts_as_far_as_the_jobs_serve_it_or_know_of_it(helm, neighbour, change, runs_again):
    old, new = (state(helm, others=[operator("near", **neighbour, **keys)]) for keys in ({}, change))
    assert old[0] != new[0] if runs_again else old == new


def test_new_code_runs_again_unless_the_image_has_its_own(helm, before, tmp_path):
    chart = copy_chart(tmp_path)
    code = chart / "files" / "job-code.yaml"
    code.write_text(code.read_text().replace("command: |\n", "command: |\n  pass\n"))
    assert state(helm, chart=chart)[0] != before[0]
    from_image = {"codeFromImage": True}
    assert state(helm, values=from_image, chart=chart) == state(helm, values=from_image)
