"""`plan` with a cluster: what a sync of these values would do to what is there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.cluster import unapplied
from operators_installer.cli.cluster.catalogs import PackageManifests, catalogs_with, priorities_of
from operators_installer.cli.cluster.owners import is_kept, operator_of, place_of, release_key
from operators_installer.cli.cluster.reader import CATALOG_SOURCES, NAMESPACES, Contents, Reader
from operators_installer.cli.cluster.releases import HOW_TO_READ, Releases, read_releases
from operators_installer.cli.commands.plan import judge
from operators_installer.cli.commands.plan.absent import absent_in_a_cluster, needed_again
from operators_installer.cli.commands.plan.before import Before, from_live_objects, from_record
from operators_installer.cli.commands.plan.bystanders import harm_to_bystanders
from operators_installer.cli.commands.plan.coverage import not_covered
from operators_installer.cli.commands.plan.guards import without_freed_guards
from operators_installer.cli.commands.plan.neighbours import unlisted_neighbours
from operators_installer.cli.commands.plan.ownership import Target, find_owner, find_recorded_values
from operators_installer.cli.commands.plan.pending_catalogs import pending_catalogs
from operators_installer.cli.commands.plan.projection import Projection, project
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.commands.plan.review import Draft
from operators_installer.cli.commands.plan.verdict import Verdict, letting_go, removal
from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.guess import shown_offers
from operators_installer.cli.dry_run.install_modes import modes_needed
from operators_installer.cli.dry_run.start import Start, start_at
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.chart_checks import is_foreign, is_pinned
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.decision.namespace import Namespace
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Snapshot, Subscription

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
    namespaces = dict.fromkeys(each.namespace for each in (*rendered.subscriptions, *rendered.absent))
    contents = {namespace: reader.contents(namespace) for namespace in namespaces}
    contents, of_guards = without_freed_guards(contents, new)
    ownership = find_owner(reader, rendered, contents, target, warn)
    listed_names = {(each.namespace, each.subscription_name) for each in rendered.subscriptions}
    live = [raw for each in contents.values() for raw in each.subscriptions if place_of(raw) in listed_names]
    releases = _releases(reader, target, [*live, *ownership.objects])
    removals, contents = absent_in_a_cluster(rendered, contents, set(map(place_of, ownership.objects)))
    uninstalled = {(each.namespace, each.installed) for each in removals.values() if each.action == "remove"}
    removed = []
    for raw in ownership.dropped:
        subscription, place = parse.subscription(raw), operator_of(raw)
        if leftover := unapplied.left_behind(subscription, releases.of(raw)):
            warn(leftover)
        elif is_kept(raw):
            removals[place] = letting_go(*place, subscription.installed_csv)
        else:
            removals[place] = removal(*place, subscription.installed_csv)
            removed.append(subscription)
    remarks = [*ownership.remarks, *of_guards]
    # The operator stays, under another `subscriptionName`, or as a child.
    for place in sorted(removals.keys() & new.operators.keys()):
        remarks += [Remark([place], change=each) for each in removals.pop(place).changes]
    for each in rendered.absent:
        if each.namespace not in new.namespaces and reader.lacks(NAMESPACES, "", each.namespace):
            warning = "Its namespace does not exist, so the remover cannot be set up. Take the entry out."
            remarks.append(Remark([(each.namespace, each.name)], warning=warning))
    recorded = find_recorded_values(releases, ownership, target, new)
    release = (
        releases.found[recorded[0].release] if recorded else next(map(releases.of, ownership.objects), None)
    )
    if locked := unapplied.pending_rollback(release, ownership.objects):
        remarks.append(Remark([], refusal=locked))
    if recorded:
        before = from_record(reader, *recorded, new)
        # Children, and operators in namespaces that the user may not read.
        for place in sorted(before.values.operators.keys() - new.operators.keys() - removals.keys()):
            old = before.values.operators[place]
            removals[place] = removal(*place, old.get("csv", "") if is_pinned(old) else "", is_foreign(old))
    else:
        before = from_live_objects(reader, ownership.owner, contents, new)
        remarks += [Remark([], unknown=_WITHOUT_A_RECORD)] if ownership.owner else []
    projections = {
        name: project(
            _without(contents[name], removed),
            each,
            rendered.groups.get(name),
            before.deleted_groups,
            releases,
        )
        for name, each in wanted.items()
    }
    afters = [each.after for each in projections.values()]
    packages = {each.package for after in afters for each in after.subscriptions}
    packages.update(each.package for after in afters for each in after.csvs)
    packages.update(each.name for each in rendered.subscriptions)
    preview = _Preview(reader, rendered, before, afters, uninstalled, load_catalogs(packages), warn)
    verdicts = {
        (namespace, verdict.name): verdict
        for namespace, projection in projections.items()
        for verdict in preview.verdicts(namespace, projection)
    }
    remarks += [
        *preview.remarks,
        *harm_to_bystanders(reader, before, new, {*verdicts, *removals, *listed_names}),
    ]
    listed = [verdicts[each.namespace, each.name] for each in rendered.subscriptions]
    return Draft([*listed, *removals.values()], before, [*remarks, *needed_again(rendered, listed)])


def _releases(reader: Reader, target: Target, objects: list[Json]) -> Releases:
    named = {key.name for key in map(release_key, objects) if key}
    return read_releases(reader, target.namespace, objects, {*named, *filter(None, [target.name])})


def _without(contents: Contents, removed: list[Subscription]) -> Contents:
    """A guard goes with its Subscription."""
    gone = {(each.namespace, each.name) for each in removed} & set(map(place_of, contents.subscriptions))
    guards = {
        names.guard_name(operator_of(raw)[1]) for raw in contents.subscriptions if place_of(raw) in gone
    }
    return contents._replace(
        subscriptions=[raw for raw in contents.subscriptions if place_of(raw) not in gone],
        csvs=[each for each in contents.csvs if each.name not in guards],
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
        before: Before,
        afters: list[Snapshot],
        uninstalled: set[Key],  # CSVs, whose copies go with them
        given: Catalogs,
        warn: Callable[[str], None],
    ) -> None:
        self._reader, self._lacks, self._uninstalled = reader, cache(reader.lacks), uninstalled
        self._given = given.with_priorities(
            {**(priorities_of(reader) if len(given) > 1 else {}), **rendered.priorities}
        )
        self.remarks: list[Remark] = []  # `verdicts` adds to them
        self._created = {group.namespace for group in rendered.groups.values() if group.creates_namespace}
        self._own_sources, self._pending = rendered.catalogs, pending_catalogs(reader, rendered)
        self._deleted_sources = {(name, namespace) for namespace, name in before.deleted_catalogs}
        unseen = (
            each
            for after in afters
            for each in _with_awaited(after).subscriptions
            if each.source not in given and each.catalog_source not in self._pending
        )
        self._manifests = PackageManifests(reader, unseen, warn)
        if self._manifests.forbidden:
            raise self._manifests.forbidden  # a gate that cannot see the catalog would pass any pin

    def verdicts(self, namespace: str, projection: Projection) -> Iterator[Verdict]:
        start, before = self._start(namespace, projection), projection.before
        operators, edits = Namespace(start.snapshot).operators, {}
        for name, edit in projection.edits.items():
            source = operators[name].subscription.catalog_source if name in operators else ("", "")
            is_lost = source in self._deleted_sources
            edits[name] = edit.along_with(projection.group_change, self._pending.get(source, ""), is_lost)
        looks_empty = not (before.subscriptions or before.groups)
        is_missing = namespace not in self._created and looks_empty and self._lacks(NAMESPACES, "", namespace)
        self.remarks += unlisted_neighbours(namespace, before, projection.after)
        for verdict in judge.verdicts(
            judge.Sync(namespace, start, edits, partial(self._catalogs_with, namespace))
        ):
            ours = operators.get(verdict.name)
            # The user gave catalogs, and neither they nor the cluster's show this operator.
            is_unchecked = self._given and ours and not ours.pin.foreign and not ours.channel()
            if ours and is_unchecked and verdict.action in ("install", "upgrade", "downgrade"):
                self.remarks.append(
                    not_covered((namespace, verdict.name), ours.subscription.source, self._given)
                )
            if is_missing:
                verdict.warnings.append(
                    f"Namespace {namespace} does not exist, and these values do not create it. "
                    "Set `createNamespace` on its group, unless something else makes it first."
                )
            yield verdict

    def _start(self, namespace: str, projection: Projection) -> Start:
        before, after, group_specs = projection.before, projection.after, projection.group_specs
        if any(each.catalog_source in self._pending for each in after.subscriptions):
            before, after = snapshots.unresolved(before), snapshots.unresolved(after)
        manifests = self._manifests.added_to(_with_awaited(after)).catalogs
        after = snapshots.without_catalog_sources(
            after, lambda each: self._lacks_source(each, is_listed=bool(manifests[each.catalog_key].channels))
        )
        present = {each.name for each in after.csvs if not each.copied}
        is_at_the_pins = all(each.csv in present for each in after.pins if each.manual)
        found = {} if is_at_the_pins else self._reader.copies(namespace)
        copies = defaultdict(
            str, {csv: home for csv, home in found.items() if (home, csv) not in self._uninstalled}
        )
        modes = modes_needed(namespace, group_specs[0]) if len(group_specs) == 1 else frozenset()
        return start_at(
            self._given, after._replace(catalogs=manifests, copies=copies), modes, shown_offers(before)
        )

    def _lacks_source(self, subscription: Subscription, is_listed: bool) -> bool:
        name, namespace = source = subscription.catalog_source
        if source in self._deleted_sources:
            return True
        if is_listed or source in self._own_sources:
            return False
        if namespace in self._created and self._lacks(NAMESPACES, "", namespace):
            return False  # whatever brings the catalog cannot have run yet
        return not (name and namespace) or self._lacks(CATALOG_SOURCES, namespace, name)

    def _catalogs_with(self, namespace: str, package: str) -> list[str]:
        in_cluster = catalogs_with(self._reader, namespace, package)
        unseen = [f"{home}/{name}" for name, home in in_cluster if name not in self._given]
        return [*unseen, *(each.catalog for each in self._given.offering(package))]
