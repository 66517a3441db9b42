"""The part of the catalogs that one namespace's resolution can reach."""

from __future__ import annotations

from collections.abc import Sequence

from operators_installer.cli.catalog.entries import Entry, Requirement
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.installed import Resident


class Outlook:
    """A requirement that these catalogs know nothing of is set aside: the cluster may have other catalogs."""

    def __init__(self, catalogs: Catalogs, residents: Sequence[Resident]) -> None:
        self._catalogs = catalogs
        self._pinned = {
            each.package
            for each in residents
            if each.pin and each.pin.manual and each.csv and each.csv.version
        }
        self._providers: dict[Requirement, set[str]] = {}
        self.entries: list[Entry] = []
        self.is_interlinked = False
        seen: set[str] = set()
        pending = {each.package for each in residents}
        pending |= self._required_by([each.csv for each in residents if each.csv])
        while pending:
            seen |= pending
            found = [
                each
                for name in sorted(pending)
                for package in catalogs.offering(name)
                for each in package.entries()
            ]
            self.entries += map(self.decidable, found)
            pending = self._required_by(found) - seen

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
        return {
            name
            for each in entry.requirements
            for leaf in each.leaves()
            for name in self._packages_with(leaf)
        }

    def _required_by(self, entries: list[Entry]) -> set[str]:
        names = {name for each in entries for name in self.packages_for(each)}
        self.is_interlinked |= bool(names)
        return names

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
        if leaf.kind != "cel" and leaf not in self._providers:
            packages = (package for each in self._catalogs.values() for package in each.packages.values())
            self._providers[leaf] = {
                each.name for each in packages if any(map(leaf.is_met_by, each.entries()))
            }
        return self._providers.get(leaf, set())
