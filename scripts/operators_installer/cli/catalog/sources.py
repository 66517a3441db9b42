"""`--catalog NAME=SOURCE`, and the files that a source stands for."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import one_line, show_progress

MAX_BYTES = 4_000_000_000
_IGNORE_FILE = ".indexignore"
# A registry's host and a repository, so that a mistyped path is not sent to a default registry.
_IMAGE = re.compile(
    r"(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?/[\w./:@-]+(?<!\.json)(?<!\.yaml)(?<!\.yml)"
)
_LOGIN = re.compile(r"[^/:]*(:.*)?@(?!sha\d+:)", re.DOTALL)  # an image's only @ is its digest's
_OPM_CAUSES = {
    "policy.json": "opm needs a containers policy.json: install containers-common, which has one.",
    "image type could not be determined": "The image is no catalog: name the CatalogSource's `image`.",
}


class CatalogFile(NamedTuple):
    path: Path
    label: str  # what the user calls it


def parse_sources(options: list[str] | None) -> dict[str, str]:
    """By the CatalogSource's name."""
    sources: dict[str, str] = {}
    for option in options or ():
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


def files_of(name: str, source: str, scratch: Path) -> list[CatalogFile]:
    """They are read more than once, so an image or a pipe is first written to `scratch`."""
    path, copy = Path(os.path.expanduser(source)), scratch / name
    if path.is_dir():
        return [CatalogFile(each, str(each)) for each in _walk(path, [])]
    if path.is_file():
        return [CatalogFile(path, source)]
    if path.exists():
        with path.open("rb") as pipe, copy.open("wb") as output:
            while output.tell() <= MAX_BYTES and (data := pipe.read(1 << 20)):
                output.write(data)
    elif _IMAGE.fullmatch(image := source.removeprefix("docker://")):
        _render(name, image, copy)
    else:
        raise CliError(
            f"catalog {name}: there is no file or folder {source}. An image needs its registry's host."
        )
    return [CatalogFile(copy, source)]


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


def _render(name: str, image: str, target: Path) -> None:
    opm = shutil.which("opm")
    if not opm:
        raise CliError(
            f"catalog {name}: {image} is no file or folder, and reading an image needs opm on the path. "
            "Install opm, or name a file that `opm render` has written."
        )
    show_progress(f"Rendering {image} with opm")
    with target.open("wb") as output:
        ended = subprocess.run(
            [opm, "render", image],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            check=False,
        )
    if ended.returncode:
        # Its last error may have several lines, and follow any number of warnings.
        lines = ended.stderr.decode(errors="replace").splitlines()
        said = one_line(" ".join(each for each in lines if not re.search("level=(debug|info|warn)", each)))
        advice = next((f"{fix} " for sign, fix in _OPM_CAUSES.items() if sign in said), "")
        cause = said[:1000] or f"exit {ended.returncode}"
        raise CliError(f"catalog {name}: {advice}`opm render {image}` failed: {cause}")
