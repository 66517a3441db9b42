"""The releases of OpenShift that a cluster passes through, each with its catalogs."""

from __future__ import annotations

import os
from typing import NamedTuple

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.sources import image_of
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster


class Stage(NamedTuple):
    openshift: str  # empty for a present one that is not known
    catalogs: Catalogs


def stages_to(target: str, cluster: Cluster, store: ClusterCatalogs) -> tuple[list[Stage], list[str]]:
    """From the present one to the target, and what is not known of those between."""
    present = store.openshift_of(cluster)
    if present and minor_of(target) < minor_of(present):
        raise CliError(f"it runs OpenShift {present}, which is past {target}. Name a later version.")
    stages, unknown = [Stage(present, store.required(cluster))], []
    for release in _between(present, target):
        sources = store.sources(cluster, release).values()
        if lacking := [
            each for each in sources if not (image_of(each) or os.path.exists(os.path.expanduser(each)))
        ]:
            unknown.append(f"Whether the pins work on OpenShift {release}: there is no catalog {lacking[0]}.")
        else:
            stages.append(Stage(release, store.of(cluster, openshift=release)))
    if present != target:
        stages.append(Stage(target, store.of(cluster, openshift=target)))
    if not present:
        unknown.append("Whether the pins work on the releases between. Give --from-openshift.")
    if present != target and store.sources(cluster) == store.sources(cluster, target):
        unknown.append(
            f"Whether OpenShift {target} has other catalogs. The same are taken for it, "
            "as no source has {openshift} in it."
        )
    return stages, unknown


def minor_of(version: str) -> tuple[int, ...]:
    return tuple(int(each) for each in version.lstrip("v").split(".")[:2] if each.isdecimal())


def _between(present: str, target: str) -> list[str]:
    (major, last), first = minor_of(target), minor_of(present)
    return [f"{major}.{each}" for each in range(first[1] + 1, last)] if first[:1] == (major,) else []
