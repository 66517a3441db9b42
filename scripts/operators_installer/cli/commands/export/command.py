"""`export`: values that pin what is installed, and that take nothing away from their release."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator

from operators_installer.cli.cluster.access import open_cluster
from operators_installer.cli.cluster.owners import is_from_the_chart, place_of
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.cluster.releases import HOW_TO_READ
from operators_installer.cli.commands.export.credentials import credential_warnings
from operators_installer.cli.commands.export.groups import export_groups
from operators_installer.cli.commands.export.operators import export_operators, waiting_neighbours
from operators_installer.cli.commands.export.preset import use_preset
from operators_installer.cli.commands.export.recorded import add_recorded
from operators_installer.cli.commands.export.scope import Scope, find_scope
from operators_installer.cli.commands.export.unrecorded import add_live_objects
from operators_installer.cli.terminal import warn
from operators_installer.cli.values.dumping import dump
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    reader, namespace = open_cluster(arguments)
    scope = find_scope(reader, namespace, arguments.release, warn)
    operators = export_operators(reader, namespace, scope, arguments.pin_automatic, warn)
    of_a_release = {place_of(raw) for raw in scope.groups if is_from_the_chart(raw)}
    export = Effective({}, operators, export_groups(scope.groups, of_a_release, warn), {})
    _add_the_releases(export, reader, scope)
    for warning in (*waiting_neighbours(scope, export.operators), *_credentials(export)):
        warn(warning)
    if not any(export):
        warn(f"there is nothing to export in {f'namespace {namespace}' if namespace else 'any namespace'}.")
    use_preset(export, {place for each in scope.recorded for place in each.values.operators})
    print(_as_yaml(export), end="")
    return 0


def _add_the_releases(export: Effective, reader: Reader, scope: Scope) -> None:
    for each in scope.recorded:
        add_recorded(export, each.values)
        export.release.update(each.values.release)
        if each.values_key:
            warn(
                f"Helm release {each.release} is of a parent chart. Put these values under its key "
                f"{each.values_key}, and keep its other values."
            )
    for owner in sorted(scope.unrecorded):
        unread = add_live_objects(export, reader, owner, scope.groups)
        more = f", nor {', '.join(unread)}" if unread else ""
        warn(
            f"cannot read the values of release {owner.name}{more}. Before you sync it with this file, copy "
            "from its values the Jobs' settings, `deleteCSVOnUninstall` and all else that is missing. "
            + (HOW_TO_READ if owner.namespace else "")
        )
    names = sorted(
        {*(each.release.name for each in scope.recorded), *(each.name for each in scope.unrecorded)}
    )
    if len(scope.recorded) + len(scope.unrecorded) > 1:
        warn(
            f"this file merges several uses of the chart ({', '.join(names)}), and their settings. "
            "For the values of one release, give --release."
        )


def _credentials(export: Effective) -> Iterator[str]:
    entries = {
        "Subscription": export.operators,
        "OperatorGroup": export.groups,
        "CatalogSource": export.catalogs,
    }
    for kind, found in entries.items():
        for (namespace, name), entry in found.items():
            yield from credential_warnings(f"{kind} {namespace}/{name}", entry)
    yield from credential_warnings("the release", export.release)


def _as_yaml(export: Effective) -> str:
    def listed(entries: dict[Key, Json]) -> object:
        # Through JSON, so that what entries share is written out, and gets no anchor.
        return json.loads(json.dumps(list(entries.values())))

    text = dump({"operators": listed(export.operators)})
    lists = {"operatorGroups": export.groups, "catalogSources": export.catalogs}
    rest = {**{key: listed(entries) for key, entries in lists.items() if entries}, **export.release}
    preset = dump({"preset": rest.pop("preset")}) if "preset" in rest else ""
    return preset + text + (dump(rest) if rest else "")
