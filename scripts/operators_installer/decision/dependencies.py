"""Which installed operators need which, by package, API or constraint."""

from __future__ import annotations

import re
from typing import NamedTuple

from operators_installer.decision.namespace import Namespace
from operators_installer.kube.fields import embedded
from operators_installer.olm.model import Csv
from operators_installer.olm.properties import (
    Gvk,
    Provider,
    Requirement,
    apis_in,
    labels_in,
    other_requirements_in,
)


class _Installed(NamedTuple):
    package: str
    version: str
    provides: frozenset[Gvk]
    labels: tuple[str, ...]
    requirements: list[Requirement]


def as_provider(csv: Csv) -> Provider:
    listed = embedded(csv.properties)
    requirements = [*(Requirement("package", each) for each in csv.requires), *other_requirements_in(listed)]
    return _Installed(csv.package, csv.version, apis_in(listed), labels_in(listed), requirements)


def concerns(requirement: Requirement, csv: Provider) -> bool:
    """True if it names the CSV's package, API or label. A rule in CEL is only searched for those."""
    if requirement.parts:
        return any(concerns(each, csv) for each in requirement.parts)
    if requirement.kind == "cel":
        words = {csv.package, *csv.labels, *(api.kind for api in csv.provides)}
        return not words.isdisjoint(re.findall(r"""["']([^"'\s]+)["']""", requirement.terms[0]))
    return (
        requirement.terms[0] == csv.package if requirement.kind == "package" else requirement.is_met_by(csv)
    )


def dependencies_of(namespace: Namespace, csv: Csv) -> list[Csv]:
    """The newest CSV of each package that it requires, also by way of others."""
    found = [csv]
    for dependent in found:
        for requirement in as_provider(dependent).requirements:
            packages = (each.package for each in namespace.csvs if concerns(requirement, as_provider(each)))
            newest = (each for package in packages for each in namespace.csvs_of(package)[:1])
            found.extend(each for each in newest if each not in found)
    return found[1:]
