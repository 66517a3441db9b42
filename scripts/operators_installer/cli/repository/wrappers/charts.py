"""Whether a chart is this one, or has it as a dependency at any depth."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from operators_installer.cli.repository.release import Release
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.values.layers import Layer, merged_layers
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm.names import PRODUCT

_MAX_DEPTH = 5


class Link(NamedTuple):
    """A chart on the way from the one that is installed to ours."""

    folder: Path | None  # if it is in the repository
    key: str = ""  # of the next one in its values. Ours has none.
    dependency: Part | None = None  # the next one's entry


Chain = tuple[Link, ...]


def chains_to_us(tree: Tree, folder: Path | None, name: str, inline: Part | None = None) -> list[Chain]:
    """One for each use of this chart. Of a chart that is elsewhere, only its name and its values tell."""
    if folder and (folder / "Chart.yaml").is_file():
        return list(_chains(tree, folder, ()))
    if is_our_name(name):
        return [(Link(None),)]
    values = inline.node if inline else None
    has_our_key = values and (PRODUCT in values.members or re.search(rf"(?m)^{PRODUCT}:", values.text))
    return [(Link(None, PRODUCT), Link(None))] if has_our_key else []


def is_our_name(name: str) -> bool:
    return name.rstrip("/").rpartition("/")[2].partition(":")[0] == PRODUCT


def is_ours(tree: Tree, folder: Path) -> bool:
    return any(each.text("name") == PRODUCT for each in _read(tree, folder, "Chart.yaml"))


def along(
    tree: Tree, release: Release, chains: Sequence[Chain], has_defaults: bool = True
) -> Iterator[Release]:
    """Takes what a wrapper gives its chart, and adds the values of the charts themselves."""
    for chain in chains:
        own = replace(release, subchart=".".join(each.key for each in chain[:-1]), layers=[*release.layers])
        is_enabled = True
        for link in chain:
            with own.reading():
                if link.folder and (has_defaults or link is not chain[0]):
                    own.layers = [*_defaults(tree, link.folder, is_ours=not link.key), *own.layers]
            if link.dependency:
                is_enabled = is_enabled and _is_enabled(link.dependency, merged_layers(own.layers))
            if link.key:
                own.layers = [each.under(link.key) for each in own.layers]
        # One that is switched off still uses its files, so that they are not taken for releases.
        yield (
            own
            if is_enabled
            else replace(own, layers=[each._replace(documents=(), setting=None) for each in own.layers])
        )


def releases_of_chart(tree: Tree, folder: Path) -> Iterator[Release]:
    """A parent chart with its own values."""
    release = Release(tree.name_of(folder / "Chart.yaml"), "Chart")
    return along(tree, release, chains_to_us(tree, folder, ""))


def _chains(tree: Tree, folder: Path, above: Chain) -> Iterator[Chain]:
    if is_ours(tree, folder):
        yield (*above, Link(folder))
        return
    if len(above) == _MAX_DEPTH or any(each.folder == folder for each in above):
        return
    listings = *_read(tree, folder, "Chart.yaml"), *_read(tree, folder, "requirements.yaml")
    dependencies = [each for listing in listings for each in listing.items("dependencies")]
    for each in dependencies:
        name, address = each.text("name"), each.text("repository")
        chain = *above, Link(folder, each.text("alias") or name, each)
        inner = tree.find(
            folder, address.removeprefix("file://") if "file://" in address else f"charts/{name}"
        )
        if name == PRODUCT:
            yield (*chain, Link(None))
        elif inner:
            yield from _chains(tree, inner, chain)
    # Helm also takes what only lies in charts/.
    if (folder / "charts" / PRODUCT).is_dir() and all(each.text("name") != PRODUCT for each in dependencies):
        yield (*above, Link(folder, PRODUCT), Link(None))


def _read(tree: Tree, folder: Path, name: str) -> list[Part]:
    path = tree.find(folder, name)
    return tree.manifests_if_readable(path) if path and path.is_file() else []


def _defaults(tree: Tree, folder: Path, is_ours: bool) -> list[Layer]:
    """Those of a copy of this chart count only where somebody has put operators into them."""
    path = tree.resolve(folder, "values.yaml")
    layers = [tree.layer(path)] if path.exists() else []
    return layers if not is_ours or merged_layers(layers).get("operators") else []


def _is_enabled(dependency: Part, values: Json) -> bool:
    """As in Helm: the first condition that is set decides, and else any tag."""
    for condition in dependency.text("condition").split(","):
        if isinstance(setting := fields.field(values, *condition.strip().split(".")), bool):
            return setting
    tags = [fields.field(values, "tags", each.text()) for each in dependency.items("tags")]
    return True in tags or False not in tags
