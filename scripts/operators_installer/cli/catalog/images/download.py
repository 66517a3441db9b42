"""An answer of a registry as a stream that is checked against its digest."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable

import requests
import urllib3

from operators_installer.cli.errors import CliError
from operators_installer.kube.resources import Json

_MAX_JSON_BYTES = 4 << 20  # what registries take as a manifest
_CHUNK_BYTES = 1 << 20


def checked_digest(digest: str) -> str:
    """A digest becomes a part of addresses and paths."""
    if not re.fullmatch(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}", digest):
        raise CliError(f"{digest[:150]!r} is no digest. One is sha256: and 64 hexadecimal digits.")
    return digest


class Download:
    def __init__(self, answer: requests.Response, digest: str, on_bytes: Callable[[int], None]) -> None:
        """`digest` is what the content must have, if that is known."""
        self._answer, self._expected, self._on_bytes = answer, digest, on_bytes
        self._hash = hashlib.new(checked_digest(digest).partition(":")[0] if digest else "sha256")
        answer.raw.enforce_content_length = True

    def read(self, size: int = _CHUNK_BYTES) -> bytes:
        try:
            data: bytes = self._answer.raw.read(size)
        except (urllib3.exceptions.HTTPError, OSError):
            raise CliError("the download broke off. Run the command again.") from None
        self._hash.update(data)
        self._on_bytes(len(data))
        return data

    def finish(self) -> str:
        """Reads what is left, and returns the digest of it all."""
        with self._answer:
            while self.read():
                pass
        digest = f"{self._hash.name}:{self._hash.hexdigest()}"
        if self._expected and digest != self._expected:
            raise CliError(
                f"what the registry sent for {self._expected} has another digest, so it is not used. "
                "Run the command again, and if that does not help, push or mirror the image again."
            )
        return digest


def download_json(answer: requests.Response, digest: str) -> tuple[Json, str]:
    """A manifest or an image's configuration, and its digest."""
    download, data = Download(answer, digest, lambda _: None), b""
    while chunk := download.read():
        data += chunk
        if len(data) > _MAX_JSON_BYTES:
            raise CliError("its manifest or configuration is over 4 MB, so it is no image. Check the name.")
    digest = download.finish()
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict):
        raise CliError("the answer is no manifest of an image. Check the registry's name, and any proxy.")
    return document, digest
