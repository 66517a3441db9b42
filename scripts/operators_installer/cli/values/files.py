"""Reads values files and merges them as Helm does."""

from __future__ import annotations

import re
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Node, Source, cannot_hold
from operators_installer.cli.values.limits import SizeQuota
from operators_installer.cli.values.scalars import helm_value
from operators_installer.kube.resources import Json

MAX_BYTES = 5_000_000
MAX_DOCUMENTS = 1000
_ENCODINGS = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}  # as in Helm, all else is UTF-8
_SEPARATOR = re.compile(r"\n---[ \t\r]*(?:#.*)?$", re.MULTILINE)
_CONTENT = re.compile(r"^[ \t\ufeff]*[^\s#%\ufeff]", re.MULTILINE)


class ValuesFile(NamedTuple):
    path: str
    text: str  # with its byte-order mark, so that encoding it gives the same bytes
    encoding: str = "utf-8"

    @property
    def name(self) -> str:
        return "standard input" if self.path == "-" else self.path


def read_file(path: str, shown_as: str = "") -> ValuesFile:
    file = ValuesFile(shown_as or path, "")
    data = _read(path, file.name)
    encoding = _ENCODINGS.get(data[:2], "utf-8")
    try:
        return file._replace(text=data.decode(encoding), encoding=encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CliError(f"{file.name}, line {line}: {cannot_hold(data[error.start])}") from None


def documents_for_helm(file: ValuesFile, helm_version: int | None, warn: Callable[[str], None]) -> list[Node]:
    """Those that Helm reads of a values file."""
    documents = read_documents(file.text, helm_version, file.name)
    is_unclear = helm_version is None and _SEPARATOR.search(file.text)
    if is_unclear and merged([documents]) != merged([read_documents(file.text, 3, file.name)]):
        warn(
            f"{file.name} has several YAML documents, merged here as Helm 4 does. "
            "Helm 3 reads only the first: say which you use with --helm-version."
        )
    return documents


def read_documents(text: str, helm_version: int | None, name: str = "the values") -> list[Node]:
    """The documents that are not empty. Each is a map."""
    is_cut = helm_version != 3 and _SEPARATOR.search(text)
    sources, quota = list(_parts(text, name)) if is_cut else [Source(name, text)], SizeQuota()
    for source in sources:
        source.measure(quota)
    return list(filter(None, map(read_map, sources)))


def merged(files: Iterable[Sequence[Node]]) -> Json:
    """Takes the documents of each file."""
    values: Json = {}
    for documents in files:
        own: Json = {}
        for document in documents:
            merge_into(own, document.value)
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
        raise CliError(f"cannot read {name}: {error.strerror}. Name a values file.") from error
    if len(data) > MAX_BYTES:
        raise CliError(f"{name} is over 5 MB. Check that it is a values file, or split it.")
    return data


def read_map(source: Source) -> Node | None:
    """None if it is empty. Measure first."""
    root = source.read(lambda node: helm_value(node.text, node.kind, source.place(node.line)))
    if root is None or root.value is None:
        return None
    if not isinstance(root.value, dict):
        raise CliError(
            f"{source.place(root.line)}: values must be a map. Start with a key, such as `operators:`."
        )
    return root


def _parts(text: str, name: str) -> Iterator[Source]:
    """Helm 4 cuts the text before it parses, so anchors do not carry over."""
    cuts = [each.span() for each in islice(_SEPARATOR.finditer(text), MAX_DOCUMENTS)]
    if len(cuts) == MAX_DOCUMENTS:
        raise CliError(f"{name} has more than {MAX_DOCUMENTS:,} YAML documents. Merge them.")
    start = line = 0
    for end, next_start in (*cuts, (len(text), len(text))):
        if _CONTENT.search(part := text[start : end + 1]):
            yield Source(name, part, start, line)
        line += text.count("\n", start, next_start + 1)
        start = next_start + 1
