"""`status`: where each Subscription stands."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from pathlib import Path

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.commands.status.output import status_json, status_text
from operators_installer.cli.commands.status.rows import Status, read_status
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import by_cluster, print_result, warn
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    if arguments.cluster:
        return _of_named_clusters(arguments)
    reader, namespace = open_cluster(arguments)
    status = read_status(reader, namespace, arguments.check, warn)
    if arguments.output == "prometheus":
        from operators_installer.cli.commands.status.metrics import status_metrics  # slow to import

        print(status_metrics(status), end="")
    else:
        print_result(arguments.output, status_json(status), status_text(status, namespace))
    return 1 if arguments.check and status.fails_check else 0


def _of_named_clusters(arguments: Namespace) -> int:
    # These are slow to import too.
    from operators_installer.cli.repository import clusters, config, reading, tree
    from operators_installer.cli.repository.omissions import Omissions

    if arguments.output == "prometheus":
        raise CliError("-o prometheus is for one cluster. Give --context in place of --cluster.")
    stated = clusters.stated_clusters(config.read_config(tree.Tree.around(Path.cwd(), None, warn)))
    if not stated:
        raise CliError(f"--cluster needs `clusters` in {tree.CONFIG_NAME}. Add them, or give --context.")
    chosen = reading.choose(stated, None if None in arguments.cluster else arguments.cluster)
    omissions, namespace = Omissions([]), "" if arguments.all_namespaces else arguments.namespace or ""
    found: dict[str, Status] = {}
    for cluster in chosen:
        with omissions.on_error_in(cluster):
            reader, _ = open_cluster(arguments, reading.context_of(cluster, chosen, arguments))
            found[cluster.name] = read_status(
                reader, namespace, arguments.check, partial(_warn_in, cluster.name)
            )
    as_json: Json = {**status_json(Status([], [])), "skipped": omissions.as_json()}
    for name, status in found.items():
        for key, rows in status_json(status).items():
            as_json[key] += [{"cluster": name, **each} for each in rows]
    print_result(
        arguments.output,
        as_json,
        by_cluster((name, status_text(each, namespace)) for name, each in found.items()),
    )
    omissions.report()
    return int(omissions.has_errors or (arguments.check and any(each.fails_check for each in found.values())))


def _warn_in(cluster: str, message: str) -> None:
    warn(f"{cluster}: {message}")
