"""examples/monitoring/alerts.yaml selects what the chart and the command line really make."""

import re

import yaml

from operators_installer.cli.commands.status.metrics import status_metrics
from operators_installer.cli.commands.status.rows import Status
from tests.chart.rendering import operator
from tests.support.paths import ROOT

(GROUP,) = yaml.safe_load((ROOT / "examples" / "monitoring" / "alerts.yaml").read_text())["spec"]["groups"]
FOR_THE_CRON_JOB, FOR_STATUS = (rule["expr"] for rule in GROUP["rules"])


def test_alert_for_a_failed_check_matches_the_cron_jobs_name(helm):
    pattern = re.search(r'cronjob=~"(.+?)"', FOR_THE_CRON_JOB)[1]
    operators = [operator(), operator("a", namespace="shared"), operator("b", namespace="shared")]
    cron_jobs = helm.render({"operators": operators, "checkSchedule": "@hourly"}).all("CronJob")
    assert [bool(re.fullmatch(pattern, each["metadata"]["name"])) for each in cron_jobs] == [True, True]


def test_alert_for_status_uses_one_of_its_metrics():
    assert f"# TYPE {FOR_STATUS.split()[0]} gauge" in status_metrics(Status([], []))
