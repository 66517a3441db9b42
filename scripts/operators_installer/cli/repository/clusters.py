"""The releases that are judged together, since they can share a namespace."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from pathspec import GitIgnoreSpec

from operators_installer.cli.repository.config import catalogs_in, keys_of, mistake
from operators_installer.cli.repository.given import releases_of_files, values_at
from operators_installer.cli.repository.release import Release
from operators_installer.cli.repository.search import releases_among
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.effective import Key


@dataclass(eq=False)
class Cluster:
    """One that the configuration names, or a release that is judged alone."""

    name: str  # empty for the one release of -f
    releases: list[Release] = field(default_factory=list)  # also those that are not usable
    is_named: bool = False
    openshift: str = ""
    context: str = ""
    catalogs: dict[str, str] = field(default_factory=dict)

    @property
    def usable(self) -> list[Release]:
        return [each for each in self.releases if each.is_usable]

    @cached_property
    def rendered(self) -> Rendered:
        return combined([each.rendered for each in self.usable])

    @cached_property
    def owners(self) -> dict[Key, Release]:
        """The release of each operator."""
        return {(e.namespace, e.name): each for each in self.usable for e in each.rendered.subscriptions}


def combined(parts: Sequence[Rendered]) -> Rendered:
    return Rendered(
        [each for part in parts for each in part.subscriptions],
        {key: each for part in parts for key, each in part.groups.items()},
        {key: each for part in parts for key, each in part.catalogs.items()},
        tuple(each for part in parts for each in part.absent),
    )


def stated_clusters(config: Part | None) -> list[Cluster]:
    """Without their releases."""
    if not config:
        return []
    return [
        Cluster(
            name,
            is_named=True,
            openshift=config.text("clusters", name, "openshift") or config.text("openshift"),
            context=config.text("clusters", name, "context"),
            catalogs={**catalogs_in(config), **catalogs_in(config.at("clusters", name))},
        )
        for name in keys_of(config, "clusters")
    ]


def find_clusters(tree: Tree, config: Part | None, namespace: str) -> list[Cluster]:
    """`namespace` serves the releases that state none."""
    is_excluded = partial(_is_excluded, tree, _exclusions(config))
    clusters = stated_clusters(config)
    if not (config and clusters):
        return each_alone(releases_among(tree, tree.files_in(tree.home), is_excluded, namespace), config)
    for cluster in clusters:
        for entry in config.items("clusters", cluster.name, "releases"):
            cluster.releases += _releases_of(tree, entry, is_excluded, namespace)
        _refuse_overlaps(cluster)
    return clusters


def each_alone(releases: Sequence[Release], config: Part | None) -> list[Cluster]:
    """Each under its name, or else its file, if that tells it from the others."""
    usable = [each for each in releases if each.is_usable]
    names, files = Counter(each.name for each in usable), Counter(each.file for each in usable)
    catalogs, openshift = (catalogs_in(config), config.text("openshift")) if config else ({}, "")
    clusters, taken = [], Counter[str]()
    for each in releases:
        name = each.name if each.name and names[each.name] == 1 and each.is_usable else each.file
        name = each.title if name == each.file and files[each.file] > 1 else name
        taken[name] += each.is_usable
        name += f" #{taken[name]}" if taken[name] > 1 else ""
        clusters.append(Cluster(name, [each], openshift=openshift, catalogs=catalogs))
    return clusters


def _exclusions(config: Part | None) -> GitIgnoreSpec:
    if not config:
        return GitIgnoreSpec.from_lines([])
    try:
        return GitIgnoreSpec.from_lines(each.text() for each in config.items("exclude"))
    except ValueError:
        raise mistake(
            config.at("exclude"), "has a pattern that .gitignore does not take. Correct it."
        ) from None


def _is_excluded(tree: Tree, exclusions: GitIgnoreSpec, path: Path) -> bool:
    return path.is_relative_to(tree.home) and exclusions.match_file(path.relative_to(tree.home))


def _releases_of(
    tree: Tree, entry: Part, is_excluded: Callable[[Path], bool], namespace: str
) -> list[Release]:
    if entry.items("values"):
        return [_stated_release(tree, entry).settle(namespace, tree.warn)]
    broken = Release(entry.text(), "Values")
    with broken.reading():
        path = _existing(tree, entry)
        if path.is_dir():
            found = releases_among(tree, tree.files_in(path), is_excluded, namespace)
        else:
            found = [
                each for each in releases_among(tree, [path], is_excluded, namespace) if each.kind != "Values"
            ]
            found = found or releases_of_files(tree, [path], None, namespace)
        if any(not each.is_doubtful for each in found):
            return found
        raise mistake(entry, f"has no release of this chart: check {entry.text()}, or give `values`.")
    return [broken]


def _stated_release(tree: Tree, entry: Part) -> Release:
    release = Release("", "Values", entry.text("name"), entry.text("namespace"))
    for each in entry.items("values"):
        file = each.at("file") if each.at("file").node else each
        release.file = tree.name_of(tree.find(tree.home, file.text()) or Path(file.text()))
        with release.reading():
            path = _existing(tree, file)
            layers = (
                values_at(tree, path, each.text("key"), release.name)
                if each.text("key")
                else [tree.layer(path)]
            )
            if not layers:
                raise mistake(each.at("key"), f"is not in {file.text()}. Name the key above `operators`.")
            release.layers += layers
    return release


def _existing(tree: Tree, name: Part) -> Path:
    path = tree.find(tree.home, name.text())
    if not path:
        raise mistake(name, f"leads outside the repository: {name.text()}. Move that inside.")
    if not path.exists():
        raise mistake(
            name, f"names {name.text()}, which is not there. Paths start in the folder of this file."
        )
    return path


def _refuse_overlaps(cluster: Cluster) -> None:
    """Two entries may find the same release. Two releases cannot have the same Subscription."""
    unique = {
        (e.file, e.name, e.subchart, e.home, *(each.identity for each in e.layers)): e
        for e in cluster.releases
    }
    cluster.releases = list(unique.values())
    owners: dict[Key, Release] = {}
    for release in cluster.usable:
        for each in (*release.rendered.subscriptions, *release.rendered.absent):
            first = owners.setdefault((each.namespace, each.name), release)
            if first is not release:
                release.error = (
                    f"{each.namespace}/{each.name} is also in {first.title}. "
                    "A namespace has one Subscription for each package: remove one of them."
                )
