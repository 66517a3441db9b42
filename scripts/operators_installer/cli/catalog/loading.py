"""Reads catalogs of any size, and keeps only the packages in use and those that they may depend on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from operators_installer.cli.catalog.assembly import Parts
from operators_installer.cli.catalog.bundles import read_bundle
from operators_installer.cli.catalog.documents import Documents
from operators_installer.cli.catalog.packages import Catalogs, FileCatalog, Package
from operators_installer.cli.catalog.sources import MAX_BYTES, advice_on_stray_file, files_of, parse_sources
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import show_progress
from operators_installer.cli.values.limits import SizeQuota
from operators_installer.olm.properties import Requirement


def load_catalogs(options: list[str] | None, packages: Iterable[str] | None) -> Catalogs:
    """`options` are the values of `--catalog`. With None for `packages`, every package is kept."""
    with TemporaryDirectory(prefix="operators-installer-") as scratch, _reading():
        readers = {
            name: _Reader(name, source, Path(scratch)) for name, source in parse_sources(options).items()
        }
        everything = {name for each in readers.values() for name in each.package_names}
        wanted = everything if packages is None else set(packages)
        seen: set[Requirement] = set()
        while loaded := [package for each in readers.values() for package in each.load(wanted)]:
            requirements = (
                each for package in loaded for entry in package.entries() for each in entry.requirements
            )
            new = {leaf for each in requirements for leaf in each.leaves()} - seen
            seen |= new
            wanted = {each.terms[0] for each in new if each.kind == "package"}
            nameless = [each for each in new if each.kind in ("api", "label")]
            wanted.update(name for each in readers.values() if nameless for name in each.providers(nameless))
        return Catalogs(
            {name: FileCatalog(each.packages, each.package_names) for name, each in readers.items()}
        )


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
        self._name, self._quota = name, SizeQuota()
        self._files = [Documents(each) for each in files_of(name, source, scratch)]
        self._scan(source)
        self.packages: dict[str, Package] = {}
        self.package_names = frozenset(package for each in self._files for package in each.packages)
        if not self.package_names:
            raise CliError(
                f"{source}: it holds no package, so it is no file-based catalog. "
                "If it is a template, name what `opm alpha render-template` makes of it."
            )

    def load(self, names: set[str]) -> list[Package]:
        """Those of them that it has, and had not loaded yet."""
        missing = names - self.packages.keys()
        parts: dict[str, Parts] = defaultdict(Parts)
        for file in self._files:
            for package, blob in file.find(missing):
                parts[package].add(blob, file.file.label, self._quota)
        loaded = [each.assemble(name, self._name) for name, each in sorted(parts.items())]
        self.packages.update((each.name, each) for each in loaded)
        return loaded

    def providers(self, requirements: list[Requirement]) -> set[str]:
        """The packages, not loaded yet, that have a bundle with one of these APIs or labels."""
        others, found = set(self.package_names - self.packages.keys()), set()
        for file in self._files:
            for package, blob in file.find(others, [each.terms for each in requirements]):
                try:
                    bundle = read_bundle(blob, self._quota) if blob["schema"] == "olm.bundle" else None
                except ValueError as error:
                    raise CliError(f"{file.file.label}: {error}.") from None
                if bundle and any(each.is_met_by(bundle) for each in requirements):
                    found.add(package)
                    others.discard(package)  # which spares parsing the rest of it
        return found

    def _scan(self, source: str) -> None:
        total = sum(each.file.path.stat().st_size for each in self._files)
        if total > MAX_BYTES:
            raise CliError(f"{source} is over {MAX_BYTES // 10**9} GB. Name only the catalog's own files.")
        done, shown = 0, -1
        for documents in self._files:
            try:
                for length in documents.scan(self._quota):
                    done += length
                    if (percent := 100 * done // max(total, 1)) != shown:
                        show_progress(f"Reading catalog {self._name}: {percent}% of {total / 1e6:.0f} MB")
                        shown = percent
            except CliError as error:
                raise CliError(f"{error}{advice_on_stray_file(documents.file, source)}") from None
