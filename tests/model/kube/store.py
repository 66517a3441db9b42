"""The API server's objects. A stored object is never changed in place, so an old read stays old."""

import itertools
from collections import Counter, defaultdict

from tests.model.kube.patches import json_patched, merged

SUBSCRIPTIONS, PLANS, CSVS = "subscriptions", "installplans", "clusterserviceversions"
GROUPS, SOURCES, EVENTS, JOBS = "operatorgroups", "catalogsources", "events", "jobs"
CRON_JOBS, CONFIG_MAPS, DEPLOYMENTS = "cronjobs", "configmaps", "deployments"
CONDITIONS = "operatorconditions"
_OWNED = SUBSCRIPTIONS, PLANS, CSVS, DEPLOYMENTS, CONFIG_MAPS


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def name_of(item):
    return item["metadata"]["name"]


def key_of(item):
    return item["metadata"]["namespace"], name_of(item)


def status_of(item):
    return item.get("status", {})


def annotations_of(item):
    return item["metadata"].get("annotations", {})


def is_deleting(item):
    return "deletionTimestamp" in item["metadata"]


class Store:
    def __init__(self, timeline):
        self._timeline = timeline
        self._objects = defaultdict(dict)
        self._serials = itertools.count(1)
        self._watchers = defaultdict(list)
        self.changes = Counter()  # by kind and namespace

    def watch(self, kind, watcher):
        """Calls watcher(object) after each change, and with its last state after a removal."""
        self._watchers[kind].append(watcher)

    def find(self, kind, namespace, name):
        return self._objects[kind, namespace].get(name)

    def get(self, kind, namespace, name):
        found = self.find(kind, namespace, name)
        if not found:
            raise Refusal(404, f'{kind} "{name}" not found')
        return found

    def list(self, kind, namespace):
        return [item for _, item in sorted(self._objects[kind, namespace].items())]

    def create(self, kind, item, manager=""):
        if self.find(kind, *key_of(item)):
            raise Refusal(409, f'{kind} "{name_of(item)}" already exists')
        identity = {"uid": f"uid-{next(self._serials)}", "creationTimestamp": self._timeline.stamp()}
        return self._save(kind, {}, merged(item, {"metadata": identity, "status": None}), manager)

    def patch(self, kind, namespace, name, patch, subresource="", manager=""):
        """A list is a JSON patch. A resourceVersion or uid in the patch is a precondition."""
        old = self.get(kind, namespace, name)
        try:
            new = json_patched(old, patch) if isinstance(patch, list) else merged(old, patch)
        except LookupError as error:
            raise Refusal(422, f"the server rejected our request: {error}") from error
        _require(old, {key: new["metadata"][key] for key in ("uid", "resourceVersion")})
        if subresource:
            if kind == SUBSCRIPTIONS and "lastUpdated" not in status_of(new):
                raise Refusal(422, "status.lastUpdated: Required value")
            return self.set_status(kind, old, status_of(new))
        new = merged(new, {"status": None}) | ({"status": old["status"]} if "status" in old else {})
        return self._save(kind, old, new, manager)

    def set_status(self, kind, item, status):
        """Replaces the status of the stored object, whatever has happened to it since `item` was read."""
        old = self.find(kind, *key_of(item))
        return old and self._save(kind, old, {**old, "status": status})

    def is_current(self, kind, item):
        return self.find(kind, *key_of(item)) is item

    def delete(self, kind, namespace, name, preconditions=None, orphans=False):
        old = self.get(kind, namespace, name)
        _require(old, preconditions or {})
        if is_deleting(old):
            return old
        if orphans:
            self._disown(namespace, lambda uid: uid == old["metadata"]["uid"])
        return self._save(kind, old, merged(old, {"metadata": {"deletionTimestamp": self._timeline.stamp()}}))

    def _save(self, kind, old, new, manager=""):
        if new == old:
            return old
        namespace, name = key_of(new)
        metadata = {"resourceVersion": str(next(self._serials))}
        if new.get("spec") != old.get("spec"):
            metadata["generation"] = new["metadata"].get("generation", 0) + 1
        if manager:
            metadata["managedFields"] = self._managed_fields(old, new, manager)
        new = merged(new, {"metadata": metadata})
        if is_deleting(new) and not new["metadata"].get("finalizers"):
            del self._objects[kind, namespace][name]
            self._timeline.after(0.5, lambda: self._collect_garbage(namespace))
        else:
            self._objects[kind, namespace][name] = new
        self.changes[kind, namespace] += 1
        for watcher in self._watchers[kind]:
            watcher(new)
        return new

    def _managed_fields(self, old, new, manager):
        """Only the fields of `spec`. A manager's time moves with any change that it makes."""
        changed = {
            f"f:{key}": {}
            for key, value in new.get("spec", {}).items()
            if value != old.get("spec", {}).get(key)
        }
        entries = {each["manager"]: each for each in old.get("metadata", {}).get("managedFields", [])}
        entries[manager] = {"fieldsV1": {}, **entries.get(manager, {}), "time": self._timeline.stamp()}
        result = []
        for name, entry in entries.items():
            kept = {key: {} for key in entry["fieldsV1"].get("f:spec", {}) if key not in changed}
            owned = kept | changed if name == manager else kept
            fields = {"f:spec": owned} if owned else {}
            result.append({"manager": name, "operation": "Update", "time": entry["time"], "fieldsV1": fields})
        return result

    def _collect_garbage(self, namespace):
        living = {
            each["metadata"]["uid"] for kind in (SUBSCRIPTIONS, CSVS) for each in self.list(kind, namespace)
        }
        for kind in _OWNED:
            for item in self.list(kind, namespace):
                owners = {each["uid"] for each in item["metadata"].get("ownerReferences", [])}
                if owners and not owners & living:
                    self.delete(kind, *key_of(item))
        self._disown(namespace, lambda uid: uid not in living)

    def _disown(self, namespace, is_gone):
        for kind in _OWNED:
            for item in self.list(kind, namespace):
                owners = item["metadata"].get("ownerReferences", [])
                if owners and not is_deleting(item):
                    kept = [each for each in owners if not is_gone(each["uid"])]
                    self.patch(kind, *key_of(item), {"metadata": {"ownerReferences": kept}})


def _require(item, preconditions):
    for key, value in preconditions.items():
        if item["metadata"][key] != value:
            raise Refusal(409, f'Operation cannot be fulfilled on "{name_of(item)}": its {key} has changed')
