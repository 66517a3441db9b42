"""Every key of the values, with the defaults applied, so that two sets of values can be compared."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import Any, NamedTuple

from operators_installer.cli.values.chart import RULE_KEYS, entries
from operators_installer.cli.values.chart_checks import is_absent, is_pinned
from operators_installer.cli.values.files import merge_into
from operators_installer.cli.values.image import IMAGE_KEY, jobs_image
from operators_installer.cli.values.preset import with_defaults
from operators_installer.cli.values.scalars import as_text
from operators_installer.kube import fields
from operators_installer.kube.resources import Json

HOOKS_KEY = "approveManualInstallPlanViaHook"
# What the chart's values.yaml sets. A test compares the two.
DEFAULTS: Json = {
    HOOKS_KEY: True,
    IMAGE_KEY: jobs_image({}),
    "codeFromImage": False,
    "imagePullPolicy": "IfNotPresent",
    "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "256Mi"}},
    "podSecurityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    "securityContext": {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    },
}
WITHOUT_EFFECT = ("enabled", "installRequiredPythonLibraries", "pythonIndexURL", "pythonExtraIndexURL")
# These end up in the entries, or in `commonLabels`.
_RESOLVED = ("operators", "operatorDefaults", "operatorGroups", "catalogSources", "global")
# Not through the module that checks values, since jsonschema is slow to import.
_DEFINITIONS = json.loads(files(__package__).joinpath("values.schema.json").read_bytes())["definitions"]

Key = tuple[str, str]  # a namespace and a name


class Effective(NamedTuple):
    """A key that is empty or at its default is left out. In `release`, null takes a default away."""

    release: Json
    operators: dict[Key, Json]  # without those that are absent
    groups: dict[Key, Json]
    catalogs: dict[Key, Json]

    @property
    def namespaces(self) -> dict[str, bool]:
        """Those of `createNamespace`, each with whether it is kept."""
        groups = self.groups.items()
        return {
            name: each.get("keepNamespace", True) for (name, _), each in groups if each.get("createNamespace")
        }

    @property
    def grouped_namespaces(self) -> set[str]:
        return {namespace for namespace, _ in self.groups}


def effective(values: Json, release_namespace: str) -> Effective:
    def resolved(kind: str, entry: Json) -> Json:
        rules = keys_of(kind)
        return {
            key: value
            for key, value in entry.items()
            if not _is_empty(value) and as_text(value) != as_text(rules.get(key, {}).get("default"))
        }

    def place(entry: Json, default_namespace: object = None) -> Key:
        namespace = as_text(entry.get("namespace")) or as_text(default_namespace) or release_namespace
        return namespace, as_text(entry.get("name")) or namespace

    def operator(own: Json) -> Json:
        entry = resolved("operator", with_defaults(values, own))
        if is_pinned(entry):
            return entry
        # All that `holdAtPin` does for an Automatic one is to give it an approver, which removes a guard.
        mentions_hold = entry.get("holdAtPin") or own.get("holdAtPin") is False
        heeded = {
            key: value for key, value in entry.items() if key == "selfRepair" or key not in RULE_KEYS.values()
        }
        return {**heeded, "holdAtPin": False} if mentions_hold else heeded

    operators = (operator(own) for *_, own in entries(values, "operators"))
    groups = (resolved("operatorGroup", own) for *_, own in entries(values, "operatorGroups"))
    catalogs = (resolved("catalogSource", own) for *_, own in entries(values, "catalogSources"))
    return Effective(
        _release_settings(values),
        {place(each): each for each in operators if not is_absent(each)},
        {place(each, each.get("name")): each for each in groups},
        {place(each): each for each in catalogs},
    )


def keys_of(kind: str) -> Json:
    """The schema of each key of an `operator`, an `operatorGroup` or a `catalogSource`."""
    keys: Json = _DEFINITIONS[kind]["properties"]
    return keys


def _release_settings(values: Json) -> Json:
    merged = dict(DEFAULTS)
    merge_into(merged, values)
    if shared_labels := fields.field(values, "global", "commonLabels"):
        merge_into(merged, {"commonLabels": shared_labels})
    # The chart takes null for the default of these two.
    merged[HOOKS_KEY] = merged[HOOKS_KEY] is not False
    merged["codeFromImage"] = bool(merged["codeFromImage"])
    return {
        key: value
        for key, value in merged.items()
        if key not in (*_RESOLVED, *WITHOUT_EFFECT)
        and (value != DEFAULTS[key] if key in DEFAULTS else not _is_empty(value))
    }


def _is_empty(value: Any) -> bool:
    return value in (None, "", [], {})
