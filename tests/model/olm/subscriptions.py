"""The controller that mirrors plans and catalogs on a Subscription, and then asks for a resolution."""

from tests.model.kube.patches import merged
from tests.model.kube.store import PLANS, SOURCES, SUBSCRIPTIONS, key_of, status_of
from tests.model.kube.timeline import WorkQueue
from tests.model.olm.conditions import condition, with_condition, without

PLAN_CONDITIONS = PENDING, FAILED, MISSING = "InstallPlanPending", "InstallPlanFailed", "InstallPlanMissing"


class SubscriptionController:
    def __init__(self, timeline, store, catalogs, limit, resolve):
        self._timeline, self._store, self._catalogs = timeline, store, catalogs
        self._limit, self._resolve = limit, resolve
        self._queue = WorkQueue(timeline, self._sync, workers=2)
        self._namespaces = {}
        store.watch(SUBSCRIPTIONS, lambda subscription: self._queue.add(*key_of(subscription)))
        store.watch(PLANS, self._sync_owners)
        store.watch(SOURCES, lambda _: self.sync_all())

    def sync_all(self):
        for namespace in self._namespaces:
            for subscription in self._store.list(SUBSCRIPTIONS, namespace):
                self._queue.add(*key_of(subscription))

    def _sync_owners(self, plan):
        for owner in plan["metadata"].get("ownerReferences", []):
            self._queue.add(plan["metadata"]["namespace"], owner["name"])

    def _sync(self, namespace, name):
        self._namespaces[namespace] = None
        yield self._limit.notice()
        subscription = self._store.find(SUBSCRIPTIONS, namespace, name)
        if not subscription:
            return
        for mirror in self._mirror_plan, self._mirror_catalogs:
            status = mirror(subscription)
            if status != status_of(subscription):
                yield self._limit.request()
                if not self._store.is_current(SUBSCRIPTIONS, subscription):
                    return  # the change that won has queued it again
                status = {**status, "lastUpdated": self._timeline.stamp()}
                subscription = self._store.set_status(SUBSCRIPTIONS, subscription, status)
        self._resolve(namespace)

    def _mirror_plan(self, subscription):
        status = status_of(subscription)
        if "installPlanRef" not in status:
            return status
        plan = self._store.find(PLANS, key_of(subscription)[0], status["installPlanRef"]["name"])
        if not plan:
            return _without_its_plan(status)
        phase = status_of(plan).get("phase", "InstallPlanNotYetReconciled")
        if phase == "Complete":
            return without(status, *PLAN_CONDITIONS)
        if phase == "Failed":
            failure = condition(status_of(plan), "Installed")
            status = without(status, PENDING, MISSING)
            return with_condition(status, FAILED, failure["reason"], failure["message"])
        return with_condition(without(status, FAILED, MISSING), PENDING, phase)

    def _mirror_catalogs(self, subscription):
        status, spec = status_of(subscription), subscription["spec"]
        sources = self._catalogs.sources_in_sight(key_of(subscription)[0])
        references = [
            {key: each["metadata"][key] for key in ("name", "namespace", "uid")} for each in sources
        ]
        if any(key_of(each) == (spec["sourceNamespace"], spec["source"]) for each in sources):
            verdict = "AllCatalogSourcesHealthy", "all available catalogsources are healthy", "False"
        else:
            missing = f"targeted catalogsource {spec['sourceNamespace']}/{spec['source']} missing"
            verdict = "UnhealthyCatalogSourceFound", missing, "True"
        updated = with_condition(status, "CatalogSourcesUnhealthy", *verdict)
        known = [each["catalogSourceRef"] for each in status.get("catalogHealth", [])]
        if updated == status and known == references:
            return status
        now = self._timeline.stamp()
        health = [{"catalogSourceRef": each, "healthy": True, "lastUpdated": now} for each in references]
        return {**updated, "catalogHealth": health}


def _without_its_plan(status):
    cleared = without(status, PENDING, FAILED)
    if status.get("state") != "UpgradePending":
        return with_condition(cleared, MISSING, "ReferencedInstallPlanNotFound")
    if cleared == status:
        return status  # OLM stores the reset only along with a change of conditions
    return merged(cleared, dict.fromkeys(("installPlanRef", "installplan", "currentCSV", "state")))
