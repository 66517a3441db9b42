"""The result of `update`, as text, as JSON, and as the text of a pull request."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from operators_installer.cli.commands.update.proposals import PinUpdate
from operators_installer.cli.terminal import one_line, table
from operators_installer.kube.resources import Json

# Mentions, references to issues, links and emoji. No backslash stops these, only showing them as code.
_LIVE_ON_GITHUB = re.compile(r"[@#]\w|gh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)


def update_json(updates: list[PinUpdate]) -> Json:
    return {
        "operators": [
            {
                "namespace": each.namespace,
                "name": each.name,
                "pinned": each.pinned,
                "target": each.target,
                "route": [each.pinned, *(hop.name for hop in each.route.hops)] if each.route else [],
                "dependencies": [entry.name for entry in each.route.dependencies] if each.route else [],
                "changes": [change._asdict() for change in each.changes],
                "requiredBy": each.required_by,
                "leftOut": [{"csv": entry.name, "why": why} for entry, why in each.left_out],
                "warnings": each.warnings,
            }
            for each in updates
        ]
    }


def update_text(updates: list[PinUpdate], is_dry_run: bool) -> list[str]:
    if not updates:
        return ["The values have no pin to raise."]
    rows = [
        (each.namespace, each.name, each.pinned, each.target if each.changes else "", str(each.route or ""))
        for each in updates
    ]
    lines = table(("NAMESPACE", "NAME", "PINNED", "NEW PIN", "ROUTE"), rows, "")
    for each in updates:
        details = [
            *(
                f"change: {change.key}: {change.old} -> {change.new} in {change.file}"
                for change in each.changes
            ),
            *_notes(each),
            *(f"not taken: {entry.name}: {why}" for entry, why in each.left_out),
        ]
        if details:
            lines += ["", f"{each.namespace}/{each.name}", *(f"  {one_line(line)}" for line in details)]
    raised = sum(bool(each.changes) for each in updates)
    summary = f"{raised} {'to raise' if is_dry_run else 'raised'}, {len(updates) - raised} unchanged."
    return [*lines, "", summary + (" Nothing was written." if is_dry_run else "")]


def update_markdown(updates: list[PinUpdate]) -> list[str]:
    raised = [
        (each.namespace, each.name, f"{each.pinned} -> {each.target}", _new_channel(each), str(each.route))
        for each in updates
        if each.changes
    ]
    notes = [
        f"- {_escaped(f'{each.namespace}/{each.name}: {note}')}" for each in updates for note in _notes(each)
    ]
    left_out = [
        (each.namespace, each.name, entry.name, why) for each in updates for entry, why in each.left_out
    ]
    lines = ["## Raised pins", ""]
    lines += _table(("Namespace", "Operator", "Pin", "Channel", "Route"), raised) if raised else ["None."]
    if notes:
        lines += ["", "## Notes", "", *notes]
    if left_out:
        lines += ["", "## Newer, but out of reach", ""]
        lines += _table(("Namespace", "Operator", "Version", "Why"), left_out)
    return lines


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


def _table(header: tuple[str, ...], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(map(_escaped, row)) + " |" for row in (header, *rows)]
    return [lines[0], "|" + "---|" * len(header), *lines[1:]]


def _escaped(text: str) -> str:
    """A catalog's text stays text. Only a key or a flag between backticks is left to show as code."""
    return re.sub(r"(?P<code>`[\w -]+`)|[^\s`|]+|[`|]", _escaped_word, one_line(text))


def _escaped_word(word: re.Match[str]) -> str:
    if word["code"]:
        return word[0]
    if _LIVE_ON_GITHUB.search(word[0]):
        return f"`{word[0]}`"
    return re.sub(r"[\\`*_\[\]<|~&$]", r"\\\g<0>", word[0])
