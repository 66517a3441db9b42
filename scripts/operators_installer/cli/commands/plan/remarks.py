"""What `plan` has to say beside the operators' routes, and how that joins their verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.values.effective import Key
from operators_installer.decision.phases import Notice


class Subject(NamedTuple):
    kind: str
    namespace: str
    name: str


RELEASE = Subject("Release", "", "")


class Remark(NamedTuple):
    """It goes to each operator that it concerns. With none, its subject gets a verdict of its own."""

    operators: Sequence[Key]
    subject: Subject = RELEASE
    change: str = ""
    warning: str = ""
    unknown: str = ""
    refusal: Notice | None = None


def with_remarks(verdicts: list[Verdict], remarks: Iterable[Remark]) -> list[Verdict]:
    found = {Subject(each.kind, each.namespace, each.name): each for each in verdicts}
    for remark in remarks:
        operators = (Subject("", *each) for each in remark.operators)
        for subject in [each for each in operators if each in found] or [remark.subject]:
            kind, namespace, name = subject
            blank = Verdict(namespace, name, "nothing", "", "", "", "", [], [], [], kind=kind)
            found[subject] = _with_remark(found.get(subject, blank), remark)
    return list(found.values())


def _with_remark(verdict: Verdict, remark: Remark) -> Verdict:
    def joined(lines: list[str], *more: str) -> list[str]:
        return list(dict.fromkeys(filter(None, [*lines, *more])))

    if remark.refusal and verdict.reason:  # the first refusal stands
        verdict = verdict._replace(warnings=joined(verdict.warnings, ": ".join(remark.refusal)))
    elif remark.refusal:
        verdict = verdict._replace(
            action="refused", reason=remark.refusal.reason, message=remark.refusal.message
        )
    return verdict._replace(
        action="update" if verdict.action == "nothing" and remark.change else verdict.action,
        changes=joined(verdict.changes, remark.change),
        warnings=joined(verdict.warnings, remark.warning),
        unknown=joined(verdict.unknown, remark.unknown),
    )
