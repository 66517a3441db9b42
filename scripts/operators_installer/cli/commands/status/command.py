"""`status`: where each Subscription stands."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.commands.status.output import status_json, status_text
from operators_installer.cli.commands.status.rows import read_status
from operators_installer.cli.terminal import print_result, warn


def run(arguments: Namespace) -> int:
    reader, namespace = open_cluster(arguments)
    status = read_status(reader, namespace, arguments.check, warn)
    if arguments.output == "prometheus":
        from operators_installer.cli.commands.status.metrics import (
            status_metrics,  # its library is slow to import
        )

        print(status_metrics(status), end="")
    else:
        print_result(arguments.output, status_json(status), status_text(status, namespace))
    return 1 if arguments.check and status.fails_check else 0
