"""The result of `readiness`: as text, as JSON and as Markdown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from operators_installer.cli import markdown
from operators_installer.cli.commands.readiness.journey import Readiness, Step
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.terminal import by_cluster, one_line, table
from operators_installer.kube.resources import Json

_HEADER = ("Namespace", "Name", "State", "Pinned", "Safe pin")


class Report(NamedTuple):
    cluster: str
    operators: list[Readiness]
    unknown: list[str]


def readiness_json(reports: Sequence[Report], target: str, omissions: Omissions) -> Json:
    return {
        "openshift": target,
        "operators": [
            {
                "cluster": report.cluster or None,
                "namespace": each.namespace,
                "name": each.name,
                "state": each.state,
                "pinned": each.pinned or None,
                "target": _safe_pin(each) or None,
                "message": each.message or None,
                "steps": list(map(_step_as_json, each.steps)),
                "warnings": list(each.warnings),
                "unknown": report.unknown,
            }
            for report in reports
            for each in report.operators
        ],
        "skipped": omissions.as_json(),
    }


def readiness_text(reports: Sequence[Report], target: str) -> list[str]:
    def text(report: Report) -> Iterator[str]:
        yield from table([each.upper() for each in _HEADER], list(map(_cells, report.operators)), "STATE")
        for each in report.operators:
            if details := list(_details(each)):
                yield from ("", f"{each.namespace}/{each.name}", *(f"  {one_line(line)}" for line in details))
        yield from ("", *(one_line(f"unknown: {each}") for each in report.unknown), _summary(report, target))

    return by_cluster((each.cluster, list(text(each))) for each in reports)


def readiness_markdown(reports: Sequence[Report], target: str, omissions: Omissions) -> list[str]:
    lines = []
    for report in reports:
        notes = [
            f"{each.namespace}/{each.name}: {line}" for each in report.operators for line in _details(each)
        ]
        routes = (step.route for each in report.operators for step in each.steps if step.route)
        images = {csv: image for route in routes for csv, image in route.images.items()}
        parts = (
            markdown.table(_HEADER, list(map(_cells, report.operators))),
            markdown.bullets([*notes, *(f"unknown: {each}" for each in report.unknown)]),
            markdown.table(("Bundle to install", "Image"), list(images.items())),
        )
        title = f"Readiness of {report.cluster}" if report.cluster else "Readiness"
        lines += markdown.section(title, markdown.paragraphs([_summary(report, target)], *parts))
    return [*lines, *omissions.as_markdown()][:-1]


def _safe_pin(operator: Readiness) -> str:
    return operator.steps[-1].csv if operator.state == "raise" else ""


def _cells(operator: Readiness) -> tuple[str, ...]:
    return (
        operator.namespace,
        operator.name,
        operator.state,
        operator.pinned or "(Automatic)",
        _safe_pin(operator),
    )


def _details(operator: Readiness) -> Iterator[str]:
    yield from filter(None, [operator.message])
    for step in operator.steps:
        when = f"on {step.openshift}" if step.openshift else "first"
        channel = f" in channel {step.channel}" if step.channel else ""
        needs = f", with `{'` and `'.join(step.needs)}` or `preset: recommended`" if step.needs else ""
        route = f": {step.route}" if step.route and step.route.hops else ""
        yield f"{when}, pin {step.csv}{channel}{needs}{route}"
    yield from (f"warning: {each}" for each in operator.warnings)


def _step_as_json(step: Step) -> Json:
    return {
        "openshift": step.openshift or None,
        "csv": step.csv,
        "channel": step.channel or None,
        "needs": step.needs,
        "route": [each.name for each in (step.route.start, *step.route.hops) if each] if step.route else [],
        "images": step.route.images if step.route else {},
    }


def _summary(report: Report, target: str) -> str:
    counts = Counter(each.state for each in report.operators)
    unknown = f", {counts['unknown']} unknown" if counts["unknown"] else ""
    known = f"{counts['fine']} fine, {counts['raise']} to raise, {counts['blocked']} blocked"
    return f"For OpenShift {target}: {known}{unknown}."
