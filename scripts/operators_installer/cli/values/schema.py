"""Refuses what Helm would, by a copy of the chart's schema, and says it in plain words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.resources import files
from shlex import quote
from typing import Any

from jsonschema import Draft7Validator, ValidationError, validators

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.scalars import SECRET_KEYS, Respelled
from operators_installer.kube.resources import Json

SCHEMA: Json = json.loads(files(__package__).joinpath("values.schema.json").read_bytes())
_TYPES = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a map",
}
_LIMITS = {
    "const": "{}",  # the schema words its advice as one, so that Helm prints it too
    "minimum": "at least {}",
    "maximum": "at most {}",
    "maxLength": "at most {} characters long",
    "pattern": "of the form {}",
}


def _pattern(validator: Any, pattern: str, value: object, rule: Json) -> Iterator[ValidationError]:
    """Python's own $ would let a final line break through."""
    if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", pattern), value, re.ASCII):
        yield ValidationError("does not match")


def _inlined(rule: Any) -> Any:
    """Looking a $ref up for each value would double the time that a large file takes."""
    if isinstance(rule, dict) and "$ref" in rule:
        return _inlined(SCHEMA["definitions"][rule["$ref"].rpartition("/")[2]])
    return {key: _inlined(each) for key, each in rule.items()} if isinstance(rule, dict) else rule


_VALIDATOR = validators.extend(Draft7Validator, {"pattern": _pattern})(_inlined(SCHEMA))  # type: ignore[no-untyped-call]


def check_values(values: Json) -> None:
    # Null takes a key of the chart's own values away, before Helm looks at the schema.
    given = {
        key: value for key, value in values.items() if value is not None or key not in SCHEMA["properties"]
    }
    for error in _VALIDATOR.iter_errors(given):
        raise CliError(_describe_error(error))


def has_our_operators(values: object) -> bool:
    """True if it has some `operators`, and they pass the schema."""
    operators = values.get("operators") if isinstance(values, dict) else None
    return bool(operators and _VALIDATOR.is_valid({"operators": operators}))


def _describe_error(error: Any) -> str:
    value, rule = error.instance, error.schema
    path = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in error.absolute_path)
    if error.validator == "additionalProperties":
        key = next(each for each in value if each not in rule["properties"])
        # Between braces, a comma can cut a password in two.
        if value[key] is None and "config" in value and not get_close_matches(key[:200], rule["properties"]):
            return (
                f"{path[1:] or 'the file'} has a key with no value that is not a key of the chart. "
                "Remove it, or quote the text that it is part of."
            )
        shown = re.sub(r"(?s)([:=]).+", r"\1...", key)  # a value, where the space after the colon is missing
        return f"{f'{path}.{shown}'[1:200]} is not a key of the chart. {_advice(key, value[key], rule)}"
    if error.validator == "required":
        key = next(each for each in rule["required"] if each not in value)
        return f"{path[1:]}.{key} is required. Add it."
    shown = _show(value, is_secret=any(each in SECRET_KEYS for each in error.absolute_path))
    return f"{path[1:]} is {shown}, but must be {_expectation(error.validator, value, rule)}."


def _expectation(keyword: str, value: object, rule: Json) -> str:
    wanted = rule[keyword]
    if keyword == "type":
        types = [wanted] if isinstance(wanted, str) else wanted
        fix = ". Quote it" if "string" in types and isinstance(value, (int, float)) else ""
        return " or ".join(_TYPES[each] for each in types if each != "null") + fix
    if keyword == "enum":
        return " or ".join(filter(None, wanted))
    return _LIMITS.get(keyword, f"as the chart's schema says: {keyword} {{}}").format(wanted)


def _show(value: object, is_secret: bool) -> str:
    if isinstance(value, (dict, list)):
        return "a map" if isinstance(value, dict) else "a list"
    # Text with : or = may be a whole entry, with its `config`.
    if isinstance(value, str) and (is_secret or re.search("[:=]", value)):
        return "text"
    if is_secret and isinstance(value, (int, float)) and not isinstance(value, bool):
        return "a number"
    if isinstance(value, Respelled):
        return value.written[:80]
    return json.dumps(value[:80] if isinstance(value, str) else value, ensure_ascii=False)


def _advice(key: str, value: object, rule: Json) -> str:
    if rule is _VALIDATOR.schema:
        if isinstance(value, dict) and value.keys() & {"operators", "operatorGroups", "operatorDefaults"}:
            return f"For a parent chart's values, add --values-key {quote(key)}."
        if key in SCHEMA["definitions"]["operator"]["properties"]:
            return "Move it into an operator, or into operatorDefaults."
    nearest = get_close_matches(key[:200], rule["properties"], n=1)
    if nearest:
        return f"Did you mean {nearest[0]}?"
    return (
        "Remove it, or use --values-key for a parent chart's values."
        if rule is _VALIDATOR.schema
        else "Remove it."
    )
