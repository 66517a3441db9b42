"""Opens the cluster that a command's options name."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.cluster.reader import Reader


def open_cluster(arguments: Namespace, context: str = "") -> tuple[Reader, str]:
    """With the namespace to read, which is empty for all. `context` serves unless --context is given."""
    from operators_installer.cli.cluster.connection import connect  # the kubernetes client is slow to import

    connection = connect(arguments.kubeconfig, arguments.context or context or None)
    everywhere = getattr(arguments, "all_namespaces", False)
    namespace = "" if everywhere else arguments.namespace or connection.namespace
    return Reader(connection.transport, connection.server), namespace
