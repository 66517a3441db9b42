"""The releases in files that are named, as with -f."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.release import Release
from operators_installer.cli.repository.search import looks_like_a_wrapper, wrapped_by
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.repository.wrappers import charts
from operators_installer.cli.values.files import merged, values_under
from operators_installer.cli.values.layers import Layer

_OUR_KEYS = {"operators", "operatorDefaults", "operatorGroups", "catalogSources"}


def releases_of_files(
    tree: Tree, paths: Sequence[Path], values_key: str | None, namespace: str, overrides: bool = False
) -> list[Release]:
    """Files with no wrapper are layers, as in Helm. With `overrides`, `namespace` beats a wrapper's own."""
    by_file = _by_object(tree, paths, values_key) if values_key else [_wrapped(tree, each) for each in paths]
    if not any(by_file):
        return [_layered(tree, paths, values_key, namespace)]
    plain = {index: path for index, path in enumerate(paths) if not by_file[index]}
    releases: dict[Release, None] = {}
    for position, found in enumerate(by_file):
        for release in (each for each in found if each not in releases):
            layers = {
                index: _layer(tree, path, values_key or release.subchart) for index, path in plain.items()
            }
            release.layers[:0] = (each for index, each in layers.items() if index < position)
            release.layers += (each for index, each in layers.items() if index > position)
            release.namespace = namespace if overrides else release.namespace
            releases[release.settle(namespace, tree.warn)] = None
    return list(releases)


def values_at(tree: Tree, path: Path, dotted_key: str, name: str = "") -> list[Layer]:
    """Of several objects with that key, `name` chooses one."""
    holders = [each for each in tree.manifests(path) if _at(each, dotted_key).node]
    if len({_identity(each) for each in holders}) > 1:
        holders = [each for each in holders if each.text("metadata", "name") == name]
        if not holders:
            raise CliError(
                f"{tree.file(path).name} has several objects with {dotted_key}. Give `name` for one."
            )
    return [layer for each in holders for layer in _at(each, dotted_key).layers()]


def _layered(tree: Tree, paths: Sequence[Path], values_key: str | None, namespace: str) -> Release:
    layers = [_layer(tree, each, values_key) for each in paths]
    values = values_under(merged(each.documents for each in layers), values_key, tree.warn)
    release = Release(tree.name_of(paths[-1]), "Values", subchart=values_key or "", layers=layers)
    return release.settle(namespace, tree.warn, values)


def _layer(tree: Tree, path: Path, dotted_key: str | None) -> Layer:
    return tree.layer(path)._replace(subchart=tuple(dotted_key.split(".")) if dotted_key else ())


def _wrapped(tree: Tree, path: Path) -> list[Release]:
    if path.name == "Chart.yaml":
        found = list(charts.releases_of_chart(tree, path.parent))
    else:
        manifests = tree.manifests(path) if looks_like_a_wrapper(tree.file(path).text) else []
        if not any(each.at("helmCharts").node or each.text("kind") for each in manifests):
            return []
        found = [release for each in manifests for release in wrapped_by(tree, each)]
    if not found:
        raise CliError(
            f"{tree.file(path).name} does not name this chart, or a chart in the repository that has it. "
            "If it has this chart's values, name their key with --values-key."
        )
    return found


def _by_object(tree: Tree, paths: Sequence[Path], dotted_key: str) -> list[list[Release]]:
    """For each file. Empty where Helm's own merging is right: for no Kubernetes objects, or for one."""
    holders = [
        [each for each in tree.manifests(path) if each.text("kind") and _has_values(_at(each, dotted_key))]
        if "kind" in tree.file(path).text
        else []
        for path in paths
    ]
    is_one = all(len(tree.manifests(each[0].path)) == 1 for each in holders if each)
    if is_one and not any(_at(each, dotted_key).text() for found in holders for each in found):
        return []
    releases: dict[tuple[str, ...], Release] = {}
    by_file: list[list[Release]] = []
    for found in holders:
        by_file.append([])
        for manifest in found:
            stated = next(wrapped_by(tree, manifest), None)
            release = releases.setdefault(
                _identity(manifest),
                Release(
                    tree.name_of(manifest.path),
                    "Values",
                    stated.name if stated else manifest.text("metadata", "name"),
                    stated.namespace if stated else manifest.text("metadata", "namespace"),
                ),
            )
            release.layers += _at(manifest, dotted_key).layers()
            by_file[-1].append(release)
    return by_file


def _at(manifest: Part, dotted_key: str) -> Part:
    part = manifest
    for key in dotted_key.split("."):
        part = part.at(int(key) if key.isdecimal() and part.items() else key)
    return part


def _has_values(part: Part) -> bool:
    """A file of several HelmReleases may have those of other charts."""
    node = part.node
    return bool(node and any(key in node.members or f"{key}:" in node.text for key in _OUR_KEYS))


def _identity(manifest: Part) -> tuple[str, ...]:
    return manifest.text("kind"), manifest.text("metadata", "name"), manifest.text("metadata", "namespace")
