"""What an InstallPlan holds, and the controller that carries it out once it is approved."""

import json

from tests.model.kube.patches import merged
from tests.model.kube.store import (
    CONFIG_MAPS,
    CSVS,
    PLANS,
    SUBSCRIPTIONS,
    annotations_of,
    key_of,
    name_of,
    status_of,
)
from tests.model.kube.timeline import WorkQueue
from tests.model.olm.catalogs import PROPERTIES

GENERATED_BY = "olm.generated-by"
KINDS = {"ClusterServiceVersion": CSVS, "Subscription": SUBSCRIPTIONS, "ConfigMap": CONFIG_MAPS}
RETRY_SECONDS = 60


def reference_to(plan):
    name, uid = name_of(plan), plan["metadata"]["uid"]
    return {"installPlanRef": {"name": name, "uid": uid}, "installplan": {"name": name, "uuid": uid}}


def plan_status(bundles, dependencies, manual):
    """`bundles` pairs each entry with its catalog. Those in `dependencies` get a Subscription too."""
    steps, lookups = [], []
    for entry, catalog in bundles:
        csv = catalog.manifest(entry)
        is_image = bool(catalog.bundles[entry.name]["image"])
        steps += [_step(entry, each, is_image) for each in (csv, *catalog.config_maps(entry))]
        if is_image:
            lookups.append(
                {
                    "identifier": entry.name,
                    "replaces": entry.replaces,
                    "properties": annotations_of(csv)[PROPERTIES],
                    "catalogSourceRef": {"name": catalog.name, "namespace": catalog.namespace},
                }
            )
    steps += [_step(entry, _subscription(entry)) for entry, _ in bundles if entry in dependencies]
    return {"phase": "RequiresApproval" if manual else "Installing", "plan": steps, "bundleLookups": lookups}


def planned_csvs(plan):
    resources = [step["resource"] for step in status_of(plan).get("plan", [])]
    return [_manifest(each) for each in resources if KINDS[each["kind"]] == CSVS]


def _manifest(resource):
    """For an image, OLM takes `replaces` from the step's reference, and the rest from the unpacked bundle."""
    stated = json.loads(resource["manifest"])
    if "catalogSourceName" not in stated:
        return stated
    edge = {"spec": {"replaces": stated["replaces"] or None}} if KINDS[resource["kind"]] == CSVS else {}
    return merged(stated["unpacked"], edge)


def _step(entry, manifest, is_image=False):
    reference = {"catalogSourceName": entry.catalog, "replaces": entry.replaces, "unpacked": manifest}
    stated = json.dumps(reference if is_image else manifest)
    resource = {"kind": manifest["kind"], "name": name_of(manifest), "manifest": stated}
    source = {"sourceName": entry.catalog, "sourceNamespace": entry.catalog_namespace}
    return {"resolving": entry.name, "resource": resource | source, "status": "Unknown"}


def _subscription(entry):
    spec = {
        "name": entry.package,
        "channel": entry.channel,
        "source": entry.catalog,
        "sourceNamespace": entry.catalog_namespace,
        "startingCSV": entry.name,
        "installPlanApproval": "Automatic",
    }
    name = "-".join((entry.package, entry.channel, *entry.source))
    return {"kind": "Subscription", "metadata": {"name": name}, "spec": spec}


class PlanController:
    def __init__(self, timeline, store, limit):
        self._timeline, self._store, self._limit = timeline, store, limit
        self._queue = WorkQueue(timeline, self._sync, workers=2)
        self._started = {}
        self.failing_steps = {}  # a CSV's name, to the error of a step that follows its creation
        self.incomplete = set()  # the uids of CSVs whose later steps have not been carried out
        store.watch(PLANS, lambda plan: self._queue.add(*key_of(plan)))

    def _sync(self, namespace, name):
        plan = self._store.find(PLANS, namespace, name)
        if not plan or not plan["spec"]["approved"]:
            return
        status = status_of(plan)
        if status.get("phase") == "RequiresApproval":
            status = {**status, "phase": "Installing"}
        elif status.get("phase") == "Installing":
            status = yield from self._carry_out(plan)
        else:
            return
        yield self._limit.request()
        self._store.set_status(PLANS, plan, status)

    def _carry_out(self, plan):
        started = self._started.setdefault(key_of(plan), self._timeline.now)
        steps = []
        for step in status_of(plan)["plan"]:
            is_after_the_error = (
                step["resolving"] in self.failing_steps and step["resource"]["kind"] == "ConfigMap"
            )
            if step["status"] == "Unknown" and not is_after_the_error:
                yield self._limit.request()
                step = {**step, "status": self._create(plan, step)}
            steps.append(step)
        status = {**status_of(plan), "plan": steps}
        error = next(
            filter(None, map(self.failing_steps.get, plan["spec"]["clusterServiceVersionNames"])), ""
        )
        if not error:
            return {**status, "phase": "Complete", "conditions": [{"type": "Installed", "status": "True"}]}
        if self._timeline.now < started + RETRY_SECONDS:
            self._queue.add_after(5, *key_of(plan))
            return {**status, "message": f"retrying execution due to error: {error}"}
        failure = {"type": "Installed", "status": "False", "reason": "InstallComponentFailed"}
        return {**status, "phase": "Failed", "message": error, "conditions": [failure | {"message": error}]}

    def _create(self, plan, step):
        resource = step["resource"]
        kind, namespace = KINDS[resource["kind"]], key_of(plan)[0]
        annotations = {GENERATED_BY: name_of(plan)} if kind == SUBSCRIPTIONS else {}
        metadata = {"namespace": namespace, "annotations": annotations}
        if kind == CONFIG_MAPS and (owner := self._store.find(CSVS, namespace, step["resolving"])):
            metadata["ownerReferences"] = [{"uid": owner["metadata"]["uid"]}]
        item = merged(_manifest(resource), {"metadata": metadata})
        if self._store.find(kind, namespace, resource["name"]):
            if kind == CONFIG_MAPS:  # it goes to this CSV alone
                self._store.patch(kind, namespace, resource["name"], item)
            return "Present"
        created = self._store.create(kind, item, manager="catalog")
        if resource["name"] in self.failing_steps:
            self.incomplete.add(created["metadata"]["uid"])
        return "Created"
