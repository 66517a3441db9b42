"""The controller that resolves a namespace and makes its plans. It runs only when something asks it to."""

from collections import Counter

from operators_installer.cli.catalog.entries import Unordered
from operators_installer.cli.dry_run import resolver
from operators_installer.cli.dry_run.solver import Unsatisfiable
from tests.model.kube.store import (
    CSVS,
    GROUPS,
    PLANS,
    SUBSCRIPTIONS,
    annotations_of,
    key_of,
    name_of,
    status_of,
)
from tests.model.kube.timeline import WorkQueue
from tests.model.olm.catalogs import as_resolved
from tests.model.olm.conditions import with_condition, without
from tests.model.olm.plans import GENERATED_BY, plan_status, reference_to

KEPT_PLANS = 5
RETRIES = 8
UNPACK_SECONDS = 4
FAILED, UNPACKING, UNPACK_FAILED = "ResolutionFailed", "BundleUnpacking", "BundleUnpackFailed"


class Unreachable(Exception):
    pass


class ResolutionController:
    def __init__(self, timeline, store, catalogs, limit, random):
        self._timeline, self._store, self._catalogs = timeline, store, catalogs
        self._limit, self._random = limit, random
        self._errors = Counter()
        self._unpacked_at = {}
        self._arranged = [], resolver.Bundles((), {})
        self.queue = WorkQueue(timeline, self._sync, workers=2)

    def is_wedged(self, namespace):
        """Whether every resolution ends before it starts, over a Subscription that a plan generated."""
        return any(
            _lacks_its_first_plan(each) and not self._can_regain_its_plan(each)
            for each in self._store.list(SUBSCRIPTIONS, namespace)
        )

    def _sync(self, namespace):
        yield self._limit.notice()
        for plan in sorted(self._store.list(PLANS, namespace), key=_generation)[:-KEPT_PLANS]:
            self._store.delete(PLANS, *key_of(plan))
        yield self._limit.request()
        subscriptions = self._store.list(SUBSCRIPTIONS, namespace)
        if not subscriptions or len(self._store.list(GROUPS, namespace)) != 1:
            return
        changed = False
        for subscription in subscriptions:
            if _lacks_its_first_plan(subscription) and not self._can_regain_its_plan(subscription):
                return
            changed |= yield from self._record_installation(subscription)
        if changed or all(map(_waits_for_a_plan, subscriptions)):
            return
        try:
            yield from self._resolve(namespace, subscriptions)
            self._errors[namespace] = 0
        except Unsatisfiable as conflict:
            yield from self._complain(subscriptions, FAILED, "ConstraintsNotSatisfiable", str(conflict))
        except (Unordered, Unreachable) as error:
            yield from self._complain(subscriptions, FAILED, "ErrorPreventedResolution", str(error))
            self._errors[namespace] += 1
            if self._errors[namespace] % (RETRIES + 1):
                self.queue.add(namespace)

    def _can_regain_its_plan(self, subscription):
        """OLM stores the plan's reference again only together with finding the first CSV installed."""
        namespace = key_of(subscription)[0]
        plan = self._store.find(PLANS, namespace, annotations_of(subscription)[GENERATED_BY])
        return plan and self._store.find(CSVS, namespace, subscription["spec"]["startingCSV"])

    def _record_installation(self, subscription):
        """Returns whether the Subscription's state had to change."""
        namespace, status = key_of(subscription)[0], status_of(subscription)
        if _lacks_its_first_plan(subscription):
            plan = self._store.get(PLANS, namespace, annotations_of(subscription)[GENERATED_BY])
            first = {"currentCSV": subscription["spec"]["startingCSV"], "state": "UpgradePending"}
            status = status | reference_to(plan) | first
        if not status.get("currentCSV"):
            return False
        yield self._limit.request()
        if self._store.find(CSVS, namespace, status["currentCSV"]):
            found = {"state": "AtLatestKnown", "installedCSV": status["currentCSV"]}
        else:
            found = {"state": "UpgradePending"}
        if found["state"] == status.get("state"):
            return False
        yield self._limit.request()
        if self._store.is_current(SUBSCRIPTIONS, subscription):
            self._store.set_status(SUBSCRIPTIONS, subscription, self._stamped(status | found))
        return True

    def _resolve(self, namespace, first_read):
        yield self._limit.request()
        second_read = self._store.list(SUBSCRIPTIONS, namespace)
        yield self._limit.request()
        csvs = list(map(as_resolved, self._store.list(CSVS, namespace)))
        new = resolver.resolve(list(map(_wish, second_read)), csvs, self._bundles(namespace), self._random)
        bundles = [(entry, self._catalogs.get(*entry.source)) for entry in new]
        obstacle = self._unpack(
            namespace, [catalog.bundles[entry.name]["image"] for entry, catalog in bundles]
        )
        if obstacle:
            yield from self._complain(first_read, *obstacle)
            return

        # Every status goes back as it was read, whatever others have written since.
        statuses = {}
        for each in first_read:
            cleared = without(status_of(each), FAILED, UNPACKING, UNPACK_FAILED)
            statuses[key_of(each)] = cleared if cleared == status_of(each) else self._stamped(cleared)
        subscribed = [(each, entry) for each in second_read for entry in new if _subscribes(each, entry)]
        moved = [
            (each, entry) for each, entry in subscribed if status_of(each).get("currentCSV") != entry.name
        ]
        if moved:
            dependencies = set(new) - {entry for _, entry in subscribed}
            plan = yield from self._create_plan(namespace, first_read, bundles, dependencies)
            for each, entry in moved:
                offer = {"currentCSV": entry.name, "state": "UpgradePending"}
                offer |= reference_to(plan) | {"installPlanGeneration": _generation(plan)}
                statuses[key_of(each)] = self._stamped(without(status_of(each), FAILED) | offer)
        yield from self._overwrite(statuses)

    def _bundles(self, namespace):
        catalogs = self._catalogs.in_sight(namespace)
        for catalog in catalogs:
            if not catalog.reachable:
                raise Unreachable(
                    f"error using catalogsource {catalog.namespace}/{catalog.name}: error encountered while "
                    "listing bundles: rpc error: code = Unavailable desc = connection error"
                )
        if list(map(id, catalogs)) != list(map(id, self._arranged[0])):
            priorities = {(each.name, each.namespace): 0 for each in catalogs}
            entries = (entry for each in catalogs for entry in each.entries)
            self._arranged = catalogs, resolver.Bundles(entries, priorities)
        return self._arranged[1]

    def _unpack(self, namespace, images):
        """The condition that stands in the plan's way, if any."""
        now, images = self._timeline.now, [image for image in images if image]
        is_unpacking = any(
            [now < self._unpacked_at.setdefault(each, now + UNPACK_SECONDS) for each in images]
        )
        if is_unpacking or any("missing-image" in image for image in images):
            self.queue.add_after(5, namespace)
            return UNPACKING, "UnpackingInProgress"
        if any("broken-image" in image for image in images):
            cause = "BackoffLimitExceeded: Job has reached the specified backoff limit"
            return UNPACK_FAILED, UNPACK_FAILED, f"Bundle unpacking failed - {cause}"
        return None

    def _create_plan(self, namespace, owners, bundles, dependencies):
        manual = any(each["spec"]["installPlanApproval"] == "Manual" for each in owners)
        generations = [status_of(each).get("installPlanGeneration", 0) for each in owners]
        generations += map(_generation, self._store.list(PLANS, namespace))
        metadata = {
            "namespace": namespace,
            "name": f"install-{self._random.getrandbits(32):08x}",
            "ownerReferences": [
                {"kind": "Subscription", "name": name_of(each), "uid": each["metadata"]["uid"]}
                for each in owners
            ],
        }
        spec = {
            "approval": "Manual" if manual else "Automatic",
            "approved": not manual,
            "clusterServiceVersionNames": [entry.name for entry, _ in bundles],
            "generation": max(generations) + 1,
        }
        yield self._limit.request()
        plan = self._store.create(PLANS, {"metadata": metadata, "spec": spec})
        yield self._limit.request()
        if self._store.is_current(PLANS, plan):  # a patch in between leaves it without a status for ever
            self._store.set_status(PLANS, plan, plan_status(bundles, dependencies, manual))
        return plan

    def _complain(self, subscriptions, *complaint):
        statuses = {}
        for each in subscriptions:
            status = with_condition(status_of(each), *complaint)
            if status != status_of(each):
                statuses[key_of(each)] = self._stamped(status)
        yield from self._overwrite(statuses)

    def _overwrite(self, statuses):
        for _ in statuses:
            yield self._limit.request()  # OLM reads each again, but only for its resourceVersion
        for key, status in statuses.items():
            yield self._limit.request()
            if subscription := self._store.find(SUBSCRIPTIONS, *key):
                self._store.set_status(SUBSCRIPTIONS, subscription, status)

    def _stamped(self, status):
        return {**status, "lastUpdated": self._timeline.stamp()}


def _generation(plan):
    return plan["spec"]["generation"]


def _lacks_its_first_plan(subscription):
    return GENERATED_BY in annotations_of(subscription) and "installPlanRef" not in status_of(subscription)


def _waits_for_a_plan(subscription):
    status = status_of(subscription)
    return "installPlanRef" in status and status.get("state") == "UpgradePending"


def _wish(subscription):
    spec = subscription["spec"]
    return resolver.Request(
        name_of(subscription),
        spec["name"],
        spec.get("channel", ""),
        (spec["source"], spec["sourceNamespace"]),
        spec["startingCSV"],
        status_of(subscription).get("installedCSV", ""),
    )


def _subscribes(subscription, entry):
    wish = _wish(subscription)
    return (wish.package, wish.source) == (entry.package, entry.source) and wish.channel in (
        "",
        entry.channel,
    )
