"""Reads what the values concern, and has each operator judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from operators_installer.cli.cluster.catalogs import Catalogs
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.cluster.releases import read_releases
from operators_installer.cli.plan.offers import Offers
from operators_installer.cli.plan.projection import Projection, project
from operators_installer.cli.plan.rehearsal import rehearse
from operators_installer.cli.plan.verdict import Sync, Verdict, judge
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.resources import Resource
from operators_installer.olm import parse
from operators_installer.olm.model import Subscription

NAMESPACES = Resource("", "v1", "namespaces")
CATALOG_SOURCES = Resource("operators.coreos.com", "v1alpha1", "catalogsources")


def make_plan(reader: Reader, rendered: Rendered, warn: Callable[[str], None]) -> list[Verdict]:
    """In the order of the values."""
    wanted = defaultdict(list)
    for each in rendered.subscriptions:
        wanted[each.namespace].append(each)
    contents = {namespace: reader.contents(namespace) for namespace in wanted}
    listed = {(each.namespace, each.name) for each in rendered.subscriptions}
    live = (parse.subscription(raw) for each in contents.values() for raw in each.subscriptions)
    releases = read_releases(reader, (each for each in live if (each.namespace, each.name) in listed))
    projections = {
        namespace: project(contents[namespace], subscriptions, rendered.groups.get(namespace), releases)
        for namespace, subscriptions in wanted.items()
    }
    everyone = (each for projection in projections.values() for each in projection.after.subscriptions)
    catalogs = Catalogs(reader, everyone, warn)
    if catalogs.forbidden:
        raise catalogs.forbidden  # a gate that cannot see the catalog would pass any pin
    created = {group.name for group in rendered.groups.values() if group.creates_namespace}

    lacks = cache(reader.lacks)

    def lacks_source(subscription: Subscription) -> bool:
        name, namespace = subscription.source, subscription.source_namespace
        if namespace in created and lacks(NAMESPACES, "", namespace):
            return False  # whatever brings the catalog cannot have run yet
        return not (name and namespace) or lacks(CATALOG_SOURCES, namespace, name)

    verdicts = {}
    for namespace, projection in projections.items():
        projection = projection._replace(after=catalogs.added_to(projection.after))
        rehearsal = rehearse(projection.after)
        sync = Sync(projection, rehearsal, Offers(projection.before, catalogs), lacks_source)
        is_missing = (
            namespace not in created and _looks_empty(projection) and lacks(NAMESPACES, "", namespace)
        )
        for pin in projection.after.pins:
            verdict = verdicts[namespace, pin.subscription] = judge(sync, pin)
            if is_missing:
                verdict.warnings.append(
                    f"Namespace {namespace} does not exist, and these values do not create it. "
                    "Set `createNamespace` on its group, unless something else makes it first."
                )
    return [verdicts[each.namespace, each.name] for each in rendered.subscriptions]


def exit_code(verdicts: list[Verdict]) -> int:
    actions = {each.action for each in verdicts}
    return 1 if "refused" in actions else 2 if actions - {"nothing"} else 0


def _looks_empty(projection: Projection) -> bool:
    return not (projection.before.subscriptions or projection.before.groups)
