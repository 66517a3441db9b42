"""`plan` with a cluster: what a sync of these values would do to what is there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from operators_installer.cli.catalog.install_modes import modes_needed
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.residents import residents_of
from operators_installer.cli.catalog.routes import Start
from operators_installer.cli.cluster import catalogs as manifests
from operators_installer.cli.cluster import unapplied
from operators_installer.cli.cluster.reader import Contents, Reader
from operators_installer.cli.cluster.releases import read_releases, release_key
from operators_installer.cli.plan.coming import CATALOG_SOURCES, coming_catalogs, with_coming
from operators_installer.cli.plan.elsewhere import catalogs_in_cluster, with_other_catalogs
from operators_installer.cli.plan.judge import Sync, judge
from operators_installer.cli.plan.offers import Offers
from operators_installer.cli.plan.projection import Projection, project
from operators_installer.cli.plan.rehearsal import rehearse
from operators_installer.cli.plan.removals import dropped_subscriptions
from operators_installer.cli.plan.routing import Routing
from operators_installer.cli.plan.verdict import Verdict, removal
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.fields import text
from operators_installer.kube.resources import Resource
from operators_installer.olm import names, parse
from operators_installer.olm.model import Snapshot, Subscription

NAMESPACES = Resource("", "v1", "namespaces")


def make_plan(
    reader: Reader,
    rendered: Rendered,
    release: tuple[str, str | None],
    load_catalogs: Callable[[set[str]], Catalogs],
    warn: Callable[[str], None],
) -> list[Verdict]:
    """In the order of the values, then those that they drop. `release` is a namespace and maybe a name."""
    wanted = defaultdict(list)
    for each in rendered.subscriptions:
        wanted[each.namespace].append(each)
    contents = {namespace: reader.contents(namespace) for namespace in wanted}
    listed = {(each.namespace, each.name) for each in rendered.subscriptions}
    live = (parse.subscription(raw) for each in contents.values() for raw in each.subscriptions)
    dropped = list(map(parse.subscription, dropped_subscriptions(reader, rendered, contents, release, warn)))
    releases = read_releases(
        reader, [*(each for each in live if (each.namespace, each.name) in listed), *dropped]
    )
    removed = []
    for subscription in dropped:
        if leftover := unapplied.left_behind(subscription, releases.get(release_key(subscription))):
            warn(leftover)
        else:
            removed.append(subscription)
    projections = {
        namespace: project(
            _without(contents[namespace], removed), subscriptions, rendered.groups.get(namespace), releases
        )
        for namespace, subscriptions in wanted.items()
    }
    afters = [each.after for each in projections.values()]
    packages = {each.package for after in afters for each in after.subscriptions}
    packages.update(each.package for after in afters for each in after.csvs)
    packages.update(each.name for each in rendered.subscriptions)
    preview = _Preview(reader, rendered, afters, load_catalogs(packages), warn)
    verdicts = {
        (namespace, verdict.name): verdict
        for namespace, projection in projections.items()
        for verdict in preview.verdicts(namespace, projection)
    }
    return [
        *(verdicts[each.namespace, each.name] for each in rendered.subscriptions),
        *(removal(each.namespace, each.name, each.installed_csv) for each in removed),
    ]


def _without(contents: Contents, removed: list[Subscription]) -> Contents:
    """A guard goes with its Subscription."""
    keys = {(each.namespace, each.name) for each in removed}
    kept, guards = [], set()
    for raw in contents.subscriptions:
        if (text(raw, "metadata", "namespace"), text(raw, "metadata", "name")) in keys:
            guards.add(names.guard_name(text(raw, "metadata", "name")))
        else:
            kept.append(raw)
    return contents._replace(
        subscriptions=kept, csvs=[each for each in contents.csvs if each.name not in guards]
    )


def _with_awaited(snapshot: Snapshot) -> Snapshot:
    """Also the Subscriptions that an InstallPlan would create under a foreign pin, whose catalogs count."""
    awaited = {each.subscription for each in snapshot.pins if not snapshot.subscription(each.subscription)}
    coming = (
        present._replace(package=csv.package, source=csv.source[0], source_namespace=csv.source[1])
        for present in snapshot.subscriptions[:1]
        for plan in snapshot.plans
        for csv in plan.csvs
        if csv.package in awaited
    )
    return snapshot._replace(subscriptions=(*snapshot.subscriptions, *coming))


class _Preview:
    def __init__(
        self,
        reader: Reader,
        rendered: Rendered,
        afters: list[Snapshot],
        given: Catalogs,
        warn: Callable[[str], None],
    ) -> None:
        self._reader, self._given, self._lacks = reader, given, cache(reader.lacks)
        self._created = {group.name for group in rendered.groups.values() if group.creates_namespace}
        self._own_sources, self._coming = rendered.catalogs, coming_catalogs(reader, rendered)
        unseen = (
            each
            for after in afters
            for each in _with_awaited(after).subscriptions
            if each.source not in given and (each.source, each.source_namespace) not in self._coming
        )
        self._manifests = manifests.Catalogs(reader, unseen, warn)
        if self._manifests.forbidden:
            raise self._manifests.forbidden  # a gate that cannot see the catalog would pass any pin

    def verdicts(self, namespace: str, projection: Projection) -> Iterator[Verdict]:
        projection = with_coming(projection, self._coming)
        projection = projection._replace(after=self._with_catalogs(projection.after))
        after, group_specs = projection.after, projection.group_specs
        modes = modes_needed(namespace, group_specs[0]) if len(group_specs) == 1 else frozenset()
        routing = Routing(Start(self._given, residents_of(self._given, after), modes), after.pins)
        offers = Offers(projection.before, self._manifests)
        sync = Sync(projection, rehearse(after), offers, self._lacks_source, routing)
        looks_empty = not (projection.before.subscriptions or projection.before.groups)
        is_missing = namespace not in self._created and looks_empty and self._lacks(NAMESPACES, "", namespace)
        for pin in after.pins:
            verdict = routing.added_to(judge(sync, namespace, pin), pin)
            if is_missing:
                verdict.warnings.append(
                    f"Namespace {namespace} does not exist, and these values do not create it. "
                    "Set `createNamespace` on its group, unless something else makes it first."
                )
            yield with_other_catalogs(verdict, pin, partial(self._catalogs_with, verdict.name, namespace))

    def _with_catalogs(self, snapshot: Snapshot) -> Snapshot:
        """One that the user gives outranks the cluster's."""
        catalogs = dict(self._manifests.added_to(_with_awaited(snapshot)).catalogs)
        catalogs.update(
            (key, self._given.manifest(key.source, key.package))
            for key in list(catalogs)
            if key.source in self._given
        )
        return snapshot._replace(catalogs=catalogs)

    def _lacks_source(self, subscription: Subscription) -> bool:
        name, namespace = subscription.source, subscription.source_namespace
        if (name, namespace) in self._own_sources:
            return False
        if namespace in self._created and self._lacks(NAMESPACES, "", namespace):
            return False  # whatever brings the catalog cannot have run yet
        return not (name and namespace) or self._lacks(CATALOG_SOURCES, namespace, name)

    def _catalogs_with(self, package: str, namespace: str) -> list[str]:
        in_cluster = catalogs_in_cluster(self._reader, namespace, package)
        unseen = [each for each in in_cluster if each.partition("/")[2] not in self._given]
        return [*unseen, *(each.catalog for each in self._given.offering(package))]
