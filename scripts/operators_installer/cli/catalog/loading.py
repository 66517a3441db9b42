"""Reads catalogs of any size, and keeps only the packages in use and those that they may depend on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TypeVar

from operators_installer.cli.catalog.assembly import Parts
from operators_installer.cli.catalog.bundles import read_bundle
from operators_installer.cli.catalog.documents import Documents
from operators_installer.cli.catalog.packages import Catalogs, FileCatalog, Package
from operators_installer.cli.catalog.sources import MAX_BYTES, advice_on_stray_file, files_of, parse_sources
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import ProgressBar, show_progress
from operators_installer.cli.values.limits import SizeQuota
from operators_installer.olm.properties import Requirement

_Store = TypeVar("_Store", bound="CatalogStore")


class CatalogStore:
    """Reads each source once, however many clusters use it. It must be closed."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="operators-installer-")
        self._readers: dict[str, _Reader | CliError] = {}

    def __enter__(self: _Store) -> _Store:
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def load(self, sources: Mapping[str, str], packages: Iterable[str] | None) -> Catalogs:
        """`sources` are by the CatalogSource's name. With None for `packages`, every package is kept."""
        with _reading():
            readers = {name: self._reader(name, source) for name, source in sources.items()}
            catalogs: dict[str, dict[str, Package]] = {name: {} for name in readers}
            everything = (name for each in readers.values() for name in each.package_names)
            wanted, seen = set(everything if packages is None else packages), set[Requirement]()
            while loaded := [
                package
                for name, reader in readers.items()
                for package in reader.load(name, wanted - catalogs[name].keys())
            ]:
                for package in loaded:
                    catalogs[package.catalog][package.name] = package
                entries = (entry for package in loaded for entry in package.entries())
                new = {
                    leaf for entry in entries for each in entry.requirements for leaf in each.leaves()
                } - seen
                seen |= new
                wanted = {each.terms[0] for each in new if each.kind == "package"}
                nameless = {each for each in new if each.kind in ("api", "label")}
                wanted.update(name for each in readers.values() for name in each.providers(nameless))
        return Catalogs(
            {name: FileCatalog(catalogs[name], each.package_names) for name, each in readers.items()}
        )

    def _reader(self, name: str, source: str) -> _Reader:
        if source not in self._readers:
            try:
                self._readers[source] = _Reader(name, source, Path(mkdtemp(dir=self._scratch.name)))
            except CliError as error:
                self._readers[source] = error
        found = self._readers[source]
        if isinstance(found, CliError):
            raise found
        return found


def load_catalogs(options: list[str] | None, packages: Iterable[str] | None) -> Catalogs:
    """`options` are the values of `--catalog`."""
    with CatalogStore() as store:
        return store.load(parse_sources(options), packages)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CliError(f"{error.filename or 'a catalog'} cannot be read: {error.strerror}.") from None
    finally:
        show_progress("")


class _Reader:
    def __init__(self, name: str, source: str, scratch: Path) -> None:
        self._quota = SizeQuota()
        self._files = [Documents(each) for each in files_of(name, source, scratch)]
        self._scan(name, source)
        self._packages: dict[tuple[str, str], Package] = {}  # by the catalog's name, and their own
        self._providers: dict[Requirement, set[str]] = {}
        self.package_names = frozenset(package for each in self._files for package in each.packages)
        if not self.package_names:
            raise CliError(
                f"{source}: it holds no package, so it is no file-based catalog. "
                "If it is a template, name what `opm alpha render-template` makes of it."
            )

    def load(self, catalog: str, names: set[str]) -> list[Package]:
        """Those of them that it has."""
        missing = {each for each in names & self.package_names if (catalog, each) not in self._packages}
        parts: dict[str, Parts] = defaultdict(Parts)
        for file in self._files:
            for package, blob in file.find(missing):
                parts[package].add(blob, file.file.label, self._quota)
        self._packages.update(((catalog, name), each.assemble(name, catalog)) for name, each in parts.items())
        return [self._packages[catalog, each] for each in sorted(names & self.package_names)]

    def providers(self, requirements: set[Requirement]) -> set[str]:
        """The packages that have a bundle with one of these APIs or labels."""
        found: dict[Requirement, set[str]] = {each: set() for each in requirements - self._providers.keys()}
        for file in self._files if found else ():
            for package, blob in file.find(self.package_names, partial(_lacked_by, found)):
                try:
                    bundle = read_bundle(blob, self._quota) if blob["schema"] == "olm.bundle" else None
                except ValueError as error:
                    raise CliError(f"{file.file.label}: {error}.") from None
                for requirement, packages in found.items():
                    if bundle and requirement.is_met_by(bundle):
                        packages.add(package)
        self._providers.update(found)
        return {name for each in requirements for name in self._providers[each]}

    def _scan(self, name: str, source: str) -> None:
        total = sum(each.file.path.stat().st_size for each in self._files)
        if total > MAX_BYTES:
            raise CliError(f"{source} is over {MAX_BYTES // 10**9} GB. Name only the catalog's own files.")
        progress = ProgressBar(f"Reading catalog {name}", total)
        for documents in self._files:
            try:
                for length in documents.scan(self._quota):
                    progress.advance(length)
            except CliError as error:
                raise CliError(f"{error}{advice_on_stray_file(documents.file, source)}") from None


def _lacked_by(providers: Mapping[Requirement, set[str]], package: str) -> list[tuple[str, ...]]:
    """The words of each requirement that this package is not yet known to meet."""
    return [each.terms for each, packages in providers.items() if package not in packages]
