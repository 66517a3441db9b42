"""CatalogSources and what they serve, built from the same descriptions as the local cluster's."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from operators_installer.cli.catalog.entries import Entry
from tests.cluster.catalogs.builder import write_catalog
from tests.cluster.catalogs.packages import describe_packages
from tests.cluster.catalogs.reader import embedded_manifests, property_values
from tests.model.kube.patches import merged
from tests.model.kube.store import SOURCES, annotations_of, key_of, name_of

GLOBAL_NAMESPACE = "olm"
PROPERTIES = "operatorframework.io/properties"
HIDDEN = "operators-installer/hidden-properties"


@dataclass
class Catalog:
    name: str
    namespace: str
    entries: list[Entry]
    bundles: dict[str, dict]  # by the CSV's name
    packages: list[dict]
    reachable: bool = True
    has_package_manifests: bool = True

    def manifest(self, entry):
        """The CSV that a plan creates for this entry."""
        bundle = self.bundles[entry.name]
        properties = [each for each in bundle["properties"] if each["type"] != "olm.bundle.object"]
        additions = {
            "metadata": {"annotations": {PROPERTIES: json.dumps({"properties": properties})}},
            "spec": {"replaces": entry.replaces or None},
        }
        return merged(embedded_manifests(bundle)[0], additions)

    def config_maps(self, entry):
        """Of a bundle's other objects, the model knows only these."""
        return [each for each in embedded_manifests(self.bundles[entry.name]) if each["kind"] == "ConfigMap"]


class Catalogs:
    def __init__(self, store):
        self._store, self._served = store, {}

    def publish(self, namespace, name, packages):
        """New content for an existing CatalogSource leaves no trace on it, as when its image is polled."""
        blobs = _blobs(packages)
        bundles = {blob["name"]: blob for blob in blobs if blob["schema"] == "olm.bundle"}
        entries = list(_entries(blobs, bundles, name, namespace))
        self._served[namespace, name] = Catalog(name, namespace, entries, bundles, describe_packages(blobs))
        if not self._store.find(SOURCES, namespace, name):
            self._store.create(SOURCES, {"metadata": {"namespace": namespace, "name": name}})

    def get(self, name, namespace):
        return self._served[namespace, name]

    def sources_in_sight(self, namespace):
        return [*self._store.list(SOURCES, namespace), *self._store.list(SOURCES, GLOBAL_NAMESPACE)]

    def in_sight(self, namespace):
        return [self._served[key_of(source)] for source in self.sources_in_sight(namespace)]

    def package_manifests(self, namespace):
        return [
            {
                "metadata": {
                    "name": package["packageName"],
                    "labels": {"catalog": catalog.name, "catalog-namespace": catalog.namespace},
                },
                "status": {
                    "catalogSource": catalog.name,
                    "catalogSourceNamespace": catalog.namespace,
                    **package,
                },
            }
            for catalog in self.in_sight(namespace)
            if catalog.reachable and catalog.has_package_manifests
            for package in catalog.packages
        ]


def entry_of(csv):
    """What a CSV is, hidden or not. A guard has no package."""
    return _as_entry(csv, annotations_of(csv).get(HIDDEN) or annotations_of(csv)[PROPERTIES])


def as_resolved(csv):
    """A CSV as the resolver sees it."""
    entry = _as_entry(csv, annotations_of(csv)[PROPERTIES])
    return entry._replace(version=entry.version or entry_of(csv).version)


def _as_entry(csv, properties):
    namespace = csv["metadata"].get("namespace", "")
    return _entry(name_of(csv), json.loads(properties))._replace(catalog_namespace=namespace)


def _entry(name, holder):
    package = next(iter(property_values(holder, "olm.package")), {})
    required = property_values(holder, "olm.package.required")
    requires = tuple((each["packageName"], each["versionRange"]) for each in required)
    identity = package.get("packageName", ""), package.get("version", "")
    return Entry(name, *identity, requires, release=package.get("release", ""))


def _blobs(packages):
    with TemporaryDirectory() as folder:
        files = sorted(write_catalog(Path(folder), packages).iterdir())
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def _entries(blobs, bundles, catalog, namespace):
    defaults = {blob["name"]: blob["defaultChannel"] for blob in blobs if blob["schema"] == "olm.package"}
    for channel in (blob for blob in blobs if blob["schema"] == "olm.channel"):
        for entry in channel["entries"]:
            yield _entry(entry["name"], bundles[entry["name"]])._replace(
                catalog=catalog,
                catalog_namespace=namespace,
                channel=channel["name"],
                in_default_channel=channel["name"] == defaults[channel["package"]],
                replaces=entry.get("replaces", ""),
                skips=tuple(entry.get("skips", ())),
                skip_range=entry.get("skipRange", ""),
            )
