"""Completes an export from a release's live objects, where its values cannot be read, as under Argo CD."""

from __future__ import annotations

from operators_installer.cli.cluster.owners import HELM_POLICY, SYNC_OPTIONS, Owner, owner_of, place_of
from operators_installer.cli.cluster.reader import CATALOG_SOURCES, NAMESPACES, Reader
from operators_installer.cli.commands.export.metadata import users_annotations, users_labels
from operators_installer.cli.values.effective import Effective, keys_of
from operators_installer.kube import fields
from operators_installer.kube.resources import CRON_JOBS, Json, Resource

# What the chart puts on a kept Namespace.
_KEEP = {
    HELM_POLICY: "keep",
    SYNC_OPTIONS: "Prune=false,Delete=false",
    "argocd.argoproj.io/compare-options": "IgnoreExtraneous",
}


def add_live_objects(export: Effective, reader: Reader, owner: Owner, groups: list[Json]) -> list[str]:
    """Returns what it could not read."""
    homes = {owner.namespace, *(place[0] for place in (*export.operators, *export.groups))}
    sources = {each.get("sourceNamespace", "") for each in export.operators.values()}
    unread = []

    def owned(resource: Resource, kind: str, likely: set[str]) -> list[Json]:
        found = reader.if_readable(resource, "")
        if found is None:
            unread.append(f"{kind} in all namespaces")
            found = [
                raw for each in sorted(likely - {""}) for raw in reader.if_readable(resource, each) or []
            ]
        return [raw for raw in found if owner_of(raw) == owner]

    for raw in owned(CATALOG_SOURCES, "CatalogSources", homes | sources):
        export.catalogs[place_of(raw)] = _catalog(raw)
    for raw in owned(CRON_JOBS, "CronJobs", homes):
        schedule = {
            "checkSchedule": fields.text(raw, "spec", "schedule"),
            "checkTimeZone": fields.text(raw, "spec", "timeZone"),
        }
        export.release.update(_without_empty(schedule))
    for raw in groups:
        if owner_of(raw) != owner or place_of(raw) not in export.groups:
            continue
        # A group has no labels of its own.
        if common := users_labels(raw):
            export.release.setdefault("commonLabels", common)
        namespace = reader.get_if_readable(NAMESPACES, "", place_of(raw)[0])
        if namespace is None:
            unread.append(f"Namespace {place_of(raw)[0]}")
        elif owner_of(namespace) == owner:
            export.groups[place_of(raw)].update(_namespace(namespace))
    return unread


def _catalog(raw: Json) -> Json:
    namespace, name = place_of(raw)
    spec = {key: value for key, value in (raw.get("spec") or {}).items() if key in keys_of("catalogSource")}
    metadata = {"labels": users_labels(raw), "annotations": users_annotations(raw, default_wave="-55")}
    return _without_empty({"name": name, "namespace": namespace, **spec, **metadata})


def _namespace(raw: Json) -> Json:
    annotations = users_annotations(raw, default_wave="-60")
    own = {key: value for key, value in annotations.items() if _KEEP.get(key) != value}
    return _without_empty(
        {"createNamespace": True, "namespaceLabels": users_labels(raw), "namespaceAnnotations": own}
    )


def _without_empty(entry: Json) -> Json:
    return {key: value for key, value in entry.items() if value}
