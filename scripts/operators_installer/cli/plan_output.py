"""The result of `plan`, as text and as JSON."""

from __future__ import annotations

from collections import Counter

from operators_installer.cli.plan.verdict import Verdict
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json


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
