"""The result of `status`, as text and as JSON."""

from __future__ import annotations

from collections import defaultdict

from operators_installer.cli.status.rows import Row
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json


def status_json(rows: list[Row]) -> Json:
    return {
        "subscriptions": [
            {
                "namespace": row.subscription.namespace,
                "name": row.subscription.name,
                "package": row.subscription.package,
                "channel": row.subscription.channel or None,
                "approval": _approval(row),
                "pinned": row.pinned or None,
                "installed": row.installed or None,
                "newest": row.newest or None,
                "guard": row.guard or None,
                **row.standing._asdict(),
                "warnings": [each._asdict() for each in row.warnings],
            }
            for row in rows
        ]
    }


def status_text(rows: list[Row], namespace: str) -> list[str]:
    if not rows:
        return [f"No Subscriptions in namespace {namespace}. Try -A." if namespace else "No Subscriptions."]
    header = ("NAMESPACE", "NAME", "PINNED", "INSTALLED", "NEWEST", "STATE", "REASON")
    cells = [
        (
            row.subscription.namespace,
            row.subscription.name,
            row.pinned or f"({_approval(row)})",
            row.installed,
            row.newest,
            row.standing.state,
            row.standing.reason,
        )
        for row in rows
    ]
    first = 1 if namespace else 0
    lines = table(header[first:], [each[first:] for each in cells], "STATE")
    # What stops a namespace or a shared Job is said once, for all that it concerns.
    concerned = defaultdict(list)
    for row in rows:
        notes = [row.standing.message] if row.standing.state not in ("Ready", "Unknown") else []
        notes += (f"warning: {each.reason}: {each.message}" for each in row.warnings)
        for note in notes:
            concerned[note].append(f"{row.subscription.namespace}/{row.subscription.name}")
    for note, operators in concerned.items():
        lines += ["", one_line(f"{', '.join(operators)}: {note}")]
    return lines


def _approval(row: Row) -> str:
    return "Manual" if row.subscription.manual else "Automatic"
