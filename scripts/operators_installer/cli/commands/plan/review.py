"""Adds to the operators' verdicts all else that the sync changes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.namespaces import namespace_changes
from operators_installer.cli.commands.plan.other_changes import other_changes
from operators_installer.cli.commands.plan.remarks import Remark, with_remarks
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.values.chart_checks import is_foreign
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.cli.values.scalars import as_text
from operators_installer.decision.assess.diagnose import source_missing
from operators_installer.decision.phases import State
from operators_installer.olm.model import Pin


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
    refusals = dict(_without_a_source(new))
    verdicts = [
        each._replace(
            action="refused", reason=str(state.reason), message=state.message, unknown=[], route=None
        )
        if (state := refusals.get((each.namespace, each.name)))
        else each
        for each in verdicts
    ]
    return with_remarks(verdicts, [*of_namespaces, *draft.remarks, *other_changes(draft.before, new)])


def _without_a_source(new: Effective) -> Iterator[tuple[Key, State]]:
    """Also the Automatic ones, which no Job refuses. Any other refusal would only follow from this."""
    for place, operator in new.operators.items():
        source, namespace = (as_text(operator.get(key)) for key in ("source", "sourceNamespace"))
        pin = Pin(place[1], "", source=source, source_namespace=namespace, foreign=is_foreign(operator))
        if state := source_missing(pin):
            yield place, state
