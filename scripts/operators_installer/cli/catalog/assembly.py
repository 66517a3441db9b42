"""Puts a package together from its documents, and refuses what opm would refuse to serve."""

from __future__ import annotations

from operators_installer.cli.catalog.bundles import read_bundle
from operators_installer.cli.catalog.entries import Entry, Unordered, chain_of
from operators_installer.cli.catalog.packages import FileChannel, Package
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.limits import SizeQuota
from operators_installer.kube.fields import field, objects, text
from operators_installer.kube.resources import Json

_PACKAGE, _CHANNEL, _BUNDLE = "olm.package", "olm.channel", "olm.bundle"


class Parts:
    """The documents of one package, which may lie in any order and in any files."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, str], str] = {}  # by schema and name
        self._default_channel = ""
        self._channels: dict[str, list[Json]] = {}
        self._bundles: dict[str, Entry] = {}
        self._deprecations: dict[tuple[str, str], str] = {}

    def add(self, blob: Json, file: str, quota: SizeQuota) -> None:
        schema, name = text(blob, "schema"), text(blob, "name")
        if schema in (_PACKAGE, _CHANNEL, _BUNDLE):
            if not name:
                raise CliError(f"{file}: an {schema} of package {text(blob, 'package')} has no `name`.")
            if (schema, name) in self._files:
                raise CliError(
                    f"{file}: the {schema} {name} is already in {self._files[schema, name]}. "
                    "Remove one, or if they are of two catalogs, name the folder of one."
                )
        self._files[schema, name] = file
        if schema == _PACKAGE:
            self._default_channel = text(blob, "defaultChannel")
        elif schema == _CHANNEL:
            self._channels[name] = objects(blob, "entries")
        elif schema == _BUNDLE:
            try:
                self._bundles[name] = read_bundle(blob, quota)
            except ValueError as error:
                raise CliError(f"{file}: {error}.") from None
        elif schema == "olm.deprecations":
            for each in objects(blob, "entries"):
                reference = text(each, "reference", "schema"), text(each, "reference", "name")
                self._deprecations[reference] = text(each, "message")

    def assemble(self, name: str, catalog: str) -> Package:
        if (_PACKAGE, name) not in self._files:
            raise CliError(
                f"{next(iter(self._files.values()))}: package {name} has no olm.package. "
                "Name a whole catalog, not a bundle or a part of one."
            )
        if self._default_channel not in self._channels:
            raise CliError(
                f"{self._files[_PACKAGE, name]}: the default channel of package {name}, "
                f"{self._default_channel!r}, has no olm.channel."
            )
        order = sorted(self._channels, key=lambda each: (each != self._default_channel, each))
        channels = {each: self._channel(each, name, catalog) for each in order}
        deprecation = self._deprecations.get((_PACKAGE, ""), "")
        return Package(name, catalog, self._default_channel, channels, deprecation)

    def _channel(self, name: str, package: str, catalog: str) -> FileChannel:
        file, entries = self._files[_CHANNEL, name], {}
        where = f"{file}: channel {name} of package {package}"
        for raw in self._channels[name]:
            csv_name, skips = text(raw, "name"), field(raw, "skips")
            if csv_name not in self._bundles or csv_name in entries:
                fault = "twice" if csv_name in entries else "but no olm.bundle has that name"
                raise CliError(f"{where} lists {csv_name!r} {fault}.")
            entries[csv_name] = self._bundles[csv_name]._replace(
                catalog=catalog,
                channel=name,
                in_default_channel=name == self._default_channel,
                replaces=text(raw, "replaces"),
                skips=tuple(map(str, skips)) if isinstance(skips, list) else (),
                skip_range=text(raw, "skipRange"),
                deprecation=self._deprecations.get((_BUNDLE, csv_name), ""),
            )
        if not entries:
            raise CliError(f"{where} has no entries.")
        oldest_first = sorted(entries.values(), key=lambda each: each.age)
        try:
            chain = chain_of(oldest_first)
        except Unordered as error:
            raise CliError(f"{file}: {error}.") from None
        deprecation = self._deprecations.get((_CHANNEL, name), "")
        return FileChannel(name, {each.name: each for each in oldest_first}, chain, deprecation)
