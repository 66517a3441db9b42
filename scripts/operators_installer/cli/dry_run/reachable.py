"""The part of the catalogs that one namespace's resolution can reach."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.resolver import Bundles
from operators_installer.olm.properties import Requirement


class Reachable:
    """A requirement that these catalogs know nothing of is set aside: the cluster may have other catalogs."""

    def __init__(
        self, catalogs: Catalogs, packages: Iterable[str], csvs: Iterable[Entry], pinned: Collection[str]
    ) -> None:
        """The versions of the `pinned` packages are known, with or without their catalog."""
        self._catalogs, self._pinned = catalogs, pinned
        self.entries: list[Entry] = []
        self.packages: set[str] = set()
        required = self._required_by(csvs)
        pending = {*packages, *required}
        while pending:
            self.packages |= pending
            offering = (package for name in sorted(pending) for package in catalogs.offering(name))
            found = [each for package in offering for each in package.entries()]
            self.entries += map(self.decidable, found)
            required |= self._required_by(found)
            pending = required - self.packages
        self.has_dependencies = bool(required)
        versions = {(each.package, each.semver): each.name for each in self.entries}
        self.has_twins = any(versions[each.package, each.semver] != each.name for each in self.entries)
        priorities = {(name, ""): each.priority or 0 for name, each in catalogs.items()}
        self.bundles = Bundles(self.entries, priorities)

    def undecidable(self, entry: Entry) -> list[Requirement]:
        return [each for each in entry.requirements if not self._can_decide(each)]

    def decidable(self, entry: Entry) -> Entry:
        aside = self.undecidable(entry)
        if not aside:
            return entry
        return entry._replace(
            requires=tuple(each for each in entry.requires if Requirement("package", each) not in aside),
            other_requirements=tuple(each for each in entry.other_requirements if each not in aside),
        )

    def packages_for(self, entry: Entry) -> set[str]:
        """Those that may meet one of its requirements."""
        return self._required_by([entry])

    def _required_by(self, entries: Iterable[Entry]) -> set[str]:
        requirements = {each for entry in entries for each in entry.requirements}
        return {name for each in requirements for leaf in each.leaves() for name in self._packages_with(leaf)}

    def _can_decide(self, requirement: Requirement) -> bool:
        leaves = requirement.leaves()
        if any(each.kind == "cel" for each in leaves):
            return False
        known = [bool(self._packages_with(each)) for each in leaves]
        return all(known) if requirement.kind == "any" else any(known)

    def _packages_with(self, leaf: Requirement) -> set[str]:
        if leaf.kind == "package":
            name = leaf.terms[0]
            return {name} if name in self._pinned or self._catalogs.offering(name) else set()
        return set() if leaf.kind == "cel" else self._catalogs.providing(leaf)
