"""CatalogSources that the sync itself creates or changes. What the cluster says of them is out of date."""

from __future__ import annotations

from operators_installer.cli.cluster.reader import CATALOG_SOURCES, Reader
from operators_installer.cli.commands.plan.changes import describe_catalog_change
from operators_installer.cli.values.chart import Rendered
from operators_installer.kube.api import ApiError


def pending_catalogs(reader: Reader, rendered: Rendered) -> dict[tuple[str, str], str]:
    """Each one's change, by its name and namespace. That is empty if it is not known."""
    pending = {}
    for (name, namespace), wanted in rendered.catalogs.items():
        try:
            present = reader.api(namespace).get(CATALOG_SOURCES, name).get("spec") or {}
        except ApiError as error:
            if error.status != 404:
                pending[name, namespace] = ""
                continue
            present = None
        if change := describe_catalog_change(name, wanted, present):
            pending[name, namespace] = change
    return pending
