"""An installed CSV in its two forms: as the Jobs read it, and as the resolver's entry."""

from __future__ import annotations

from operators_installer.cli.catalog.entries import EXISTING, Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.decision.namespace import Namespace
from operators_installer.kube.fields import embedded
from operators_installer.olm import parse
from operators_installer.olm.model import Csv
from operators_installer.olm.properties import apis_in
from operators_installer.olm.versions import version_in_name

_RUNNING = parse.csv({"status": {"phase": "Succeeded"}})


def as_installed(entry: Entry) -> Entry:
    return entry._replace(catalog=EXISTING, channel="", in_default_channel=False, is_forbidden=False)


def csv_named(
    catalogs: Catalogs, package: str, name: str, version: str = "", source: str | None = None
) -> Entry:
    """Catalogs drop old versions. Such a one is taken to provide the APIs of the nearest that is left."""
    known = catalogs.find(package, name, source)
    if known:
        return as_installed(known)
    csv = Entry(name, package, version or str(version_in_name(name) or ""))
    others = sorted(
        (each for found in catalogs.offering(package) for each in found.entries()), key=lambda each: each.age
    )
    nearest = next((each for each in others if each.semver >= csv.semver), others[-1] if others else csv)
    return csv._replace(provides=nearest.provides)


def entry_of(catalogs: Catalogs, namespace: Namespace, csv: Csv) -> Entry:
    """What the CSV itself says outranks a catalog."""
    entry = csv_named(catalogs, namespace.package_of(csv), csv.name, csv.version)
    provides = apis_in(embedded(csv.properties)) if csv.properties else entry.provides
    return entry._replace(requires=csv.requires, release=csv.release, provides=provides)


def running_csv(entry: Entry) -> Csv:
    return _RUNNING._replace(
        name=entry.name,
        package=entry.package,
        version=entry.version,
        release=entry.release,
        replaces=entry.replaces,
        requires=entry.requires,
        install_modes=entry.install_modes,
    )
