"""Refuses the keys and types that Helm would, from a copy of the chart's schema.

Only the keywords that the chart uses are understood. A test fails when it uses another.
"""

from __future__ import annotations

import json
import re
from difflib import get_close_matches
from importlib.resources import files
from typing import Any

from operators_installer.cli.errors import CliError
from operators_installer.kube.resources import Json

SCHEMA: Json = json.loads(files(__package__).joinpath("values.schema.json").read_bytes())
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    "null": ("null", (type(None),)),
    "boolean": ("true or false", (bool,)),
    "integer": ("a whole number", (int,)),
    "number": ("a number", (int, float)),
    "string": ("text", (str,)),
    "array": ("a list", (list,)),
    "object": ("a map", (dict,)),
}


def check_values(values: Json) -> None:
    # Null takes a key of the chart's own values away, before Helm looks at the schema.
    _check({k: v for k, v in values.items() if v is not None or k not in SCHEMA["properties"]}, SCHEMA, "")


def _check(value: Any, rule: Json, path: str) -> None:
    if "$ref" in rule:
        rule = SCHEMA["definitions"][rule["$ref"].rpartition("/")[2]]
    expected = _expectation(value, rule)
    if expected:
        raise CliError(f"{path} is {_show(value)}, but must be {expected}.")
    if isinstance(value, list) and "items" in rule:
        for index, item in enumerate(value):
            _check(item, rule["items"], f"{path}[{index}]")
    elif isinstance(value, dict):
        for key in rule.get("required", ()):
            if key not in value:
                raise CliError(f"{path}.{key} is required. Add it.")
        known = rule.get("properties", {})
        for key, item in value.items():
            inner_path = f"{path}.{key}" if path else key
            inner_rule = known.get(key, rule.get("additionalProperties", True))
            if inner_rule is False:
                raise CliError(f"{inner_path[:200]} is not a key of the chart. {_advice(key, item, rule)}")
            if inner_rule is not True:
                _check(item, inner_rule, inner_path)


def _expectation(value: object, rule: Json) -> str:
    """What the value should be, if it is not."""
    types = [rule["type"]] if isinstance(rule.get("type"), str) else rule.get("type", [])
    if types and not any(type(value) in _TYPES[each][1] for each in types):
        wanted = " or ".join(_TYPES[each][0] for each in types if each != "null")
        return wanted + (". Quote it" if "string" in types and isinstance(value, (int, float)) else "")
    if "enum" in rule and value not in rule["enum"]:
        return " or ".join(filter(None, rule["enum"]))
    if isinstance(value, str):
        if len(value) > rule.get("maxLength", len(value)):
            return f"at most {rule['maxLength']} characters long"
        # Python's $ would let a final line break through.
        if "pattern" in rule and not re.search(re.sub(r"\$$", r"\\Z", rule["pattern"]), value, re.ASCII):
            return f"of the form {rule['pattern']}"
    elif isinstance(value, (int, float)):
        if value < rule.get("minimum", value):
            return f"at least {rule['minimum']}"
        if value > rule.get("maximum", value):
            return f"at most {rule['maximum']}"
    return ""


def _show(value: object) -> str:
    if isinstance(value, (dict, list)):
        return "a map" if isinstance(value, dict) else "a list"
    return json.dumps(value[:80] if isinstance(value, str) else value, ensure_ascii=False)


def _advice(key: str, value: object, rule: Json) -> str:
    if rule is SCHEMA:
        if isinstance(value, dict) and value.keys() & {"operators", "operatorGroups", "operatorDefaults"}:
            return f"For a parent chart's values, add --values-key {key}."
        if key in SCHEMA["definitions"]["operator"]["properties"]:
            return "Move it into an operator, or into operatorDefaults."
    nearest = get_close_matches(key[:200], rule["properties"], n=1)
    if nearest:
        return f"Did you mean {nearest[0]}?"
    return "Remove it, or use --values-key for a parent chart's values." if rule is SCHEMA else "Remove it."
