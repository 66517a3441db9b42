"""What a pod takes from the API server before it can start: volumes, variables and its token."""

import base64
import re
from pathlib import Path

from tests.cluster.api import Api
from tests.cluster.connection import Object
from tests.cluster.errors import ClusterError
from tests.cluster.files import write_atomically

TOKEN_SECONDS = 24 * 3600


class NotYet(Exception):
    """The pod must wait. The arguments are the reason and the message for its status."""


def fill_volume(api: Api, namespace: str, volume: Object, folder: Path) -> None:
    """Lay out ConfigMaps and Secrets, projected ones too. Anything else leaves the folder empty."""
    folder.mkdir(parents=True, exist_ok=True)
    projected = volume.get("projected")
    for entry in projected["sources"] if projected else [volume]:
        for field, kind in ("configMap", "ConfigMap"), ("secret", "Secret"):
            if source := entry.get(field):
                _write_keys(api, namespace, kind, source, folder, (projected or source)["defaultMode"])


def container_variables(api: Api, pod: Object, container: Object) -> dict[str, str]:
    namespace = pod["metadata"]["namespace"]
    variables: dict[str, str] = {}
    for source in container.get("envFrom", []):
        kind, reference = (
            ("Secret", source["secretRef"])
            if "secretRef" in source
            else ("ConfigMap", source["configMapRef"])
        )
        data = _data(api, kind, reference["name"], namespace, reference.get("optional", False))
        variables |= {source.get("prefix", "") + key: value.decode() for key, value in data.items()}
    for entry in container.get("env", []):
        if "valueFrom" not in entry:
            variables[entry["name"]] = expand(entry.get("value", ""), variables)
        elif (value := _value_from(api, pod, entry["valueFrom"])) is not None:
            variables[entry["name"]] = value
    return variables


def expand(text: str, variables: dict[str, str]) -> str:
    """Kubernetes's $(NAME) references, in which $$ stands for $."""
    return re.sub(
        r"\$\$|\$\(([^)]*)\)",
        lambda found: "$" if found[0] == "$$" else variables.get(found[1], found[0]),
        text,
    )


def request_token(api: Api, pod: Object) -> str:
    """A token of the pod's ServiceAccount that is valid only while the pod exists."""
    metadata, account = pod["metadata"], pod["spec"]["serviceAccountName"]
    if not api.find("ServiceAccount", account, metadata["namespace"]):
        raise NotYet("ContainerCreating", f"ServiceAccount {account} not found")
    bound_to = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"], "uid": metadata["uid"]}
    request = {"spec": {"expirationSeconds": TOKEN_SECONDS, "boundObjectRef": bound_to}}
    path = api.path("ServiceAccount", metadata["namespace"], account, "token")
    return str(api.request("POST", path, request)["status"]["token"])


def _write_keys(api: Api, namespace: str, kind: str, source: Object, folder: Path, mode: int) -> None:
    name = source.get("secretName") or source["name"]
    data = _data(api, kind, name, namespace, source.get("optional", False))
    for item in source.get("items") or [{"key": key, "path": key} for key in data]:
        if item["key"] in data:
            write_atomically(folder / item["path"], data[item["key"]], item.get("mode", mode))
        elif not source.get("optional"):
            raise NotYet("ContainerCreating", f"{kind} {name} has no key {item['key']}")


def _value_from(api: Api, pod: Object, source: Object) -> str | None:
    if "fieldRef" in source:
        section, field, key = re.findall(r"(\w+)\.(\w+)(?:\['(.*)'\])?", source["fieldRef"]["fieldPath"])[0]
        return str(pod[section].get(field, {}).get(key, "") if key else pod[section].get(field, ""))
    for field, kind in ("configMapKeyRef", "ConfigMap"), ("secretKeyRef", "Secret"):
        if reference := source.get(field):
            optional = reference.get("optional", False)
            data = _data(api, kind, reference["name"], pod["metadata"]["namespace"], optional)
            if reference["key"] in data:
                return data[reference["key"]].decode()
            if optional:
                return None
            raise NotYet(
                "CreateContainerConfigError", f"{kind} {reference['name']} has no key {reference['key']}"
            )
    raise ClusterError(f"the local node does not support valueFrom.{next(iter(source))}")


def _data(api: Api, kind: str, name: str, namespace: str, optional: bool) -> dict[str, bytes]:
    found = api.find(kind, name, namespace)
    if not found:
        if optional:
            return {}
        raise NotYet("ContainerCreating", f"{kind} {name} not found")
    text, encoded = (
        ({}, found.get("data", {}))
        if kind == "Secret"
        else (found.get("data", {}), found.get("binaryData", {}))
    )
    decoded = {key: base64.b64decode(value) for key, value in encoded.items()}
    return decoded | {key: value.encode() for key, value in text.items()}
