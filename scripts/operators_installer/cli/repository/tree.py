"""The repository's files, each read once. No path that a file names leads outside it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository import git
from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.files import ValuesFile, documents_for_helm, read_documents, read_file
from operators_installer.cli.values.layers import KeyPath, Layer, Step, in_text, node_at

CONFIG_NAME = "operators-installer.yaml"
YAML_SUFFIXES = ".yaml", ".yml", ".json"
STANDARD_INPUT = Path("-")


class Part(NamedTuple):
    """A place in a document, which may have nothing."""

    path: Path
    file: ValuesFile
    document: Node
    steps: KeyPath = ()

    def at(self, *steps: Step) -> Part:
        return self._replace(steps=(*self.steps, *steps))

    @property
    def node(self) -> Node | None:
        found = node_at(self.document, self.steps)
        return found if found and found.value is not None else None

    def text(self, *steps: Step) -> str:
        found = self.at(*steps).node
        return found.text if found else ""

    def is_true(self, *steps: Step) -> bool:
        return self.text(*steps).lower() == "true"

    def items(self, *steps: Step) -> list[Part]:
        found = self.at(*steps).node
        return [self.at(*steps, each) for each in found.members if isinstance(each, int)] if found else []

    def layers(self) -> list[Layer]:
        """The values here, as a map or as text."""
        node = self.node
        if not node:
            return []
        if isinstance(node.value, str):
            return [in_text(self.file, node)]
        if not isinstance(node.value, dict):
            raise CliError(f"{self.file.name}: {'.'.join(map(str, self.steps))} must be a map of values.")
        return [Layer(self.file, [self.document], self.steps)]


class Tree:
    def __init__(
        self,
        root: Path,
        home: Path,
        helm_version: int | None,
        warn: Callable[[str], None],
        shown_root: Path | None = None,
    ) -> None:
        """`home` is the folder of CONFIG_NAME, or else the root. Messages name files as in `shown_root`."""
        self.root, self.home, self.warn = root, home, warn
        self._helm_version, self._shown_root = helm_version, shown_root or root
        self._files: dict[Path, ValuesFile] = {}
        # Clusters share most of their files.
        self.layer, self.manifests = cache(self._layer), cache(self._manifests)

    @classmethod
    def around(cls, folder: Path, helm_version: int | None, warn: Callable[[str], None]) -> Tree:
        root = git.root_around(folder)
        above = (each for each in (folder, *folder.parents) if not root or each.is_relative_to(root))
        home = next((each for each in above if (each / CONFIG_NAME).is_file()), root or folder)
        return cls(root or home, home, helm_version, warn)

    def at_ref(self, ref: str, scratch: Path) -> Tree:
        root = git.check_out(self.root, ref, scratch)
        return Tree(root, root / self.home.relative_to(self.root), self._helm_version, _ignore, self.root)

    def with_texts(self, texts: Mapping[ValuesFile, str]) -> Tree:
        """As it would be once these are saved."""
        edited = Tree(self.root, self.home, self._helm_version, _ignore)
        edited._files = {
            key: file._replace(text=texts.get(file, file.text)) for key, file in self._files.items()
        }
        return edited

    def name_of(self, path: Path) -> str:
        """From the root, so that it is the same in every commit and from every folder."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def find(self, folder: Path, name: str) -> Path | None:
        """What a file in this folder means by a path, if that is in the repository. It need not exist."""
        path = Path(os.path.realpath(folder / name.replace("\0", "")))
        is_inside = path.is_relative_to(self.root) and ".git" not in path.relative_to(self.root).parts
        return path if is_inside else None

    def resolve(self, folder: Path, name: str) -> Path:
        path = self.find(folder, name)
        if not path:
            raise CliError(f"{name} is outside the repository, so it is not read. Move it inside.")
        return path

    def root_for(self, name: str, wrapper: Path) -> Path:
        """Where a wrapper's path from the root starts. A folder with CONFIG_NAME may stand for a clone."""
        above = (each for each in wrapper.parents if each.is_relative_to(self.root))
        starts = self.root, *(each for each in above if (each / CONFIG_NAME).is_file())
        return next((each for each in starts if os.path.lexists(each / name.lstrip("/"))), self.root)

    def files_in(self, folder: Path) -> list[Path]:
        prefix = os.path.join(folder, "")
        return [each for each in self._listing if str(each).startswith(prefix)]

    @cached_property
    def chart_files(self) -> list[Path]:
        return [each for each in self._listing if each.name == "Chart.yaml"]

    def file(self, path: Path) -> ValuesFile:
        if path not in self._files:
            shown = os.path.relpath(self._shown_root / self.name_of(path))
            if path.exists() and not path.is_file():  # reading a pipe would wait
                raise CliError(f"cannot read {shown}: it is no file. Name a values file.")
            self._files[path] = read_file(str(path), shown)
        return self._files[path]

    def admit(self, given: str) -> Path:
        """Reads a file that the user has named, wherever it is."""
        path = STANDARD_INPUT if given == "-" else Path(os.path.realpath(given))
        if path not in self._files:
            self._files[path] = read_file(given)
        return path

    def beside(self, part: Part) -> Iterator[Part]:
        """The objects in its file, and in those of the same folder that can be read."""
        yield from self.manifests(part.path)
        for path in self.files_in(part.path.parent):
            if path.parent == part.path.parent and path != part.path:
                yield from self.manifests_if_readable(path)

    def manifests_if_readable(self, path: Path) -> list[Part]:
        try:
            return self.manifests(path)
        except CliError:
            return []

    def _layer(self, path: Path) -> Layer:
        file = self.file(path)
        return Layer(file, documents_for_helm(file, self._helm_version, self.warn))

    def _manifests(self, path: Path) -> list[Part]:
        file = self.file(path)
        documents = [Part(path, file, each) for each in read_documents(file.text, 4, file.name)]
        return [item for each in documents for item in (each.items("items") if _is_list(each) else [each])]

    @cached_property
    def _listing(self) -> list[Path]:
        """The YAML files, less any link that leads outside."""
        paths = git.listed_files(self.root) if (self.root / ".git").exists() else _walk(self.root)
        wanted = (each for each in paths if each.suffix in YAML_SUFFIXES or each.name == "Kustomization")
        return sorted(each for each in wanted if each.is_file() and self.find(each.parent, each.name))


def _is_list(document: Part) -> bool:
    return document.text("kind") == "List"


def _walk(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = (each for each in inner if each not in (".git", ".venv", "node_modules"))
        yield from (Path(folder, each) for each in names)


def _ignore(warning: str) -> None:
    """The files as they are now have been warned of."""
