"""Which catalogs a cluster has: from the configuration, from `--catalog`, and from `--catalog auto`."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import cache

from operators_installer.cli.catalog.loading import CatalogStore
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.sources import AUTO, parse_sources, refuse_login
from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.cluster.reader import CATALOG_SOURCES, Reader
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.config import OPENSHIFT
from operators_installer.cli.repository.tree import CONFIG_NAME
from operators_installer.kube import fields

_WELL_KNOWN = {
    "redhat-operators": "registry.redhat.io/redhat/redhat-operator-index:v{openshift}",
    "certified-operators": "registry.redhat.io/redhat/certified-operator-index:v{openshift}",
    "community-operators": "registry.redhat.io/redhat/community-operator-index:v{openshift}",
    "redhat-marketplace": "registry.redhat.io/redhat/redhat-marketplace-index:v{openshift}",
    "operatorhubio-catalog": "quay.io/operatorhubio/catalog:latest",
}
_HOW_TO_GIVE = f"Give --catalog NAME=SOURCE or --catalog auto. With no -f, {CONFIG_NAME} can name `catalogs`."


class ClusterCatalogs(CatalogStore):
    def __init__(self, arguments: Namespace, warn: Callable[[str], None]) -> None:
        self._given, self._is_auto = parse_sources(arguments.catalog), AUTO in (arguments.catalog or ())
        super().__init__()
        self._arguments, self._warn = arguments, cache(warn)
        self._found = cache(self._find)

    def openshift_of(self, cluster: Cluster) -> str:
        """The release that it runs now, if that is known."""
        return str(self._arguments.openshift or cluster.openshift)

    def of(self, cluster: Cluster, packages: Iterable[str] = (), openshift: str = "") -> Catalogs:
        """With its operators' packages, and these."""
        own = (each.name for each in cluster.rendered.subscriptions)
        return self.load(self.sources(cluster, openshift), {*own, *packages})

    def required(self, cluster: Cluster, openshift: str = "") -> Catalogs:
        """The same, for a command that can say nothing without one."""
        if not self.sources(cluster, openshift):
            raise CliError(f"there is no catalog to look at. {_HOW_TO_GIVE}")
        return self.of(cluster, openshift=openshift)

    def templates(self, cluster: Cluster) -> dict[str, str]:
        """The sources, which may still have {openshift} in them."""
        return {**cluster.catalogs, **self._given, **self._found(cluster)}

    def sources(self, cluster: Cluster, openshift: str = "") -> dict[str, str]:
        """By the CatalogSource's name, for this release of OpenShift, or else for the cluster's own."""
        present, sources = self.openshift_of(cluster), self.templates(cluster)
        for name, image in self._found(cluster).items() if openshift not in ("", present) else ():
            sources[name] = re.sub(r":v\d+\.\d+$", f":v{OPENSHIFT}", image)
        for name, source in sources.items():
            if OPENSHIFT in source and not (openshift or present):
                raise CliError(
                    f"catalog {name} depends on the cluster's version of OpenShift. "
                    f"Give {self._arguments.openshift_flag}, or `openshift` in {CONFIG_NAME}."
                )
        return {name: each.replace(OPENSHIFT, openshift or present) for name, each in sources.items()}

    def _find(self, cluster: Cluster) -> dict[str, str]:
        """The image of each source that the values use, and that nothing else gives."""
        used = {
            (each.spec["source"], each.spec["sourceNamespace"]) for each in cluster.rendered.subscriptions
        }
        found, reader = {}, cache(self._connect)
        for name, namespace in sorted(used) if self._is_auto else ():
            if not name or name in cluster.catalogs or name in self._given:
                continue
            image = fields.text(cluster.rendered.catalogs.get((name, namespace)), "image")
            if not image and namespace and (live := reader(cluster)):
                image = self._image_in(live, name, namespace)
            if image := image or _WELL_KNOWN.get(name, ""):
                refuse_login(image, f"the image of catalog {name}")
                found[name] = f"docker://{image}"
            else:
                self._warn(f"--catalog auto finds no image for {name}. Give --catalog {name}=SOURCE.")
        return found

    def _connect(self, cluster: Cluster) -> Reader | None:
        """The current context says nothing of a cluster that the configuration names."""
        if cluster.is_named and not (cluster.context or self._arguments.context):
            return None
        try:
            return open_cluster(self._arguments, cluster.context)[0]
        except CliError:
            return None

    def _image_in(self, reader: Reader, name: str, namespace: str) -> str:
        try:
            return fields.text(reader.get_if_readable(CATALOG_SOURCES, namespace, name), "spec", "image")
        except CliError as error:
            self._warn(f"--catalog auto cannot ask the cluster: {error}")
            return ""
