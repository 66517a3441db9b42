"""`plan` with a cluster: what a sync of these values would do to what is there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.cluster import catalogs as manifests
from operators_installer.cli.cluster import unapplied
from operators_installer.cli.cluster.owners import is_kept, place_of, release_key
from operators_installer.cli.cluster.reader import CATALOG_SOURCES, NAMESPACES, Contents, Reader
from operators_installer.cli.cluster.releases import HOW_TO_READ, Releases, read_releases
from operators_installer.cli.commands.plan.before import from_live_objects, from_record
from operators_installer.cli.commands.plan.coverage import not_covered
from operators_installer.cli.commands.plan.forecast import operator_in
from operators_installer.cli.commands.plan.guards import without_freed_guards
from operators_installer.cli.commands.plan.judge import Sync, judge
from operators_installer.cli.commands.plan.neighbours import unlisted_neighbours
from operators_installer.cli.commands.plan.other_catalogs import catalogs_in_cluster, with_other_catalogs
from operators_installer.cli.commands.plan.ownership import Target, find_owner, find_recorded_values
from operators_installer.cli.commands.plan.pending_catalogs import coming_catalogs, with_coming
from operators_installer.cli.commands.plan.projection import Projection, project
from operators_installer.cli.commands.plan.rehearsal import rehearse
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.commands.plan.review import Draft
from operators_installer.cli.commands.plan.routing import Routing
from operators_installer.cli.commands.plan.verdict import Verdict, letting_go, removal
from operators_installer.cli.dry_run.guess import Offers
from operators_installer.cli.dry_run.install_modes import modes_needed
from operators_installer.cli.dry_run.installed import residents_of
from operators_installer.cli.dry_run.routes import Start
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.chart_checks import is_foreign, is_pinned
from operators_installer.cli.values.effective import Effective
from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Pin, Snapshot, Subscription

_WITHOUT_A_RECORD = (
    "Whether the Jobs' settings change, or a child, a label or an annotation is dropped. Only the old values "
    f"tell: give --from, or let `plan` read Helm's record. {HOW_TO_READ}"
)


def make_plan(
    reader: Reader,
    rendered: Rendered,
    new: Effective,
    target: Target,
    load_catalogs: Callable[[set[str]], Catalogs],
    warn: Callable[[str], None],
) -> Draft:
    """The verdicts are in the order of the values, then those that they drop."""
    wanted = defaultdict(list)
    for each in rendered.subscriptions:
        wanted[each.namespace].append(each)
    contents = {namespace: reader.contents(namespace) for namespace in wanted}
    contents, of_guards = without_freed_guards(contents, new)
    ownership = find_owner(reader, rendered, contents, target, warn)
    live = [raw for each in contents.values() for raw in each.subscriptions if place_of(raw) in new.operators]
    releases = _releases(reader, target, [*live, *ownership.objects])
    removed, removals = [], {}
    for raw in ownership.dropped:
        subscription = parse.subscription(raw)
        if leftover := unapplied.left_behind(subscription, releases.of(raw)):
            warn(leftover)
        elif is_kept(raw):
            removals[place_of(raw)] = letting_go(*place_of(raw), subscription.installed_csv)
        else:
            removals[place_of(raw)] = removal(*place_of(raw), subscription.installed_csv)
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
    remarks = [*ownership.remarks, *of_guards, *preview.remarks]
    if recorded := find_recorded_values(releases, ownership, target, new):
        before = from_record(reader, *recorded, new)
        # Children, and operators in namespaces that the user may not read.
        for place in sorted(before.values.operators.keys() - new.operators.keys() - removals.keys()):
            old = before.values.operators[place]
            removals[place] = removal(*place, old.get("csv", "") if is_pinned(old) else "", is_foreign(old))
    else:
        before = from_live_objects(reader, ownership.owner, contents, new)
        remarks += [Remark([], unknown=_WITHOUT_A_RECORD)] if ownership.owner else []
    listed = [verdicts[each.namespace, each.name] for each in rendered.subscriptions]
    return Draft([*listed, *removals.values()], before, remarks)


def _releases(reader: Reader, target: Target, objects: list[Json]) -> Releases:
    named = {key.name for key in map(release_key, objects) if key}
    return read_releases(reader, target.namespace, objects, {*named, *filter(None, [target.name])})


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
        self.remarks: list[Remark] = []  # `verdicts` adds to them
        self._created = {group.name for group in rendered.groups.values() if group.creates_namespace}
        self._own_sources, self._coming = rendered.catalogs, coming_catalogs(reader, rendered)
        unseen = (
            each
            for after in afters
            for each in _with_awaited(after).subscriptions
            if each.source not in given and (each.source, each.source_namespace) not in self._coming
        )
        self._manifests = manifests.PackageManifests(reader, unseen, warn)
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
        self.remarks += unlisted_neighbours(namespace, projection.before, after)
        for pin in after.pins:
            verdict = routing.added_to(judge(sync, namespace, pin), pin)
            if verdict.action in ("install", "upgrade", "downgrade") and self._is_unchecked(after, pin):
                self.remarks.append(not_covered((namespace, verdict.name), pin.source or "", self._given))
            if is_missing:
                verdict.warnings.append(
                    f"Namespace {namespace} does not exist, and these values do not create it. "
                    "Set `createNamespace` on its group, unless something else makes it first."
                )
            yield with_other_catalogs(verdict, pin, partial(self._catalogs_with, verdict.name, namespace))

    def _is_unchecked(self, snapshot: Snapshot, pin: Pin) -> bool:
        """The user gave catalogs, and neither they nor the cluster's show this operator."""
        return bool(self._given) and not pin.foreign and not operator_in(snapshot, pin).channel()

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
