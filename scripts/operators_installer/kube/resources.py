"""A kind of object, and a write to one of them as a value."""

from __future__ import annotations

from typing import Any, NamedTuple

Json = dict[str, Any]


class Resource(NamedTuple):
    group: str
    version: str
    plural: str

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


CONFIG_MAPS = Resource("", "v1", "configmaps")
EVENTS = Resource("", "v1", "events")
DEPLOYMENTS = Resource("apps", "v1", "deployments")
JOBS = Resource("batch", "v1", "jobs")
CRON_JOBS = Resource("batch", "v1", "cronjobs")


class Write(NamedTuple):
    verb: str  # create, patch or delete
    resource: Resource
    name: str
    body: Json | list[Json]  # a list is a JSON patch
    subresource: str = ""


def annotate(resource: Resource, name: str, annotations: dict[str, str | None]) -> Write:
    return Write("patch", resource, name, {"metadata": {"annotations": annotations}})


def delete(resource: Resource, name: str, **preconditions: str) -> Write:
    return Write("delete", resource, name, {"preconditions": preconditions})
