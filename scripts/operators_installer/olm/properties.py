"""What a bundle or an installed CSV provides and requires, by its list of properties."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple, Protocol

from operators_installer.kube.fields import field, objects, text
from operators_installer.olm.versions import in_range, parse_version


class Gvk(NamedTuple):
    group: str
    version: str
    kind: str


class Provider(Protocol):
    """A catalog's bundle or an installed CSV."""

    @property
    def package(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def provides(self) -> frozenset[Gvk]: ...
    @property
    def labels(self) -> tuple[str, ...]: ...
    @property
    def requirements(self) -> list[Requirement]: ...


class Requirement(NamedTuple):
    """What some one bundle of the namespace must be."""

    kind: str  # package, api, label, cel, or all, any or not of `parts`
    terms: tuple[str, ...] = ()
    parts: tuple[Requirement, ...] = ()

    def is_met_by(self, entry: Provider) -> bool:
        if self.kind == "package":
            return entry.package == self.terms[0] and covers(self.terms[1], entry.version)
        if self.kind == "api":
            return self.terms in entry.provides
        if self.kind == "label":
            return self.terms[0] in entry.labels
        if self.kind == "cel":
            return False  # not evaluated here
        results = (each.is_met_by(entry) for each in self.parts)
        return {"all": all, "any": any}[self.kind](results) if self.kind != "not" else not any(results)

    def leaves(self) -> list[Requirement]:
        return [leaf for each in self.parts for leaf in each.leaves()] if self.parts else [self]

    def __str__(self) -> str:
        """In OLM's words, which follow "requires an operator"."""
        if self.kind == "package":
            return "with package: {} and with version in range: {}".format(*self.terms)
        if self.kind == "api":
            return "providing an API with group: {}, version: {}, kind: {}".format(*self.terms)
        if self.kind in ("label", "cel"):
            return f"with {'label' if self.kind == 'label' else 'constraint'}: {self.terms[0]}"
        joined = {"all": " and ", "any": " or ", "not": " and not "}[self.kind].join(map(str, self.parts))
        return f"not {joined}" if self.kind == "not" else joined


@lru_cache(maxsize=65536)
def covers(version_range: str, version: str) -> bool:
    parsed = parse_version(version)
    return bool(parsed and in_range(parsed, version_range))


def values_in(holder: object, kind: str) -> list[object]:
    """Of its `properties` of one type."""
    return [each.get("value") for each in objects(holder, "properties") if each.get("type") == kind]


def apis_in(holder: object) -> frozenset[Gvk]:
    return frozenset(map(_api, values_in(holder, "olm.gvk")))


def labels_in(holder: object) -> tuple[str, ...]:
    return tuple(text(each, "label") for each in values_in(holder, "olm.label"))


def package_ranges_in(holder: object) -> tuple[tuple[str, str], ...]:
    """Each package that it requires, with the range of versions."""
    return tuple(map(_package_range, values_in(holder, "olm.package.required")))


def other_requirements_in(holder: object) -> tuple[Requirement, ...]:
    return (
        *(Requirement("api", _api(each)) for each in values_in(holder, "olm.gvk.required")),
        *(Requirement("label", (text(each, "label"),)) for each in values_in(holder, "olm.label.required")),
        *map(_constraint, values_in(holder, "olm.constraint")),
    )


def _api(value: object) -> Gvk:
    return Gvk(text(value, "group"), text(value, "version"), text(value, "kind"))


def _package_range(value: object) -> tuple[str, str]:
    return text(value, "packageName"), text(value, "versionRange")


def _constraint(value: object) -> Requirement:
    if field(value, "package"):
        return Requirement("package", _package_range(field(value, "package")))
    if field(value, "gvk"):
        return Requirement("api", _api(field(value, "gvk")))
    for kind in "all", "any", "not":
        if parts := objects(value, kind, "constraints"):
            return Requirement(kind, parts=tuple(map(_constraint, parts)))
    return Requirement("cel", (text(value, "cel", "rule"),))
