"""Which operators share a Job, what that Job is told, and when it runs."""

import itertools

import pytest

from tests.chart.rendering import WAVE, container, operator, pins, pod_spec, run_hash
from tests.support.job_process import served_operators

CATALOG = {"channel": "stable", "source": "catalog", "sourceNamespace": "olm"}


def in_wave(name, wave, **keys):
    return operator(name, annotations={WAVE: wave}, **keys)


SPREAD = [
    operator("a"),
    in_wave("b", "-040"),
    in_wave("c", 5),
    operator("d", namespace="far"),
    in_wave("e", "05", namespace="far"),
    operator("follower", installPlanApproval="Automatic"),
]


@pytest.mark.parametrize(
    ("job_namespace", "teams"),
    [
        (None, [("far", "d"), ("far", "e"), ("home", "ab"), ("home", "c")]),
        ("jobs", [("jobs", "abd"), ("jobs", "ce")]),
    ],
)
def test_operators_share_jobs_by_namespace_and_wave(helm, job_namespace, teams):
    rendered = helm.render({"operators": SPREAD, "jobNamespace": job_namespace})
    found = [
        (
            job["metadata"]["namespace"],
            "".join(sorted(set(served_operators(pod_spec(job))) - {"follower"})),
            container(job)["name"],
        )
        for job in rendered.all("Job")
    ]
    assert sorted(found) == [(*team, role) for team in teams for role in ("approver", "verifier")]
    runs = [{run_hash(rendered.one("Subscription", name)) for name in names} for _, names in teams]
    assert [len(each) for each in runs] == [1] * len(teams)
    assert len(set().union(*runs)) == len(teams)


def test_job_is_told_of_every_operator_in_its_namespace(helm):
    operators = [
        operator("a", holdAtPin=True, installPlanApproverWaitLoopInsideJob=True, **CATALOG),
        operator("b", installPlanApproverRetries=0, installPlanApproverActiveDeadlineSeconds="1m"),
        in_wave("c", 5, allowUpgradesOf="*", selfRepair=False),
        operator("d", installPlanApproval="Automatic", allowDowngrade=True, **CATALOG),
        operator("e", namespace="far"),
    ]
    rendered = helm.render({"operators": operators})
    given = {"namespace": "home", "channel": "stable", "source": "catalog", "source-namespace": "olm"}
    empty = {"namespace": "home", "channel": "", "source": "", "source-namespace": ""}
    in_one_pod = {"wait-loop": True, "retries": 10}
    by_pods = {"retries": 0, "deadline": 60, "attempt-seconds": 10, "step-seconds": 225}
    rules = {"allow-upgrades-of": "*", "self-repair": "false"}
    assert pins(rendered.job("approver", "a")) == [
        [
            {
                "subscription": "a",
                "csv": "a.v1.0.0",
                "hold-at-pin": "true",
                "config": "",
                **given,
                **in_one_pod,
            },
            {"subscription": "b", "csv": "b.v1.0.0", "config": "", **empty, **by_pods},
            {"subscription": "c", "csv": "c.v1.0.0", "other-job": True, "config": "", **empty, **rules},
            {"subscription": "d", "automatic": True, "approves": "first-install", **given},
        ]
    ]


def test_job_gets_one_argument_for_each_namespace_that_it_serves(helm):
    operators = [*SPREAD, in_wave("late", 9, namespace="unserved")]
    job = helm.render({"operators": operators, "jobNamespace": "jobs"}).job("verifier", "a")
    listed = [[(pin["namespace"], pin["subscription"]) for pin in each] for each in pins(job)]
    assert listed == [[("far", "d"), ("far", "e")], [("home", name) for name in ("a", "b", "c", "follower")]]


def test_all_else_that_an_approver_is_told_is_its_release_and_its_run(helm):
    rendered = helm.render({"operators": [operator(), operator("far", namespace="far")]})
    *flags, listed = container(rendered.job("approver", "demo"))["args"]
    assert flags == [
        "approve",
        "--release=home/release",
        f"--run={run_hash(rendered.one('Subscription', 'demo'))}",
        f"--runs={rendered.run_lists()[0]['metadata']['name']}",
    ]
    assert listed.startswith("--pins=")


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
def test_shared_hook_keeps_its_name_whoever_is_in_it(helm, job_namespace):
    before, after = (
        helm.render({"operators": list(map(operator, names)), "jobNamespace": job_namespace})
        for names in ("ab", "cde")
    )
    names = [[job["metadata"]["name"] for job in each.all("Job")] for each in (before, after)]
    assert names[0] == names[1]
    assert [name[:-10] for name in names[0]] == ["operators-approver-", "operators-verifier-"]


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize(
    "waves", [[-44, -43], [-40, -11, -10, -9], [-40, 0, 1, 10**17], list(range(-44, 30))], ids=len
)
def test_helm_runs_the_hooks_in_the_order_of_argo_cd_and_before_a_parents(helm, waves, held):
    operators = [in_wave(f"n{index}x", str(wave), holdAtPin=held) for index, wave in enumerate(waves)]
    hooks = [each["metadata"]["annotations"] for each in helm.render({"operators": operators}).resources]
    order = {(int(each[WAVE]), int(each["helm.sh/hook-weight"])) for each in hooks if "helm.sh/hook" in each}
    for (wave, weight), (later_wave, later_weight) in itertools.pairwise(sorted(order)):
        assert weight < later_weight, (wave, later_wave)
    assert {wave for wave, _ in order} >= {-45, *waves}
    assert max(weight for _, weight in order) < 0


def test_verifier_goes_before_the_approver_that_shares_its_wave(helm):
    rendered = helm.render({"operators": [in_wave("first", 0), in_wave("second", 1), operator()]})
    weights = [
        rendered.job(role, name)["metadata"]["annotations"]["helm.sh/hook-weight"]
        for name in ("demo", "first", "second")
        for role in ("approver", "verifier")
    ]
    assert weights == ["-40", "-10", "-4", "-3", "-2", "-1"]
