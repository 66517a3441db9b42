"""`plan --from`: the old values stand for what is installed, and no cluster is asked."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Mapping

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.plan import changes, judge
from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.changes import Edit
from operators_installer.cli.commands.plan.verdict import Verdict, removal
from operators_installer.cli.dry_run.old_values import starts_between
from operators_installer.cli.dry_run.snapshots import without_catalog_sources
from operators_installer.cli.dry_run.start import Start
from operators_installer.cli.values.chart import Rendered, WantedSubscription
from operators_installer.cli.values.settings import wanted_pin, wanted_settings
from operators_installer.olm import names


def plan_between(old: Rendered, new: Rendered, before: Before, catalogs: Catalogs) -> list[Verdict]:
    """In the order of the new values, and then those that they drop."""
    earlier = {(each.namespace, each.name): each for each in old.subscriptions}
    edits: dict[str, dict[str, Edit]] = defaultdict(dict)
    for each in new.subscriptions:
        edit = _edit(earlier.pop((each.namespace, each.name), None), each)
        edits[each.namespace][each.name] = _along_with_others(edit, each, old, new, before)
    copies, verdicts = _copies(old, new), {}
    for namespace, start in starts_between(catalogs, old, new).items():
        start = _after_deletions(start, namespace, before, has_group=namespace in new.groups)
        known = ChainMap(copies[namespace], copies[""], defaultdict(str))
        start = start._replace(snapshot=start.snapshot._replace(copies=known))
        sync = judge.Sync(
            namespace, start, edits[namespace], lambda name: [e.catalog for e in catalogs.offering(name)]
        )
        verdicts.update({(namespace, each.name): each for each in judge.verdicts(sync)})
    return [
        *(verdicts[each.namespace, each.name] for each in new.subscriptions),
        *(removal(*place, _pin_of(each), each.foreign) for place, each in earlier.items()),
    ]


def _pin_of(operator: WantedSubscription) -> str:
    """Empty for an Automatic one, whose version only a cluster knows."""
    return str(operator.spec["startingCSV"]) if operator.is_pinned else ""


def _edit(before: WantedSubscription | None, wanted: WantedSubscription) -> Edit:
    if before is None:
        return Edit(True, [] if wanted.foreign else ["create the Subscription"])
    old, new = wanted_settings(before), wanted_settings(wanted)
    edit = changes.edit_between(old, changes.of_the_pin(new) if before.foreign or wanted.foreign else new)
    if before.foreign != wanted.foreign:
        edit.changes.insert(0, f"{'delete' if wanted.foreign else 'create'} the Subscription")
    edit.changes.extend(changes.describe_catching_up(before.catches_up, wanted.catches_up))
    return edit


def _along_with_others(
    edit: Edit, wanted: WantedSubscription, old: Rendered, new: Rendered, before: Before
) -> Edit:
    old_group, group = old.groups.get(wanted.namespace), new.groups.get(wanted.namespace)
    old_spec = old_group.spec if old_group and group and old_group.name == group.name else None
    of_group = changes.describe_group_change(group, old_spec) if group else ""
    name, namespace = source = wanted.spec["source"], wanted.spec["sourceNamespace"]
    catalog = new.catalogs.get(source)
    of_catalog = changes.describe_catalog_change(name, catalog, old.catalogs.get(source)) if catalog else ""
    return edit.along_with(of_group, of_catalog, (namespace, name) in before.deleted_catalogs)


def _after_deletions(start: Start, namespace: str, before: Before, has_group: bool) -> Start:
    snapshot = without_catalog_sources(
        start.snapshot, lambda each: (each.source_namespace, each.source) in before.deleted_catalogs
    )
    loses_its_group = not has_group and any(home == namespace for home, _ in before.deleted_groups)
    return start._replace(snapshot=snapshot._replace(groups=()) if loses_its_group else snapshot)


def _copies(old: Rendered, new: Rendered) -> Mapping[str, dict[str, str]]:
    """The CSVs that stay, each with its namespace, by the namespace that OLM copies them to. "" is all."""
    copies: dict[str, dict[str, str]] = defaultdict(dict)
    running = {(each.namespace, _pin_of(each)) for each in old.subscriptions}
    held = set.intersection(
        *(
            {(e.namespace, e.name) for e in values.subscriptions if wanted_pin(e).hold}
            for values in (old, new)
        )
    )
    for each in new.subscriptions:
        group = new.groups.get(each.namespace)
        if group and each.is_pinned and (each.namespace, _pin_of(each)) in running:
            for target in group.spec.get("targetNamespaces", [""]):
                copies[target][_pin_of(each)] = each.namespace
                if (each.namespace, each.name) in held:
                    copies[target][names.guard_name(each.name)] = each.namespace
    return copies
