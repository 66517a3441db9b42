"""Flux's HelmReleases."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.repository.release import Release
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.repository.wrappers import charts
from operators_installer.cli.values.layers import Layer
from operators_installer.cli.values.schema import has_our_operators


def releases(tree: Tree, manifest: Part, namespace: str = "") -> Iterator[Release]:
    """`namespace` is the one that a kustomization puts it in."""
    if manifest.text("kind") != "HelmRelease":
        return
    spec, chart = manifest.at("spec"), _chart_spec(tree, manifest)
    name = chart.text("chart") or chart.text("url")
    is_in_git = name and chart.text("sourceRef", "kind") != "HelmRepository" and not chart.text("url")
    folder = tree.find(tree.root_for(name, manifest.path), name) if is_in_git else None
    chains = charts.chains_to_us(tree, folder, name or spec.text("chartRef", "name"), spec.at("values"))
    values = spec.at("values").node
    if not (chains or name) and values and has_our_operators(values.value):
        chains = [(charts.Link(None),)]
    if not chains:
        return
    target = spec.text("targetNamespace")
    release = Release(
        tree.name_of(manifest.path),
        "HelmRelease",
        spec.text("releaseName") or "-".join(filter(None, (target, manifest.text("metadata", "name")))),
        target or namespace or manifest.text("metadata", "namespace"),
    )
    if not (spec.at("chart").node or spec.at("chartRef").node):
        release.unknown.append("It names no chart, so it is likely a patch for another HelmRelease.")
    files = [each.text() for each in chart.items("valuesFiles")] if chains[0][0].folder else []
    for each in files:
        with release.reading():
            path = tree.resolve(tree.root_for(each, manifest.path), each)
            if path.exists() or not chart.is_true("ignoreMissingValuesFiles"):
                release.layers.append(tree.layer(path))
    if not files and any(not each.text().endswith("values.yaml") for each in chart.items("valuesFiles")):
        release.unknown.append("Its `valuesFiles` come with a chart that is not in this repository.")
    for reference in spec.items("valuesFrom"):
        with release.reading():
            _add_referenced(tree, release, reference)
    with release.reading():
        release.layers += spec.at("values").layers()
    if release.unknown:
        release.unread_texts += [str(each.node.value) for each in (spec.at("valuesFrom"), chart) if each.node]
    if spec.items("postRenderers"):
        release.unknown.append("Its `postRenderers` may change what the chart renders.")
        release.unread_texts.append(
            str([each.node.value for each in spec.items("postRenderers") if each.node])
        )
    yield from charts.along(tree, release, chains, has_defaults=not files)


def _chart_spec(tree: Tree, release: Part) -> Part:
    """Its own, or that of the OCIRepository or HelmChart that it refers to."""
    reference = release.at("spec", "chartRef")
    found = _named(tree, release, reference.text("kind"), reference.text("name")) if reference.node else None
    return found.at("spec") if found else release.at("spec", "chart", "spec")


def _named(tree: Tree, near: Part, kind: str, name: str) -> Part | None:
    found = (
        each
        for each in tree.beside(near)
        if (each.text("kind"), each.text("metadata", "name")) == (kind, name)
    )
    return next(found, None)


def _add_referenced(tree: Tree, release: Release, reference: Part) -> None:
    kind, name = reference.text("kind"), reference.text("name")
    is_plain = kind == "ConfigMap" and not reference.text("targetPath")
    layers = (
        _in_config_map(tree, reference, name, reference.text("valuesKey") or "values.yaml")
        if is_plain
        else []
    )
    release.layers += layers
    if not layers:
        release.unknown.append(f"It takes values from the {kind} {name}, which is not read.")


def _in_config_map(tree: Tree, near: Part, name: str, key: str) -> list[Layer]:
    """One that stands in the same folder, or that the kustomization there generates."""
    if config_map := _named(tree, near, "ConfigMap", name):
        return config_map.at("data", key).layers()
    for generator in (each for part in tree.beside(near) for each in part.items("configMapGenerator")):
        for entry in generator.items("files") if generator.text("name") == name else ():
            given_key, _, file = entry.text().rpartition("=")
            if (given_key or file.rpartition("/")[2]) == key:
                return [tree.layer(tree.resolve(near.path.parent, file))]
    return []
