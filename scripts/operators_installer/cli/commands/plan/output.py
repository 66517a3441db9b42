"""The result of `plan`, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json

_OF_OTHERS = ("kind", "namespace", "name", "action", "reason", "message", "changes", "unknown", "warnings")


def plan_json(verdicts: list[Verdict]) -> Json:
    return {
        "operators": [_operator_as_json(each) for each in verdicts if not each.kind],
        "others": [_fields(each, _OF_OTHERS) for each in verdicts if each.kind],
    }


def _fields(verdict: Verdict, keys: Iterable[str]) -> Json:
    values = verdict._asdict()
    return {key: None if values[key] == "" else values[key] for key in keys}


def _operator_as_json(verdict: Verdict) -> Json:
    route = verdict.route
    return {
        **_fields(verdict, (key for key in Verdict._fields if key != "kind")),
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
    rows = [each for each in verdicts if not each.kind or each.action != "nothing"]
    cells = [(v.namespace, _name(v), v.action, v.installed, v.target, v.reason) for v in rows]
    lines = table(header, cells, "ACTION")
    for verdict in verdicts:
        unknown = "unknown until OLM resolves" if has_cluster and not verdict.kind else "unknown"
        details = [
            *([f"refused: {verdict.message}"] if verdict.message else []),
            *_route_lines(verdict),
            *(f"change: {each}" for each in verdict.changes),
            *(f"warning: {each}" for each in verdict.warnings),
            *(f"{unknown}: {each}" for each in verdict.unknown),
        ]
        if details:
            title = "/".join(filter(None, (verdict.namespace, _name(verdict))))
            lines += ["", title, *(f"  {one_line(each)}" for each in details)]
    counts = Counter(each.action for each in rows)
    unchanged, refused = counts["nothing"], counts["refused"]
    changed = len(rows) - unchanged - refused
    return [*lines, "", f"{changed} to change, {unchanged} unchanged, {refused} refused."]


def _name(verdict: Verdict) -> str:
    return " ".join(filter(None, (verdict.kind, verdict.name)))


def _route_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.route:
        yield f"{'stops after' if verdict.reason else 'route'}: {verdict.route}"
        yield from (f"dependency: {each.name}" for each in verdict.route.dependencies)
