"""Writes YAML that Helm, and other programs written in Go, read as it was meant."""

from __future__ import annotations

import yaml

from operators_installer.cli.values.scalars import stays_text


class _Dumper(yaml.SafeDumper):
    """Also quotes what only they would take for something else than text, such as y, 1e3 and 08."""


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None if stays_text(text) and text.isprintable() else '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=1_000_000)
