"""Argo CD's Applications."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from operators_installer.cli.repository.release import LIST_IT, Release, has_placeholder
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.repository.wrappers import charts
from operators_installer.cli.values.layers import Layer, setting_path
from operators_installer.olm.names import PRODUCT


def releases(tree: Tree, manifest: Part) -> Iterator[Release]:
    if "argoproj.io" not in (manifest.text("apiVersion") or "argoproj.io"):
        return
    if manifest.text("kind") == "Application":
        for source in _sources(manifest):
            yield from _of_source(tree, manifest, source)
    elif manifest.text("kind") == "ApplicationSet":
        sources = _sources(manifest.at("spec", "template"))
        if any(_chains(tree, each) for each in sources) or _mentions_us(manifest):
            yield Release(
                tree.name_of(manifest.path),
                "ApplicationSet",
                manifest.text("metadata", "name"),
                skipped=f"Only Argo CD can tell what an ApplicationSet generates. {LIST_IT}",
                unread_texts=[manifest.file.text],
            )


def _mentions_us(application_set: Part) -> bool:
    """A generator may name the chart."""
    spec = application_set.at("spec").node
    return bool(spec and PRODUCT in str(spec.value))


def _sources(application: Part) -> list[Part]:
    return application.items("spec", "sources") or [application.at("spec", "source")]


def _chart_folder(tree: Tree, source: Part) -> Path | None:
    """The repository that the source names is taken to be this one. The chart need not be there."""
    path = source.text("path")
    return tree.find(tree.root_for(path, source.path), path) if path else None


def _inline(source: Part) -> Part:
    """Argo CD passes over `values` beside a `valuesObject`."""
    as_object = source.at("helm", "valuesObject")
    return as_object if as_object.node else source.at("helm", "values")


def _chains(tree: Tree, source: Part) -> list[charts.Chain]:
    path = "" if source.text("path") == "." else source.text("path")
    is_oci = source.text("repoURL").startswith("oci://")
    name = source.text("chart") or path or (source.text("repoURL") if is_oci else "")
    return charts.chains_to_us(tree, _chart_folder(tree, source), name, _inline(source))


def _of_source(tree: Tree, application: Part, source: Part) -> Iterator[Release]:
    chains, helm = _chains(tree, source), source.at("helm")
    if not chains:
        return
    release = Release(
        tree.name_of(application.path),
        "Application",
        helm.text("releaseName") or application.text("metadata", "name"),
        helm.text("namespace") or application.text("spec", "destination", "namespace"),
    )
    for each in helm.items("valueFiles"):
        with release.reading():
            _add_file(tree, release, source, each.text())
    with release.reading():
        release.layers += _inline(source).layers()
    for each in helm.items("parameters"):
        with release.reading():
            release.layers.append(_parameter(each))
    if helm.items("fileParameters"):
        release.unknown.append("Its `fileParameters` are not read.")
    if release.skipped or release.unknown:
        release.unread_texts.append(str(source.node and source.node.value))
    yield from charts.along(tree, release, chains)


def _add_file(tree: Tree, release: Release, source: Part, name: str) -> None:
    if has_placeholder(name) or "://" in name or "*" in name:
        release.skipped = f"Only Argo CD can tell what its values file {name.partition('?')[0]} is. {LIST_IT}"
        return
    chart, is_by_ref = _chart_folder(tree, source), name.startswith("$")
    path: Path | None
    if is_by_ref or (chart and name.startswith("/")):
        name = name.partition("/")[2]
        path = tree.resolve(tree.root_for(name, source.path), name)
    else:
        path = tree.resolve(chart, name) if chart else None
    if not (path and (is_by_ref or path.exists() or (chart and (chart / "Chart.yaml").exists()))):
        if name != "values.yaml":  # which every chart reads anyway
            release.skipped = f"Its values file {name} comes with a chart that is not in this repository."
        return
    if chart and path == chart / "values.yaml" and not release.layers:
        return
    if path.exists() or not source.is_true("helm", "ignoreMissingValueFiles"):
        release.layers.append(tree.layer(path))


def _parameter(parameter: Part) -> Layer:
    """It has the type that --set gives it."""
    text = parameter.text("value")
    typed: object = {"true": True, "false": False, "null": None}.get(text.lower(), text)
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        typed = int(text)
    elif re.fullmatch(r"\{[^{}]*\}", text):
        typed = list(filter(None, text[1:-1].split(",")))
    value = text if parameter.is_true("forceString") else typed
    setting = setting_path(parameter.text("name")), value
    return Layer(parameter.file, [parameter.document], (*parameter.steps, "value"), setting=setting)
