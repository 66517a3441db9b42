"""The `helmCharts` of a kustomization."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.repository.release import Release
from operators_installer.cli.repository.tree import Part, Tree
from operators_installer.cli.repository.wrappers import charts


def releases(tree: Tree, kustomization: Part) -> Iterator[Release]:
    folder, chart_home = kustomization.path.parent, kustomization.text("helmGlobals", "chartHome") or "charts"
    for entry in kustomization.items("helmCharts"):
        name, inline = entry.text("name"), entry.at("valuesInline")
        chains = charts.chains_to_us(tree, tree.find(folder, f"{chart_home}/{name}"), name, inline)
        if not chains:
            continue
        release = Release(
            tree.name_of(kustomization.path),
            "Kustomization",
            entry.text("releaseName"),
            entry.text("namespace") or kustomization.text("namespace"),
        )
        file = entry.at("valuesFile")
        first = {"merge": [inline, file], "replace": [inline if inline.node else file]}
        for part in (
            *first.get(entry.text("valuesMerge"), [file, inline]),
            *entry.items("additionalValuesFiles"),
        ):
            with release.reading():
                if part is inline:
                    release.layers += inline.layers()
                elif "://" in part.text():
                    release.skipped = "It takes a values file from an address, which is not fetched."
                    release.unread_texts.append(kustomization.file.text)
                elif part.text():
                    release.layers.append(tree.layer(tree.resolve(folder, part.text())))
        yield from charts.along(tree, release, chains)
