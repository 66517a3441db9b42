"""One file of a catalog, a document at a time, so that memory follows the largest and not the sum."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TextIO

from operators_installer.cli.catalog.sources import CatalogFile
from operators_installer.cli.catalog.splitting import DECODER, json_documents, yaml_documents
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Source
from operators_installer.cli.values.limits import SizeQuota, UnreadableDocument
from operators_installer.kube.resources import Json

_JSON_START = re.compile(r'\s*\{\s*"')
_ARRAY_START = re.compile(r"\s*\[\s*[{\]]")
_YAML_KEY = [re.compile(rf"""\n{key}: +(["']?)([\w.-]+)\1 *\n(?![ \t])""") for key in ("schema", "package")]
_IS_A_LIST = (
    "this is one list, and a catalog is a series of objects, as opm and OLM take no other. "
    "Convert it with `jq '.[]'`, or in YAML put `---` between them."
)


class Documents:
    """`scan` notes how long each document is and whose, so that a later reading parses only a few."""

    def __init__(self, file: CatalogFile) -> None:
        self.file = file
        self.packages: set[str] = set()
        self._is_json = False
        self._lengths: list[int] = []
        self._owners: list[str] = []

    def scan(self, quota: SizeQuota) -> Iterator[int]:
        """Yields the number of characters of each document as it is passed."""
        try:
            with self._open() as stream:
                for length, package in self._scan(stream, quota):
                    self._owners.append(sys.intern(package))
                    self._lengths.append(length)
                    yield length
        except UnreadableDocument as error:
            raise CliError(f"{self.file.label}, line {error.line + 1}: {error.problem}") from None
        self.packages = set(self._owners) - {""}

    def find(
        self, packages: Collection[str], wanted: Callable[[str], Sequence[tuple[str, ...]]] = lambda _: [()]
    ) -> Iterator[tuple[str, Json]]:
        """These packages' documents with all the words of any tuple that is `wanted` of the package."""
        if self.packages.isdisjoint(packages):
            return
        with self._open() as stream:
            for owner, length in zip(self._owners, self._lengths):
                text = stream.read(length)
                if owner in packages and any(all(word in text for word in words) for words in wanted(owner)):
                    yield owner, self._parse(text)

    def _open(self) -> TextIO:
        with self.file.path.open("rb") as raw:
            return self.file.path.open(encoding=json.detect_encoding(raw.read(4)), errors="replace")

    def _parse(self, text: str) -> Any:
        if self._is_json:
            return DECODER.raw_decode(text, text.index("{"))[0]
        return Source(self.file.label, text).read_as_text()

    def _scan(self, stream: TextIO, quota: SizeQuota) -> Iterator[tuple[int, str]]:
        """The length and the package of each document."""
        start = stream.read(4096)
        stream.seek(0)
        if _ARRAY_START.match(start):
            raise UnreadableDocument(0, _IS_A_LIST)
        self._is_json = bool(_JSON_START.match(start))
        if self._is_json:
            yield from ((length, _package_of(blob, line)) for line, length, blob in json_documents(stream))
            return
        for line, text in yaml_documents(stream):
            source = Source(self.file.label, text, lines_above=line)
            source.measure(quota.for_next_document())
            # Building Python objects is what makes YAML slow, so a plainly written bundle is only measured.
            schema, package = (pattern.search(text) for pattern in _YAML_KEY)
            if schema and package and schema[2] != "olm.package":
                yield len(text), package[2]
            else:
                blob = source.read_as_text()
                yield len(text), "" if blob is None else _package_of(blob, line)


def _package_of(blob: object, line: int) -> str:
    """Its package's name, or nothing for a document of no package."""
    if isinstance(blob, list) and any(isinstance(each, dict) and "schema" in each for each in blob):
        raise UnreadableDocument(line, _IS_A_LIST)
    if not isinstance(blob, dict) or not blob.get("schema"):
        raise UnreadableDocument(
            line, "this is no object with a `schema`, so it is no part of a file-based catalog."
        )
    key = "name" if blob["schema"] == "olm.package" else "package"
    package = blob.get(key)
    if isinstance(package, str) and package:
        return package
    if blob["schema"] in ("olm.package", "olm.channel", "olm.bundle", "olm.deprecations"):
        raise UnreadableDocument(line, f"this {blob['schema']} has no `{key}`.")
    return ""
