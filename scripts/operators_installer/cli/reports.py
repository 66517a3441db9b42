"""The results of `status` and `plan`, as text and as JSON."""

from __future__ import annotations

from collections import Counter, defaultdict

from operators_installer.cli.status import Row
from operators_installer.cli.terminal import one_line, table
from operators_installer.cli.verdict import Verdict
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


def plan_json(verdicts: list[Verdict]) -> Json:
    return {
        "operators": [
            {key: None if value == "" else value for key, value in each._asdict().items()}
            for each in verdicts
        ]
    }


def plan_text(verdicts: list[Verdict]) -> list[str]:
    if not verdicts:
        return ["The values have no operators."]
    header = ("NAMESPACE", "NAME", "ACTION", "INSTALLED", "TARGET", "REASON")
    cells = [(v.namespace, v.name, v.action, v.installed, v.target, v.reason) for v in verdicts]
    lines = table(header, cells, "ACTION")
    for verdict in verdicts:
        details = [
            *([f"refused: {verdict.message}"] if verdict.message else []),
            *(f"change: {each}" for each in verdict.changes),
            *(f"warning: {each}" for each in verdict.warnings),
            *(f"unknown until OLM resolves: {each}" for each in verdict.unknown),
        ]
        if details:
            lines += ["", f"{verdict.namespace}/{verdict.name}", *(f"  {one_line(each)}" for each in details)]
    counts = Counter(each.action for each in verdicts)
    unchanged, refused = counts["nothing"], counts["refused"]
    changed = len(verdicts) - unchanged - refused
    return [*lines, "", f"{changed} to change, {unchanged} unchanged, {refused} refused."]


def _approval(row: Row) -> str:
    return "Manual" if row.subscription.manual else "Automatic"
