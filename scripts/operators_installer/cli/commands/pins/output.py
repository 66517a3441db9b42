"""The result of `pins`: operators down, and clusters or releases across."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from operators_installer.cli import markdown
from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.repository.release import Release
from operators_installer.cli.terminal import one_line, table
from operators_installer.cli.values.chart import WantedSubscription
from operators_installer.cli.values.settings import wanted_pin
from operators_installer.kube.resources import Json
from operators_installer.olm.versions import version_in_name

_MAX_RELEASES_ACROSS = 6  # many teams have one for each operator, which would fill only a diagonal


class Row(NamedTuple):
    cluster: Cluster
    release: Release
    operator: WantedSubscription
    newest: Entry | None  # that one sync can reach, which may be the pin
    is_absent: bool = False

    @property
    def csv(self) -> str:
        return (
            str(self.operator.spec["startingCSV"]) if self.operator.is_pinned and not self.is_absent else ""
        )

    @property
    def version(self) -> str:
        """With its build, which tells two bundles of one version apart."""
        stated, in_name = wanted_pin(self.operator).version.removeprefix("v"), version_in_name(self.csv)
        if not self.csv or stated or not in_name:
            return stated if self.csv else ""
        return self.csv[self.csv.index(str(in_name)) :] if str(in_name) in self.csv else str(in_name)

    @property
    def cell(self) -> str:
        if not self.csv:
            return "(absent)" if self.is_absent else "(Automatic)"
        newer = (
            f" ({self.newest.full_version} in reach)" if self.newest and self.newest.name != self.csv else ""
        )
        return (self.version or self.csv) + ("?" if self.release.unknown else "") + newer


def pins_json(rows: Sequence[Row], omissions: Omissions) -> Json:
    return {
        "operators": [
            {
                "cluster": each.cluster.name or None,
                "release": each.release.name or None,
                "file": each.release.file,
                "namespace": each.operator.namespace,
                "name": each.operator.name,
                "state": "absent" if each.is_absent else "present",
                "approval": each.operator.spec["installPlanApproval"] or None,
                "source": each.operator.spec["source"] or None,
                "channel": each.operator.spec["channel"] or None,
                "pinned": each.csv or None,
                "version": each.version or None,
                "newest": each.newest.name if each.newest else None,
                "unknown": each.release.unknown,
            }
            for each in rows
        ],
        "skipped": omissions.as_json(),
    }


def pins_text(rows: Sequence[Row]) -> list[str]:
    if not rows:
        return ["The values have no operators."]
    columns, cells = _grid(rows)
    doubts = [one_line(f"? {each}") for each in _doubts(rows)]
    return [
        *table(["NAMESPACE", "NAME", *map(one_line, columns)], cells, ""),
        *([""] if doubts else []),
        *doubts,
    ]


def pins_markdown(rows: Sequence[Row], omissions: Omissions) -> list[str]:
    columns, cells = _grid(rows)
    return [
        *markdown.section("Pins", markdown.table(["Namespace", "Operator", *columns], cells) or ["None."]),
        *markdown.section("Unknown", markdown.bullets(_doubts(rows))),
        *omissions.as_markdown(),
    ][:-1]


def _grid(rows: Sequence[Row]) -> tuple[list[str], list[list[str]]]:
    clusters = list(dict.fromkeys(each.cluster for each in rows))
    if len(clusters) > _MAX_RELEASES_ACROSS and not clusters[0].is_named:
        ordered = sorted(rows, key=lambda each: (each.operator.name, each.operator.namespace))
        return ["PINNED", "RELEASE"], [
            [e.operator.namespace, e.operator.name, e.cell, e.cluster.name] for e in ordered
        ]
    cells: dict[tuple[str, str], dict[Cluster, str]] = defaultdict(dict)
    for each in rows:
        cells[each.operator.name, each.operator.namespace][each.cluster] = each.cell
    return [each.name or "PINNED" for each in clusters], [
        [namespace, name, *(found.get(each, "") for each in clusters)]
        for (name, namespace), found in sorted(cells.items())
    ]


def _doubts(rows: Sequence[Row]) -> list[str]:
    return list(
        dict.fromkeys(f"{each.release.title}: {doubt}" for each in rows for doubt in each.release.unknown)
    )
