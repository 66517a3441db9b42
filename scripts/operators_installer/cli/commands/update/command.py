"""`update`: raises the pins in values files to what one sync can reach."""

from __future__ import annotations

from argparse import Namespace

from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.commands.update.output import update_json, update_markdown, update_text
from operators_installer.cli.commands.update.proposals import propose, select
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import print_result, warn
from operators_installer.cli.values import chart
from operators_installer.cli.values.edits import Editor
from operators_installer.cli.values.files import merged, read_file, values_under
from operators_installer.cli.values.ignored import warn_of_ignored_operators
from operators_installer.cli.values.saving import save


def run(arguments: Namespace) -> int:
    if "-" in arguments.values and not arguments.dry_run:
        raise CliError("standard input cannot be edited. Give -f a file, or add --dry-run.")
    files = [read_file(path, arguments.helm_version, warn) for path in arguments.values]
    values = values_under(merged(files), arguments.values_key, warn)
    rendered = chart.render(values, arguments.namespace or "default")
    warn_of_ignored_operators(files, arguments.values_key, values, rendered, warn)
    named = select(rendered, arguments.names, warn)
    catalogs = load_catalogs(arguments.catalog, [each.name for each in rendered.subscriptions])

    editor = Editor(files, arguments.values_key, values)
    updates = propose(rendered, editor, catalogs, named, arguments.level, warn)
    if not updates and any(each.is_pinned for each in named):
        raise CliError("no pin could be looked up. NAME in --catalog NAME=SOURCE is the operators' `source`.")
    changes = {(each.entry, change.key): change.new for each in updates for change in each.changes}
    edited = editor.edited(changes)
    if not arguments.dry_run:
        save([(file, text) for file, text in zip(files, edited) if text != file.text])

    is_markdown = arguments.output == "markdown"
    text = update_markdown(updates) if is_markdown else update_text(updates, arguments.dry_run)
    print_result(arguments.output, update_json(updates), text)
    return 0
