"""The result of `plan`: as text, as JSON, and as a comment for a pull request."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from operators_installer.cli import markdown
from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.terminal import by_cluster, one_line, table
from operators_installer.kube.resources import Json

Plans = list[tuple[Cluster, list[Verdict]]]

_OF_OTHERS = ("kind", "namespace", "name", "action", "reason", "message", "changes", "unknown", "warnings")
_HEADER = ("Namespace", "Name", "Action", "Installed", "Target", "Reason")


def plan_json(plans: Plans, omissions: Omissions) -> Json:
    found = [({"cluster": cluster.name or None}, each) for cluster, verdicts in plans for each in verdicts]
    return {
        "operators": [{**where, **_operator_as_json(each)} for where, each in found if not each.kind],
        "others": [{**where, **_fields(each, _OF_OTHERS)} for where, each in found if each.kind],
        "skipped": omissions.as_json(),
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
    return [
        {"package": each.package, "csv": each.name, "version": each.full_version, "image": each.image or None}
        for each in entries
    ]


def plan_text(plans: Plans, has_cluster: bool) -> list[str]:
    return by_cluster((cluster.name, _text(verdicts, has_cluster)) for cluster, verdicts in plans)


def plan_markdown(plans: Plans, has_cluster: bool, omissions: Omissions) -> list[str]:
    """What stays as it is gets only a count, and its warnings."""
    lines = ["## What a sync would do", "", _summary([each for _, found in plans for each in found]), ""]
    for cluster, verdicts in plans:
        changed = [each for each in verdicts if each.action != "nothing"]
        notes = (
            f"{_title(verdict)}: {each}"
            for verdict in verdicts
            for each in _details(verdict, has_cluster)
            if verdict.action != "nothing" or each.startswith("warning: ")
        )
        images = {csv: image for each in changed if each.route for csv, image in each.route.images.items()}
        parts = (
            markdown.table(_HEADER, list(map(_cells, changed))),
            markdown.bullets(notes),
            markdown.table(("Bundle to install", "Image"), list(images.items())),
        )
        body = markdown.paragraphs(*parts) or ["No change."]
        lines += markdown.section(cluster.name, body, 3) if cluster.name else [*body, ""]
    return [*lines, *omissions.as_markdown()][:-1]


def _text(verdicts: list[Verdict], has_cluster: bool) -> list[str]:
    if not verdicts:
        return ["The values have no operators."]
    lines = table([each.upper() for each in _HEADER], list(map(_cells, _rows(verdicts))), "ACTION")
    for verdict in verdicts:
        if details := _details(verdict, has_cluster):
            lines += ["", one_line(_title(verdict)), *(f"  {one_line(each)}" for each in details)]
    return [*lines, "", _summary(verdicts)]


def _rows(verdicts: list[Verdict]) -> list[Verdict]:
    return [each for each in verdicts if not each.kind or each.action != "nothing"]


def _cells(verdict: Verdict) -> tuple[str, ...]:
    return (
        verdict.namespace,
        _name(verdict),
        verdict.action,
        verdict.installed,
        verdict.target,
        verdict.reason,
    )


def _details(verdict: Verdict, has_cluster: bool) -> list[str]:
    unknown = "unknown until OLM resolves" if has_cluster and not verdict.kind else "unknown"
    return [
        *([f"refused: {verdict.message}"] if verdict.message else []),
        *_route_lines(verdict),
        *(f"change: {each}" for each in verdict.changes),
        *(f"warning: {each}" for each in verdict.warnings),
        *(f"{unknown}: {each}" for each in verdict.unknown),
    ]


def _summary(verdicts: list[Verdict]) -> str:
    counts = Counter(each.action for each in _rows(verdicts))
    unchanged, refused = counts.pop("nothing", 0), counts.pop("refused", 0)
    return f"{sum(counts.values())} to change, {unchanged} unchanged, {refused} refused."


def _title(verdict: Verdict) -> str:
    return "/".join(filter(None, (verdict.namespace, _name(verdict))))


def _name(verdict: Verdict) -> str:
    return " ".join(filter(None, (verdict.kind, verdict.name)))


def _route_lines(verdict: Verdict) -> Iterator[str]:
    if verdict.route:
        yield f"{'stops after' if verdict.reason else 'route'}: {verdict.route}"
        yield from (f"dependency: {each.name}" for each in verdict.route.dependencies)
