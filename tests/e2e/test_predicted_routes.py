"""A few of the cases of `make test-catalog`: the routes that `plan` predicts are real OLM's."""

import pytest

from tests.catalog.cases import Case
from tests.catalog.generated import catalogs_of, generate
from tests.catalog.real_stage import real_stage
from tests.catalog.trial import REACHED, REFUSED, try_case
from tests.cluster import Bundle, Package
from tests.support.site import HELD

TWINS = Package(
    "a",
    [
        Bundle("1.0.0+1"),
        Bundle("1.0.0+2", replaces=""),
        Bundle("1.0.0+3", replaces="", skips=["1.0.0+1", "1.0.0+2"]),
    ],
)


def run(cluster, case):
    with real_stage(cluster, {}, case) as stage:
        result = try_case(stage, case)
        print(case, *result.steps, stage.describe(), sep="\n")  # pytest shows this when the test failed
    return result


def first_generated(kind, is_guarded, is_refused):
    """Of those that take a hop, and that OLM's chance does not decide."""

    def fits(case):
        routes = case.routes()
        reasons = {each.refusal.reason.value for each in routes if each.refusal}
        is_plain = any(each.hops for each in routes) and not any(each.may_vary for each in routes)
        is_quick = reasons <= {"PlanSkipsPin", "IntermediateUpgradesDisabled"}
        return (
            (case.kind, case.is_guarded, bool(reasons)) == (kind, is_guarded, is_refused)
            and is_plain
            and is_quick
        )

    return next(filter(fits, generate(200, seed="ci")))


@pytest.mark.parametrize(
    ("kind", "is_guarded", "verdict"), [("both pinned", True, REACHED), ("dependency", False, REFUSED)]
)
def test_a_generated_graph(cluster, kind, is_guarded, verdict):
    assert run(cluster, first_generated(kind, is_guarded, verdict == REFUSED)).verdict == verdict


def test_a_held_operator_goes_up_through_a_later_build_of_its_version(cluster):
    package = Package("a", ["1.0.0+1", "1.0.0+2", "1.1.0", "1.2.0"])
    before, after = (
        [{"name": "a", "channel": "stable", "csv": csv, **HELD}] for csv in ("a.v1.0.0-1", "a.v1.1.0")
    )
    result = run(cluster, Case("builds", catalogs_of([package]), before, after, (package,)))
    assert (result.verdict, result.steps) == (REACHED, ["1.0.0+1 -> 1.0.0+2 -> 1.1.0"])


def test_a_skipped_build_is_refused_and_the_build_that_plan_offers_runs(cluster):
    before, after = (
        [{"name": "a", "channel": "stable", "csv": f"a.v1.0.0-{build}", **HELD}] for build in (1, 2)
    )
    result = run(cluster, Case("twin", catalogs_of([TWINS]), before, after, (TWINS,)))
    assert result.steps == ["1.0.0+1 NoUpgradePath", "pin a.v1.0.0-3", "1.0.0+1 -> 1.0.0+3"]
