"""Reads values files and merges them as Helm does."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence

from operators_installer.cli.errors import CliError
from operators_installer.cli.values import helm_yaml
from operators_installer.kube.resources import Json

MAX_BYTES = 5_000_000
_SEPARATOR = re.compile(r"^---[ \t\r]*(?:#.*)?$", re.MULTILINE)
_CONTENT = re.compile(r"^[ \t]*[^\s#%]", re.MULTILINE)


def read_values(paths: Sequence[str], helm_version: int | None, warn: Callable[[str], None]) -> Json:
    values: Json = {}
    for path in paths:
        name = "standard input" if path == "-" else path
        try:
            text = helm_yaml.decode(_read(path, name))
            own = helm_yaml.first_document(text)
            if helm_version != 3 and _SEPARATOR.search(text):
                first, own = own, _all_documents(text)
                if helm_version is None and own != first:
                    warn(
                        f"{name} has several YAML documents, merged here as Helm 4 does. "
                        "Helm 3 reads only the first: say which you use with --helm-version."
                    )
        except helm_yaml.YamlError as error:
            raise CliError(f"{name}, {error}") from error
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


def values_under(values: Json, dotted_key: str, warn: Callable[[str], None]) -> Json:
    """What a parent chart hands to this one."""
    for key in dotted_key.split("."):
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


def _all_documents(text: str) -> Json:
    values: Json = {}
    for line, part in _parts(text):
        if _CONTENT.search(part):
            merge_into(values, helm_yaml.first_document(part, line))
    return values


def _parts(text: str) -> Iterator[tuple[int, str]]:
    """Helm 4 cuts the text before it parses, so an anchor does not reach the next document."""
    line = 1
    for part in _SEPARATOR.split(text):
        yield line, part.replace("\n\ufeff", "\n", 1) if part.startswith("\n\ufeff") else part
        line += part.count("\n")
