"""The result of `plan`, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.plan.verdict import Verdict
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json


def plan_json(verdicts: list[Verdict]) -> Json:
    return {"operators": list(map(_as_json, verdicts))}


def _as_json(verdict: Verdict) -> Json:
    route = verdict.route
    return {
        **{key: None if value == "" else value for key, value in verdict._asdict().items()},
        "route": _bundles([*filter(None, [route.start]), *route.hops]) if route else None,
        "afresh": bool(route and route.is_afresh),
        "dependencies": _bundles(route.dependencies if route else ()),
    }


def _bundles(entries: Iterable[Entry]) -> list[Json]:
    return [{"package": each.package, "csv": each.name, "version": each.full_version} for each in entries]


def plan_text(verdicts: list[Verdict], has_cluster: bool) -> list[str]:
    if not verdicts:
        return ["The values have no operators."]
    header = ("NAMESPACE", "NAME", "ACTION", "INSTALLED", "TARGET", "REASON")
    cells = [(v.namespace, v.name, v.action, v.installed, v.target, v.reason) for v in verdicts]
    lines = table(header, cells, "ACTION")
    unknown = "unknown until OLM resolves" if has_cluster else "unknown"
    for verdict in verdicts:
        details = [
            *([f"refused: {verdict.message}"] if verdict.message else []),
            *_route_lines(verdict),
            *(f"change: {each}" for each in verdict.changes),
            *(f"warning: {each}" for each in verdict.warnings),
            *(f"{unknown}: {each}" for each in verdict.unknown),
        ]
        if details:
            lines += ["", f"{verdict.namespace}/{verdict.name}", *(f"  {one_line(each)}" for each in details)]
    counts = Counter(each.action for each in verdicts)
    unchanged, refused = counts["nothing"], counts["refused"]
    changed = len(verdicts) - unchanged - refused
    return [*lines, "", f"{changed} to change, {unchanged} unchanged, {refused} refused."]


def _route_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.route:
        yield f"{'stops after' if verdict.reason else 'route'}: {verdict.route}"
        yield from (f"dependency: {each.name}" for each in verdict.route.dependencies)
