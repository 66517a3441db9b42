"""A refused rollback leaves the release `pending-rollback`, and Helm then refuses every upgrade."""

import pytest

from tests.unit.test_cli_plan import operator
from tests.unit.test_cli_review import run
from tests.unit.test_cli_unapplied import GOOD, install, rendered

OLDER = rendered("0.9.0")
VALUES = {"operators": [operator("1.0.0")]}


def refuse_rollback(fake, *revisions):
    """1.0.0 runs, and the revisions are numbered from 9."""
    live = install(fake, OLDER, *revisions, ("pending-rollback", OLDER))
    refusal = {
        "type": "Pinned",
        "status": "False",
        "reason": "VersionMismatch",
        "message": "demo.v0.9.0: No.",
    }
    live["status"]["conditions"].append(refusal)
    return live


@pytest.mark.parametrize(
    ("revisions", "number"),
    [
        ([("deployed", GOOD)], "9"),
        ([("deployed", GOOD), ("failed", GOOD), ("pending-rollback", OLDER)], "9"),
        ([("deployed", OLDER), ("failed", GOOD)], "10"),
        ([("deployed", OLDER)], "REVISION"),
    ],
)
def test_status_and_plan_name_the_revision_that_runs(fake, revisions, number):
    refuse_rollback(fake, *revisions)
    for result in fake.run("status", "--check"), run(fake, VALUES):
        assert (result.code, "RollbackPending" in result.out, "--force" in result.out) == (1, True, False)
        assert f"`helm rollback pins {number} -n ops`" in result.out


def test_flux_needs_no_help(fake):
    refuse_rollback(fake, ("deployed", GOOD))["metadata"]["labels"] = {
        "helm.toolkit.fluxcd.io/namespace": "x"
    }
    assert "RollbackPending" not in fake.run("status").out + run(fake, VALUES).out


def test_without_the_record_plan_says_what_to_look_for(fake):
    refuse_rollback(fake, ("deployed", GOOD))
    fake.failures["secrets"] = 403
    result = run(fake, VALUES)
    assert (result.code, "If `helm history` shows pending-rollback" in result.out) == (2, True)
