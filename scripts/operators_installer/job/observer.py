"""Keeps a snapshot of one namespace."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.assess.warnings import catalogs_for_warnings
from operators_installer.decision.namespace import Lookups, Namespace, NotReadYet
from operators_installer.decision.pacing import NEW_CSV, PLAN_SHELF_LIFE, olm_lag
from operators_installer.decision.phases import State
from operators_installer.job.clock import Clock
from operators_installer.job.run_list import RunList
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.cluster import Cluster
from operators_installer.kube.resources import DEPLOYMENTS, Resource, Write
from operators_installer.kube.watch_cache import WatchCache
from operators_installer.olm import names, parse
from operators_installer.olm.deployments import deployment
from operators_installer.olm.model import Catalog, CatalogKey, Group, Pin, Snapshot
from operators_installer.olm.packages import read_packages
from operators_installer.olm.resources import CONDITIONS, CSVS, GROUPS, ORIGINALS_ONLY, PLANS, SUBSCRIPTIONS

T = TypeVar("T")


class Observer:
    def __init__(
        self,
        cluster: Cluster,
        api: Api,
        clock: Clock,
        runs: RunList | None,  # the uninstall Job has no list
        pins: Sequence[Pin] = (),
        run: str = "",
        polled: Collection[Resource] = (),  # not watched, but listed whenever a watched kind has changed
    ) -> None:
        self.cluster, self.api, self.namespace, self._runs = cluster, api, api.namespace, runs
        self._clock, self._pins, self._run = clock, tuple(pins), run
        self._subscriptions = WatchCache(api, SUBSCRIPTIONS, parse.subscription)
        self._plans = WatchCache(api, PLANS, parse.plan)
        self._csvs = WatchCache(api, CSVS, parse.csv, labelSelector=ORIGINALS_ONLY)
        self._deployments = WatchCache(api, DEPLOYMENTS, deployment, labelSelector=names.OWNER)
        self.caches: dict[Resource, WatchCache[Any]] = {
            SUBSCRIPTIONS: self._subscriptions,
            PLANS: self._plans,
            CSVS: self._csvs,
        }
        self._polled = polled
        self._polled_for: object = None
        # What has been read since the last write or wait. Reading it again would tell nothing new.
        self.fresh: set[Resource | CatalogKey] = set()
        self._catalogs: dict[CatalogKey, Catalog] = {}
        self._groups: tuple[Group, ...] | None = None
        self._copies: dict[str, str] = {}
        self._not_upgradeable: tuple[tuple[str, str], ...] | None = None
        self._old_plans: frozenset[str] | None = None
        self._assessed: tuple[Snapshot, Namespace, dict[str, State]] | None = None

    def snapshot(self) -> Snapshot:
        waiting = (csv for csv in self._csvs.all() if csv.borrows_certificate or csv.phase == "Pending")
        new_csvs = (csv.uid for csv in waiting if self._clock.seconds_since(csv.phase_since) < NEW_CSV)
        return Snapshot(
            subscriptions=(),
            plans=self._plans.all(),
            csvs=self._csvs.all(),
            catalogs=self._catalogs,
            groups=self._groups,
            pins=self._pins,
            old_plans=self._old_plans or frozenset(),
            deployments=self._deployments.all(),
            new_csvs=frozenset(new_csvs),
            copies=self._copies,
            not_upgradeable=self._not_upgradeable,
            run=self._run,
        ).with_subscriptions(self._subscriptions.all())

    @property
    def olm_lag(self) -> float:
        return olm_lag(sum(bool(csv.guard) for csv in self._csvs.all()))

    def ask(self, question: Callable[[Snapshot], T]) -> T:
        """Reads whatever the question needs, and returns its answer."""
        self.catch_up()
        while True:
            try:
                return question(self.snapshot())
            except NotReadYet as missing:
                self.look_up(missing.lookups)

    def assess(self, served: list[str]) -> tuple[Namespace, dict[str, State]]:
        """The state of each operator that the Job serves, with its warnings."""

        def assess_all(snapshot: Snapshot) -> tuple[Namespace, dict[str, State]]:
            if not self._assessed or self._assessed[0] != snapshot:
                namespace = Namespace(snapshot)
                states = {name: assess_in(namespace, name) for name in served}
                if unread := catalogs_for_warnings(namespace, states):
                    for key in unread:
                        self._read_catalog_briefly(key)
                    return assess_all(self.snapshot())
                self._assessed = snapshot, namespace, states
            return self._assessed[1:]

        return self.ask(assess_all)

    @property
    def watched(self) -> list[WatchCache[Any]]:
        return [cache for resource, cache in self.caches.items() if resource not in self._polled]

    @property
    def polls(self) -> bool:
        return bool(self._polled)

    def request_poll(self) -> bool:
        """Returns whether any kind that is not watched must be listed again."""
        polled = [each for each in self._polled if each in self.caches]
        return bool(polled) and self.request_relist(*polled)

    def catch_up(self) -> None:
        self._relist_requested()
        if self._polled and self._polled_for != (seen := (self._subscriptions.all(), self._csvs.all())):
            self._polled_for = seen
            self.request_poll()
            self._relist_requested()
        # Most approvers end before OLM calls a pin Succeeded, and so need no Deployments.
        pinned = {pin.csv for pin in self._pins if pin.manual}
        is_handing_over = any(each.is_handover for each in self._subscriptions.all())
        if is_handing_over or any(csv.running and csv.name in pinned for csv in self._csvs.all()):
            self.caches[DEPLOYMENTS] = self._deployments
            self._relist_requested()
        if self._old_plans is None:
            ages = ((plan.uid, self._clock.seconds_since(plan.created)) for plan in self._plans.all())
            self._old_plans = frozenset(uid for uid, age in ages if age > PLAN_SHELF_LIFE)

    def _relist_requested(self) -> None:
        for resource, cache in self.caches.items():
            if cache.must_list:
                cache.list()
                self.fresh.add(resource)

    def request_relist(self, *resources: Resource) -> bool:
        """Has these kinds, or all, listed again unless they just were: a watch can lag without saying so."""
        stale = set(resources or self.caches) - self.fresh
        for resource in stale:
            self.caches[resource].must_list = True
        return bool(stale)

    def look_up(self, lookups: Lookups, seconds: float = 5) -> bool:
        """Returns whether anything had to be read."""
        keys = sorted(key for key in lookups.catalogs if key not in self.fresh)
        for key in keys:
            self._keep_catalog(key, read_catalog(self.api.within(seconds), key))
        must_read_groups = lookups.groups and GROUPS not in self.fresh
        if must_read_groups:
            self._groups = tuple(self.api.list(GROUPS, parse.group).items)
            self.fresh.add(GROUPS)
        must_read_conditions = lookups.conditions and CONDITIONS not in self.fresh
        if must_read_conditions:
            stated = self.api.list(CONDITIONS, parse.operator_condition).items
            self._not_upgradeable = tuple((name, words) for name, words in stated if words)
            self.fresh.add(CONDITIONS)
        for name in lookups.copies:
            selectors = {"labelSelector": names.COPIED_FROM, "fieldSelector": f"metadata.name={name}"}
            found = self.api.list(CSVS, parse.copied_csv, **selectors).items
            self._copies = {**self._copies, name: "", **dict(found)}
        return bool(keys or lookups.copies) or must_read_groups or must_read_conditions

    def _read_catalog_briefly(self, key: CatalogKey) -> None:
        """For warnings, which are not worth a wait or a failure."""
        try:
            self.look_up(Lookups(frozenset({key})), seconds=1)
        except ApiError:
            self._keep_catalog(key, Catalog({}))

    def confirm_run(self, afresh: bool = False) -> None:
        """Raises Superseded unless this Job is its release's newest, or ApiError if it cannot tell."""
        if self._runs:
            self._runs.confirm(afresh)

    def write(self, write: Write, api: Api | None = None) -> None:
        self.confirm_run()
        self.fresh.clear()
        cache = self.caches[write.resource]
        try:
            answer = (api or self.api).write(write)
        except ApiError as error:
            cache.must_list = cache.must_list or error.transient or error.status in (404, 409, 422)
            if write.verb == "create":  # a copy may have taken the name since we looked
                self._copies = {}
            if (write.verb, error.status) == ("delete", 404):
                return
            raise
        if write.verb == "delete":
            cache.must_list = True
        else:
            cache.store(answer)

    def refused_watches(self) -> list[ApiError]:
        errors = (cache.last_error for cache in self.caches.values())
        return [error for error in errors if error and error.status == 403]

    def _keep_catalog(self, key: CatalogKey, catalog: Catalog) -> None:
        before = self._catalogs.get(key, catalog)
        if before.channels and catalog.channels and before != catalog:
            self._old_plans = frozenset(plan.uid for plan in self._plans.all())
        self._catalogs = {**self._catalogs, key: catalog}
        self.fresh.add(key)


def wait_for_a_change(observers: Sequence[Observer], seconds: float) -> None:
    for each in observers:
        each.fresh.clear()
    observers[0].cluster.wait([cache for each in observers for cache in each.watched], seconds)


def read_catalog(api: Api, key: CatalogKey) -> Catalog:
    """The package, empty if unreadable: the package server may be absent or down while OLM works."""
    try:
        found = read_packages(api.list, (key.source, key.source_namespace), [key.package], parse.catalog)
    except ApiError as error:
        if error.status in (401, 403):
            raise
        found = {}
    return found.get(key.package) or Catalog({}, other_packages=tuple(found))
