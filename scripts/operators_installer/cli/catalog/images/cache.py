"""The catalogs of images, each in a folder named after its digest. One is there whole, or not at all."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from operators_installer.cli.errors import CliError
from operators_installer.olm.names import PRODUCT

_KEPT_SECONDS = 30 * 24 * 3600


def cached(digest: str) -> Path | None:
    folder = _folder_of(digest)
    if not folder.is_dir():
        return None
    with suppress(OSError):  # it may be read-only
        os.utime(folder)
    return folder


def store(digest: str, fill: Callable[[Path, Path], None]) -> Path:
    """`fill` takes a folder for its own use, and the one that it must make."""
    folder = _folder_of(digest)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        for each in folder.parent.iterdir():
            with suppress(FileNotFoundError):  # another command's download has ended
                if each.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    with TemporaryDirectory(dir=folder.parent) as trash:
                        shutil.move(each, trash)  # at once, so that nobody finds half of it
        with TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
            fill(Path(scratch), Path(scratch, "catalog"))
            os.rename(Path(scratch, "catalog"), folder)
    except OSError as error:
        if not folder.is_dir():  # or another command was quicker
            raise CliError(
                f"cannot write to {folder.parent}: {error.strerror}. Set XDG_CACHE_HOME to another folder."
            ) from None
    return folder


def _folder_of(digest: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home, PRODUCT, "catalogs", digest.replace(":", "-"))
