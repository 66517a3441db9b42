"""Reads a catalog's PackageManifests, for the Jobs and the command line."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from operators_installer.kube.fields import text
from operators_installer.kube.resources import Json
from operators_installer.olm.resources import PACKAGES

T = TypeVar("T")


def read_packages(
    api_list: Callable[..., Any],
    source: tuple[str, str],
    wanted: Collection[str],
    convert: Callable[[Json], T],
) -> dict[str, T | None]:
    """From the CatalogSource (name, namespace). The packages that are not wanted come as None."""

    def named(raw: Json) -> tuple[str, T | None]:
        name = text(raw, "status", "packageName")
        return name, convert(raw) if name in wanted else None

    labels = "catalog={},catalog-namespace={}".format(*source)
    if len(wanted) == 1:
        (name,) = wanted
        found = dict(
            api_list(PACKAGES, named, labelSelector=labels, fieldSelector=f"metadata.name={name}").items
        )
        if name in found:
            return found
    return dict(api_list(PACKAGES, named, labelSelector=labels).items)
