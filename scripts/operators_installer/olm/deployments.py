"""An operator's Deployments, and what a CSV asks of them, as far as a Subscription's `config` reaches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from operators_installer.kube.fields import embedded, field, number, objects, strings, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.config import normalised

_OF_A_CONTAINER = ("env", "envFrom", "volumeMounts", "resources")
_OF_A_POD = ("volumes", "tolerations", "nodeSelector", "affinity")
_ENTRY_KEYS = {"env": "name", "volumes": "name", "volumeMounts": "mountPath"}
_IN_PARTS = ("resources", "affinity")

# Where a setting stands: a key of `config`, and the entry or the part of it, if it has those.
Place = tuple[str, str]


class WantedDeployment(NamedTuple):
    name: str
    replicas: int
    containers: tuple[str, ...]
    places: frozenset[Place]


class Deployment(NamedTuple):
    name: str
    resource_version: str
    owner: str  # a CSV's name
    replicas: int
    is_rolled_out: bool
    has_a_ready_pod: bool
    settings: Mapping[str, Json]  # for each container, its own and its pod's, in the form of a `config`
    set_by_olm: frozenset[Place]
    editors: Mapping[Place, str]  # the field managers other than OLM
    is_of_a_hidden_csv: bool = False  # OLM copies a CSV's annotations into its pods
    is_paused: bool = False
    has_timed_out: bool = False  # its rollout


def wanted_deployments(csv: Json) -> tuple[WantedDeployment, ...]:
    def wanted(entry: Json) -> WantedDeployment:
        settings = _settings(field(entry, "spec", "template", "spec"))
        places = frozenset(place for each in settings.values() for place in places_in(each))
        return WantedDeployment(text(entry, "name"), _replicas(entry), tuple(settings), places)

    return tuple(map(wanted, objects(csv, "spec", "install", "spec", "deployments")))


def deployment(raw: Json) -> Deployment:
    replicas, updated = _replicas(raw), number(raw, "status", "updatedReplicas")
    is_observed = number(raw, "status", "observedGeneration") >= number(raw, "metadata", "generation")
    set_by_olm: set[Place] = set()
    editors: dict[Place, str] = {}
    for manager in objects(raw, "metadata", "managedFields"):
        places = _managed_places(field(manager, "fieldsV1", "f:spec", "f:template", "f:spec"))
        if field(manager, "fieldsV1", "f:metadata", "f:labels", f"f:{names.SPEC_HASH}") is None:
            editors.update(dict.fromkeys(places, text(manager, "manager")))
        else:
            set_by_olm.update(places)
    return Deployment(
        name=text(raw, "metadata", "name"),
        resource_version=text(raw, "metadata", "resourceVersion"),
        owner=strings(raw, "metadata", "labels").get(names.OWNER, ""),
        replicas=replicas,
        is_rolled_out=is_observed and replicas <= updated == number(raw, "status", "replicas"),
        has_a_ready_pod=number(raw, "status", "readyReplicas") > 0,
        settings=_settings(field(raw, "spec", "template", "spec")),
        set_by_olm=frozenset(set_by_olm),
        editors=editors,
        is_of_a_hidden_csv=names.HIDDEN_PROPERTIES
        in strings(raw, "spec", "template", "metadata", "annotations"),
        is_paused=bool(field(raw, "spec", "paused")),
        has_timed_out=is_observed
        and any(
            each.get("reason") == "ProgressDeadlineExceeded" for each in objects(raw, "status", "conditions")
        ),
    )


def places_in(settings: Json) -> Iterator[Place]:
    """Takes a normalised `config`."""
    for key, value in settings.items():
        if key in _ENTRY_KEYS:
            yield from ((key, text(each, _ENTRY_KEYS[key])) for each in objects(value))
        elif key in _IN_PARTS:
            yield from ((key, part) for part in _members(value))
        else:
            yield key, ""


def _replicas(owner: Json) -> int:
    return 1 if field(owner, "spec", "replicas") is None else number(owner, "spec", "replicas")


def _settings(pod: object) -> dict[str, Json]:
    shared = {key: field(pod, key) for key in _OF_A_POD}
    return {
        text(each, "name"): normalised({**shared, **{key: each.get(key) for key in _OF_A_CONTAINER}}) or {}
        for each in objects(pod, "containers")
    }


def _managed_places(pod: object) -> Iterator[Place]:
    """In managedFields a field is `f:NAME`, and a list's entry `k:` with its keys as JSON."""
    owners = [
        (pod, _OF_A_POD),
        *((each, _OF_A_CONTAINER) for each in _members(field(pod, "f:containers")).values()),
    ]
    for owner, keys in owners:
        for key in keys:
            managed = field(owner, f"f:{key}")
            if key in _ENTRY_KEYS:
                yield from ((key, text(embedded(each[2:]), _ENTRY_KEYS[key])) for each in _members(managed))
            elif key in _IN_PARTS:
                yield from ((key, each[2:]) for each in _members(managed))
            elif managed is not None:
                yield key, ""


def _members(value: object) -> Json:
    return value if isinstance(value, dict) else {}
