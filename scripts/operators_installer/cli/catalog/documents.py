"""One file of a catalog, a document at a time, so that memory follows the largest and not the sum."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import yaml

from operators_installer.cli.catalog.sources import CatalogFile
from operators_installer.cli.errors import CliError
from operators_installer.kube.resources import Json

_CHUNK = 1 << 21
# Numbers stay as they are written: 4.10 is not 4.1.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str)
_JSON_START = re.compile(r'\s*\{\s*"')
_BETWEEN_OBJECTS = re.compile(r"(?:\s+|---)*")
_LONGEST_TOKEN = 12  # that a chunk's end can cut into something invalid: a pair of \u escapes
_YAML_START = re.compile(r"\n---(?=\s)")
_PREAMBLE = re.compile(r"(?:[%#].*\n|\s)*")  # directives and comments belong to the document that follows
_YAML_KEY = {
    key: re.compile(rf"""\n{key}: +(["']?)([\w.-]+)\1 *\r?\n(?![ \t])""") for key in ("schema", "package")
}


class _TextLoader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Only null and merge keys are special, so that a channel such as 4.10 stays text."""

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own way to configure a loader)
        first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


class Documents:
    """`scan` notes how long each document is and whose, so that a later reading parses only a few."""

    def __init__(self, file: CatalogFile) -> None:
        self.file = file
        self.packages: set[str] = set()
        self._is_json = False
        self._lengths: list[int] = []
        self._owners: list[str] = []

    def scan(self) -> Iterator[int]:
        """Yields the number of characters of each document as it is passed."""
        with self._open() as stream:
            self._is_json = bool(_JSON_START.match(stream.read(4096)))
            stream.seek(0)
            for length, package in self._scan_json(stream) if self._is_json else self._scan_yaml(stream):
                is_the_same = self._owners and self._owners[-1] == package
                self._owners.append(self._owners[-1] if is_the_same else package)
                self._lengths.append(length)
                self.packages.add(package)
                yield length
        self.packages.discard("")

    def of_packages(self, packages: set[str]) -> Iterator[tuple[str, Json]]:
        if not self.packages.isdisjoint(packages):
            yield from ((owner, self._parse(text)) for owner, text in self._texts() if owner in packages)

    def mentioning(self, wanted: list[tuple[str, ...]], packages: set[str]) -> Iterator[tuple[str, Json]]:
        """The documents of these packages that have all the words of any one tuple."""
        if self.packages.isdisjoint(packages):
            return
        for owner, text in self._texts():
            if owner in packages and any(all(word in text for word in words) for words in wanted):
                yield owner, self._parse(text)

    def error(self, cause: str) -> CliError:
        return CliError(f"{self.file.label}: {cause}")

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with self.file.path.open("rb") as raw:
            encoding = json.detect_encoding(raw.read(4))
        with self.file.path.open(encoding=encoding, errors="replace", newline="\n") as stream:
            yield stream

    def _texts(self) -> Iterator[tuple[str, str]]:
        with self._open() as stream:
            for owner, length in zip(self._owners, self._lengths):
                yield owner, stream.read(length)

    def _parse(self, text: str, line: int = 1) -> Any:
        if self._is_json:
            return _DECODER.raw_decode(text, text.index("{"))[0]
        with self._yaml_errors(line):
            return yaml.load(text, _TextLoader)

    def _package_of(self, blob: object) -> str:
        if not isinstance(blob, dict) or not blob.get("schema"):
            raise ValueError(
                "this is no object with a `schema`. If the file is no part of the catalog, "
                "list it in .indexignore"
            )
        key = "name" if blob["schema"] == "olm.package" else "package"
        package = blob.get(key)
        if isinstance(package, str) and package:
            return package
        if blob["schema"] in ("olm.package", "olm.channel", "olm.bundle", "olm.deprecations"):
            raise ValueError(f"this {blob['schema']} has no `{key}`")
        return ""

    def _scan_json(self, stream: TextIO) -> Iterator[tuple[int, str]]:
        text, position, lines_before = "", 0, 0

        def failure(cause: str, place: int) -> CliError:
            line = lines_before + text.count("\n", 0, place) + 1
            return self.error(f"line {line}: {cause}.")

        while True:
            start = _end_of(_BETWEEN_OBJECTS, text, position)
            try:
                blob, end = _DECODER.raw_decode(text, start)
                package = self._package_of(blob)
            except json.JSONDecodeError as error:
                if error.pos < len(text) - _LONGEST_TOKEN and not error.msg.startswith("Unterminated"):
                    raise failure(f"this is not JSON: {error.msg.removesuffix(' at')}", error.pos) from None
                # At least doubles what is unread, so that a large object is not decoded for every chunk.
                more = stream.read(max(_CHUNK, len(text) - position))
                if not more and start == len(text):
                    return
                if not more:
                    raise failure("the JSON that starts here is cut short or broken", start) from None
                lines_before += text.count("\n", 0, position)
                text, position = text[position:] + more, 0
            except (ValueError, RecursionError) as error:
                raise failure(str(error), start) from None
            else:
                yield end - position, package
                position = end

    def _scan_yaml(self, stream: TextIO) -> Iterator[tuple[int, str]]:
        line = 1
        for text in _yaml_documents(stream):
            yield len(text), self._package_of_yaml(text, line)
            line += text.count("\n")

    def _package_of_yaml(self, text: str, line: int) -> str:
        """Building Python objects is what makes YAML slow, so a plainly written bundle is only checked."""
        schema, package = (pattern.search(text) for pattern in _YAML_KEY.values())
        if schema and package and schema[2] != "olm.package" and yaml.__with_libyaml__:
            with self._yaml_errors(line):
                _TextLoader(text).raw_parse()
            return package[2]
        blob = self._parse(text, line)
        try:
            return "" if blob is None else self._package_of(blob)
        except ValueError as error:
            raise self.error(f"line {line}: {error}.") from None

    @contextmanager
    def _yaml_errors(self, first_line: int) -> Iterator[None]:
        try:
            yield
        except yaml.MarkedYAMLError as error:
            line = first_line + (error.problem_mark.line if error.problem_mark else 0)
            raise self.error(f"line {line}: this is neither JSON nor YAML: {error.problem}.") from None
        except yaml.YAMLError:
            raise self.error(
                "this is not text. Unpack it, or list it in .indexignore if it is no part of the catalog."
            ) from None


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _yaml_documents(stream: TextIO) -> Iterator[str]:
    """YAML allows `---` at the start of a line nowhere but between documents."""
    text = ""
    while more := stream.read(max(_CHUNK, len(text))):
        text, start = text + more, 0
        for marker in _YAML_START.finditer(text):
            end = marker.start() + 1
            if not _PREAMBLE.fullmatch(text, start, end):
                yield text[start:end]
                start = end
        text = text[start:]
        if "\0" in text:
            break  # not text, and the parser says so before a large archive has filled the memory
    yield text
