"""Which plans may be approved: one case for each row of docs/guides/pinning.md."""

import pytest

from operators_installer.decision.phases import NEVER, Phase
from tests.unit.decisions import one_round
from tests.unit.objects import csv, package_manifest, pin, plan, snapshot, subscription

OURS = csv("demo", "1.1.0", replaces="1.0.0")
THEIRS = csv("other", "1.1.0", replaces="1.0.0")


def upgrade(to, offered, inline=True, manifest=False, **settings):
    manifests = {} if manifest is False else {"demo": manifest}
    plans = [plan(csv("demo", offered, replaces="1.0.0"), inline=inline)]
    state = snapshot([subscription("demo", to, "1.0.0", offered)], plans, [csv("demo", "1.0.0")], manifests)
    return one_round(state, pin(to, **settings))


def shared(neighbour, *planned, installed=None, dependencies=(), **settings):
    subscriptions = [subscription("demo", "1.1.0", "1.0.0", "1.1.0"), *([neighbour] if neighbour else [])]
    csvs = [csv("demo", "1.0.0"), *([csv("other", "1.0.0")] if installed is None else installed)]
    plans = [plan(OURS, *planned, dependencies=dependencies)]
    return one_round(snapshot(subscriptions, plans, csvs), pin("1.1.0", **settings))


@pytest.mark.parametrize("inline", [True, False])
@pytest.mark.parametrize(
    ("to", "offered", "settings", "gives_up", "reason"),
    [
        ("1.1.0", "1.1.0", {}, False, "WaitingForApproval"),
        ("1.2.0", "1.1.0", {"hops": True}, False, "WaitingForApproval"),
        ("1.2.0", "1.1.0", {}, True, "IntermediateUpgradesDisabled"),
        ("1.2.0", "1.3.0", {"hops": True, "allow_upgrades_of": ("*", "demo")}, True, "PlanSkipsPin"),
        ("1.9.0", "1.1.0", {"hops": True}, False, "CSVNotFound"),
        ("1.9.0", "1.1.0", {"hops": True, "version": "1.9.0"}, False, "CSVNotFound"),
        ("1.2.0", "1.3.0", {"hops": True, "version": "2.0.0"}, True, "PinVersionConflict"),
        ("1.2.0", "1.0.5", {"hops": True}, False, "PlanStale"),  # from another channel
        ("0.9.0", "1.1.0", {}, True, "VersionMismatch"),
    ],
)
def test_our_own_csv(to, offered, settings, gives_up, reason, inline):
    outcome = upgrade(to, offered, inline, **settings)
    assert (outcome.state.phase.gives_up_after < NEVER, outcome.state.reason) == (gives_up, reason)
    assert outcome.approves == (reason == "WaitingForApproval")


def test_approval_is_one_narrow_patch():
    (write,) = upgrade("1.1.0", "1.1.0").action.writes()
    assert (write.verb, write.name) == ("patch", "plan-1")
    assert (write.body["metadata"].keys(), write.body["spec"]) == (
        {"resourceVersion", "annotations"},
        {"approved": True},
    )
    assert write.body["metadata"]["resourceVersion"] == "7"


def test_step_waits_a_while_for_a_catalog_that_cannot_be_read():
    assert upgrade("1.2.0", "1.1.0", hops=True).proposals[0].cause.pace.delay == 0
    assert upgrade("1.2.0", "1.1.0", hops=True, manifest=None).proposals[0].cause.pace.delay > 0


def test_name_is_believed_only_where_other_names_are_true():
    old_olm = package_manifest("demo", ["1.3.0"], entries=False)
    assert upgrade("1.2.0", "1.1.0", hops=True, manifest=old_olm).approves

    liar = csv("demo", "1.5.0", replaces="1.0.0", name="demo.v1.1.0")
    subscriptions = [subscription("demo", "2.0.0", "1.0.0", "1.1.0")]
    state = snapshot(subscriptions, [plan(liar)], [csv("demo", "1.0.0")], {"demo": old_olm})
    assert one_round(state, pin("2.0.0", hops=True)).state.reason == "PinVersionUnknown"
    assert one_round(state, pin("2.0.0", hops=True, version="2.0.0")).approves


@pytest.mark.parametrize(
    ("to", "offered", "reason"),
    [
        ("1.0.0+4", "1.0.0+2", "WaitingForApproval"),
        ("1.0.0+3", "1.0.0+2", "VersionOrderUnknown"),
        ("1.0.0+2", "1.0.0+4", "PlanSkipsPin"),
    ],
)
def test_builds_of_one_version_are_ordered_only_by_the_head(to, offered, reason):
    manifest = package_manifest("demo", ["1.0.0", "1.0.0+2", "1.0.0+3", "1.0.0+4"])
    assert upgrade(to, offered, hops=True, manifest=manifest).state.reason == reason


@pytest.mark.parametrize(
    ("neighbour", "settings", "approved"),
    [
        (subscription("other", "1.0.0", "1.0.0", "1.1.0"), {}, False),
        (subscription("other", "", "1.0.0", "1.1.0"), {}, False),
        (subscription("other", "1.0.0", "1.0.0", "1.1.0"), {"allow_upgrades_of": ("third",)}, False),
        (subscription("other", "1.0.0", "1.0.0", "1.1.0"), {"allow_upgrades_of": ("other",)}, True),
        (subscription("other", "1.0.0", "1.0.0", "1.1.0"), {"allow_upgrades_of": ("*",)}, True),
        (subscription("other", "1.0.0", "1.0.0", "1.1.0", manual=False), {}, True),
        (subscription("other", "1.1.0", "1.0.0", "1.1.0"), {}, True),
        (subscription("other", "1.2.0", "1.0.0", "1.1.0"), {"hops": True}, False),
        (
            subscription("other", "1.2.0", "1.0.0", "1.1.0", annotations={"intermediate-upgrades": "true"}),
            {},
            True,
        ),
        (
            subscription("other", "1.9.0", "1.0.0", "1.1.0", annotations={"intermediate-upgrades": "true"}),
            {},
            False,
        ),
    ],
)
def test_neighbour(neighbour, settings, approved):
    outcome = shared(neighbour, THEIRS, **settings)
    assert outcome.state.reason == ("WaitingForApproval" if approved else "PlanBlocked")
    assert outcome.approves == approved


def test_new_dependency_is_allowed_and_a_removed_neighbour_is_not():
    library = csv("library", "1.0.0")
    assert shared(None, library, dependencies=["library.v1.0.0"]).approves
    assert shared(None, library).state.reason == "PlanStale"


def test_neighbour_that_is_already_there_is_no_move():
    neighbour = subscription("other", "1.0.0", "1.1.0")
    assert shared(neighbour, THEIRS, installed=[THEIRS]).approves


def test_superseded_plan_is_neither_approved_nor_a_blocker():
    planned = csv("other", "1.3.0", replaces="1.0.0")
    outcome = shared(subscription("other", "1.2.0", "1.2.0"), planned, installed=[csv("other", "1.2.0")])
    assert (outcome.state.reason, outcome.changes) == ("PlanStale", ["PlanReplaced"])


def test_csv_of_no_known_package_blocks():
    outcome = shared(None, csv("", "1.0.0", name="mystery"))
    assert outcome.state.reason == "PlanBlocked"
    assert "mystery" in outcome.state.message


def test_older_plan_is_chosen_when_the_newer_one_is_blocked():
    subscriptions = [subscription("demo", "1.1.0", "1.0.0", "1.1.0", installPlanRef={"name": "plan-2"})]
    subscriptions.append(subscription("other", "1.0.0", "1.0.0", "1.1.0"))
    plans = [plan(OURS), plan(OURS, THEIRS, generation=2)]
    outcome = one_round(
        snapshot(subscriptions, plans, [csv("demo", "1.0.0"), csv("other", "1.0.0")]), pin("1.1.0")
    )
    assert outcome.action.writes()[0].name == "plan-1"


def test_plan_is_left_alone_until_olm_has_written_its_status():
    state = snapshot([subscription("demo", "1.0.0")], [plan(csv("demo", "1.0.0"), phase=None)])
    assert one_round(state, pin("1.0.0")).state.reason == "WaitingForPlan"


def test_own_plan_is_approved_even_when_a_neighbours_installed_the_pin():
    ours = subscription("demo", "1.0.0", "1.0.0", installPlanRef={"name": "plan-1"})
    state = snapshot([ours], [plan(csv("demo", "1.0.0"))], [csv("demo", "1.0.0")])
    assert one_round(state, pin("1.0.0")).state.phase is Phase.RUNNING
    assert one_round(state, pin("1.0.0")).approves
