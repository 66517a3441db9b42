"""Runs one command, and returns its exit code."""

from __future__ import annotations

import json
from argparse import Namespace

from operators_installer.cli import chart, reports
from operators_installer.cli.export import export_values
from operators_installer.cli.plan import exit_code, make_plan
from operators_installer.cli.reader import Reader
from operators_installer.cli.status import read_status
from operators_installer.cli.terminal import warn
from operators_installer.cli.values_files import read_values, values_under
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    return {"status": _status, "plan": _plan, "export": _export}[arguments.command](arguments)


def _status(arguments: Namespace) -> int:
    reader, namespace = _open_cluster(arguments)
    rows = read_status(reader, namespace, warn)
    _print(arguments, reports.status_json(rows), reports.status_text(rows, namespace))
    return 0


def _plan(arguments: Namespace) -> int:
    values = read_values(arguments.values, arguments.helm_version, warn)
    if arguments.values_key:
        values = values_under(values, arguments.values_key, warn)
    # Before the kubeconfig is needed, so that bad values are reported without one.
    chart.render(values, arguments.namespace or "(the release's namespace)")
    reader, namespace = _open_cluster(arguments)
    verdicts = make_plan(reader, chart.render(values, namespace), warn)
    _print(arguments, reports.plan_json(verdicts), reports.plan_text(verdicts))
    return exit_code(verdicts)


def _export(arguments: Namespace) -> int:
    reader, namespace = _open_cluster(arguments)
    print(export_values(reader, namespace, arguments.pin_automatic, warn), end="")
    return 0


def _open_cluster(arguments: Namespace) -> tuple[Reader, str]:
    from operators_installer.cli.connection import connect  # the kubernetes client is slow to import

    connection = connect(arguments.kubeconfig, arguments.context)
    everywhere = getattr(arguments, "all_namespaces", False)
    namespace = "" if everywhere else arguments.namespace or connection.namespace
    return Reader(connection.transport, connection.server), namespace


def _print(arguments: Namespace, as_json: Json, as_text: list[str]) -> None:
    print(json.dumps(as_json, indent=2) if arguments.output == "json" else "\n".join(as_text))
