"""Real OLM is the judge of tests/model: each scenario must end in the same way on both."""

import re

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.model import release as model_release
from tests.model import world as model
from tests.model.values import CLIMB, DOWNGRADE, HOLD, REINSTALL, skipping
from tests.support.site import deadline, linear, terminated

# Which of these a pod sees last depends on how fast the operator starts.
APPROVED = {"PlanApproved", "Installing", "Installed"}


def two_held_operators_climb(operator):
    packages = linear("a"), Package("b", ["1.0.0", Bundle("1.1.0", requires={"a": ">=1.2.0"}), "1.2.0"])
    return packages, [
        [operator("a", "1.0.0", **CLIMB), operator("b", "1.0.0", **CLIMB)],
        [operator("a", "1.2.0", **CLIMB), operator("b", "1.1.0", **CLIMB)],
    ]


def a_skipped_pin_is_refused_and_then_reinstalled(operator):
    return [Package("a", skipping())], [
        [operator("a", "1.0.0", **CLIMB)],
        [operator("a", "1.1.0", **CLIMB)],
        [operator("a", "1.1.0", **REINSTALL)],
    ]


def a_neighbour_blocks_a_plan_until_it_is_held(operator):
    return [linear("a"), linear("b")], [
        [operator("a", "1.0.0"), operator("b", "1.0.0")],
        [operator("a", "1.1.0", **deadline(30)), operator("b", "1.0.0")],
        [operator("a", "1.1.0", **HOLD), operator("b", "1.0.0", **HOLD)],
    ]


def a_skip_range_leaps_over_the_pin_unless_it_is_held(operator):
    return [Package("a", ["1.0.0", "1.1.0", Bundle("1.2.0", skip_range="<1.2.0")])], [
        [operator("a", "1.0.0")],
        [operator("a", "1.1.0")],
        [operator("a", "1.1.0", **HOLD)],
    ]


def a_lower_pin_needs_allow_downgrade_and_its_dependents_consent(operator):
    needy = Package("b", ["1.0.0", Bundle("1.1.0", requires={"a": ">=1.2.0"})])
    return [linear("a"), needy], [
        [operator("a", "1.2.0", **HOLD), operator("b", "1.1.0", **HOLD)],
        [operator("a", "1.0.0", **HOLD), operator("b", "1.1.0", **HOLD)],
        [operator("a", "1.0.0", **HOLD, **DOWNGRADE), operator("b", "1.1.0", **HOLD)],
        [operator("a", "1.0.0", **HOLD, **DOWNGRADE), operator("b", "1.0.0", **HOLD, **DOWNGRADE)],
    ]


def an_edge_that_goes_down_in_semver_is_taken_under_a_guard(operator):
    return [Package("a", ["2.0.0", "2.0.0-b.1", "2.1.0"])], [
        [operator("a", "2.0.0", **CLIMB)],
        [operator("a", "2.1.0", **CLIMB)],
    ]


def a_dependency_moves_along_to_a_mirror(operator):
    versions = "1.0.0", "1.1.0", "1.2.0"
    packages = Package("a", [Bundle(each, requires={"b": each}) for each in versions]), linear("b", 3)
    return packages, [
        [operator("a", "1.0.0")],
        [operator("a", "1.1.0")],
        [operator("a", "1.2.0", source="mirror")],
    ]


def ending(exit_code, termination_message):
    reasons = re.findall(r"^(\w+): ", termination_message, re.MULTILINE)
    return exit_code, ["Approved" if reason in APPROVED else reason for reason in reasons]


def publish(site, packages, steps):
    for source in sorted({each["source"] for values in steps for each in values}):
        site.add_catalog(*packages, name=source)


def what_is_there(site):
    return site.phases(), {name: site.guard_range(name) for name in "ab"}


def on_the_model(scenario, seed):
    site = model.Site(model.World(seed))
    release = model_release.Release(site.world, "helm3")
    packages, steps = scenario(site.operator)
    publish(site, packages, steps)
    results = []
    for values in steps:
        sync = release.sync(*values)
        site.world.wait()
        endings = [ending(pod.exit_code, pod.termination_message) for pod in sync.pods]
        results.append((sync.succeeded, endings, what_is_there(site)))
    return results


@pytest.mark.parametrize(
    "scenario",
    [
        two_held_operators_climb,
        a_skipped_pin_is_refused_and_then_reinstalled,
        a_neighbour_blocks_a_plan_until_it_is_held,
        a_skip_range_leaps_over_the_pin_unless_it_is_held,
        a_lower_pin_needs_allow_downgrade_and_its_dependents_consent,
        an_edge_that_goes_down_in_semver_is_taken_under_a_guard,
        a_dependency_moves_along_to_a_mirror,
    ],
)
def test_the_model_ends_as_real_olm_does(site, release, scenario):
    predicted, *others = (on_the_model(scenario, seed) for seed in range(5))
    assert others == [predicted] * 4, "the scenario's result depends on chance"

    packages, steps = scenario(site.operator)
    publish(site, packages, steps)
    for values, (succeeds, endings, contents) in zip(steps, predicted, strict=True):
        earlier = our_pods(site)
        release.start(*values).finish(succeeds)
        states = [terminated(pod) for pod in our_pods(site) if pod not in earlier]
        assert [ending(each["exitCode"], each["message"]) for each in states] == endings
        await_contents(site, contents)


def our_pods(site):
    return site.pods("approver") + site.pods("verifier")


def await_contents(site, contents):
    wait_until(lambda: what_is_there(site) == contents, f"the namespace to hold {contents}", timeout=60)
