"""The model's stand-in for the chart must render what the chart does."""

import json

import pytest

from tests.chart.rendering import Helm, container
from tests.model import chart
from tests.model.values import DOWNGRADE, REINSTALL, retries
from tests.model.world import Site, World
from tests.support.site import LOOP_OFF, deadline


def comparable(arguments, backoff_limit, active_seconds):
    """Without the run's hash, which only has to be the same on a Job and its Subscriptions."""
    pins = [json.loads(each.removeprefix("--pins=")) for each in arguments if each.startswith("--pins=")]
    flags = [each for each in arguments if not each.startswith("--pins=")]
    flags = sorted(
        each.partition("=")[0] if each.startswith(("--run=", "--runs=")) else each for each in flags
    )
    return json.dumps([flags, pins, backoff_limit, active_seconds], sort_keys=True)


def essentials(subscription):
    annotations = subscription["metadata"]["annotations"]
    return subscription["spec"], annotations | {
        "operators-installer/run": "operators-installer/run" in annotations
    }


@pytest.mark.parametrize("job_namespace", ["", "jobs"])
@pytest.mark.parametrize("hooks", [True, False])
def test_the_stand_in_renders_the_charts_subscriptions_and_jobs(job_namespace, hooks):
    one, other = Site(World(), "one"), Site(World(), "other")
    operators = [
        one.operator("a", "1.0.0", **REINSTALL, **DOWNGRADE, allowUpgradesOf=["b", "c"]),
        one.operator("b", "1.1.0", **LOOP_OFF, **retries(3), **deadline(900), selfRepair=False),
        one.operator(
            "c", "1.0.0", annotations={chart.WAVE: "-20"}, **deadline(0), config={"env": [{"name": "A"}]}
        ),
        other.operator("a", "1.2.0", source="mirror", channel="fast"),
        other.operator("d", "1.0.0", installPlanApproval="Automatic", selfRepair=False),
        other.operator(
            "e",
            "",
            installPlanApproval="Automatic",
            approveAutomaticUpgrades=True,
            annotations={chart.WAVE: "3"},
        ),
        other.operator("f", "1.0.0", createSubscription=False, **REINSTALL),
    ]
    values = {"operators": operators, "approveManualInstallPlanViaHook": hooks}
    rendered = Helm("helm").render(values | ({"jobNamespace": job_namespace} if job_namespace else {}))

    ours = [chart.subscription(each, operators, hooks) for each in operators if not chart.is_foreign(each)]
    assert list(map(essentials, ours)) == list(map(essentials, rendered.all("Subscription")))
    assert {
        comparable(job.arguments, job.backoff_limit, job.deadline)
        for _, _, job in chart.jobs("release", operators, job_namespace)
    } == {
        comparable(
            container(job)["args"], job["spec"]["backoffLimit"], job["spec"].get("activeDeadlineSeconds", 0)
        )
        for job in rendered.all("Job")
    }
