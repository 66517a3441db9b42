"""CatalogSources that the sync itself creates or changes. What the cluster says of them is out of date."""

from __future__ import annotations

from collections.abc import Mapping

from operators_installer.cli.cluster.reader import CATALOG_SOURCES, Reader
from operators_installer.cli.commands.plan.changes import describe_catalog_change
from operators_installer.cli.commands.plan.projection import Projection
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.api import ApiError
from operators_installer.olm.model import Snapshot

Coming = Mapping[tuple[str, str], str]  # the change, by name and namespace. It is empty if it is not known.


def coming_catalogs(reader: Reader, rendered: Rendered) -> Coming:
    coming = {}
    for (name, namespace), wanted in rendered.catalogs.items():
        try:
            present = reader.api(namespace).get(CATALOG_SOURCES, name).get("spec") or {}
        except ApiError as error:
            if error.status != 404:
                coming[name, namespace] = ""
                continue
            present = None
        if change := describe_catalog_change(name, wanted, present):
            coming[name, namespace] = change
    return coming


def with_coming(projection: Projection, coming: Coming) -> Projection:
    users = {
        each.name: (each.package, coming[each.source, each.source_namespace])
        for each in projection.after.subscriptions
        if (each.source, each.source_namespace) in coming
    }
    if not users:
        return projection

    def afresh(snapshot: Snapshot) -> Snapshot:
        pending = {each.name for each in snapshot.plans if each.pending}
        subscriptions = (
            each._replace(conditions=(), plan="", current_csv=each.installed_csv, state="")
            if each.plan in pending
            else each._replace(conditions=())
            for each in snapshot.subscriptions
        )
        plans = (each for each in snapshot.plans if not each.pending)
        return snapshot._replace(subscriptions=tuple(subscriptions), plans=tuple(plans))

    edits = dict(projection.edits)
    for package, change in users.values():
        if change and package in edits:
            edits[package] = edits[package]._replace(descriptions=[change, *edits[package].descriptions])
    return projection._replace(before=afresh(projection.before), after=afresh(projection.after), edits=edits)
