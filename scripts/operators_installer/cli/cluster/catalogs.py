"""PackageManifests for many Subscriptions, with one request for each catalog and not for each package."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from operators_installer.cli.cluster.reader import CATALOG_SOURCES, Forbidden, Reader, as_cli_error
from operators_installer.kube import fields
from operators_installer.kube.api import ApiError
from operators_installer.kube.resources import Json
from operators_installer.olm import parse
from operators_installer.olm.model import Catalog, CatalogKey, Snapshot, Subscription
from operators_installer.olm.packages import read_packages
from operators_installer.olm.resources import PACKAGES

_PATIENCE_SECONDS = 12


class _Source(NamedTuple):
    name: str
    namespace: str
    # Its own namespace always sees a catalog. All others see it only if it is global, so one speaks for all.
    seen_from_home: bool


def _source_of(subscription: Subscription) -> _Source:
    home = subscription.source_namespace
    return _Source(subscription.source, home, home == subscription.namespace)


class PackageManifests:
    """A catalog that cannot be read counts as empty, as it does for the Jobs, and gives a warning."""

    def __init__(
        self, reader: Reader, subscriptions: Iterable[Subscription], warn: Callable[[str], None]
    ) -> None:
        self._reader, self._warn = reader, warn
        self.forbidden: Forbidden | None = None
        users = defaultdict(list)
        for each in subscriptions:
            if each.source and each.source_namespace:
                users[_source_of(each)].append(each)
        self._packages = {source: self._read(source, found) for source, found in users.items()}

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        catalogs: dict[CatalogKey, Catalog] = {}
        for each in snapshot.subscriptions:
            packages = self._packages.get(_source_of(each), {})
            catalogs[each.catalog_key] = packages.get(each.package) or Catalog({}, "", tuple(packages))
        return snapshot._replace(catalogs=catalogs)

    def _read(self, source: _Source, users: list[Subscription]) -> dict[str, Catalog | None]:
        namespace, wanted = users[0].namespace, {each.package for each in users}
        api = self._reader.api(namespace).within(_PATIENCE_SECONDS)
        try:
            return read_packages(api.list, (source.name, source.namespace), wanted, parse.catalog)
        except ApiError as error:
            problem = as_cli_error(error, namespace)
            if isinstance(problem, Forbidden):
                self.forbidden = problem
            else:
                self._warn(f"catalog {source.namespace}/{source.name} is left unread: {error}.")
        return {}


def in_any_catalog(reader: Reader, namespace: str, package: str) -> tuple[list[Json], list[str]]:
    """Its PackageManifest from each catalog in sight. If there is none, the names of all packages."""

    def name_of(raw: Json) -> str:
        return fields.text(raw, "status", "packageName")

    api = reader.api(namespace).within(_PATIENCE_SECONDS)
    try:
        found = api.list(PACKAGES, dict, fieldSelector=f"metadata.name={package}").items
        found.sort(key=lambda raw: fields.text(raw, "status", "catalogSource"))
        return found, [] if found else api.list(PACKAGES, name_of).items
    except ApiError as error:
        raise as_cli_error(error, namespace) from error


def catalogs_with(reader: Reader, namespace: str, package: str) -> list[tuple[str, str]]:
    """The name and namespace of each CatalogSource in sight that has it, as far as that can be read."""
    manifests = reader.if_readable(PACKAGES, namespace, fieldSelector=f"metadata.name={package}") or []
    return [
        (fields.text(each, "status", "catalogSource"), fields.text(each, "status", "catalogSourceNamespace"))
        for each in manifests
        if fields.text(each, "status", "packageName") == package
        and fields.text(each, "status", "catalogSource")
    ]


def priorities_of(reader: Reader) -> dict[str, int]:
    """Of the cluster's CatalogSources, by name, if they can be listed."""
    sources = reader.if_readable(CATALOG_SOURCES, "") or []
    return {
        fields.text(each, "metadata", "name"): fields.number(each, "spec", "priority") for each in sources
    }
