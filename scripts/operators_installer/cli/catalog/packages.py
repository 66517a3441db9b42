"""What is kept of the catalogs: a few packages, with their channels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Chain, Entry
from operators_installer.olm import model
from operators_installer.olm.properties import Requirement

_OPENSHIFT_PRIORITIES = {
    "redhat-operators": -100,
    "certified-operators": -200,
    "redhat-marketplace": -300,
    "community-operators": -400,
}


class FileChannel(NamedTuple):
    name: str
    entries: Mapping[str, Entry]  # by CSV name, oldest first
    chain: Chain  # the entries that are not on it can be installed, but not upgraded to
    deprecation: str

    @property
    def head(self) -> Entry:
        return self.chain[0]


class Package(NamedTuple):
    name: str
    catalog: str
    default_channel: str
    channels: Mapping[str, FileChannel]  # the default one, then by name
    deprecation: str

    def entries(self) -> Iterator[Entry]:
        return (entry for channel in self.channels.values() for entry in channel.entries.values())

    def find(self, csv_name: str) -> Entry | None:
        """In the first channel that has it."""
        return next(
            (each.entries[csv_name] for each in self.channels.values() if csv_name in each.entries), None
        )

    def as_manifest(self) -> model.Catalog:
        """What the Jobs would read of it in a cluster."""
        channels = {}
        for name, channel in self.channels.items():
            notices = {
                "": channel.deprecation,
                **{key: each.deprecation for key, each in channel.entries.items()},
            }
            versions = {key: each.version for key, each in channel.entries.items()}
            deprecations = tuple(each for each in sorted(notices.items()) if each[1])
            channels[name] = model.Channel(channel.head.name, versions, True, deprecations)
        return model.Catalog(channels, self.default_channel, deprecation=self.deprecation)


class FileCatalog(NamedTuple):
    packages: Mapping[str, Package]  # those that were asked for, and all that they may depend on
    package_names: frozenset[str]  # of the whole catalog
    priority: int | None = None  # its CatalogSource's, if that is known


class Catalogs(dict[str, FileCatalog]):
    """By the CatalogSource's name."""

    def package(self, catalog: str | None, name: str) -> Package | None:
        return self[catalog].packages.get(name) if catalog and catalog in self else None

    def offering(self, name: str) -> list[Package]:
        return [each.packages[name] for each in self.values() if name in each.packages]

    def find(self, package: str, csv_name: str, catalog: str | None = None) -> Entry | None:
        """In any catalog, but in this one first."""
        packages = sorted(self.offering(package), key=lambda each: each.catalog != catalog)
        return next(filter(None, (each.find(csv_name) for each in packages)), None)

    def manifest(self, catalog: str, name: str) -> model.Catalog:
        package = self.package(catalog, name)
        if package:
            return package.as_manifest()
        return model.Catalog({}, other_packages=tuple(sorted(self[catalog].package_names)))

    def providing(self, requirement: Requirement) -> set[str]:
        """The packages in which some bundle has this API or label."""
        return self._providers.get(requirement.terms, set())

    def with_priorities(self, priorities: Mapping[str, int]) -> Catalogs:
        """OpenShift's own catalogs are known by their names."""
        known = {**_OPENSHIFT_PRIORITIES, **priorities}
        return Catalogs({name: each._replace(priority=known.get(name)) for name, each in self.items()})

    @cached_property
    def _providers(self) -> dict[tuple[str, ...], set[str]]:
        found = defaultdict(set)
        for package in (package for each in self.values() for package in each.packages.values()):
            for entry in package.entries():
                for terms in *entry.provides, *((label,) for label in entry.labels):
                    found[terms].add(package.name)
        return found
