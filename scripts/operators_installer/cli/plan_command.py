"""`plan`: what a sync of these values would do."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.plan.preview import exit_code, make_plan
from operators_installer.cli.plan_output import plan_json, plan_text
from operators_installer.cli.terminal import print_result, warn
from operators_installer.cli.values import chart
from operators_installer.cli.values.files import read_values, values_under


def run(arguments: Namespace) -> int:
    values = read_values(arguments.values, arguments.helm_version, warn)
    if arguments.values_key:
        values = values_under(values, arguments.values_key, warn)
    # Before the kubeconfig is needed, so that bad values are reported without one.
    chart.render(values, arguments.namespace or "(the release's namespace)")
    reader, namespace = open_cluster(arguments)
    verdicts = make_plan(reader, chart.render(values, namespace), warn)
    print_result(arguments.output, plan_json(verdicts), plan_text(verdicts))
    return exit_code(verdicts)
