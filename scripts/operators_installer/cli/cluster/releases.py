"""Helm's record of the releases that own Subscriptions. It lies in Secrets, which few users may read."""

from __future__ import annotations

import gzip
import json
import re
import zlib
from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import yaml

from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.values.settings import Settings, settings_of
from operators_installer.kube import fields
from operators_installer.kube.resources import Json, Resource
from operators_installer.olm.model import Subscription

SECRETS = Resource("", "v1", "secrets")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ReleaseKey(NamedTuple):
    namespace: str
    name: str


class Revision(NamedTuple):
    status: str
    is_server_side: bool
    subscriptions: dict[tuple[str, str], Settings]  # by namespace and name
    job_namespaces: frozenset[str]

    def settings_for(self, subscription: Subscription) -> Settings | None:
        return self.subscriptions.get((subscription.namespace, subscription.name))


class Release(NamedTuple):
    newest: Revision
    base: Revision  # the last that succeeded, which is what Helm compares the next one with


def release_key(subscription: Subscription) -> ReleaseKey | None:
    """None also where Argo CD has taken over, and left Helm's marks behind."""
    marks = (subscription.annotations.get(f"meta.helm.sh/release-{each}", "") for each in ReleaseKey._fields)
    key = ReleaseKey(*marks)
    return key if all(key) and not subscription.managed_by_argo else None


def read_releases(
    reader: Reader, subscriptions: Iterable[Subscription], everywhere: bool = False
) -> dict[ReleaseKey | None, Release]:
    """One request for each namespace that has such a release, or one for `everywhere`."""
    names = defaultdict(set)
    for key in filter(None, map(release_key, subscriptions)):
        names["" if everywhere else key.namespace].add(key.name)
    records = defaultdict(list)
    for namespace, wanted in names.items():
        selector = f"owner=helm,status!=superseded,name in ({','.join(sorted(wanted))})"
        for secret in reader.if_readable(SECRETS, namespace, labelSelector=selector) or []:
            home, name = fields.text(secret, "metadata", "namespace"), _label(secret, "name")
            records[ReleaseKey(home, name)].append(secret)
    releases = ((key, _release(secrets, key.namespace)) for key, secrets in records.items())
    return {key: release for key, release in releases if release}


def _label(secret: Json, name: str) -> str:
    return fields.text(secret, "metadata", "labels", name)


def _release(secrets: list[Json], namespace: str) -> Release | None:
    try:
        secrets = sorted(secrets, key=lambda each: int(_label(each, "version")), reverse=True)
        base = next((each for each in secrets if _label(each, "status") == "deployed"), secrets[0])
        newest = _revision(secrets[0], namespace)
        return Release(newest, newest if base is secrets[0] else _revision(base, namespace))
    except (ValueError, OSError, EOFError, zlib.error, yaml.YAMLError):
        return None  # not in the form that Helm 3 and 4 write


def _revision(secret: Json, namespace: str) -> Revision:
    record = json.loads(gzip.decompress(b64decode(b64decode(fields.text(secret, "data", "release")))))
    manifests = [fields.text(each, "manifest") for each in (record, *fields.objects(record, "hooks"))]

    def home(raw: Json) -> str:
        return fields.text(raw, "metadata", "namespace") or namespace

    subscriptions = {
        (home(raw), fields.text(raw, "metadata", "name")): settings_of(raw)
        for raw in _objects(manifests, "Subscription")
    }
    is_server_side = fields.text(record, "apply_method") == "ssa"
    job_namespaces = frozenset(map(home, _objects(manifests, "Job")))
    return Revision(_label(secret, "status"), is_server_side, subscriptions, job_namespaces)


def _objects(manifests: list[str], kind: str) -> Iterator[Json]:
    """Parses only the documents of that kind, since a release can be large."""
    for manifest in manifests:
        for document in re.split(r"^---\s*$", manifest, flags=re.MULTILINE):
            if re.search(rf"^kind: \"?{kind}\"?\s*$", document, re.MULTILINE):
                yield yaml.load(document, _LOADER)
