"""operators-installer.yaml. Each mistake in it is told with its line and its key."""

from __future__ import annotations

import json
import os
from difflib import get_close_matches
from importlib.resources import files
from typing import Any

from jsonschema import Draft7Validator

from operators_installer.cli.catalog.sources import image_of, refuse_login
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.tree import CONFIG_NAME, Part, Tree
from operators_installer.cli.values.documents import Node, Source
from operators_installer.cli.values.layers import Step, node_at
from operators_installer.cli.values.limits import SizeQuota

SCHEMA = json.loads(files(__package__).joinpath("operators-installer.schema.json").read_bytes())
OPENSHIFT = "{openshift}"
_TYPES = {"string": "text", "array": "a list", "object": "a map"}


def read_config(tree: Tree) -> Part | None:
    """All of its scalars are text, so that 4.20 is not 4.2."""
    if not (tree.home / CONFIG_NAME).is_file():
        return None
    path = tree.resolve(tree.home, CONFIG_NAME)
    file = tree.file(path)
    source = Source(file.name, file.text)
    source.measure(SizeQuota())
    root = source.read(lambda node: None if node.kind == "null" else node.text)
    if not root or root.value is None:
        return None
    config = Part(path, file, root)
    _refuse_repeated_keys(config)
    for error in Draft7Validator(SCHEMA).iter_errors(root.value):
        raise _describe(config.at(*error.absolute_path), error)
    return config


def mistake(part: Part, problem: str) -> CliError:
    parent = node_at(part.document, part.steps[:-1])
    keys = [key for key, _ in parent.pairs if (key.text,) == part.steps[-1:]] if parent else []
    node = keys[-1] if keys else node_at(part.document, part.steps) or part.document
    key = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in part.steps)
    return CliError(f"{part.file.name}, line {node.line + 1}: {key[1:] or 'the file'} {problem}")


def keys_of(part: Part, *steps: Step) -> list[str]:
    node = part.at(*steps).node
    return list(node.members) if node else []


def catalogs_in(owner: Part) -> dict[str, str]:
    """Of the whole file, or of a cluster. A path is made to hold from the current folder."""
    found = {}
    for name in keys_of(owner, "catalogs"):
        entry = owner.at("catalogs", name)
        source = entry.text()
        path = entry.path.parent / os.path.expanduser(source)
        is_here = (entry.path.parent / source.split("/")[0]).exists()
        if not path.exists():
            try:
                refuse_login(source, where="")
            except CliError as error:
                raise mistake(entry, str(error)) from None
        is_an_image = image_of(source.replace(OPENSHIFT, "0")) and not is_here
        found[name] = source if is_an_image else os.path.join(os.curdir, os.path.relpath(path))
    return found


def _refuse_repeated_keys(part: Part) -> None:
    """YAML would drop the first of two clusters of one name."""
    node: Node | None = part.node
    names = [key.text for key, _ in node.pairs] if node else []
    if len(set(names)) < len(names):
        repeated = next(each for index, each in enumerate(names) if each in names[:index])
        raise mistake(part.at(repeated), "is there twice. Keep one.")
    for step in node.members if node else ():
        _refuse_repeated_keys(part.at(step))


def _describe(part: Part, error: Any) -> CliError:
    rule, value = error.schema, error.instance
    if error.validator == "additionalProperties":
        key = next(each for each in value if each not in rule["properties"])
        nearest = get_close_matches(key, rule["properties"], n=1)
        fix = f"Did you mean {nearest[0]}?" if nearest else f"Use {', '.join(rule['properties'])}."
        return mistake(part.at(key), f"is no key of this file. {fix}")
    if error.validator == "required":
        return mistake(part, f"needs the key `{error.validator_value[0]}`. Add it.")
    if error.validator == "type":
        wanted = " or ".join(word for kind, word in _TYPES.items() if kind in error.validator_value)
        return mistake(part, f"must be {wanted}.")
    if error.validator == "pattern":
        is_a_key = "propertyNames" in error.absolute_schema_path
        return mistake(part.at(value) if is_a_key else part, f"must be written like {rule['examples'][0]}.")
    return mistake(part, "is empty. Fill it in, or remove it.")
