"""What counts as done, and which repairs are proposed."""

import pytest

from operators_installer.decision.namespace import NotReadYet
from operators_installer.decision.phases import NEVER, Phase
from operators_installer.olm.model import Group
from tests.unit.decisions import one_round
from tests.unit.objects import csv, guard, package_manifest, pin, plan, snapshot, subscription

AT_PIN = subscription("demo", "1.1.0", "1.1.0")
NEW = csv("demo", "1.1.0", replaces="1.0.0")


@pytest.mark.parametrize(
    ("ours", "csvs", "reason"),
    [
        (AT_PIN, [NEW], "Installed"),
        (AT_PIN, [csv("", "1.1.0", name="demo.v1.1.0")], "Installed"),
        (AT_PIN, [csv("demo", "1.1.0", "Installing", conditions=[{"phase": "Succeeded"}])], "Installing"),
        (AT_PIN, [csv("demo", "1.1.0", metadata={"deletionTimestamp": "now"})], "Installing"),
        (AT_PIN, [csv("demo", "1.1.0", reason="Copied")], "WaitingForPlan"),
        (AT_PIN, [csv("demo", "1.1.0", metadata={"labels": {"olm.copiedFrom": "x"}})], "WaitingForPlan"),
        (AT_PIN, [NEW, csv("demo", "1.2.0", "Pending", replaces="1.1.0")], "VersionMismatch"),
        (subscription("demo", "1.1.0"), [NEW], "CSVOrphaned"),
        (subscription("demo", "1.2.0", "1.0.0"), [csv("demo", "1.0.0")], "PinChanged"),
        (subscription("demo", "1.1.0", "1.1.0", manual=False), [NEW], "PinChanged"),
    ],
)
def test_done_needs_the_pinned_csv_running_under_our_subscription(ours, csvs, reason):
    outcome = one_round(snapshot([ours], [], csvs), pin("1.1.0"))
    assert (outcome.state.reason, outcome.state.phase is Phase.RUNNING) == (reason, reason == "Installed")


def test_approved_pin_leaves_nothing_to_do_though_it_does_not_run_yet():
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW, approved=True)])
    outcome = one_round(state, pin("1.1.0"))
    assert (outcome.state.phase, outcome.proposals) == (Phase.INSTALLING_PIN, [])


def test_finished_plan_of_a_csv_that_is_gone_approves_nothing():
    state = snapshot([AT_PIN], [plan(NEW, approved=True, phase="Complete")])
    outcome = one_round(state, pin("1.1.0"))
    assert (outcome.state.pin_approved, outcome.changes) == (False, ["SubscriptionReset"])


@pytest.mark.parametrize(
    ("phase", "reason", "is_final"),
    [("Failed", "InstallCheckFailed", False), ("Failed", "InstallComponentFailedNoRetry", True)],
)
def test_only_a_failure_that_olm_does_not_retry_is_final(phase, reason, is_final):
    outcome = one_round(snapshot([AT_PIN], [], [csv("demo", "1.1.0", phase, reason=reason)]), pin("1.1.0"))
    assert (outcome.state.phase.gives_up_after < NEVER, outcome.state.reason) == (is_final, "CSVFailed")


def test_csv_that_olm_keeps_retrying_has_one_steady_diagnosis():
    cycle = [{"phase": "Failed", "reason": "InstallComponentFailed", "message": "boom"}]
    cycle += [{"phase": phase} for phase in ("Pending", "InstallReady", "Installing", "Succeeded", "Pending")]
    outcomes = [
        one_round(
            snapshot([AT_PIN], [], [csv("demo", "1.1.0", conditions=cycle[:end], **cycle[end - 1])]),
            pin("1.1.0"),
        )
        for end in (1, 2, 3, 4, 6)
    ]
    assert [outcome.state.reason for outcome in outcomes] == ["CSVFailed"] * 4 + ["Installing"]
    assert len({outcome.state.message for outcome in outcomes[:4]}) == 1


@pytest.mark.parametrize(("fails_forward", "reason"), [(False, "CSVFailed"), (True, "WaitingForApproval")])
def test_failed_csv_is_upgraded_from_only_when_the_group_fails_forward(fails_forward, reason):
    ours, csvs = subscription("demo", "1.1.0", "1.0.0", "1.1.0"), [csv("demo", "1.0.0", "Failed")]
    state = snapshot([ours], [plan(NEW)], csvs, groups=(Group("group", fails_forward),))
    assert one_round(state, pin("1.1.0")).state.reason == reason


def test_usable_plan_outranks_conditions_that_linger():
    lingering = [("ResolutionFailed", "old"), ("BundleUnpackFailed", "old")]
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0", conditions=lingering)], [plan(NEW)])
    assert one_round(state, pin("1.1.0")).approves


@pytest.mark.parametrize(
    ("named", "reason"), [("demo.v1.0.0", "WaitingForPlan"), ("other.v1", "ResolutionFailed")]
)
def test_failure_that_the_last_hop_left_behind_is_no_problem(named, reason):
    failure = ("ResolutionFailed", f"clusterserviceversion {named} exists and is not referenced")
    state = snapshot([subscription("demo", "1.2.0", "1.1.0", conditions=[failure])], [], [NEW])
    assert one_round(state, pin("1.2.0")).state.reason == reason


def test_somebody_elses_unhealthy_catalog_is_not_our_problem():
    state = snapshot([subscription("demo", "1.1.0", conditions=[("CatalogSourcesUnhealthy", "another")])])
    assert one_round(state, pin("1.1.0")).state.reason == "WaitingForPlan"


@pytest.mark.parametrize(
    ("wanted", "listed", "must_quote"),
    [
        ("5", "5.0", True),
        ("10", "10.0", True),
        ("4.1", "4.10", True),
        ("5", "50", False),
        ("5", "5.1", False),
    ],
)
def test_channel_that_yaml_took_for_a_number_must_be_quoted(wanted, listed, must_quote):
    ours, manifest = subscription("demo", "1.1.0", "1.0.0"), package_manifest("demo", ["1.0.0", "1.1.0"])
    ours["spec"]["channel"], manifest["status"]["channels"][0]["name"] = wanted, listed
    state = one_round(snapshot([ours], [], [csv("demo", "1.0.0")], {"demo": manifest}), pin("1.1.0")).state
    assert state.reason == "ChannelNotFound"
    assert (f'quote it: `channel: "{listed}"`' in state.message) == must_quote


def test_subscription_that_olm_never_touched():
    state = snapshot([{**subscription("demo", "1.1.0"), "status": None}])
    assert one_round(state, pin("1.1.0")).state.reason == "WaitingForOLM"


@pytest.mark.parametrize(
    ("ours", "csvs", "settings", "changes"),
    [
        (subscription("demo", "1.1.0"), [NEW], {}, ["CSVAdopted"]),
        (subscription("demo", "1.1.0", "0.9.0"), [NEW], {}, ["CSVAdopted"]),
        (subscription("demo", "1.1.0"), [NEW], {"self_repair": False}, []),
        (subscription("demo", "1.1.0"), [NEW, csv("demo", "1.0.0", "Replacing")], {}, []),
        (AT_PIN, [csv("demo", "1.1.0", "Installing", "1.0.0"), csv("demo", "1.0.0", "Replacing")], {}, []),
    ],
)
def test_adoption(ours, csvs, settings, changes):
    assert one_round(snapshot([ours], [], csvs), pin("1.1.0", **settings)).changes == changes


@pytest.mark.parametrize(("owner", "reason"), [("uid-demo", "Installing"), ("an-earlier-one", "CSVOrphaned")])
def test_csv_that_is_ahead_of_the_subscriptions_status_is_no_orphan(owner, reason):
    done = plan(NEW, approved=True, phase="Complete")
    done["metadata"]["ownerReferences"] = [{"uid": owner}]
    assert (
        one_round(snapshot([subscription("demo", "1.1.0")], [done], [NEW]), pin("1.1.0")).state.reason
        == reason
    )


def test_subscription_left_at_another_pin_does_not_pass_though_the_pin_runs():
    found = snapshot([subscription("demo", "1.2.0", "1.1.0")], [], [NEW])
    outcome = one_round(found, pin("1.1.0", hold=True))
    assert (outcome.state.phase, outcome.proposals) == (Phase.DIFFERS, [])
    assert "--force" in outcome.state.message


@pytest.mark.parametrize(("step_status", "changes"), [("Unknown", ["PlanReplaced"]), ("Created", [])])
def test_failed_plan_is_deleted_only_if_it_created_no_csv(step_status, changes):
    failed = plan(NEW, approved=True, phase="Failed", conditions=[{"status": "False", "message": "boom"}])
    failed["status"]["plan"][0]["status"] = step_status
    csvs = [csv("demo", "1.1.0", "Pending")] if step_status == "Created" else []
    ours = subscription("demo", "1.1.0", "1.1.0" if csvs else "", "1.1.0")
    outcome = one_round(snapshot([ours], [failed], csvs), pin("1.1.0"))
    assert (outcome.state.phase, outcome.changes) == (Phase.FAILED_PLAN, changes)
    assert outcome.state.reason == "PlanFailed"
    assert "boom" in outcome.state.message


@pytest.mark.parametrize(
    ("to", "installed", "existing", "wanted"),
    [
        ("1.2.0", "1.0.0", guard("demo", "1.0.0", "<=1.0.0"), ">1.0.0 <=1.2.0"),
        ("1.1.0", "1.1.0", guard("demo", "1.1.0", ">1.0.0 <=1.1.0"), "<=1.1.0"),
        ("1.0.0", "1.1.0", guard("demo", "1.3.0", "<=1.3.0"), "<=1.1.0"),
        ("1.9.0", "1.1.0", guard("demo", "1.1.0", "<=1.1.0"), "<=1.1.0"),
    ],
    ids=["hop", "left-over-bound", "lowered-pin", "pin-not-in-catalog"],
)
def test_range_of_the_guard(to, installed, existing, wanted):
    csvs = [csv("demo", installed), existing]
    outcome = one_round(snapshot([subscription("demo", to, installed)], [], csvs), pin(to, hold=True))
    assert f'"versionRange": "{wanted}"' in str(outcome.action.writes()[0].body)
    assert outcome.action.is_lift == wanted.startswith(">")


@pytest.mark.parametrize(
    ("plans", "csvs", "changes"),
    [
        ([], [], ["OLMWoken"]),
        ([], [guard("demo", "1.1.0", "<=1.1.0")], ["GuardRemoved"]),
        ([plan(NEW)], [], ["GuardSet"]),
        ([plan(NEW)], [guard("demo", "1.1.0", "<=1.1.0")], ["PlanApproved"]),
        ([plan(NEW, approved=True, phase="Installing")], [], ["GuardSet"]),
    ],
    ids=["no-plan", "left-over-guard", "plan", "plan-and-guard", "approved-by-another"],
)
def test_first_install_has_no_guard_until_its_plan_can_be_approved(plans, csvs, changes):
    ours = subscription("demo", "1.1.0", "", "1.1.0" if plans else "")
    assert one_round(snapshot([ours], plans, csvs), pin("1.1.0", hold=True)).changes == changes


def test_guard_of_a_first_install_has_only_an_upper_bound():
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW)])
    outcome = one_round(state, pin("1.1.0", hold=True))
    assert '"versionRange": "<=1.1.0"' in str(outcome.action.writes()[0].body)
    assert not outcome.action.is_lift


@pytest.mark.parametrize(
    ("installed", "plans", "changes"),
    [
        ("", [], ["OLMWoken"]),
        ("", [plan(csv("other", "1.0.0"), approved=True, phase="Installing")], ["GuardSet", "OLMWoken"]),
        ("1.0.0", [], ["GuardSet", "OLMWoken"]),
    ],
    ids=["no-plan", "installing", "installed"],
)
def test_neighbour_gets_no_guard_before_its_first_plan(installed, plans, changes):
    neighbour = subscription("other", "1.0.0", installed, annotations={"hold-at-pin": "true"})
    csvs = [csv("other", installed)] if installed else []
    state = snapshot([subscription("demo", "1.1.0"), neighbour], plans, csvs)
    assert one_round(state, pin("1.1.0", hold=True)).changes == changes


def test_guard_of_another_release_is_made_but_never_changed():
    neighbour = subscription("other", "1.1.0", "1.0.0", annotations={"hold-at-pin": "true"})
    csvs = [NEW, guard("demo", "1.1.0", "<=1.1.0"), csv("other", "1.0.0")]
    missing = snapshot([AT_PIN, neighbour], [], csvs)
    outdated = snapshot([AT_PIN, neighbour], [], [*csvs, guard("other", "1.0.0", "<=1.0.0")])

    (write,) = one_round(missing, pin("1.1.0", hold=True)).action.writes()
    assert (write.verb, write.name) == ("create", "other-pin-guard")
    assert one_round(outdated, pin("1.1.0", hold=True)).proposals == []


def test_olm_is_woken_only_once_a_removed_guard_is_really_gone():
    held = guard("demo", "1.1.0", "<=1.1.0")
    note, _ = one_round(snapshot([AT_PIN], [], [NEW, held]), pin("1.1.0")).action.writes()
    noted = {**AT_PIN, "metadata": {**AT_PIN["metadata"], **note.body["metadata"]}}
    held["metadata"]["deletionTimestamp"] = "now"
    going, gone = (one_round(snapshot([noted], [], csvs), pin("1.1.0")) for csvs in ([NEW, held], [NEW]))
    assert (going.state.phase, going.changes, gone.changes) == (Phase.AWAITING_GUARD, [], ["OLMWoken"])


def test_csv_that_only_has_a_guards_name_is_not_removed():
    state = snapshot([AT_PIN], [], [NEW, csv("theirs", "1.0.0", name="demo-pin-guard")])
    outcome = one_round(state, pin("1.1.0"))
    assert (outcome.state.phase, outcome.proposals) == (Phase.RUNNING, [])


def test_decision_asks_for_a_catalog_only_when_it_needs_one():
    unread = {"catalogs": {}, "groups": None}
    first_install = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW)])._replace(**unread)
    assert one_round(first_install, pin("1.1.0")).approves

    hop = snapshot([subscription("demo", "1.2.0", "1.0.0", "1.1.0")], [plan(NEW)], [csv("demo", "1.0.0")])
    with pytest.raises(NotReadYet) as missing:
        one_round(hop._replace(**unread), pin("1.2.0", hops=True))
    assert missing.value.lookups.catalogs == set(hop.catalogs)


@pytest.mark.parametrize("recorded", ["1.0.0", "1.1.0"], ids=["before OLM records the copy", "after"])
def test_a_pin_whose_name_a_copied_csv_has_is_neither_approved_nor_adopted(recorded):
    plans = [plan(csv("demo", "1.1.0", replaces="1.0.0"))]
    present = snapshot([subscription("demo", "1.1.0", recorded, "1.1.0")], plans, [csv("demo", "1.0.0")])
    assert (
        one_round(present._replace(copies={"demo.v1.1.0": ""}), pin("1.1.0")).state.reason != "CSVNameTaken"
    )
    found = one_round(present._replace(copies={"demo.v1.1.0": "everywhere"}), pin("1.1.0"))
    assert (found.state.reason, found.proposals) == ("CSVNameTaken", [])
    assert "namespace everywhere" in found.state.message
