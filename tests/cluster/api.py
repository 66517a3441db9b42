"""A small administrator's client. Objects are dicts, and resources are named by kind, such as "Pod"."""

import builtins
import json
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from tests.cluster.connection import ApiError, Connection, Object
from tests.cluster.waiting import wait_until

DISCOVERY = {"Accept": "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"}
METADATA_ONLY = {"Accept": "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadata"}


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str
    namespaced: bool


class Api:
    """Safe to share between threads. Where two groups have one kind, write "group/version/Kind"."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._resources: dict[str, Resource] = {}

    def get(self, kind: str, name: str, namespace: str = "") -> Object:
        return self.request("GET", self.path(kind, namespace, name))

    def find(self, kind: str, name: str, namespace: str = "") -> Object | None:
        """Like get, but None when there is no such object."""
        try:
            return self.get(kind, name, namespace)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def list(
        self, kind: str, namespace: str = "", *, labels: str = "", fields: str = ""
    ) -> builtins.list[Object]:
        query = urlencode({"labelSelector": labels, "fieldSelector": fields})
        return list(self.request("GET", f"{self.path(kind, namespace)}?{query}")["items"] or [])

    def create(self, manifest: Object) -> Object:
        kind = f"{manifest['apiVersion']}/{manifest['kind']}"
        return self.request("POST", self.path(kind, manifest["metadata"].get("namespace", "")), manifest)

    def patch(
        self,
        kind: str,
        name: str,
        namespace: str,
        patch: Object,
        *,
        subresource: str = "",
        style: str = "merge",
    ) -> Object:
        """A merge patch, or with style="strategic-merge" one that merges lists of built-in kinds."""
        path = self.path(kind, namespace, name, subresource)
        headers = {"Content-Type": f"application/{style}-patch+json"}
        return dict(json.loads(self._connection.request("PATCH", path, patch, headers)))

    def delete(self, kind: str, name: str, namespace: str = "", **options: object) -> None:
        """Start deleting an object and its dependents, if it exists. options are DeleteOptions fields."""
        try:
            self.request(
                "DELETE", self.path(kind, namespace, name), {"propagationPolicy": "Background", **options}
            )
        except ApiError as error:
            if error.status != 404:
                raise

    def watch(
        self,
        kind: str,
        namespace: str = "",
        *,
        since: str = "",
        seconds: int = 240,
        metadata_only: bool = False,
    ) -> Iterator[tuple[str, Object]]:
        """Yield (event type, object) after resourceVersion since; without it, existing objects come first."""
        query = urlencode({"watch": "true", "resourceVersion": since, "timeoutSeconds": seconds})
        headers = METADATA_ONLY if metadata_only else {}
        for event in self._connection.stream(f"{self.path(kind, namespace)}?{query}", headers, seconds + 30):
            if event["type"] == "ERROR":
                raise ApiError(event["object"]["code"], event["object"]["message"])
            yield event["type"], event["object"]

    def logs(self, pod: str, namespace: str) -> str:
        return self._connection.request("GET", self.path("Pod", namespace, pod, "log")).decode(
            errors="replace"
        )

    def request(self, method: str, path: str, body: Object | None = None, *, as_user: str = "") -> Object:
        headers = {"Impersonate-User": as_user} if as_user else {}
        return dict(json.loads(self._connection.request(method, path, body, headers)))

    def path(self, kind: str, namespace: str = "", name: str = "", subresource: str = "") -> str:
        resource = self._resources.get(kind) or wait_until(  # a new CRD takes a moment to be listed
            lambda: self._discover().get(kind), f"the API server to know the kind {kind}", timeout=10
        )
        root = "/api/v1" if resource.api_version == "v1" else f"/apis/{resource.api_version}"
        scope = f"namespaces/{namespace}" if resource.namespaced and namespace else ""
        return "/".join(part for part in (root, scope, resource.plural, name, subresource) if part)

    def serves(self, kind: str) -> bool:
        return kind in self._discover()

    def is_ready(self) -> bool:
        try:
            self._connection.request("GET", "/readyz")
        except ApiError:
            return False
        return True

    def _discover(self) -> dict[str, Resource]:
        found: dict[str, Resource] = {}
        for root in "/api", "/apis":
            for group in json.loads(self._connection.request("GET", root, headers=DISCOVERY))["items"]:
                for version in group["versions"]:  # the preferred one comes first
                    api_version = f"{group['metadata'].get('name', '')}/{version['version']}".lstrip("/")
                    for entry in version.get("resources", []):
                        resource = Resource(api_version, entry["resource"], entry["scope"] == "Namespaced")
                        kind = entry.get("responseKind", {}).get("kind", "")
                        found.setdefault(kind, resource)
                        found[f"{api_version}/{kind}"] = resource
        self._resources = self._resources | found
        return found
