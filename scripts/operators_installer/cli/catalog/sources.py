"""`--catalog NAME=SOURCE`, and the files that a source stands for."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from operators_installer.cli.errors import CliError

MAX_BYTES = 4_000_000_000
_IGNORE_FILE = ".indexignore"
# A registry's host and a repository, so that a mistyped path is not sent to a default registry.
_IMAGE = re.compile(
    r"(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?/[\w./:@-]+(?<!\.json)(?<!\.yaml)(?<!\.yml)"
)
_LOGIN = re.compile(r"[^/:]*(:.*)?@(?!sha\d+:)", re.DOTALL)  # an image's only @ is its digest's
AUTO = "auto"


class CatalogFile(NamedTuple):
    path: Path
    label: str  # what the user calls it


def parse_sources(options: list[str] | None) -> dict[str, str]:
    """By the CatalogSource's name. `auto` is left to the caller."""
    sources: dict[str, str] = {}
    for option in (each for each in options or () if each != AUTO):
        name, _, source = option.partition("=")
        if not os.path.exists(os.path.expanduser(source)):
            refuse_login(option, "--catalog")
        if not (source and re.fullmatch(r"[a-z0-9][-a-z0-9.]*", name)):
            raise CliError(
                f"--catalog {option}: give NAME=SOURCE, where NAME is the CatalogSource's name, "
                "as in --catalog redhat-operators=./catalog"
            )
        if sources.setdefault(name, source) != source:
            raise CliError(f"--catalog {name} is given twice. Put its files in one folder.")
    return sources


def refuse_login(image: str, where: str) -> None:
    """No tool takes one from an image's name, and it would be printed."""
    if _LOGIN.match(image):
        raise CliError(
            f"{where} has a login before the @, which is no part of an image's name. "
            "Remove it, and use `podman login` or `docker login`."
        )


def image_of(source: str) -> str:
    """Empty if the source is a file or a folder, or meant to be."""
    image = source.removeprefix("docker://")
    return image if _IMAGE.fullmatch(image) and not os.path.exists(os.path.expanduser(source)) else ""


def files_of(name: str, source: str, scratch: Path) -> list[CatalogFile]:
    """They are read more than once, so a pipe is first written to the empty folder `scratch`."""
    path = Path(os.path.expanduser(source))
    if path.is_dir():
        return [CatalogFile(each, str(each)) for each in _walk(path, [])]
    if path.is_file():
        return [CatalogFile(path, source)]
    if path.exists():
        with path.open("rb") as pipe, (scratch / name).open("wb") as output:
            while output.tell() <= MAX_BYTES and (data := pipe.read(1 << 20)):
                output.write(data)
        return [CatalogFile(scratch / name, source)]
    if not (image := image_of(source)):
        raise CliError(
            f"catalog {name}: there is no file or folder {source}. An image needs its registry's host."
        )
    try:
        return _files_of_image(image, scratch)
    except CliError as error:
        raise CliError(f"catalog {name}, {image}: {error}") from None


def advice_on_stray_file(file: CatalogFile, source: str) -> str:
    """What to add to the error of a file that was read only because it lies in the folder `source`."""
    folder = Path(os.path.expanduser(source))
    if not folder.is_dir():
        return ""
    inner = [each for each in sorted(folder.iterdir()) if re.search("catalog|^configs$", each.name)]
    likely = [each for each in inner if each.is_dir() and each not in file.path.parents]
    if likely:
        return f" Every file in a folder is read. If the catalog is in {likely[0]}, name that folder."
    return f" If the file is no part of the catalog, list it in {_IGNORE_FILE}, or name a folder further in."


def _walk(folder: Path, rules: list[tuple[Path, GitIgnoreSpec]]) -> Iterator[Path]:
    """As in opm, every file counts whatever its name, unless an .indexignore above it says otherwise."""
    if (folder / _IGNORE_FILE).is_file():
        lines = (folder / _IGNORE_FILE).read_text("utf-8-sig", "replace").splitlines()
        rules = [(folder, GitIgnoreSpec.from_lines(lines)), *rules]
    for path in sorted(folder.iterdir()):
        # Git's own files, and the second view of its files that a mounted ConfigMap has.
        if path.name in (_IGNORE_FILE, ".git") or path.name.startswith(".."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, rules)
            continue
        verdicts = (spec.check_file(path.relative_to(home)).include for home, spec in rules)
        if not next((each for each in verdicts if each is not None), False):
            yield path


def _files_of_image(image: str, scratch: Path) -> list[CatalogFile]:
    from operators_installer.cli.catalog.images import opm, pull, registry  # requests is slow to import

    try:
        folder = pull.catalog_folder(image, scratch, MAX_BYTES)
        return [CatalogFile(each, f"{each.relative_to(folder)} in {image}") for each in _walk(folder, [])]
    except registry.OpmMayHelp as error:
        if not (program := shutil.which("opm")):
            raise
        try:
            opm.render(program, image, scratch / "rendered")
        except CliError as second:
            raise CliError(f"{error} {second}") from None
    return [CatalogFile(scratch / "rendered", image)]
