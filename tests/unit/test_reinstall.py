"""When a handover may begin, and what is said when OLM has no way to the pin."""

import pytest

from operators_installer.olm.resolution import read_failure
from tests.unit.decisions import one_round
from tests.unit.objects import csv, guard, package_manifest, pin, plan, snapshot, subscription

RANGE = ">1.0.0 <=1.2.0"
# Clauses in OLM's words.
GUARD = (
    f"bundle demo-pin-guard requires an operator with package: demo and with version in range: {RANGE}",
    "clusterserviceversion demo-pin-guard exists and is not referenced by a subscription",
)
OFFERS = (
    "subscription demo exists",
    "subscription demo requires at least one of c/ns/stable/demo.v1.4.0, c/ns/stable/demo.v1.3.0 "
    "or @existing/ns//demo.v1.0.0",
    "@existing/ns//demo.v1.0.0, c/ns/stable/demo.v1.3.0 and c/ns/stable/demo.v1.4.0 "
    "originate from package demo",
)
DEPENDENCY = "bundle demo.v1.1.0 requires an operator with package: z and with version in range: >=1.0.0"
REINSTALL = {"hold": True, "allow_reinstall": True}


def dump(*clauses):
    return "constraints not satisfiable: " + ", ".join(clauses)


def lifted(*clauses, more_csvs=(), manifests=None, values_changed="2025"):
    ours = subscription("demo", "1.2.0", "1.0.0", conditions=[("ResolutionFailed", dump(*clauses))])
    ours["metadata"]["managedFields"] = [{"time": values_changed, "fieldsV1": {"f:spec": {"f:channel": {}}}}]
    return snapshot([ours], [], [csv("demo", "1.0.0"), guard("demo", "1.2.0", RANGE), *more_csvs], manifests)


def begins(outcome):
    return "HandoverBegun" in outcome.changes


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        (lifted(*GUARD), "Reinstalling"),
        (lifted(*GUARD, *OFFERS), "Reinstalling"),
        (lifted(*GUARD, DEPENDENCY), "NoUpgradePath"),
        (lifted(*GUARD, "subscription other exists"), "NoUpgradePath"),
        (
            lifted(*GUARD, "clusterserviceversion x.v1 exists and is not referenced by a subscription"),
            "NoUpgradePath",
        ),
        (lifted(*GUARD, values_changed="2027"), "ResolutionFailed"),
        (lifted(GUARD[0].replace("1.2.0", "1.1.0"), GUARD[1]), "WaitingForPlan"),
        (lifted(*GUARD, manifests={"demo": None}), "ReinstallBlocked"),
    ],
)
def test_reinstall_needs_a_fresh_proof_that_names_nobody_else(state, reason):
    outcome = one_round(state, pin("1.2.0", **REINSTALL))
    assert (outcome.state.reason, begins(outcome)) == (reason, reason == "Reinstalling")


@pytest.mark.parametrize(("wanted", "is_lower"), [(1, True), (3, False)])
def test_a_plan_that_has_no_status_yet_does_not_hide_the_pins_release(wanted, is_lower):
    installed, target = "demo-v1.0.0-2", f"demo-v1.0.0-{wanted}"
    running = csv("demo", "1.0.0", name=installed)
    running["spec"]["release"] = "2"
    ours = subscription("demo", "1.0.0", "1.0.0", installedCSV=installed, currentCSV=target)
    ours["spec"]["startingCSV"] = target
    manifest = package_manifest("demo", ["1.0.0"])
    entries = [{"name": f"demo-v1.0.0-{number}", "version": "1.0.0"} for number in (3, 2, 1)]
    manifest["status"]["channels"][0].update(currentCSV=entries[0]["name"], entries=entries)
    new_plan = plan(csv("demo", "1.0.0", name=target)) | {"status": {}}
    state = snapshot([ours], [new_plan], [running], {"demo": manifest})
    assert begins(one_round(state, pin("1.0.0", allow_downgrade=True)._replace(csv=target))) == is_lower


def test_nothing_is_lower_once_a_neighbours_upgrade_is_approved():
    subscriptions = [subscription("demo", "1.2.0", "1.3.0"), subscription("other", "1.3.0", "1.2.0", "1.3.0")]
    approved = plan(csv("other", "1.3.0", replaces="1.2.0"), approved=True, phase="Installing")
    state = snapshot(subscriptions, [approved], [csv("demo", "1.3.0"), csv("other", "1.2.0")])
    outcome = one_round(state, pin("1.2.0", allow_downgrade=True))
    assert (begins(outcome), "until other.v1.3.0 runs" in outcome.state.message) == (False, True)


def test_refusal_says_where_it_stopped_and_the_ways_on_without_the_dump():
    outcome = one_round(lifted(*GUARD, *OFFERS), pin("1.2.0", hold=True))
    assert not begins(outcome)
    assert outcome.state.message == (
        "OLM cannot upgrade to demo.v1.2.0, and has stopped at demo.v1.0.0: no upgrade from there lies in "
        f"the range {RANGE}. You can pin demo.v1.3.0, which OLM offers, "
        "or set `allowReinstall` to go there by a handover."
    )


def test_gist_keeps_the_clauses_that_matter_in_a_steady_order():
    clauses = [*GUARD, *OFFERS, DEPENDENCY]
    assert {read_failure(dump(*each)).gist() for each in (clauses, clauses[::-1])} == {
        f"{GUARD[0]}; {DEPENDENCY}"
    }
    assert read_failure("something new").gist() == "something new"


def test_rivals_are_read_from_their_own_clause_whatever_comes_before_it():
    choices = ", ".join(f"c/ns/stable/a.v1.{minor}.0" for minor in range(200))
    before = f"subscription a requires at least one of {choices} or @existing/ns//a.v1.0.0"
    same_api = "c/ns/stable/b.v1.0.0 and @existing/ns//z.v1.0.0 provide Widget (example.test/v1)"
    assert read_failure(dump(before, OFFERS[2], before, same_api)).rivals == {"demo.v1.0.0", "z.v1.0.0"}


TWINS = {"demo": package_manifest("demo", ["1.0.0+1", "1.0.0+2", "1.0.0+3", "1.1.0"])}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({}, "NoUpgradePath"), ({"hold": True}, "NoUpgradePath"), (REINSTALL, "Reinstalling")],
)
def test_later_twin_on_offer_is_a_dead_end(settings, reason):
    ours, offer = (
        subscription("demo", "1.0.0+2", "1.0.0+1", "1.0.0+3"),
        csv("demo", "1.0.0+3", replaces="1.0.0+1"),
    )
    guards = [guard("demo", "1.0.0+2", "<=1.0.0", ceiling="1.0.0")] if settings else []
    state = snapshot([ours], [plan(offer)], [csv("demo", "1.0.0+1"), *guards], TWINS)
    outcome = one_round(state, pin("1.0.0+2", **settings))
    assert (outcome.state.reason, begins(outcome)) == (reason, reason == "Reinstalling")


def test_reinstall_does_not_go_back_to_an_earlier_twin():
    state = snapshot([subscription("demo", "1.0.0+2", "1.0.0+3")], [], [csv("demo", "1.0.0+3")], TWINS)
    assert one_round(state, pin("1.0.0+2", **REINSTALL)).state.reason == "VersionMismatch"
    assert begins(one_round(state, pin("1.0.0+2", allow_downgrade=True)))
