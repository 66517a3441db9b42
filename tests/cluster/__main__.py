"""The command line: python -m tests.cluster COMMAND."""

import argparse
import sys
from pathlib import Path

from tests.cluster import tools
from tests.cluster.catalogs.sources import require_valid_name
from tests.cluster.cluster import Cluster
from tests.cluster.errors import ClusterError
from tests.cluster.olm import GLOBAL_NAMESPACE
from tests.cluster.tools.pins import DEFAULT_GROUPS, GROUPS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.cluster", description="The local test cluster.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("up", help="start the cluster, or find it running")
    commands.add_parser("down", help="stop the cluster and discard its state")
    commands.add_parser("argocd-up", help="start the cluster with Argo CD")
    commands.add_parser("flux-up", help="start the cluster with Flux")
    catalog = commands.add_parser("catalog", help="serve a file-based catalog in namespace olm")
    catalog.add_argument("name", metavar="NAME")
    catalog.add_argument("folder", metavar="DIR", type=Path)
    fetch = commands.add_parser("tools", help="fetch pinned tools ahead of time")
    groups_help = f"{', '.join(GROUPS)}, or a tool's name (default: {' '.join(DEFAULT_GROUPS)})"
    fetch.add_argument("groups", metavar="GROUP", nargs="*", help=groups_help)
    which = commands.add_parser("which", help="print a tool's path, fetching it if need be")
    which.add_argument("name", metavar="NAME")
    return parser.parse_args()


def run(arguments: argparse.Namespace) -> None:
    cluster = Cluster()
    match arguments.command:
        case "up":
            cluster.ensure_up()
            print(f"The cluster is up. To use it: . {cluster.state.env_file}")
        case "down":
            cluster.down()
            print("The cluster is down.")
        case "argocd-up":
            cluster.ensure_up().ensure_argocd()
            print("Argo CD is up. Applications go in the namespace argocd.")
        case "flux-up":
            cluster.ensure_up().ensure_flux()
            print("Flux is up. HelmReleases go in any namespace.")
        case "catalog":
            require_valid_name(arguments.name)
            if not cluster.is_up():
                raise ClusterError("the cluster is not running; run `make cluster-up`")
            address = cluster.serve_catalog(arguments.folder)
            cluster.add_catalog_source(arguments.name, GLOBAL_NAMESPACE, address)
            print(f"CatalogSource {arguments.name} in namespace {GLOBAL_NAMESPACE} is ready.")
        case "tools":
            tools.fetch(*(arguments.groups or DEFAULT_GROUPS))
        case "which":
            print(tools.path(arguments.name))


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except ClusterError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
