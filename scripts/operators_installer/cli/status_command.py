"""`status`: where each Subscription stands."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.status.rows import read_status
from operators_installer.cli.status_output import status_json, status_text
from operators_installer.cli.terminal import print_result, warn


def run(arguments: Namespace) -> int:
    reader, namespace = open_cluster(arguments)
    rows = read_status(reader, namespace, warn)
    print_result(arguments.output, status_json(rows), status_text(rows, namespace))
    return 0
