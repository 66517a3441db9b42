"""The result of `versions`, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.commands.versions.rows import Row
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json


def versions_json(package: str, installed: str, rows: list[Row]) -> Json:
    return {
        "package": package,
        "installed": installed or None,
        "versions": [
            {
                "catalog": row.catalog,
                "channel": row.channel,
                "defaultChannel": row.in_default_channel,
                "csv": row.csv,
                "version": row.version or None,
                "head": row.is_head,
                "skipped": row.is_skipped,
                "state": row.state or None,
                "route": row.stop.route if row.stop else [],
                "needs": row.stop.needs if row.stop else [],
                "deprecation": row.deprecation or None,
            }
            for row in rows
        ],
    }


def versions_text(installed: str, rows: list[Row]) -> list[str]:
    cells = [
        (
            row.catalog,
            row.channel + (" (default)" if row.in_default_channel else ""),
            row.csv,
            row.version,
            row.state,
            ", ".join(_notes(row)),
        )
        for row in rows
    ]
    lines = table(("CATALOG", "CHANNEL", "CSV", "VERSION", "STATE", "NOTES"), cells, "STATE")
    if installed and all(row.csv != installed for row in rows):
        lines += ["", one_line(f"{installed} is installed, and no channel has it.")]
    if any(row.state == "newer" for row in rows):
        lines += [
            "",
            "A cluster does not show which version replaces which. --catalog tells what can be reached.",
        ]
    return lines


def _notes(row: Row) -> Iterator[str]:
    if row.is_head:
        yield "head"
    if row.is_skipped:
        yield "only skipped"
    if row.stop and row.stop.hops > 1:
        yield f"{row.stop.hops} hops"
    if row.stop and row.stop.needs_hold:
        yield "needs holdAtPin"
    if row.deprecation:
        yield "deprecated"
