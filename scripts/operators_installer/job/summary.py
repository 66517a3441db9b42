"""How a pod ends: its last lines, its termination message and its exit code."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.job.budget import Exit
from operators_installer.job.output import TERMINATION_BYTES, Output, cut, one_line

_WORST_FIRST = (Exit.GAVE_UP, Exit.NOT_YET, Exit.DONE)
_SHORTEST_SHARE = 300


class Result(NamedTuple):
    operator: str  # NAMESPACE/NAME
    code: Exit
    reason: str
    message: str


def conclude(results: list[Result], output: Output) -> Exit:
    lines, termination = summarise(results)
    for line in lines:
        output.log(line)
    output.terminate(termination)
    return exit_code([each.code for each in results])


def exit_code(codes: list[Exit]) -> Exit:
    return next(code for code in (Exit.NOT_YET, Exit.GAVE_UP, Exit.DONE) if code in codes)


def summarise(results: list[Result]) -> tuple[list[str], str]:
    """The log's last lines, worst last, and the termination message, worst first, as each is read."""
    best_first = sorted(results, key=lambda each: -_WORST_FIRST.index(each.code))
    lines = [f"{each.operator}: {each.reason}: {each.message}" for each in best_first]
    if len(results) == 1:
        return lines, one_line(f"{results[0].reason}: {results[0].message}")
    failures = sum(each.code is not Exit.DONE for each in results)
    share = max(TERMINATION_BYTES // max(failures, 1) - 1, _SHORTEST_SHARE)
    worst_first = sorted(results, key=lambda each: _WORST_FIRST.index(each.code))
    return lines, "\n".join(
        cut(one_line(f"{each.reason}: {each.operator}: {each.message}"), share) for each in worst_first
    )
