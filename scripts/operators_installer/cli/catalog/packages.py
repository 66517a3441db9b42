"""What is kept of the catalogs: a few packages, with their channels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.olm import model


class Channel(NamedTuple):
    name: str
    entries: Mapping[str, Entry]  # by CSV name, oldest first
    chain: list[Entry]  # all that OLM upgrades to, head first. The others can only be installed afresh.
    deprecation: str

    @property
    def head(self) -> Entry:
        return self.chain[0]


class Package(NamedTuple):
    name: str
    catalog: str
    default_channel: str
    channels: Mapping[str, Channel]  # the default one, then by name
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
