"""`versions`: a package's channels and CSVs, from the cluster or from catalogs."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from difflib import get_close_matches

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.catalog.sources import AUTO
from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.cluster.catalogs import in_any_catalog
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.commands.versions.output import versions_json, versions_text
from operators_installer.cli.commands.versions.rows import rows_of_manifest, rows_of_package
from operators_installer.cli.dry_run.installed import csv_named, entry_of
from operators_installer.cli.dry_run.old_values import pins_of
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.reading import read_repository
from operators_installer.cli.terminal import print_result, warn
from operators_installer.cli.values.chart import Rendered
from operators_installer.decision.namespace import Namespace as OlmNamespace
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    name = arguments.package
    values = _values(arguments)
    with ClusterCatalogs(arguments, warn) as store:
        catalogs = store.load(store.sources(values), [name])
    if catalogs:
        if not catalogs.offering(name):
            known = (package for each in catalogs.values() for package in each.package_names)
            raise _no_such_package(name, f"catalog {' or '.join(catalogs)}", known)
        installed = _installed(arguments, values.rendered, catalogs, None)
        rows = [row for each in catalogs.offering(name) for row in rows_of_package(each, installed)]
    else:
        cluster = open_cluster(arguments)
        manifests, installed = (
            _manifests(name, *cluster),
            _installed(arguments, values.rendered, catalogs, cluster),
        )
        rows = [row for each in manifests for row in rows_of_manifest(each, installed)]
    csv = installed.name if installed else ""
    # Only JSON spells out every route, which takes the square of a chain's length.
    as_json = versions_json(name, csv, rows) if arguments.output == "json" else {}
    print_result(arguments.output, as_json, versions_text(csv, rows))
    return 0


def _values(arguments: Namespace) -> Cluster:
    """Those of --from, or the repository's where they tell the catalogs. Otherwise none."""
    if not (arguments.old_values or arguments.cluster or AUTO in (arguments.catalog or ())):
        return Cluster("")
    clusters = read_repository(arguments, arguments.old_values, warn).chosen(
        arguments.cluster and [arguments.cluster]
    )
    having = (each for each in clusters if any(name == arguments.package for _, name in each.owners))
    return next(having, clusters[0])


def _manifests(name: str, reader: Reader, namespace: str) -> list[Json]:
    found, other_names = in_any_catalog(reader, namespace, name)
    if not found:
        raise _no_such_package(name, f"the catalogs that namespace {namespace} sees", other_names)
    return found


def _no_such_package(name: str, where: str, known: Iterable[str]) -> CliError:
    names = sorted(set(known))
    nearest = [each for each in names if name.lower() in each][:5] or get_close_matches(name, names)
    fix = f"Did you mean {' or '.join(nearest)}?" if nearest else "Check the name and the catalog."
    return CliError(f"there is no package {name} in {where}. {fix}")


def _installed(
    arguments: Namespace, values: Rendered, catalogs: Catalogs, cluster: tuple[Reader, str] | None
) -> Entry | None:
    if arguments.installed:
        entry = csv_named(catalogs, arguments.package, arguments.installed)
        if not entry.version:
            raise CliError(f"--installed {entry.name}: give a CSV's whole name, which this command lists.")
        return entry
    if arguments.old_values or arguments.cluster:
        return _pinned(arguments, values, catalogs)
    try:
        reader, namespace = cluster or open_cluster(arguments)
        contents = OlmNamespace(reader.contents(namespace).snapshot())
    except CliError as error:
        warn(f"nothing is marked as installed: {error} Or give --installed or --from.")
        return None
    csvs = (each for each in contents.csvs_of(arguments.package) if not each.deleting)
    return next((entry_of(catalogs, contents, each) for each in csvs), None)


def _pinned(arguments: Namespace, values: Rendered, catalogs: Catalogs) -> Entry | None:
    name = arguments.package
    pins = {
        namespace: pin
        for namespace, found in pins_of(values).items()
        for pin in found
        if pin.subscription == name and pin.manual
    }
    if not pins:
        warn(f"the values do not pin {name}.")
        return None
    if arguments.namespace not in pins and len({each.csv for each in pins.values()}) > 1:
        raise CliError(f"the values pin {name} in namespaces {', '.join(pins)}. Choose one with -n.")
    pin = pins.get(arguments.namespace) or next(iter(pins.values()))
    return csv_named(catalogs, name, pin.csv, pin.version, pin.source)
