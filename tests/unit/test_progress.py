"""What counts as done, and which repairs are proposed."""

import pytest

from operators_installer.decision.outcome import Action, decide, decide_as_approver, decide_as_verifier
from operators_installer.olm.model import Group
from tests.unit.objects import csv, guard, pin, plan, snapshot, subscription

AT_PIN = subscription("demo", "1.1.0", "1.1.0")
NEW = csv("demo", "1.1.0", replaces="1.0.0")


def change_of(outcome):
    return outcome.change and outcome.change.reason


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
    outcome = decide(snapshot([ours], [], csvs), pin("1.1.0"))
    assert (outcome.reason, outcome.action is Action.DONE) == (reason, reason == "Installed")


def test_approver_is_done_at_the_approval_and_the_verifier_is_not():
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW, approved=True)])
    assert decide_as_approver(state, pin("1.1.0")).action is Action.DONE
    assert decide_as_verifier(state, pin("1.1.0")).action is Action.WAIT


def test_finished_plan_of_a_csv_that_is_gone_approves_nothing():
    state = snapshot([AT_PIN], [plan(NEW, approved=True, phase="Complete")])
    outcome = decide_as_approver(state, pin("1.1.0"))
    assert (outcome.action, change_of(outcome)) == (Action.WAIT, "SubscriptionReset")


@pytest.mark.parametrize(
    ("phase", "reason", "action"),
    [("Failed", "InstallCheckFailed", Action.WAIT), ("Failed", "InstallComponentFailedNoRetry", Action.STOP)],
)
def test_only_a_failure_that_olm_does_not_retry_is_final(phase, reason, action):
    outcome = decide(snapshot([AT_PIN], [], [csv("demo", "1.1.0", phase, reason=reason)]), pin("1.1.0"))
    assert (outcome.action, outcome.reason) == (action, "CSVFailed")


def test_csv_that_olm_keeps_retrying_has_one_steady_diagnosis():
    cycle = [{"phase": "Failed", "reason": "InstallComponentFailed", "message": "boom"}]
    cycle += [{"phase": phase} for phase in ("Pending", "InstallReady", "Installing", "Succeeded", "Pending")]
    outcomes = [
        decide(
            snapshot([AT_PIN], [], [csv("demo", "1.1.0", conditions=cycle[:end], **cycle[end - 1])]),
            pin("1.1.0"),
        )
        for end in (1, 2, 3, 4, 6)
    ]
    assert [outcome.reason for outcome in outcomes] == ["CSVFailed"] * 4 + ["Installing"]
    assert len({outcome.message for outcome in outcomes[:4]}) == 1


@pytest.mark.parametrize(("fails_forward", "reason"), [(False, "CSVFailed"), (True, "WaitingForApproval")])
def test_failed_csv_is_upgraded_from_only_when_the_group_fails_forward(fails_forward, reason):
    ours, csvs = subscription("demo", "1.1.0", "1.0.0", "1.1.0"), [csv("demo", "1.0.0", "Failed")]
    state = snapshot([ours], [plan(NEW)], csvs, groups=(Group("group", fails_forward),))
    assert decide(state, pin("1.1.0")).reason == reason


def test_usable_plan_outranks_conditions_that_linger():
    lingering = [("ResolutionFailed", "old"), ("BundleUnpackFailed", "old")]
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0", conditions=lingering)], [plan(NEW)])
    assert decide(state, pin("1.1.0")).action is Action.APPROVE


@pytest.mark.parametrize(
    ("named", "reason"), [("demo.v1.0.0", "WaitingForPlan"), ("other.v1", "ResolutionFailed")]
)
def test_failure_that_the_last_hop_left_behind_is_no_problem(named, reason):
    failure = ("ResolutionFailed", f"clusterserviceversion {named} exists and is not referenced")
    state = snapshot([subscription("demo", "1.2.0", "1.1.0", conditions=[failure])], [], [NEW])
    assert decide(state, pin("1.2.0")).reason == reason


def test_somebody_elses_unhealthy_catalog_is_not_our_problem():
    state = snapshot([subscription("demo", "1.1.0", conditions=[("CatalogSourcesUnhealthy", "another")])])
    assert decide(state, pin("1.1.0")).reason == "WaitingForPlan"


def test_subscription_that_olm_never_touched():
    state = snapshot([{**subscription("demo", "1.1.0"), "status": None}])
    assert decide(state, pin("1.1.0")).reason == "WaitingForOLM"


@pytest.mark.parametrize(
    ("ours", "csvs", "settings", "change"),
    [
        (subscription("demo", "1.1.0"), [NEW], {}, "CSVAdopted"),
        (subscription("demo", "1.1.0", "0.9.0"), [NEW], {}, "CSVAdopted"),
        (subscription("demo", "1.1.0"), [NEW], {"self_repair": False}, None),
        (subscription("demo", "1.1.0"), [NEW, csv("demo", "1.0.0", "Replacing")], {}, None),
        (AT_PIN, [csv("demo", "1.1.0", "Installing", "1.0.0"), csv("demo", "1.0.0", "Replacing")], {}, None),
    ],
)
def test_adoption(ours, csvs, settings, change):
    assert change_of(decide(snapshot([ours], [], csvs), pin("1.1.0", **settings))) == change


@pytest.mark.parametrize(("owner", "reason"), [("uid-demo", "Installing"), ("an-earlier-one", "CSVOrphaned")])
def test_csv_that_is_ahead_of_the_subscriptions_status_is_no_orphan(owner, reason):
    done = plan(NEW, approved=True, phase="Complete")
    done["metadata"]["ownerReferences"] = [{"uid": owner}]
    assert decide(snapshot([subscription("demo", "1.1.0")], [done], [NEW]), pin("1.1.0")).reason == reason


def test_subscription_left_at_another_pin_does_not_pass_though_the_pin_runs():
    found = snapshot([subscription("demo", "1.2.0", "1.1.0")], [], [NEW])
    outcome = decide_as_approver(found, pin("1.1.0", hold=True))
    assert (outcome.action, outcome.change) == (Action.WAIT, None)
    assert "--force" in outcome.message


@pytest.mark.parametrize(("step_status", "change"), [("Unknown", "PlanReplaced"), ("Created", None)])
def test_failed_plan_is_deleted_only_if_it_created_no_csv(step_status, change):
    failed = plan(NEW, approved=True, phase="Failed", conditions=[{"status": "False", "message": "boom"}])
    failed["status"]["plan"][0]["status"] = step_status
    csvs = [csv("demo", "1.1.0", "Pending")] if step_status == "Created" else []
    ours = subscription("demo", "1.1.0", "1.1.0" if csvs else "", "1.1.0")
    outcome = decide(snapshot([ours], [failed], csvs), pin("1.1.0"))
    assert (outcome.action, outcome.reason, change_of(outcome)) == (Action.STOP, "PlanFailed", change)
    assert "boom" in outcome.message


def guard_write(outcome):
    return outcome.change.writes[0] if change_of(outcome) == "GuardSet" else None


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
    outcome = decide_as_approver(
        snapshot([subscription("demo", to, installed)], [], csvs), pin(to, hold=True)
    )
    assert f'"versionRange": "{wanted}"' in str(guard_write(outcome).body)
    assert bool(outcome.on_exit) == wanted.startswith(">")


@pytest.mark.parametrize(
    ("plans", "csvs", "change"),
    [
        ([], [], "OLMWoken"),
        ([], [guard("demo", "1.1.0", "<=1.1.0")], "GuardRemoved"),
        ([plan(NEW)], [], "GuardSet"),
        ([plan(NEW)], [guard("demo", "1.1.0", "<=1.1.0")], "PlanApproved"),
        ([plan(NEW, approved=True, phase="Installing")], [], "GuardSet"),
    ],
    ids=["no-plan", "left-over-guard", "plan", "plan-and-guard", "approved-by-another"],
)
def test_first_install_has_no_guard_until_its_plan_can_be_approved(plans, csvs, change):
    ours = subscription("demo", "1.1.0", "", "1.1.0" if plans else "")
    assert change_of(decide_as_approver(snapshot([ours], plans, csvs), pin("1.1.0", hold=True))) == change


def test_guard_of_a_first_install_has_only_an_upper_bound():
    state = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW)])
    outcome = decide_as_approver(state, pin("1.1.0", hold=True))
    assert '"versionRange": "<=1.1.0"' in str(guard_write(outcome).body)
    assert not outcome.on_exit


@pytest.mark.parametrize(
    ("installed", "plans", "change"),
    [
        ("", [], "OLMWoken"),
        ("", [plan(csv("other", "1.0.0"), approved=True, phase="Installing")], "GuardSet"),
        ("1.0.0", [], "GuardSet"),
    ],
    ids=["no-plan", "installing", "installed"],
)
def test_neighbour_gets_no_guard_before_its_first_plan(installed, plans, change):
    neighbour = subscription("other", "1.0.0", installed, annotations={"hold-at-pin": "true"})
    csvs = [csv("other", installed)] if installed else []
    state = snapshot([subscription("demo", "1.1.0"), neighbour], plans, csvs)
    assert change_of(decide_as_approver(state, pin("1.1.0", hold=True))) == change


def test_guard_of_another_release_is_made_but_never_changed():
    neighbour = subscription("other", "1.1.0", "1.0.0", annotations={"hold-at-pin": "true"})
    csvs = [NEW, guard("demo", "1.1.0", "<=1.1.0"), csv("other", "1.0.0")]
    missing = snapshot([AT_PIN, neighbour], [], csvs)
    outdated = snapshot([AT_PIN, neighbour], [], [*csvs, guard("other", "1.0.0", "<=1.0.0")])

    assert guard_write(decide_as_approver(missing, pin("1.1.0", hold=True))).verb == "create"
    assert decide_as_approver(outdated, pin("1.1.0", hold=True)).action is Action.DONE
    assert (
        guard_write(decide_as_approver(outdated, pin("1.1.0", hold=True, siblings=("other",)))).verb
        == "patch"
    )


def test_siblings_guard_is_raised_before_our_lower_bound_can_depend_on_it():
    subscriptions = [
        subscription(name, "1.1.0", "1.0.0", annotations={"hold-at-pin": "true"})
        for name in ("demo", "other")
    ]
    csvs = [
        each for name in ("demo", "other") for each in (csv(name, "1.0.0"), guard(name, "1.0.0", "<=1.0.0"))
    ]
    outcome = decide_as_approver(
        snapshot(subscriptions, [], csvs), pin("1.1.0", hold=True, siblings=("other",))
    )
    assert guard_write(outcome).name == "other-pin-guard"


def test_olm_is_woken_only_once_a_removed_guard_is_really_gone():
    held = guard("demo", "1.1.0", "<=1.1.0")
    note, _ = decide_as_approver(snapshot([AT_PIN], [], [NEW, held]), pin("1.1.0")).change.writes
    noted = {**AT_PIN, "metadata": {**AT_PIN["metadata"], **note.body["metadata"]}}
    held["metadata"]["deletionTimestamp"] = "now"
    going, gone = (
        decide_as_approver(snapshot([noted], [], csvs), pin("1.1.0")) for csvs in ([NEW, held], [NEW])
    )
    assert (going.action, change_of(going), change_of(gone)) == (Action.WAIT, None, "OLMWoken")


def test_csv_that_only_has_a_guards_name_is_not_removed():
    state = snapshot([AT_PIN], [], [NEW, csv("theirs", "1.0.0", name="demo-pin-guard")])
    assert decide_as_approver(state, pin("1.1.0")).action is Action.DONE


def test_decision_asks_for_a_catalog_only_when_it_needs_one():
    unread = {"catalogs": {}, "groups": None}
    first_install = snapshot([subscription("demo", "1.1.0", "", "1.1.0")], [plan(NEW)])._replace(**unread)
    assert decide(first_install, pin("1.1.0")).action is Action.APPROVE

    hop = snapshot([subscription("demo", "1.2.0", "1.0.0", "1.1.0")], [plan(NEW)], [csv("demo", "1.0.0")])
    outcome = decide(hop._replace(**unread), pin("1.2.0", hops=True))
    assert (outcome.action, outcome.lookups.catalogs) == (Action.LOOK, set(hop.catalogs))
