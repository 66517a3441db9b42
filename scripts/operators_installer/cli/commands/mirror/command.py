"""`mirror`: an ImageSetConfiguration for oc-mirror v2, with all that a sync of these values needs."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import cache

from operators_installer.cli import terminal
from operators_installer.cli.catalog.sources import refuse_login
from operators_installer.cli.commands.mirror.image_set import needed_bundles
from operators_installer.cli.commands.mirror.indexes import Indexes
from operators_installer.cli.commands.plan.between import old_values_of
from operators_installer.cli.commands.plan.pairs import comparisons
from operators_installer.cli.commands.readiness.journey import plan_journey
from operators_installer.cli.commands.readiness.stages import Stage, stages_to
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.reading import read_repository
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.dumping import dump
from operators_installer.cli.values.ignored import warn_of_ignored_operators
from operators_installer.cli.values.image import IMAGE_KEY, jobs_image


def run(arguments: Namespace) -> int:
    warn = cache(terminal.warn)
    repository = read_repository(arguments, arguments.values, warn)
    clusters, old = repository.chosen(arguments.cluster), repository.before()
    for release in (
        each for cluster in (*clusters, *(old.clusters if old else ())) for each in cluster.usable
    ):
        warn_of_ignored_operators(release.layers, release.values, release.rendered, warn)
    jobs_images = dict.fromkeys(jobs_image(each.values) for cluster in clusters for each in cluster.usable)
    for image in jobs_images:
        refuse_login(image, IMAGE_KEY)
    found = comparisons(old.clusters, repository.clusters, clusters, not arguments.from_ref) if old else ()
    old_values = {cluster: old_values_of(pairs).without(cluster.rendered.absent) for cluster, pairs in found}

    omissions = Omissions(clusters)
    omissions.require_a_release(clusters)
    with ClusterCatalogs(arguments, warn) as store:
        names = dict.fromkeys(name for each in clusters for name in store.templates(each))
        indexes = Indexes(arguments.catalog_image, names)
        for cluster in (each for each in clusters if each.rendered.subscriptions or not each.name):
            with omissions.on_error_in(cluster):
                for stage, before, after in _syncs(cluster, old_values.get(cluster), arguments, store, warn):
                    bundles = needed_bundles(stage.catalogs, before, after, warn)
                    indexes.add(stage, store.sources(cluster, stage.openshift), bundles)
    omissions.report()
    if omissions.has_errors:
        return 1  # a mirror made from a part of the list would lose the rest
    configuration = {
        "apiVersion": "mirror.openshift.io/v2alpha1",
        "kind": "ImageSetConfiguration",
        "mirror": {
            "operators": indexes.as_operators(warn),
            "additionalImages": [{"name": each} for each in jobs_images if each],
        },
    }
    print(
        json.dumps(configuration, indent=2)
        if arguments.output == "json"
        else dump(configuration).rstrip("\n")
    )
    return 0


def _syncs(
    cluster: Cluster,
    old: Rendered | None,
    arguments: Namespace,
    store: ClusterCatalogs,
    warn: Callable[[str], None],
) -> Iterator[tuple[Stage, Rendered | None, Rendered]]:
    """Each with the values before and after it: that to the new ones, and any on the way to --openshift."""
    target = arguments.next_openshift
    # With no other version known, the one that is named is the cluster's own.
    present = store.openshift_of(cluster) or target or ""
    store.required(cluster, present)
    packages = (each.name for each in (old.subscriptions if old else ()))
    yield Stage(present, store.of(cluster, packages, present)), old, cluster.rendered
    if target in (None, present):
        return
    stages, unknown = stages_to(target, cluster, store)
    for each in unknown:
        warn(f"the list may lack something. Unknown: {each}")
    operators, values = plan_journey(cluster.rendered, stages)
    for operator in (each for each in operators if each.state not in ("fine", "raise")):
        raise CliError(
            f"{operator.namespace}/{operator.name} is not ready for OpenShift {target}. {operator.message}"
        )
    yield from zip(stages, values, values[1:])
