"""Replaces values files, each in one step, and only once all of them are ready."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.files import ValuesFile


def save(edited: Sequence[tuple[ValuesFile, str]]) -> None:
    """Takes each file as it was read, and its new text."""
    with ExitStack() as cleanup:
        ready = []
        try:
            for file, text in edited:
                target = Path(file.path).resolve()  # so that a link stays one
                _check(file, target)
                handle, name = tempfile.mkstemp(dir=target.parent, prefix=".operators-installer-")
                cleanup.callback(Path(name).unlink, missing_ok=True)
                _fill(handle, text.encode(file.encoding), target.stat())
                shutil.copymode(target, name)
                ready.append((file, name, target))
            for file, name, target in ready:  # noqa: B007 (the error names the file)
                os.replace(name, target)
        except OSError as error:
            raise CliError(
                f"cannot write {file.path}: {error.strerror}. It is replaced by a new file in its folder: "
                "allow that, or use --dry-run."
            ) from error


def _check(file: ValuesFile, target: Path) -> None:
    if not target.is_file():
        raise CliError(
            f"{file.path} sets a pin, but is no file that can be edited. Name one, or use --dry-run."
        )
    # The mode too, since root may write anything.
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise CliError(
            f"{file.path} is read-only, so nothing was changed. Make it writable, or use --dry-run."
        )
    if target.read_bytes() != file.text.encode(file.encoding):
        raise CliError(f"{file.path} was changed meanwhile, so nothing was written. Run the command again.")


def _fill(handle: int, data: bytes, like: os.stat_result) -> None:
    with open(handle, "wb") as output:
        output.write(data)
        output.flush()
        with suppress(PermissionError, AttributeError):  # only root may give a file away, and not on Windows
            os.fchown(handle, like.st_uid, like.st_gid)
        os.fsync(handle)
