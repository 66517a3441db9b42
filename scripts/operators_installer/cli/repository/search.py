"""Finds the releases in a folder, or in a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.overlays import Overlays
from operators_installer.cli.repository.release import LIST_IT, Release, has_placeholder
from operators_installer.cli.repository.tree import CONFIG_NAME, Part, Tree
from operators_installer.cli.repository.wrappers import argocd, charts, flux, kustomize, plain
from operators_installer.olm.names import PRODUCT

# Most files are told apart by their text, which is much quicker than parsing them.
_WRAPPER = re.compile(r"""\bkind["']?\s*:\s*["']?(Application|ApplicationSet|HelmRelease)\b|\bhelmCharts\b""")


def releases_among(
    tree: Tree, files: Iterable[Path], is_excluded: Callable[[Path], bool], namespace: str
) -> list[Release]:
    """With the files that their kustomizations take in. `namespace` serves those that state none."""
    overlays = Overlays(tree, (each for each in files if not is_excluded(each)))
    copies = _copies_of_the_chart(tree)
    paths = [
        each
        for each in overlays.files
        if copies.isdisjoint(each.parents) and each.name != CONFIG_NAME and not is_excluded(each)
    ]
    wrapped = [release for path in paths for release in _wrapped_in(tree, path, overlays)]
    parents = [
        each
        for path in paths
        if path.name == "Chart.yaml"
        for each in charts.releases_of_chart(tree, path.parent)
    ]
    # A chart stands alone only if nothing installs it: no wrapper, and no chart above it.
    used = {layer.file for each in wrapped for layer in each.layers}
    used.update(layer.file for each in parents for layer in each.layers[:-1])
    found = [*wrapped, *(each for each in parents if not (each.layers and each.layers[-1].file in used))]
    for each in found:
        each.settle(namespace, tree.warn)
    taken = {layer.file.path for each in (*wrapped, *parents) for layer in each.layers}
    known = {each.file for each in found}
    alone = (
        plain.release_in(tree, path, taken, namespace) for path in paths if tree.name_of(path) not in known
    )
    return sorted([*found, *filter(None, alone)], key=lambda each: each.file)


def wrapped_by(tree: Tree, manifest: Part, namespace: str = "") -> Iterator[Release]:
    yield from argocd.releases(tree, manifest)
    yield from flux.releases(tree, manifest, namespace)
    yield from kustomize.releases(tree, manifest)


def looks_like_a_wrapper(text: str) -> bool:
    return bool(_WRAPPER.search(text))


def _copies_of_the_chart(tree: Tree) -> set[Path]:
    """They come with values for tests and examples."""
    folders = (each.parent for each in tree.chart_files)
    return {each for each in folders if charts.is_ours(tree, each)}


def _text(tree: Tree, path: Path) -> str:
    try:
        return tree.file(path).text
    except CliError:
        return ""


def _wrapped_in(tree: Tree, path: Path, overlays: Overlays) -> Iterator[Release]:
    text, name = _text(tree, path), tree.name_of(path)
    if not looks_like_a_wrapper(text):
        return
    if path in overlays.patch_files:
        if plain.OPERATORS_KEY.search(text):
            why = f"It is a kustomize patch, which is not applied. {LIST_IT}"
            yield Release(name, "Patch", skipped=why, unread_texts=[text])
        return
    try:
        manifests = tree.manifests(path)
    except CliError as error:
        unread = Release(name, "Unreadable", unread_texts=[text], is_doubtful=PRODUCT not in text)
        if has_placeholder(text):
            unread.skipped = f"It is a template, which only its engine can read. {LIST_IT}"
        elif unread.is_doubtful:
            unread.skipped = str(error)
        else:
            unread.error = str(error)
        yield unread
        return
    for manifest in manifests:
        for release in wrapped_by(tree, manifest, overlays.namespace_of(path)):
            overlays.note_patches(release, manifest)
            yield release
