"""`pins`: what the files pin, in each cluster."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.commands.pins.output import Row, pins_json, pins_markdown, pins_text
from operators_installer.cli.commands.update.proposals import newest_in_reach
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import read_repository
from operators_installer.cli.terminal import print_result, warn


def run(arguments: Namespace) -> int:
    clusters = read_repository(arguments, arguments.values, warn).chosen(arguments.cluster)
    omissions, rows = Omissions(clusters), []
    with ClusterCatalogs(arguments, warn) as store:
        for cluster in clusters:
            newest = {}
            with omissions.on_error_in(cluster):
                if cluster.rendered.subscriptions and (catalogs := store.of(cluster)):
                    newest = newest_in_reach(cluster.rendered, catalogs)
            for release in cluster.usable:
                found = release.rendered.subscriptions
                rows += [
                    Row(cluster, release, each, newest.get((each.namespace, each.name))) for each in found
                ]
                rows += [
                    Row(cluster, release, each, None, is_absent=True) for each in release.rendered.absent
                ]
    text = pins_markdown(rows, omissions) if arguments.output == "markdown" else pins_text(rows)
    print_result(arguments.output, pins_json(rows, omissions), text)
    omissions.report()
    return 1 if omissions.has_errors else 0
