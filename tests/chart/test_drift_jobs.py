"""The test hook, and the CronJob of `checkSchedule`."""

import pytest

from tests.chart.rendering import WAVE, mounted_config_maps, operator, parsed_arguments, pod_spec, run_hash

HOOKS, HELM_HOOK = "approveManualInstallPlanViaHook", "helm.sh/hook"
SCHEDULE = {"checkSchedule": "*/15 * * * *"}


def annotations(resource):
    return resource["metadata"]["annotations"]


def of_event(rendered, event):
    return [each for each in rendered.resources if annotations(each).get(HELM_HOOK) == event]


def names(resources, kind):
    return [each["metadata"]["name"] for each in resources if each["kind"] == kind]


@pytest.mark.parametrize(
    ("hooks", "asked", "is_rendered"),
    [(True, None, True), (True, False, False), (False, None, False), (False, True, True)],
)
def test_test_hook_is_complete_by_itself_and_changes_nothing_else(helm, hooks, asked, is_rendered):
    values = {"operators": [operator()], HOOKS: hooks}
    rendered = helm.render({**values, "helmTest": asked}, tests=True)
    hook = of_event(rendered, "test")
    assert bool(hook) is is_rendered
    others = [each for each in rendered.resources if each not in hook]
    assert others == helm.render({**values, "helmTest": False}, tests=True).resources
    assert not [key for each in hook for key in annotations(each) if key.startswith("argocd")]
    for job in (each for each in hook if each["kind"] == "Job"):
        assert mounted_config_maps(job) == names(hook, "ConfigMap")
        assert [pod_spec(job)["serviceAccountName"]] == names(hook, "ServiceAccount") == names(hook, "Role")
        assert parsed_arguments(job).command == "check"


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
@pytest.mark.parametrize("hooks", [True, False])
def test_cron_job_has_all_that_it_needs_between_syncs(helm, hooks, job_namespace):
    operators = [operator(annotations={WAVE: "3"})]
    values = {
        "operators": operators,
        HOOKS: hooks,
        "jobNamespace": job_namespace,
        "fullnameOverride": "x" * 60,
    }
    rendered = helm.render({**values, **SCHEDULE, "checkTimeZone": "Europe/Berlin"})
    cron_job, lasting = rendered.one("CronJob"), of_event(rendered, None)
    spec, name = cron_job["spec"], cron_job["metadata"]["name"]
    assert len(name) <= 52
    assert (spec["schedule"], spec["timeZone"], spec["failedJobsHistoryLimit"]) == (
        "*/15 * * * *",
        "Europe/Berlin",
        1,
    )
    assert annotations(cron_job)[WAVE] == "3"
    job = spec["jobTemplate"]
    assert set(mounted_config_maps(job)) <= set(names(lasting, "ConfigMap"))
    assert pod_spec(job)["serviceAccountName"] in names(lasting, "ServiceAccount")

    arguments = parsed_arguments(job)
    assert (arguments.cron_job, set(arguments.sync_job)) == (name, set(names(rendered.resources, "Job")))
    assert annotations(cron_job)["operators-installer/run"] == run_hash(rendered.one("Subscription"))
    assert parsed_arguments(rendered.job("verifier", "demo")).mark_synced
    assert [annotations(each)[WAVE] for each in of_event(rendered, "post-rollback")] == ["2"] * hooks


def test_checks_can_only_read_and_report(helm):
    powerful = operator(holdAtPin=True, allowDowngrade=True, allowReinstall=True)
    rendered = helm.render({"operators": [powerful], **SCHEDULE}, tests=True)
    for role in rendered.one("Role", "demo-check"), rendered.one("Role", "demo-test"):
        writes = {
            (verb, resource, *rule.get("resourceNames", []))
            for rule in role["rules"]
            for resource in rule["resources"]
            for verb in set(rule["verbs"]) - {"get", "list", "watch"}
        }
        assert writes == {
            ("create", "events"),
            ("patch", "subscriptions", "demo"),
            ("patch", "subscriptions/status", "demo"),
        }


def test_new_schedule_runs_no_job_again(helm):
    values = {"operators": [operator()], HOOKS: False}
    hourly, daily = (
        helm.render({**values, "checkSchedule": each}) for each in ("@hourly", "0 3 * * MON-FRI")
    )
    assert hourly.all("Job") == daily.all("Job")


@pytest.mark.parametrize("schedule", ["hourly", "* * * *", "TZ=UTC 0 3 * * *", "0 0 3 * * *", "@every 10s"])
def test_what_is_no_schedule_is_refused(helm, schedule):
    refusal = helm.refusal({"operators": [operator()], "checkSchedule": schedule})
    assert "checkSchedule" in refusal
    assert "a cron expression of five fields" in refusal


def test_nothing_is_checked_where_nothing_is_pinned(helm):
    automatic = operator(installPlanApproval="Automatic")
    rendered = helm.render({"operators": [automatic], **SCHEDULE}, tests=True)
    assert rendered.all("Job") + rendered.all("CronJob") == []
