"""What kustomizations do to the files that they take in. Patches are noticed, and not applied."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.release import LIST_IT, Release
from operators_installer.cli.repository.tree import Part, Tree

_NAMES = "kustomization.yaml", "kustomization.yml", "Kustomization"
_OF_FLUX = "kustomize.toolkit.fluxcd.io"
_MAY_SET_VALUES = re.compile(r"\b(values\w*|valueFiles|parameters|targetNamespace|destination)\b")
_MAY_SET_PINS = re.compile(
    r"\b(operators|operatorDefaults|values(From|Files)|valueFiles|startingCSV)\b(?![\w.-]*\.com|-|\s*\n)"
)


class _Patch(NamedTuple):
    where: str
    text: str
    kind: str  # of its target, if it states one
    name: str


class Overlays:
    def __init__(self, tree: Tree, files: Iterable[Path]) -> None:
        self._tree, self._inputs = tree, cache(self._direct_inputs)
        self.files = self._reach(files)  # with all that they take in
        self._reached = [
            (part, self._reach(self._inputs(part)))
            for path in self.files
            for part in self._kustomizations(path)
        ]
        self.patch_files = {
            path for part, _ in self._reached for _, path in self._patch_entries(part) if path
        }

    def namespace_of(self, path: Path) -> str:
        """That of the outermost kustomization that sets one, unless they disagree."""
        setting = [(part, files) for part, files in self._reached if path in files and _namespace(part)]
        outermost = {
            _namespace(part) for part, _ in setting if not any(part.path in files for _, files in setting)
        }
        return outermost.pop() if len(outermost) == 1 else ""

    def note_patches(self, release: Release, manifest: Part) -> None:
        is_rendered = release.kind == "Kustomization"  # so the patches meet the chart's own objects
        kind, name = (
            ("Subscription", "") if is_rendered else (release.kind, manifest.text("metadata", "name"))
        )
        for part, files in self._reached:
            for patch in self._patches(part) if manifest.path in files or part.path == manifest.path else ():
                if _is_for(patch, kind, name) and (is_rendered or _MAY_SET_VALUES.search(patch.text)):
                    doubt = f"A kustomize patch in {patch.where} may change its values. {LIST_IT}"
                    release.unknown = [*release.unknown, doubt]
                    release.unread_texts = [*release.unread_texts, patch.text]
                    release.obstacle = release.obstacle or (doubt if _MAY_SET_PINS.search(patch.text) else "")

    def _reach(self, files: Iterable[Path]) -> dict[Path, None]:
        found: dict[Path, None] = {}
        pending = list(files)
        for path in pending:
            if path not in found:
                found[path] = None
                pending += (each for part in self._kustomizations(path) for each in self._inputs(part))
        return found

    def _kustomizations(self, path: Path) -> list[Part]:
        """Kustomize's own, or Flux's."""
        if path.name in _NAMES:
            return self._tree.manifests_if_readable(path)
        with suppress(CliError):
            if _OF_FLUX in self._tree.file(path).text:
                return [
                    each.at("spec")
                    for each in self._tree.manifests(path)
                    if _OF_FLUX in each.text("apiVersion")
                ]
        return []

    def _direct_inputs(self, part: Part) -> list[Path]:
        names = [each.text() for key in ("resources", "bases", "components") for each in part.items(key)]
        paths = [self._tree.find(part.path.parent, each) for each in names]
        if part.steps:  # Flux's
            paths = [self._tree.find(self._tree.root_for(part.text("path"), part.path), part.text("path"))]
        found = []
        for path in filter(None, paths):
            own = [path / each for each in _NAMES if (path / each).is_file() and self._tree.find(path, each)]
            found += [path] if path.is_file() else own[:1] or self._tree.files_in(path)
        return found

    def _patch_entries(self, part: Part) -> Iterator[tuple[Part, Path | None]]:
        """Each with its file, if it has one."""
        for key in "patches", "patchesStrategicMerge", "patchesJson6902", "replacements":
            for entry in part.items(key):
                name = entry.text("path") or entry.text()
                is_a_name = name and len(name) < 200 and "\n" not in name
                path = self._tree.find(part.path.parent, name) if is_a_name else None
                yield entry, path if path and path.is_file() else None

    def _patches(self, part: Part) -> Iterator[_Patch]:
        for entry, path in self._patch_entries(part):
            text = str(entry.node.value) if entry.node else ""
            with suppress(CliError):
                text += self._tree.file(path).text if path else ""
            where = self._tree.name_of(path or part.path)
            yield _Patch(
                where, text.replace("\\n", "\n"), entry.text("target", "kind"), entry.text("target", "name")
            )


def _namespace(kustomization: Part) -> str:
    return kustomization.text("namespace") or kustomization.text("targetNamespace")


def _is_for(patch: _Patch, kind: str, name: str) -> bool:
    """In doubt it is. A target's name may be a pattern."""
    if not (patch.kind or patch.name):
        return kind in patch.text and name in patch.text
    is_another = name and patch.name != name and re.fullmatch(r"[\w-]+", patch.name)
    return patch.kind in (kind, "") and not is_another
