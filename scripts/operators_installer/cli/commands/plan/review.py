"""Adds to the operators' verdicts all else that the sync changes."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.namespaces import namespace_changes
from operators_installer.cli.commands.plan.other_changes import other_changes
from operators_installer.cli.commands.plan.remarks import Remark, with_remarks
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.values.effective import Effective


class Draft(NamedTuple):
    verdicts: list[Verdict]
    before: Before
    remarks: list[Remark]


def reviewed(draft: Draft, new: Effective, allow_namespace_deletion: bool) -> list[Verdict]:
    of_namespaces = namespace_changes(draft.before, new, allow_namespace_deletion)
    lost = {name for name, is_kept in draft.before.dropped_namespaces.items() if is_kept is False}
    # A removal says that the operator keeps running.
    verdicts = [
        each._replace(warnings=[]) if each.action == "remove" and each.namespace in lost else each
        for each in draft.verdicts
    ]
    return with_remarks(verdicts, [*of_namespaces, *draft.remarks, *other_changes(draft.before, new)])
