"""One revision of a Helm release, read from its Secret."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from base64 import b64decode
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

import yaml

from operators_installer.cli.cluster.owners import ReleaseKey, is_from_the_chart, is_kept
from operators_installer.cli.values.chart import group_of
from operators_installer.cli.values.effective import HOOKS_KEY, Effective, Key, effective
from operators_installer.cli.values.files import merge_into
from operators_installer.cli.values.settings import Settings, settings_of
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm.model import Subscription
from operators_installer.olm.resources import SUBSCRIPTIONS

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MAX_BYTES = 100_000_000
# Anybody may write such a Secret, so it can hold anything.
_DAMAGE = (
    ValueError,
    TypeError,
    AttributeError,
    RecursionError,
    OSError,
    EOFError,
    zlib.error,
    yaml.YAMLError,
)


class Revision(NamedTuple):
    release: ReleaseKey
    number: int
    status: str
    is_server_side: bool
    is_of_the_chart: bool
    subscriptions: dict[Key, Settings]
    job_namespaces: frozenset[str]
    kept_namespaces: frozenset[str]
    # For each use of the chart, by its key in a parent's values. That is empty if there is no parent.
    values: dict[str, Effective]

    def settings_for(self, subscription: Subscription) -> Settings | None:
        return self.subscriptions.get((subscription.namespace, subscription.name))

    def targets_in(self, namespace: str) -> tuple[str, ...] | None:
        """Those of its OperatorGroup there, if it has one."""
        groups = (each for values in self.values.values() for each in values.groups.items())
        return next(
            (group_of(own, namespace).targets for (home, _), own in groups if home == namespace), None
        )


def read_revision(secret: Json) -> Revision | None:
    """None if it is not in the form that Helm 3 and 4 write."""
    try:
        packed = b64decode(b64decode(fields.text(secret, "data", "release")))
        return _revision(secret, json.loads(gzip.GzipFile(fileobj=BytesIO(packed)).read(_MAX_BYTES)))
    except _DAMAGE:
        return None


def _revision(secret: Json, record: Json) -> Revision:
    labels, manifest = fields.strings(secret, "metadata", "labels"), fields.text(record, "manifest")
    # Under Flux the Secret is not in the release's namespace.
    namespace = fields.text(record, "namespace") or fields.text(secret, "metadata", "namespace")

    def place(raw: Json) -> Key:
        return fields.text(raw, "metadata", "namespace") or namespace, fields.text(raw, "metadata", "name")

    subscriptions = [
        raw
        for raw in _objects([manifest], "Subscription")
        if raw.get("apiVersion") == SUBSCRIPTIONS.api_version
    ]
    values: Json = {}
    for layer in fields.field(record, "chart", "values"), record.get("config"):
        merge_into(values, layer if isinstance(layer, dict) else {})
    uses = {key: effective(own, namespace) for key, own in _uses_of_the_chart(values)}
    hooks = (fields.text(each, "manifest") for each in fields.objects(record, "hooks"))
    return Revision(
        ReleaseKey(namespace, labels.get("name", "")),
        int(labels.get("version", "")),
        labels.get("status", ""),
        is_server_side=fields.text(record, "apply_method") == "ssa",
        is_of_the_chart=bool(uses) or any(map(is_from_the_chart, subscriptions)),
        subscriptions={place(raw): settings_of(raw) for raw in subscriptions},
        job_namespaces=frozenset(place(raw)[0] for raw in _objects([manifest, *hooks], "Job")),
        kept_namespaces=frozenset(place(raw)[1] for raw in _objects([manifest], "Namespace") if is_kept(raw)),
        values=uses,
    )


def _uses_of_the_chart(values: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Json]]:
    """The path and values of each copy of the chart, found by its defaults: the record forgets aliases."""
    if HOOKS_KEY in values:
        if not path or values.get("enabled") is not False:
            yield ".".join(path), values
        return
    for key, inner in values.items():
        if isinstance(inner, dict) and key != "global":
            handed_down = dict(inner)
            merge_into(handed_down, {"global": values.get("global") or {}})
            yield from _uses_of_the_chart(handed_down, (*path, key))


def _objects(manifests: list[str], kind: str) -> Iterator[Json]:
    """Parses only the documents of that kind, since a release can be large."""
    for manifest in manifests:
        for document in re.split(r"^---\s*$", manifest, flags=re.MULTILINE):
            if re.search(rf"^kind: \"?{kind}\"?\s*$", document, re.MULTILINE):
                yield yaml.load(document, _LOADER)
