"""`assess` and `next_actions` for several operators of one release."""

import pytest

from operators_installer.decision.act.actions import next_actions
from operators_installer.decision.assess.state import assess, assess_in
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Pin
from operators_installer.olm.writes import Approve, Replan, Reset, RestGuard, SetGuard
from tests.unit.decisions import one_round
from tests.unit.objects import csv, guard, name_of, plan, snapshot, subscription

A, B = (csv(name, "1.1.0", replaces="1.0.0") for name in "ab")


def pin(name, to, **settings):
    return Pin(name, name_of(name, to), **settings)


def actions(state, *served, others=()):
    namespace = Namespace(state._replace(pins=(*served, *others)))
    states = {each.subscription: assess_in(namespace, each.subscription) for each in served}
    return [each.action for each in next_actions(namespace, states)]


def both_offered(b_pin="1.1.0", b_csv=None, **fields):
    subscriptions = [
        subscription("a", "1.1.0", "1.0.0", "1.1.0"),
        subscription("b", b_pin, "1.0.0", "1.1.0", **fields),
    ]
    return snapshot(subscriptions, [plan(A, B)], [csv("a", "1.0.0"), b_csv or csv("b", "1.0.0")])


@pytest.mark.parametrize(
    ("values", "approved"),
    [
        (pin("b", "1.1.0", channel="stable", source="catalog", source_namespace="olm"), True),
        (pin("b", "1.0.0"), False),
        (pin("b", "1.1.0", channel="fast"), False),
        (pin("b", "1.1.0", source="mirror"), False),
        (pin("b", "1.1.0", source_namespace="other"), False),
        (pin("b", "", manual=False), False),
    ],
)
def test_no_plan_moves_an_operator_whose_subscription_differs_from_the_values(values, approved):
    ours = pin("a", "1.1.0", allow_upgrades_of=("*",))
    assert [type(each) for each in actions(both_offered(), ours, others=[values])] == [Approve] * approved


def test_rules_come_from_the_values_and_not_from_the_annotations():
    state = both_offered("1.2.0", annotations={"intermediate-upgrades": "true"})
    assert actions(state, pin("a", "1.1.0")) != []
    assert actions(state, pin("a", "1.1.0"), others=[pin("b", "1.2.0")]) == []


@pytest.mark.parametrize(
    ("phase", "reason"), [("Installing", "WaitingForApproval"), ("Failed", "PlanBlocked")]
)
def test_no_neighbour_is_stepped_on_before_its_version_runs(phase, reason):
    state = both_offered("1.2.0", csv("b", "1.0.0", phase), annotations={"intermediate-upgrades": "true"})
    outcome = one_round(state, pin("a", "1.1.0"))
    assert (outcome.state.reason, outcome.proposals) == (reason, [])


def test_allow_upgrades_of_counts_only_in_a_plan_that_advances_its_operator():
    offered = [subscription(name, to, "1.0.0", "1.1.0") for name, to in (("a", "1.1.0"), ("b", "1.0.0"))]
    csvs = [csv(name, "1.0.0") for name in "abc"]
    state = snapshot([*offered, subscription("c", "1.0.0", "1.0.0")], [plan(A, B)], csvs)
    assert actions(state, pin("a", "1.1.0"), pin("c", "1.0.0", allow_upgrades_of=("b",))) == []
    assert actions(state, pin("a", "1.1.0", allow_upgrades_of=("b",)), pin("c", "1.0.0")) != []


def held(*names, version_range="<=1.0.0", to="1.0.0", failure=""):
    conditions = [("ResolutionFailed", failure)] if failure else []
    subscriptions = [subscription(name, "1.2.0", "1.0.0", conditions=conditions) for name in names]
    csvs = [each for name in names for each in (csv(name, "1.0.0"), guard(name, to, version_range))]
    return snapshot(subscriptions, [], csvs)


def test_guards_of_the_jobs_own_wave_are_lifted_together_and_no_others():
    a, b, later = (pin(name, "1.2.0", hold=True) for name in "abc")
    found = actions(held("a", "b", "c"), a, b, others=[later])
    assert [(type(each), each.subscription.name, each.version_range) for each in found] == [
        (SetGuard, name, ">1.0.0 <=1.2.0") for name in "ab"
    ]


def unsatisfied(name):
    return (
        f"constraints not satisfiable: bundle {name}-pin-guard requires an operator with package: {name} and "
        f"with version in range: >1.0.0 <=1.2.0, clusterserviceversion {name}-pin-guard exists and is not "
        "referenced by a subscription"
    )


LIFTED = {"version_range": ">1.0.0 <=1.2.0", "to": "1.2.0", "failure": unsatisfied("b")}


def test_equal_range_of_a_neighbour_is_no_verdict_on_ours():
    state, pins = held("a", "b", **LIFTED), [pin(name, "1.2.0", hold=True) for name in "ab"]
    assert [assess(state._replace(pins=tuple(pins)), each).reason for each in pins] == [
        "WaitingForGuard",
        "NoUpgradePath",
    ]


def test_lower_bound_is_all_that_is_touched_where_the_subscription_differs():
    (action,) = actions(held("b", **LIFTED), pin("b", "1.0.0", hold=True))
    assert (type(action), action.version_range) == (RestGuard, "<=1.2.0")
    assert actions(held("b"), pin("b", "1.0.0", hold=True)) == []


@pytest.mark.parametrize(
    ("state", "to", "reason"),
    [
        (
            snapshot([subscription("b", "1.0.0", "1.0.0")], [], [csv("b", "1.0.0")]),
            "1.0.0",
            "WaitingForGuard",
        ),
        (held("b", **LIFTED), "1.2.0", "NoUpgradePath"),
    ],
    ids=["guard-deleted", "bound-unsatisfied"],
)
def test_jobs_and_status_agree_about_a_guard(state, to, reason):
    ours = pin("b", to, hold=True)
    assert assess(state, ours).reason == one_round(state, ours).state.reason == reason


def test_guard_is_changed_without_its_owner_unless_that_is_new():
    (action,) = actions(held("a"), pin("a", "1.2.0", hold=True))
    assert "ownerReferences" not in action.writes()[0].body["metadata"]
    recreated = action._replace(subscription=action.subscription._replace(uid="new"))
    assert recreated.writes()[0].body["metadata"]["ownerReferences"][0]["uid"] == "new"


@pytest.mark.parametrize(("generated", "kind"), [(False, Replan), (True, Reset)])
def test_stale_plan_is_superseded_where_a_generated_subscription_waits_for_it(generated, kind):
    ours, dependency = (
        subscription("a", "1.1.0", "1.0.0", "1.1.0"),
        subscription("b", "1.0.0", "1.0.0", "1.1.0", manual=False),
    )
    ours["spec"]["source"] = "mirror"
    if generated:
        dependency["metadata"]["annotations"]["olm.generated-by"] = "long-gone"
    state = snapshot([ours, dependency], [plan(A, B)], [csv("a", "1.0.0"), csv("b", "1.0.0")])
    assert [type(each) for each in actions(state, pin("a", "1.1.0"))] == [kind]


@pytest.mark.parametrize(
    ("changes", "is_old", "self_repair", "kind"),
    [
        ({}, False, True, Approve),
        ({"spec_changed": "3"}, False, True, Reset),
        ({"catalog_changed": "3"}, False, True, Approve),
        ({}, True, True, Reset),
        ({}, True, False, Approve),
    ],
)
def test_plan_that_predates_what_it_rests_on_is_made_afresh(changes, is_old, self_repair, kind):
    state = snapshot([subscription("a", "1.1.0", "1.0.0", "1.1.0")], [plan(A)], [csv("a", "1.0.0")])
    state = state._replace(
        subscriptions=(
            state.subscriptions[0]._replace(**{"spec_changed": "1", "catalog_changed": "1", **changes}),
        ),
        plans=(state.plans[0]._replace(created="2", uid="plan"),),
        old_plans=frozenset(["plan"] * is_old),
    )
    assert [type(each) for each in actions(state, pin("a", "1.1.0", self_repair=self_repair))] == [kind]


def test_superseded_plan_is_not_approved_once_its_csv_is_installed():
    state = snapshot([subscription("a", "1.2.0", "1.1.0")], [plan(A)], [A])
    assert Approve not in map(type, actions(state, pin("a", "1.2.0", hops=True)))


@pytest.mark.parametrize(("health_noted", "kind"), [("00:00:20", Approve), ("00:10:00", Reset)])
def test_first_installs_plan_is_made_afresh_only_for_a_much_newer_catalog(health_noted, kind):
    state = snapshot([subscription("a", "1.1.0", "", "1.1.0")], [plan(A)])
    state = state._replace(
        subscriptions=(state.subscriptions[0]._replace(catalog_changed=f"2026-01-01T{health_noted}Z"),),
        plans=(state.plans[0]._replace(created="2026-01-01T00:00:00Z", uid="plan"),),
        old_plans=frozenset(["plan"]),
    )
    assert [type(each) for each in actions(state, pin("a", "1.1.0"))] == [kind]


@pytest.mark.parametrize(("recorded", "must_wait"), [(1, True), (2, False)])
def test_superseded_plan_stays_until_olm_has_recorded_its_successor(recorded, must_wait):
    state = snapshot(
        [subscription("a", "1.1.0", "1.0.0", installPlanGeneration=recorded)],
        [plan(A), plan(A, generation=2, approved=True, phase="Installing")],
        [csv("a", "1.0.0"), guard("a", "1.1.0", "<=1.1.0")],
    )
    (proposal,) = one_round(state, pin("a", "1.1.0", hold=True)).proposals
    assert [each.verb for each in proposal.action.writes()] == ["delete"]
    assert (proposal.cause.pace.delay > 0) == must_wait
