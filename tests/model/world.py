"""A cluster with OLM, and what a test can do and see in it."""

from contextlib import contextmanager
from random import Random

from tests.model.kube.server import Server
from tests.model.kube.store import (
    CSVS,
    EVENTS,
    GROUPS,
    PLANS,
    SUBSCRIPTIONS,
    Store,
    is_deleting,
    key_of,
    name_of,
    status_of,
)
from tests.model.kube.timeline import Timeline
from tests.model.olm.catalogs import Catalogs, entry_of
from tests.model.olm.conditions import condition
from tests.model.olm.csvs import CsvController
from tests.model.olm.plans import PlanController
from tests.model.olm.rate_limit import RateLimit
from tests.model.olm.resolution import ResolutionController
from tests.model.olm.subscriptions import SubscriptionController
from tests.support.site import SiteValues


class World:
    """The seed decides every delay and every choice of the resolver."""

    def __init__(self, seed=0):
        self.random, self.timeline = Random(seed), Timeline()
        self.store = Store(self.timeline)
        self.catalogs = Catalogs(self.store)
        self.server = Server(self.store, {"packagemanifests": self.catalogs.package_manifests})
        self.rate_limit = RateLimit(self.timeline, self.random)
        common = self.timeline, self.store
        self.plans = PlanController(*common, self.rate_limit)
        self.csvs = CsvController(*common, self.random, self.plans.incomplete)
        self.resolution = ResolutionController(*common, self.catalogs, self.rate_limit, self.random)
        self.subscriptions = SubscriptionController(
            *common, self.catalogs, self.rate_limit, self.resolution.queue.add
        )
        self.journal, self._summaries = [], {}
        for kind in SUBSCRIPTIONS, PLANS, CSVS:
            self.store.watch(kind, lambda item, kind=kind: self._note_change(kind, item))

    def wait(self, seconds=30):
        self.timeline.advance(seconds)

    def note(self, text):
        self.journal.append(f"{self.timeline.now:8.2f} {text}")

    @contextmanager
    def journal_on_failure(self):
        """For a test that makes many worlds, of which only the one that failed is of interest."""
        try:
            yield
        except BaseException:
            print("\n".join(self.journal))
            raise

    def _note_change(self, kind, item):
        key = kind, *key_of(item)
        summary = _summary(kind, item) if self.store.find(*key) else "is gone"
        if self._summaries.get(key) != summary:
            self._summaries[key] = summary
            self.note(f"    [{name_of(item)} {summary}]")


def _summary(kind, item):
    status = status_of(item)
    if kind == PLANS:
        return f"{item['spec']['clusterServiceVersionNames']} {status.get('phase')}"
    if kind == CSVS:
        return "is deleted" if is_deleting(item) else f"{status.get('phase')} {entry_of(item).requires or ''}"
    facts = [status.get(key) for key in ("installedCSV", "currentCSV", "state")]
    plan = status.get("installPlanRef", {}).get("name")
    return f"{facts} {plan} {condition(status, 'ResolutionFailed').get('message', '')}"


class Site(SiteValues):
    """One namespace with its OperatorGroup. Its methods mean what those of the local cluster's Site mean."""

    def __init__(self, world, namespace="site"):
        self.world, self.store, self.namespace = world, world.store, namespace
        self.store.create(GROUPS, {"metadata": {"namespace": namespace, "name": "group"}, "spec": {}})

    def add_catalog(self, *packages, name="catalog"):
        self.world.catalogs.publish(self.namespace, name, packages)
        self.world.subscriptions.sync_all()

    def catalog(self, name="catalog"):
        return self.world.catalogs.get(name, self.namespace)

    def list(self, kind):
        return self.store.list(kind, self.namespace)

    def csv(self, name):
        return self.store.find(CSVS, self.namespace, name)

    def status(self, name):
        return status_of(self.store.get(SUBSCRIPTIONS, self.namespace, name))

    def condition(self, name, kind="Pinned"):
        return condition(self.status(name), kind)

    def phases(self):
        return {name_of(csv): status_of(csv).get("phase") for csv in self.list(CSVS) if entry_of(csv).package}

    def assert_running(self, *names):
        assert {name: self.phases().get(name) for name in names} == dict.fromkeys(names, "Succeeded")
        self.world.wait()
        assert set(self.phases()) == set(names)

    def pending_plans(self):
        return [plan for plan in self.list(PLANS) if status_of(plan).get("phase") == "RequiresApproval"]

    def pending_csvs(self):
        return {name for plan in self.pending_plans() for name in plan["spec"]["clusterServiceVersionNames"]}

    def approve(self, plan):
        self.world.note(f"somebody approves {name_of(plan)}")
        self.store.patch(PLANS, *key_of(plan), {"spec": {"approved": True}})

    def guard_range(self, name):
        guard = self.csv(f"{name}-pin-guard")
        return entry_of(guard).requires[0][1] if guard else None

    def events(self, name):
        return [each for each in self.list(EVENTS) if each["involvedObject"]["name"] == name]
