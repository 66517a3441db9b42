"""`update`: raises the pins in values files to what one sync can reach, or sets them."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Mapping
from functools import cache

from operators_installer.cli import terminal
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.update.applying import apply
from operators_installer.cli.commands.update.chosen_pins import target_at, update_to
from operators_installer.cli.commands.update.names import check_names, named
from operators_installer.cli.commands.update.output import Updates
from operators_installer.cli.commands.update.proposals import PinUpdate, operators_of, propose
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.editor import Editor
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import read_repository
from operators_installer.cli.values.ignored import warn_of_ignored_operators


def run(arguments: Namespace) -> int:
    if "-" in (arguments.values or ()) and not arguments.dry_run:
        raise CliError("standard input cannot be edited. Give -f a file, or add --dry-run.")
    versions = dict(each.partition("=")[::2] for each in arguments.names)
    is_choice = any("=" in each for each in arguments.names)
    if is_choice and not all(versions.values()):
        raise CliError("give each name a version, as NAME=VERSION, or none of them.")
    warn = cache(terminal.warn)
    repository = read_repository(arguments, arguments.values, warn)
    clusters = repository.chosen(arguments.cluster)
    for release in (each for cluster in clusters for each in cluster.usable):
        warn_of_ignored_operators(release.layers, release.values, release.rendered, warn)
    omissions = Omissions(clusters)
    try:
        check_names(clusters, versions, warn)
    except CliError:
        omissions.report()  # it may be in one of these
        raise

    editor, updates = Editor(repository, clusters), Updates()
    with ClusterCatalogs(arguments, warn) as store:
        for cluster in clusters:
            operators = named(cluster.rendered.subscriptions, versions)
            if not operators and cluster.name:
                continue
            if is_choice:
                updates[cluster] = list(_chosen(cluster, versions, store.required(cluster), editor))
                continue
            with omissions.on_error_in(cluster):
                found = propose(cluster, editor, store.required(cluster), operators, arguments.level, warn)
                if not found and any(each.is_pinned for each in operators):
                    raise CliError(
                        "no pin could be looked up. NAME in --catalog NAME=SOURCE is the operators' `source`."
                    )
                updates[cluster] = found
        return apply(updates, editor, omissions, arguments, store if is_choice else None)


def _chosen(
    cluster: Cluster, versions: Mapping[str, str], catalogs: Catalogs, editor: Editor
) -> Iterator[PinUpdate]:
    operators = operators_of(cluster)
    for each in (each for each in cluster.rendered.subscriptions if each.is_pinned):
        for version in [version for name, version in versions.items() if named([each], [name])][-1:]:
            yield update_to(
                target_at(version, each, catalogs), each, operators[each.namespace, each.name], editor
            )
