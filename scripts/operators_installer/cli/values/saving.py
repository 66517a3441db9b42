"""Writes all of the values files or none, and changes nothing about them but their text."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.files import ValuesFile


def save(edited: Sequence[tuple[ValuesFile, str]]) -> None:
    """Takes each file as it was read, and its new text."""
    with ExitStack() as cleanup:
        ready, written = [], []
        try:
            for file, text in edited:
                target = Path(file.path).resolve()  # so that a link stays one
                _check(file, target)
                handle, name = tempfile.mkstemp(dir=target.parent, prefix=".operators-installer-")
                cleanup.callback(Path(name).unlink, missing_ok=True)
                _write(handle, text.encode(file.encoding))
                ready.append((file, Path(name), target))
            for file, copy, target in ready:
                written.append((file, target))
                if _make_alike(copy, target):
                    os.replace(copy, target)
                else:
                    _write(target, copy.read_bytes())
        except BaseException as error:
            left = ", ".join(each.path for each, target in written if not _restore(each, target))
            if not isinstance(error, OSError):
                raise
            outcome = f"Restore {left} from Git" if left else "Nothing was changed"
            raise CliError(
                f"cannot write {file.path}: {error.strerror}. {outcome}. It is replaced by a new file in its "
                "folder: allow that, or use --dry-run."
            ) from error


def _restore(file: ValuesFile, target: Path) -> bool:
    original = file.text.encode(file.encoding)
    try:
        if target.read_bytes() != original:
            _write(target, original)
    except OSError:
        return False
    return True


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


def _write(file: int | Path, data: bytes) -> None:
    with open(file, "r+b") as output:  # not emptied first, so that it keeps its room on the disk
        output.write(data)
        output.truncate()
        os.fsync(output.fileno())


def _make_alike(copy: Path, original: Path) -> bool:
    """True if the copy can take the original's place, with its owner, mode, ACL and other attributes."""
    status = original.stat()
    if status.st_nlink > 1 or not hasattr(os, "listxattr"):  # only on Linux can Python copy an ACL
        return False
    try:
        names = os.listxattr(original)
        for name in set(os.listxattr(copy)) - set(names):  # from the folder's default ACL
            os.removexattr(copy, name)
        for name in names:
            os.setxattr(copy, name, os.getxattr(original, name))
        os.chown(copy, status.st_uid, status.st_gid)
        shutil.copymode(original, copy)
    except OSError:  # only root may give a file away
        return False
    return True
