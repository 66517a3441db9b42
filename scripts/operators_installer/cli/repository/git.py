"""All that is asked of Git. It changes nothing in the repository."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.files import MAX_BYTES


def root_around(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def listed_files(root: Path) -> list[Path]:
    """Those that Git tracks, or would add."""
    names = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")
    return [root / os.fsdecode(each) for each in dict.fromkeys(names) if each]


def check_out(root: Path, ref: str, scratch: Path) -> Path:
    """Returns a folder in `scratch` with the files of that commit, less those too large to be values."""
    if not (root / ".git").exists():
        raise CliError(f"--from-ref needs a Git repository, and {root} is in none. Give --from a file.")
    answer = _git(root, "cat-file", "--batch-check=%(objectname)", given=os.fsencode(f"{ref}^{{tree}}\n"))
    if not re.fullmatch(rb"[0-9a-f]+", tree := answer.strip()):
        raise CliError(
            f"--from-ref {ref}: Git has no such commit here. Check the name, or fetch it: "
            "a clone in CI may have only origin/BRANCH, or only one commit."
        )
    names = []
    for entry in filter(None, _git(root, "ls-tree", "-r", "-l", "-z", tree.decode()).split(b"\0")):
        facts, _, name = entry.partition(b"\t")
        size = facts.split()[3]
        if size.isdigit() and int(size) <= MAX_BYTES:  # a submodule has none
            names.append(name + b"\0")
    target = scratch.resolve() / "files"
    target.mkdir()
    env = {"GIT_INDEX_FILE": str(scratch / "index"), "GIT_LFS_SKIP_SMUDGE": "1"}
    _git(root, "read-tree", "--no-sparse-checkout", tree.decode(), env=env)
    _git(root, "checkout-index", f"--prefix={target}/", "-z", "--stdin", env=env, given=b"".join(names))
    return target


def _git(root: Path, *arguments: str, env: dict[str, str] | None = None, given: bytes = b"") -> bytes:
    try:
        ended = subprocess.run(
            ["git", "-C", root, *arguments],
            input=given,
            capture_output=True,
            env={**os.environ, **(env or {})},
            check=False,
        )
    except OSError as error:
        raise CliError(
            f"git cannot be run: {error.strerror}. Install it, or name the files with -f."
        ) from error
    if ended.returncode:
        raise CliError(f"`git {arguments[0]}` failed: {ended.stderr.decode(errors='replace')[:500]}")
    return ended.stdout
