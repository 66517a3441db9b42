"""The values before the sync: those of `--from`, those in Helm's record, or what the live objects tell."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from operators_installer.cli.cluster.owners import Owner, asks_to_be_kept, is_kept, owner_of, place_of
from operators_installer.cli.cluster.reader import CATALOG_SOURCES, NAMESPACES, Contents, Reader
from operators_installer.cli.cluster.revisions import Revision
from operators_installer.cli.values.chart import subscription_name
from operators_installer.cli.values.chart_checks import is_foreign
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.cli.values.scalars import as_text
from operators_installer.kube import fields
from operators_installer.kube.resources import Json, Resource
from operators_installer.olm.resources import GROUPS, SUBSCRIPTIONS


class Before(NamedTuple):
    values: Effective
    # The release's Namespaces that the new values lack, each with whether it is kept. None if unreadable.
    dropped_namespaces: dict[str, bool | None]
    # What the new values lack, and nothing keeps.
    deleted_groups: set[Key]
    deleted_catalogs: set[Key]
    is_from_the_cluster: bool = True


def from_old_values(old: Effective, new: Effective) -> Before:
    def deleted(entries: Mapping[Key, Json], wanted: Mapping[Key, Json]) -> set[Key]:
        return {place for place in entries.keys() - wanted.keys() if not asks_to_be_kept(entries[place])}

    rendered = new.namespaces
    dropped: dict[str, bool | None] = {
        name: kept for name, kept in old.namespaces.items() if name not in rendered
    }
    return Before(old, dropped, deleted(old.groups, new.groups), deleted(old.catalogs, new.catalogs), False)


def from_record(reader: Reader, revision: Revision, old: Effective, new: Effective) -> Before:
    dropped: dict[str, bool | None] = {}
    for name in sorted(old.namespaces.keys() - new.namespaces.keys()):
        # Helm goes by the live object.
        live = reader.get_if_readable(NAMESPACES, "", name)
        if live != {}:
            dropped[name] = is_kept(live) if live else name in revision.kept_namespaces

    def deleted(resource: Resource, entries: Mapping[Key, Json], wanted: Mapping[Key, Json]) -> set[Key]:
        found = (
            (place, reader.get_if_readable(resource, *place)) for place in entries.keys() - wanted.keys()
        )
        return {
            place for place, live in found if not (is_kept(live) if live else asks_to_be_kept(entries[place]))
        }

    return Before(
        old,
        dropped,
        deleted(GROUPS, old.groups, new.groups),
        deleted(CATALOG_SOURCES, old.catalogs, new.catalogs),
    )


def from_live_objects(
    reader: Reader, owner: Owner | None, contents: Mapping[str, Contents], new: Effective
) -> Before:
    """What the objects do not tell is taken to be as in the new values."""
    subscriptions = {place_of(raw): raw for each in contents.values() for raw in each.subscriptions}
    groups = {place_of(raw): raw for each in contents.values() for raw in each.groups}
    old = Effective(new.release, {}, {}, {})
    for place, operator in new.operators.items():
        if is_foreign(operator):
            old.operators[place] = operator
        elif live := subscriptions.get((place[0], subscription_name(operator))):
            approval = fields.text(live, "spec", "installPlanApproval")
            old.operators[place] = {**_with_metadata_of(live, operator), "installPlanApproval": approval}
    for place, group in new.groups.items():
        found = groups.get(place) if place[0] in contents else reader.get_if_readable(GROUPS, *place)
        if found is None and place[0] not in contents:
            old.groups[place] = group
        elif found:
            old.groups[place] = _group_as_found(reader, found, group)
    for place, catalog in new.catalogs.items():
        found = reader.get_if_readable(CATALOG_SOURCES, *place)
        if found != {}:
            old.catalogs[place] = _catalog_as_found(found, catalog) if found else catalog
    if owner is None:
        return Before(old, {}, set(), set())

    def dropped(resource: Resource, wanted: Mapping[Key, Json]) -> dict[Key, Json]:
        likely = {*contents, *(each[0] for each in (*new.groups, *new.catalogs)), owner.namespace} - {""}
        owned = (raw for raw in reader.in_all_or_these(resource, sorted(likely)) if owner_of(raw) == owner)
        return {place_of(raw): {} for raw in owned if place_of(raw) not in wanted and not is_kept(raw)}

    old_groups, old_catalogs = dropped(GROUPS, new.groups), dropped(CATALOG_SOURCES, new.catalogs)
    old.groups.update(old_groups)
    old.catalogs.update(old_catalogs)
    removed = {place[0] for place in dropped(SUBSCRIPTIONS, new.operators)}
    at_risk = _namespaces_at_risk(reader, owner, old, new, removed)
    return Before(old, at_risk, set(old_groups), set(old_catalogs))


def _with_metadata_of(live: Json, entry: Json) -> Json:
    """Only for the entry's own keys, since others add labels and annotations too."""
    found = dict(entry)
    for kind in entry.keys() & {"labels", "annotations"}:
        present = fields.strings(live, "metadata", kind)
        if any(
            value is not None and present.get(key) != as_text(value) for key, value in entry[kind].items()
        ):
            found[kind] = present
    return found


def _group_as_found(reader: Reader, live: Json, group: Json) -> Json:
    namespace, found = place_of(live)[0], _with_metadata_of(live, group)
    others = [*map(as_text, group.get("otherTargetNamespaces", []))]
    wanted = {*others, *([namespace] if group.get("targetOwnNamespace") else [])} - {""}
    targets = fields.field(live, "spec", "targetNamespaces")
    if wanted != set(targets if isinstance(targets, list) else ()):
        found["otherTargetNamespaces"] = [None]  # differs from whatever the values have
    strategy = fields.text(live, "spec", "upgradeStrategy") or "Default"
    if strategy != group.get("upgradeStrategy", "Default"):
        found["upgradeStrategy"] = strategy
    if group.get("createNamespace") and (present := reader.get_if_readable(NAMESPACES, "", namespace)):
        found["keepNamespace"] = is_kept(present)
    return found


def _catalog_as_found(live: Json, catalog: Json) -> Json:
    found = _with_metadata_of(live, catalog)
    for key in catalog.keys() - {"name", "namespace", "labels", "annotations"}:
        present = fields.field(live, "spec", key)
        if catalog[key] and not _contains(present, catalog[key]):
            found[key] = present
    return found


def _contains(present: object, wanted: object) -> bool:
    """The API server adds defaults to a map."""
    if isinstance(wanted, dict):
        return all(_contains(fields.field(present, key), value) for key, value in wanted.items())
    return present == wanted


def _namespaces_at_risk(
    reader: Reader, owner: Owner, old: Effective, new: Effective, more: set[str]
) -> dict[str, bool | None]:
    """A kept Namespace still has the release's marks, long after the values have let go of it."""
    at_risk: dict[str, bool | None] = {}
    ungrouped = old.grouped_namespaces - new.grouped_namespaces
    for name in sorted(
        {*more, *(place[0] for place in (*old.groups, *new.operators))} - new.namespaces.keys()
    ):
        live = reader.get_if_readable(NAMESPACES, "", name)
        if live is None and name in ungrouped:
            at_risk[name] = None
        elif live and owner_of(live) == owner and not is_kept(live):
            at_risk[name] = False
    return at_risk
