"""What `update` and `promote` share: from each cluster's new pins to the files and the report."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.commands.update.chosen_pins import judged
from operators_installer.cli.commands.update.output import Updates, update_json, update_markdown, update_text
from operators_installer.cli.repository.catalogs import ClusterCatalogs
from operators_installer.cli.repository.editor import Editor
from operators_installer.cli.repository.omissions import Omissions
from operators_installer.cli.terminal import print_result
from operators_installer.cli.values.saving import save


def apply(
    updates: Updates,
    editor: Editor,
    omissions: Omissions,
    arguments: Namespace,
    judge: ClusterCatalogs | None,
) -> int:
    """With `judge`, the pins have not been tried on the catalogs yet."""
    everyone = (each for found in updates.values() for each in found)
    edited = editor.edited(
        {e.operator: {change.key: change.new for change in e.changes} for e in everyone if e.changes}
    )
    for cluster, found in updates.items():
        if judge:
            found = judged(found, cluster, edited.clusters[cluster], judge.of(cluster))
        updates[cluster] = [
            each._replace(changes=[e._replace(file=edited.files[each.operator, e.key]) for e in each.changes])
            for each in found
        ]
    if not arguments.dry_run:
        save(list(edited.texts.items()))
    is_markdown = arguments.output == "markdown"
    text = update_markdown(updates, omissions) if is_markdown else update_text(updates, arguments.dry_run)
    print_result(arguments.output, update_json(updates, omissions), text)
    omissions.report()
    return 1 if omissions.has_errors else 0
