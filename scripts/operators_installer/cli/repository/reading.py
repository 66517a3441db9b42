"""What a command works on: the files of -f, or else the repository around the current folder."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository import git
from operators_installer.cli.repository.clusters import Cluster, each_alone, find_clusters, stated_clusters
from operators_installer.cli.repository.config import read_config
from operators_installer.cli.repository.given import releases_of_files
from operators_installer.cli.repository.tree import CONFIG_NAME, STANDARD_INPUT, Part, Tree
from operators_installer.cli.values.files import ValuesFile


class Repository:
    def __init__(
        self,
        tree: Tree,
        config: Part | None,
        given: Sequence[Path] | None,
        arguments: Namespace,
        namespace: str,
    ) -> None:
        """`namespace` serves the releases that state none."""
        self._tree, self._config, self._given = tree, config, given
        self._arguments, self._namespace = arguments, namespace
        if given is None:
            self.clusters = find_clusters(tree, config, namespace)
            return
        overrides = bool(arguments.namespace)
        releases = releases_of_files(tree, given, arguments.values_key, namespace, overrides) if given else []
        self.clusters = each_alone(releases, config)
        if len(releases) == 1:
            self.clusters[0].name = ""

    def chosen(self, names: Sequence[str] | None, may_be_none: bool = False) -> list[Cluster]:
        """Those of --cluster. A release that stands alone may also be named by its file."""
        if names and self._given:
            raise CliError(
                "--cluster chooses among the repository's releases, and -f names its own. Drop one."
            )
        if self.is_empty and not may_be_none:
            raise CliError(
                f"no release of this chart is found in {self._tree.home}. Give -f a values file, "
                f"or list the values in {CONFIG_NAME}."
            )
        return choose(self.clusters, names)

    @property
    def is_empty(self) -> bool:
        return all(each.is_doubtful for cluster in self.clusters for each in cluster.releases)

    def with_texts(self, texts: Mapping[ValuesFile, str]) -> Repository:
        tree = self._tree.with_texts(texts)
        return Repository(tree, self._config, self._given, self._arguments, self._namespace)

    def before(self) -> Repository | None:
        """The values of --from or --from-ref, if either is given."""
        if self._arguments.old_values:
            if "-" in self._arguments.old_values and STANDARD_INPUT in (self._given or ()):
                raise CliError("-f and --from cannot both read standard input. Give one of them a file.")
            return read_old_files(self._arguments, self._tree.warn, self._namespace)
        if not self._arguments.from_ref:
            return None
        with TemporaryDirectory(prefix="operators-installer-") as scratch:
            tree = self._tree.at_ref(self._arguments.from_ref, Path(scratch))
            return Repository(
                tree, self._config_in(tree), self._given_in(tree), self._arguments, self._namespace
            )

    def _config_in(self, old: Tree) -> Part | None:
        """Its own, unless the change is the one that names the clusters, or that mends the file."""
        try:
            own = read_config(old) if self._given is None else None
        except CliError:
            own = None
        return own if stated_clusters(own) and stated_clusters(self._config) else self._config

    def _given_in(self, old: Tree) -> list[Path] | None:
        if self._given is None:
            return None
        if not all(each.is_relative_to(self._tree.root) for each in self._given):
            raise CliError("--from-ref needs every file of -f to be in the repository. Give --from a file.")
        paths = (old.resolve(old.root, self._tree.name_of(each)) for each in self._given)
        return [each for each in paths if each.exists()]


def read_repository(
    arguments: Namespace, files: Sequence[str] | None, warn: Callable[[str], None], namespace: str = "default"
) -> Repository:
    """`files` are those of -f, which make no use of the configuration."""
    namespace, warn = arguments.namespace or namespace, cache(warn)
    if not files:
        if arguments.values_key:
            raise CliError(f"--values-key goes with -f. In a repository, give `key` in {CONFIG_NAME}.")
        tree = Tree.around(Path.cwd(), arguments.helm_version, warn)
        return Repository(tree, read_config(tree), None, arguments, namespace)
    first = Path(os.path.realpath(files[0])).parent if os.path.isfile(files[0]) else Path.cwd()
    is_below_us = first.is_relative_to(Path.cwd()) and not git.root_around(first)
    tree = Tree.around(Path.cwd() if is_below_us else first, arguments.helm_version, warn)
    repository = Repository(tree, None, [tree.admit(each) for each in files], arguments, namespace)
    release, *others = (each for cluster in repository.clusters for each in cluster.releases)
    if not (others or release.is_usable):
        raise CliError(release.error or f"{release.title}: {release.skipped}")
    return repository


def read_old_files(
    arguments: Namespace, warn: Callable[[str], None], namespace: str = "default"
) -> Repository:
    """Those of --from."""
    try:
        return read_repository(arguments, arguments.old_values, warn, namespace)
    except CliError as error:
        raise CliError(f"in the values of --from, {error}") from error


def context_of(cluster: Cluster, chosen: Sequence[Cluster], arguments: Namespace) -> str:
    """The current context says nothing of a cluster that the configuration names."""
    if arguments.context and cluster.is_named and len(chosen) > 1:
        raise CliError("--context is for one cluster. Choose that with --cluster.")
    if cluster.is_named and not (cluster.context or arguments.context):
        raise CliError(f"it has no `context` in {CONFIG_NAME}. Add that, or give --context.")
    return cluster.context


def choose(clusters: Sequence[Cluster], names: Sequence[str] | None) -> list[Cluster]:
    """None for `names` means all."""

    def spellings(cluster: Cluster) -> set[str]:
        return {cluster.name, *(each.file for each in cluster.releases if not cluster.is_named)}

    for name in names or ():
        if not any(name in spellings(each) for each in clusters):
            known = ", ".join([each.name for each in clusters if each.is_named or each.usable][:30]) or "none"
            raise CliError(
                f"there is no cluster {name}. {CONFIG_NAME} names them, or else the releases do: {known}."
            )
    return [each for each in clusters if not names or not spellings(each).isdisjoint(names)]
