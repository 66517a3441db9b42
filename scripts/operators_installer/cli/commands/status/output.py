"""The result of `status`, as text and as JSON."""

from __future__ import annotations

from collections import defaultdict

from operators_installer.cli.commands.status.rows import Status, StatusRow
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json


def status_json(status: Status) -> Json:
    return {
        "subscriptions": [
            {
                "namespace": row.subscription.namespace,
                "name": row.subscription.name,
                "package": row.subscription.package,
                "channel": row.subscription.channel or None,
                "approval": row.approval,
                "pinned": row.pinned or None,
                "installed": row.installed or None,
                "newest": row.newest or None,
                "newerChannels": [each._asdict() for each in row.newer_channels],
                "guard": row.guard or None,
                **row.health._asdict(),
                "drifted": row.drifted,
                "warnings": [each._asdict() for each in row.warnings],
            }
            for row in status.rows
        ],
        "csvsWithoutSubscription": [
            {
                "namespace": each.namespace,
                "name": each.csv,
                "package": each.package or None,
                **each.health._asdict(),
            }
            for each in status.orphans
        ],
    }


def status_text(status: Status, namespace: str) -> list[str]:
    rows, orphans = status
    if not (rows or orphans):
        return [f"No Subscriptions in namespace {namespace}. Try -A." if namespace else "No Subscriptions."]
    header = ("NAMESPACE", "NAME", "PINNED", "INSTALLED", "NEWEST", "STATE", "REASON")
    cells = [
        (
            row.subscription.namespace,
            row.subscription.name,
            row.pinned or f"({row.approval})",
            row.installed,
            row.newest,
            row.health.state,
            row.health.reason,
        )
        for row in rows
    ]
    cells += ((each.namespace, "", "", each.csv, "", *each.health[:2]) for each in orphans)
    first = 1 if namespace else 0
    lines = table(header[first:], [each[first:] for each in cells], "STATE")
    # What stops a namespace or a shared Job is said once, for all that it concerns.
    concerned = defaultdict(list)
    for row in rows:
        notes = [row.health.message] if row.health.state not in ("Ready", "Unknown") else []
        notes += (f"warning: {each.reason}: {each.message}" for each in row.warnings)
        for note in (*notes, *_newer_channels(row)):
            concerned[note].append(f"{row.subscription.namespace}/{row.subscription.name}")
    for each in orphans:
        concerned[each.health.message].append(each.namespace)
    for note, operators in concerned.items():
        lines += ["", one_line(f"{', '.join(operators)}: {note}")]
    return lines


def _newer_channels(row: StatusRow) -> list[str]:
    heads = ", ".join(f"{each.csv} in {each.channel}" for each in row.newer_channels)
    return [f"newer in other channels: {heads}"] if heads else []
