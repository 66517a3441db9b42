"""One folder of an image, as its layers leave it."""

from __future__ import annotations

import posixpath
import shutil
import tarfile
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import warn

_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_MAX_FILES = 200_000
_MAX_LINKS = 40
_BLOCK_BYTES = 1 << 16


class Folder:
    """Contents wait in numbered files, and a link is never made, so no layer can choose where we write."""

    def __init__(self, path: str, scratch: Path, max_bytes: int) -> None:
        self._path, self._scratch, self._room = _absolute(path), scratch, max_bytes
        self._numbers = count()
        # By its path in the image: where a file's content waits, or what a link points at.
        self._files: dict[PurePosixPath, Path | PurePosixPath] = {}

    def apply(self, layer: IO[bytes]) -> None:
        """Takes the next layer, as an uncompressed tar."""
        added: dict[PurePosixPath, Path | PurePosixPath] = {}
        hidden: set[PurePosixPath] = set()  # only in the layers below
        folders: set[PurePosixPath] = set()
        with tarfile.open(fileobj=layer, mode="r|", bufsize=_BLOCK_BYTES) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # it would keep every header
                path = _absolute(member.name)
                if path.name.startswith(_WHITEOUT):
                    hidden.add(path.parent if path.name == _OPAQUE else path.parent / path.name[4:])
                elif not member.isdir() and self._path.is_relative_to(path):
                    hidden.add(path)
                elif path.is_relative_to(self._path):
                    folders.update(path.parents, [path] if member.isdir() else [])
                    if not member.isdir():
                        hidden.add(path)
                        added[path] = self._content(archive, member, added)
                if len(hidden) + len(folders) > _MAX_FILES:
                    raise CliError(f"it has more than {_MAX_FILES:,} files, which no catalog has.")
        kept = {path: each for path, each in self._files.items() if hidden.isdisjoint((path, *path.parents))}
        self._files = {path: each for path, each in {**kept, **added}.items() if path not in folders}

    def write_to(self, target: Path) -> None:
        target.mkdir()
        written: dict[Path, Path] = {}
        for path, content in self._files.items():
            for _ in range(_MAX_LINKS):
                content = content if isinstance(content, Path) else self._files.get(content, content)
            if not isinstance(content, Path):
                warn(f"{path} in the image is left out, as it is no file of the catalog.")
                continue
            file = target / path.relative_to(self._path)
            file.parent.mkdir(parents=True, exist_ok=True)
            if content in written:  # for a link
                self._spend(written[content].stat().st_size)
                shutil.copyfile(written[content], file)
            else:
                written[content] = content.rename(file)

    def _content(
        self,
        archive: tarfile.TarFile,
        member: tarfile.TarInfo,
        added: dict[PurePosixPath, Path | PurePosixPath],
    ) -> Path | PurePosixPath:
        if member.islnk():
            original = _absolute(member.linkname)
            return added.get(original) or self._files.get(original, original)
        source = archive.extractfile(member) if member.isreg() else None
        if not source:
            return _absolute(posixpath.join(_absolute(member.name).parent, member.linkname))
        self._spend(member.size)
        content = self._scratch / str(next(self._numbers))
        with content.open("wb") as output:
            shutil.copyfileobj(source, output)
        return content

    def _spend(self, byte_count: int) -> None:
        self._room -= byte_count
        if self._room < 0:
            raise CliError("its catalog is too large. Name an index with fewer packages.")


def _absolute(name: str) -> PurePosixPath:
    """With no `..`: as in a container, there is nothing above the root."""
    return PurePosixPath(posixpath.normpath("/" + name.lstrip("/")))
