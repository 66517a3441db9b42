"""Reads values files and merges them as Helm does."""

from __future__ import annotations

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ruamel.yaml.reader import Reader, ReaderError

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Document, YamlError, first_document
from operators_installer.kube.resources import Json

MAX_BYTES = 5_000_000
_BOM = "\ufeff"
_SEPARATOR = re.compile(r"^---[ \t\r]*(?:#.*)?$(?:\n\ufeff)?", re.MULTILINE)
_CONTENT = re.compile(r"^[ \t]*[^\s#%]", re.MULTILINE)


class ValuesFile(NamedTuple):
    path: str
    text: str  # with its byte-order mark, so that encoding it gives the same bytes
    encoding: str
    documents: list[Document]
    helm_version: int | None = None  # which tells how to read several documents


def read_values(paths: Sequence[str], helm_version: int | None, warn: Callable[[str], None]) -> Json:
    return merged(read_file(path, helm_version, warn) for path in paths)


def read_chart_values(paths: Sequence[str], options: Namespace, warn: Callable[[str], None]) -> Json:
    """With --helm-version and --values-key."""
    return values_under(read_values(paths, options.helm_version, warn), options.values_key, warn)


def read_file(path: str, helm_version: int | None, warn: Callable[[str], None]) -> ValuesFile:
    name = "standard input" if path == "-" else path
    text, encoding = _decode(_read(path, name), name)
    try:
        documents = read_documents(text, helm_version)
        file = ValuesFile(path, text, encoding, documents, helm_version)
        if (
            helm_version is None
            and _has_several(text)
            and merged([file]) != read_documents(text, 3)[0].values
        ):
            warn(
                f"{name} has several YAML documents, merged here as Helm 4 does. "
                "Helm 3 reads only the first: say which you use with --helm-version."
            )
    except YamlError as error:
        raise CliError(f"{name}, {error}") from error
    return file


def read_documents(text: str, helm_version: int | None) -> list[Document]:
    start = len(_BOM) if text.startswith(_BOM) else 0
    if helm_version == 3 or not _has_several(text):
        return [first_document(text[start:], start)]
    return [first_document(*each) for each in _parts(text[start:], start)]


def merged(files: Iterable[ValuesFile]) -> Json:
    values: Json = {}
    for file in files:
        own: Json = {}
        for document in file.documents:
            merge_into(own, document.values)
        merge_into(values, own)
    return values


def merge_into(values: Json, later: Json) -> None:
    """Maps merge, and anything else replaces, null too. Inner maps are copied, as aliases share them."""
    for key, value in later.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            values[key] = dict(values[key])
            merge_into(values[key], value)
        else:
            values[key] = value


def values_under(values: Json, dotted_key: str | None, warn: Callable[[str], None]) -> Json:
    """What a parent chart hands to this one."""
    for key in dotted_key.split(".") if dotted_key else ():
        if key not in values:
            known = ", ".join(list(values)[:20]) or "none"
            raise CliError(f"--values-key {dotted_key}: the values have no key {key}. They have: {known}.")
        inner, shared = values[key], values.get("global")
        if inner is not None and not isinstance(inner, dict):
            raise CliError(f"--values-key {dotted_key}: {key} is not a map. Name the key above `operators`.")
        values = dict(inner or {})
        if isinstance(shared, dict):
            merge_into(values, {"global": shared})
        if values.get("enabled") is False:
            warn(f"{key}.enabled is false. This plan holds only if the parent chart has no condition on it.")
    return values


def _read(path: str, name: str) -> bytes:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CliError(f"cannot read {name}: {error.strerror}. Give -f a values file.") from error
    if len(data) > MAX_BYTES:
        raise CliError(f"{name} is over 5 MB. Check that it is a values file, or split it.")
    return data


def _decode(data: bytes, name: str) -> tuple[str, str]:
    try:
        reader = Reader(data)
    except ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise CliError(
            f"{name}, near line {line}: YAML cannot hold #x{error.character:02x} ({error.reason}). "
            "Remove it, or save the file as UTF-8."
        ) from error
    return reader.prefix(len(data)).removesuffix("\0"), str(reader.encoding)


def _has_several(text: str) -> bool:
    return bool(_SEPARATOR.search(text, 1))


def _parts(text: str, offset: int) -> Iterator[tuple[str, int, int]]:
    """With offset and lines above. Helm 4 cuts the text before it parses, so anchors do not carry over."""
    start = counted = line = 0
    for end, next_start in (*(each.span() for each in _SEPARATOR.finditer(text)), (len(text), 0)):
        line, counted = line + text.count("\n", counted, start), start
        if _CONTENT.search(part := text[start:end]):
            yield part, offset + start, line
        start = next_start
