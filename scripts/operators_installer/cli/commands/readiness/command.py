"""`readiness`: whether each pin works on a later OpenShift."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.commands.readiness.journey import plan_journey
from operators_installer.cli.commands.readiness.output import (
    Report,
    readiness_json,
    readiness_markdown,
    readiness_text,
)
from operators_installer.cli.commands.readiness.stages import stages_to
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import read_repository
from operators_installer.cli.terminal import print_result, warn


def run(arguments: Namespace) -> int:
    clusters = read_repository(arguments, arguments.values, warn).chosen(arguments.cluster)
    omissions, reports, target = Omissions(clusters), [], arguments.next_openshift
    omissions.require_a_release(clusters)
    with ClusterCatalogs(arguments, warn) as store:
        for cluster in (each for each in clusters if each.rendered.subscriptions or not each.name):
            with omissions.on_error_in(cluster):
                stages, unknown = stages_to(target, cluster, store)
                unknown += (f"{each.title}: {doubt}" for each in cluster.usable for doubt in each.unknown)
                reports.append(
                    Report(cluster.name, plan_journey(cluster.rendered, stages).operators, unknown)
                )
    is_markdown = arguments.output == "markdown"
    text = readiness_markdown(reports, target, omissions) if is_markdown else readiness_text(reports, target)
    print_result(arguments.output, readiness_json(reports, target, omissions), text)
    omissions.report()
    states = {each.state for report in reports for each in report.operators}
    return 1 if omissions.has_errors or states & {"blocked", "unknown"} else 2 if "raise" in states else 0
