"""The file-based catalog in an index image."""

from __future__ import annotations

import gzip
import tarfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, cast

from operators_installer.cli.catalog.images import cache
from operators_installer.cli.catalog.images.download import Download, checked_digest, download_json
from operators_installer.cli.catalog.images.layers import Folder
from operators_installer.cli.catalog.images.registry import OpmMayHelp, Registry
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import ProgressBar
from operators_installer.kube import fields
from operators_installer.kube.resources import Json

_CATALOG_LABEL = "operators.operatorframework.io.index.configs.v1"
_SQLITE_LABEL = "operators.operatorframework.io.index.database.v1"


def catalog_folder(image: str, scratch: Path, max_bytes: int) -> Path:
    """In the cache. A tag costs one request when it has not moved, and a digest none."""
    registry = Registry(image, scratch)
    if registry.digest and (known := cache.cached(checked_digest(registry.digest))):
        return known
    answer = registry.manifest()
    manifest, digest = download_json(
        answer, registry.digest or answer.headers.get("Docker-Content-Digest", "")
    )
    return cache.cached(digest) or cache.store(digest, partial(_pull, image, registry, manifest, max_bytes))


def _pull(
    image: str, registry: Registry, manifest: Json, max_bytes: int, scratch: Path, target: Path
) -> None:
    if "manifests" in manifest:
        digest = _for_linux(fields.objects(manifest, "manifests"))
        manifest = download_json(registry.manifest(digest), digest)[0]
    path, layers = _catalog_path(registry, manifest), fields.objects(manifest, "layers")
    sizes = (each.get("size") for each in layers)
    progress = ProgressBar(f"Pulling {image}", sum(each for each in sizes if isinstance(each, int)))
    folder = Folder(path, scratch, max_bytes)
    for layer in layers:
        _apply(registry, layer, folder, progress.advance)
    folder.write_to(target)
    if not any(target.iterdir()):
        raise CliError(f"it has no file in {path}, so it is no catalog. Name the CatalogSource's `image`.")


def _for_linux(manifests: list[Json]) -> str:
    """For amd64 if there is one, as some indexes list fewer operators for other processors."""
    linux = [each for each in manifests if fields.text(each, "platform", "os") in ("linux", "")]
    if not linux:
        raise CliError("it has no image for Linux, so it is no catalog. Name the CatalogSource's `image`.")
    best = min(linux, key=lambda each: fields.text(each, "platform", "architecture") != "amd64")
    return checked_digest(fields.text(best, "digest"))


def _catalog_path(registry: Registry, manifest: Json) -> str:
    digest = fields.text(manifest, "config", "digest")
    config = download_json(registry.blob(checked_digest(digest)), digest)[0] if digest else {}
    if path := fields.text(config, "config", "Labels", _CATALOG_LABEL):
        return path
    if fields.text(config, "config", "Labels", _SQLITE_LABEL):
        raise OpmMayHelp("it is an SQLite index, which only opm reads. That must be on the path.")
    raise CliError(
        f"it is no catalog, as it has no label {_CATALOG_LABEL}. Name the CatalogSource's `image`."
    )


def _apply(registry: Registry, layer: Json, folder: Folder, on_bytes: Callable[[int], None]) -> None:
    digest, kind = checked_digest(fields.text(layer, "digest")), fields.text(layer, "mediaType")
    if not kind.endswith(("tar", "gzip")):
        raise OpmMayHelp(
            f"it has a layer of the type {kind}, which only opm reads. That must be on the path."
        )
    download = Download(registry.blob(digest), digest, on_bytes)
    stream = cast("IO[bytes]", download)
    try:
        folder.apply(cast("IO[bytes]", gzip.GzipFile(fileobj=stream)) if kind.endswith("gzip") else stream)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError):
        download.finish()  # a wrong digest is the likelier cause
        raise CliError(f"its layer {digest} is no tar archive. Build the image again.") from None
    download.finish()
