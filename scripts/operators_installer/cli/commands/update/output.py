"""The result of `update` and `promote`: as text, as JSON, and as the text of a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli import markdown
from operators_installer.cli.commands.update.proposals import PinUpdate
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.terminal import by_cluster, one_line, table
from operators_installer.kube.resources import Json

Updates = dict[Cluster, list[PinUpdate]]


def update_json(updates: Updates, omissions: Omissions) -> Json:
    return {
        "operators": [
            {
                "cluster": cluster.name or None,
                "namespace": each.namespace,
                "name": each.name,
                "pinned": each.pinned,
                "target": each.target,
                "route": [each.pinned, *(hop.name for hop in each.route.hops)] if each.route else [],
                "dependencies": [entry.name for entry in each.route.dependencies] if each.route else [],
                "images": each.route.images if each.route else {},
                "changes": [change._asdict() for change in each.changes],
                "requiredBy": each.required_by,
                "leftOut": [{"csv": entry.name, "why": why} for entry, why in each.left_out],
                "warnings": each.warnings,
            }
            for cluster, found in updates.items()
            for each in found
        ],
        "skipped": omissions.as_json(),
    }


def update_text(updates: Updates, is_dry_run: bool) -> list[str]:
    texts = ((cluster.name, _text(found, is_dry_run)) for cluster, found in updates.items())
    return by_cluster(texts) or _text([], is_dry_run)


def update_markdown(updates: Updates, omissions: Omissions) -> list[str]:
    lines = []
    for cluster, found in updates.items():
        where = f" in {cluster.name}" if cluster.name else ""
        raised = [
            (
                each.namespace,
                each.name,
                f"{each.pinned} -> {each.target}",
                _new_channel(each),
                str(each.route or ""),
            )
            for each in found
            if each.changes
        ]
        images = {csv: image for each in found if each.route for csv, image in each.route.images.items()}
        notes = (f"{each.namespace}/{each.name}: {note}" for each in found for note in _notes(each))
        left_out = [
            (each.namespace, each.name, entry.name, why) for each in found for entry, why in each.left_out
        ]
        pins = markdown.table(("Namespace", "Operator", "Pin", "Channel", "Route"), raised)
        lines += markdown.section(f"Raised pins{where}", pins or ["None."])
        lines += markdown.section(
            f"Bundles{where}", markdown.table(("Bundle to install", "Image"), list(images.items()))
        )
        lines += markdown.section(f"Notes{where}", markdown.bullets(notes))
        lines += markdown.section(
            f"Newer, but out of reach{where}",
            markdown.table(("Namespace", "Operator", "Version", "Why"), left_out),
        )
    return [*lines, *omissions.as_markdown()][:-1]


def _text(updates: list[PinUpdate], is_dry_run: bool) -> list[str]:
    if not updates:
        return ["The values have no pin to raise."]
    rows = [
        (each.namespace, each.name, each.pinned, each.target if each.changes else "", str(each.route or ""))
        for each in updates
    ]
    lines = table(("NAMESPACE", "NAME", "PINNED", "NEW PIN", "ROUTE"), rows, "")
    for each in updates:
        details = [
            *(f"change: {e.key}: {e.old or '(unset)'} -> {e.new} in {e.file}" for e in each.changes),
            *_notes(each),
            *(f"not taken: {entry.name}: {why}" for entry, why in each.left_out),
        ]
        if details:
            lines += ["", f"{each.namespace}/{each.name}", *(f"  {one_line(line)}" for line in details)]
    raised = sum(bool(each.changes) for each in updates)
    summary = f"{raised} {'to raise' if is_dry_run else 'raised'}, {len(updates) - raised} unchanged."
    return [*lines, "", summary + (" Nothing was written." if is_dry_run else "")]


def _notes(update: PinUpdate) -> Iterator[str]:
    if update.required_by:
        yield f"required by: {', '.join(update.required_by)}"
    if update.route and update.route.dependencies:
        yield f"comes with: {', '.join(each.name for each in update.route.dependencies)}"
    yield from (f"warning: {each}" for each in update.warnings)


def _new_channel(update: PinUpdate) -> str:
    return next(
        (f"{each.old} -> {each.new}" for each in update.changes if each.key == "channel"), "unchanged"
    )
