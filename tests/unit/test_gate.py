"""Which plans may be approved: one case for each row of docs/approval.md."""

import pytest

from operators_installer.decision.outcome import Action, decide, decide_as_approver
from tests.unit.objects import csv, package_manifest, pin, plan, snapshot, subscription

OURS = csv("demo", "1.1.0", replaces="1.0.0")
THEIRS = csv("other", "1.1.0", replaces="1.0.0")


def upgrade(to, offered, inline=True, manifest=False, **settings):
    manifests = {} if manifest is False else {"demo": manifest}
    plans = [plan(csv("demo", offered, replaces="1.0.0"), inline=inline)]
    state = snapshot([subscription("demo", to, "1.0.0", offered)], plans, [csv("demo", "1.0.0")], manifests)
    return decide(state, pin(to, **settings))


def shared(neighbour, *planned, installed=None, dependencies=(), **settings):
    subscriptions = [subscription("demo", "1.1.0", "1.0.0", "1.1.0"), *([neighbour] if neighbour else [])]
    csvs = [csv("demo", "1.0.0"), *([csv("other", "1.0.0")] if installed is None else installed)]
    plans = [plan(OURS, *planned, dependencies=dependencies)]
    return decide(snapshot(subscriptions, plans, csvs), pin("1.1.0", **settings))


@pytest.mark.parametrize("inline", [True, False])
@pytest.mark.parametrize(
    ("to", "offered", "settings", "action", "reason"),
    [
        ("1.1.0", "1.1.0", {}, Action.APPROVE, "WaitingForApproval"),
        ("1.2.0", "1.1.0", {"hops": True}, Action.APPROVE, "WaitingForApproval"),
        ("1.2.0", "1.1.0", {}, Action.STOP, "IntermediateUpgradesDisabled"),
        ("1.2.0", "1.3.0", {"hops": True, "allow_upgrades_of": ("*", "demo")}, Action.STOP, "PlanSkipsPin"),
        ("1.9.0", "1.1.0", {"hops": True}, Action.WAIT, "CSVNotFound"),
        ("1.9.0", "1.1.0", {"hops": True, "version": "1.9.0"}, Action.WAIT, "CSVNotFound"),
        ("1.2.0", "1.3.0", {"hops": True, "version": "2.0.0"}, Action.STOP, "PinVersionConflict"),
        ("1.2.0", "1.0.5", {"hops": True}, Action.WAIT, "PlanStale"),  # from another channel
        ("0.9.0", "1.1.0", {}, Action.STOP, "VersionMismatch"),
    ],
)
def test_our_own_csv(to, offered, settings, action, reason, inline):
    outcome = upgrade(to, offered, inline, **settings)
    assert (outcome.action, outcome.reason) == (action, reason)


def test_approval_is_one_narrow_patch():
    (write,) = upgrade("1.1.0", "1.1.0").change.writes
    assert (write.verb, write.name) == ("patch", "plan-1")
    assert (write.body["metadata"].keys(), write.body["spec"]) == (
        {"resourceVersion", "annotations"},
        {"approved": True},
    )
    assert write.body["metadata"]["resourceVersion"] == "7"


def test_step_waits_a_while_for_a_catalog_that_cannot_be_read():
    assert upgrade("1.2.0", "1.1.0", hops=True).change.after == 0
    assert upgrade("1.2.0", "1.1.0", hops=True, manifest=None).change.after > 0


def test_name_is_believed_only_where_other_names_are_true():
    old_olm = package_manifest("demo", ["1.3.0"], entries=False)
    assert upgrade("1.2.0", "1.1.0", hops=True, manifest=old_olm).action is Action.APPROVE

    liar = csv("demo", "1.5.0", replaces="1.0.0", name="demo.v1.1.0")
    subscriptions = [subscription("demo", "2.0.0", "1.0.0", "1.1.0")]
    state = snapshot(subscriptions, [plan(liar)], [csv("demo", "1.0.0")], {"demo": old_olm})
    assert decide(state, pin("2.0.0", hops=True)).reason == "PinVersionUnknown"
    assert decide(state, pin("2.0.0", hops=True, version="2.0.0")).action is Action.APPROVE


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
    assert upgrade(to, offered, hops=True, manifest=manifest).reason == reason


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
    assert outcome.reason == ("WaitingForApproval" if approved else "PlanBlocked")


def test_new_dependency_is_allowed_and_a_removed_neighbour_is_not():
    library = csv("library", "1.0.0")
    assert shared(None, library, dependencies=["library.v1.0.0"]).action is Action.APPROVE
    assert shared(None, library).reason == "PlanStale"


def test_neighbour_that_is_already_there_is_no_move():
    neighbour = subscription("other", "1.0.0", "1.1.0")
    assert shared(neighbour, THEIRS, installed=[THEIRS]).action is Action.APPROVE


@pytest.mark.parametrize(
    "planned", [csv("other", "1.1.0", replaces="1.2.0"), csv("other", "1.3.0", replaces="1.0.0")]
)
def test_superseded_plan_is_neither_approved_nor_a_blocker(planned):
    outcome = shared(subscription("other", "1.2.0", "1.2.0"), planned, installed=[csv("other", "1.2.0")])
    assert (outcome.reason, outcome.change.reason) == ("PlanStale", "PlanReplaced")


def test_csv_of_no_known_package_blocks():
    outcome = shared(None, csv("", "1.0.0", name="mystery"))
    assert outcome.reason == "PlanBlocked"
    assert "mystery" in outcome.message


def test_older_plan_is_chosen_when_the_newer_one_is_blocked():
    subscriptions = [subscription("demo", "1.1.0", "1.0.0", "1.1.0", installPlanRef={"name": "plan-2"})]
    subscriptions.append(subscription("other", "1.0.0", "1.0.0", "1.1.0"))
    plans = [plan(OURS), plan(OURS, THEIRS, generation=2)]
    outcome = decide(
        snapshot(subscriptions, plans, [csv("demo", "1.0.0"), csv("other", "1.0.0")]), pin("1.1.0")
    )
    assert outcome.change.writes[0].name == "plan-1"


def test_plan_is_left_alone_until_olm_has_written_its_status():
    state = snapshot([subscription("demo", "1.0.0")], [plan(csv("demo", "1.0.0"), phase=None)])
    assert decide(state, pin("1.0.0")).reason == "WaitingForPlan"


def test_own_plan_is_approved_even_when_a_neighbours_installed_the_pin():
    ours = subscription("demo", "1.0.0", "1.0.0", installPlanRef={"name": "plan-1"})
    state = snapshot([ours], [plan(csv("demo", "1.0.0"))], [csv("demo", "1.0.0")])
    assert decide(state, pin("1.0.0")).action is Action.DONE
    assert decide_as_approver(state, pin("1.0.0")).action is Action.APPROVE
