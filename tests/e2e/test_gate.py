"""What may be approved when a plan covers a whole namespace."""

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import NO_HOOKS, Release
from tests.support.site import HOPS, Site, deadline, linear


@pytest.mark.parametrize("delivery", ["inline", "image"])
def test_pinned_neighbour_holds_the_plan_until_its_upgrade_is_allowed(site, release, delivery):
    site.add_catalog(linear("other", 2, delivery=delivery), linear("demo", 1, delivery=delivery))
    Release(site, "neighbour").apply(site.operator("other", "1.0.0"))
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    site.await_pending("demo.v1.0.0", "other.v1.1.0")

    output = release.apply_and_fail(site.operator("demo", "1.0.0", **deadline(4)))
    blocker = "other (installed other.v1.0.0, planned other.v1.1.0, pin other.v1.0.0)"
    site.assert_gave_up("demo", "PlanBlocked", blocker, "holdAtPin", "allowUpgradesOf: [other]")
    assert blocker in output
    assert site.approved_csvs() == {"other.v1.0.0"}

    release.apply(site.operator("demo", "1.0.0", allowUpgradesOf=["other"]))
    wait_until(lambda: site.phases().get("other.v1.1.0") == "Succeeded", "the neighbour's upgrade")


def test_held_plan_goes_ahead_when_the_neighbour_raises_its_pin(site, release):
    site.add_catalog(linear("other", 2), linear("demo", 1))
    neighbour = Release(site, "neighbour")
    neighbour.apply(site.operator("other", "1.0.0"))
    release.start(site.operator("demo", "1.0.0"))
    site.await_log("approver", "PlanBlocked", "demo")

    # Its own Jobs never start, so it is our approver that reads the new pin and approves.
    neighbour.apply(site.operator("other", "1.1.0"), **IDLE_JOBS)
    release.finish()
    assert len(site.pods("approver", "demo")) == 1
    assert {"demo.v1.0.0", "other.v1.1.0"} <= site.approved_csvs()


def test_dependencies_and_automatic_neighbours_block_nothing(site, release):
    needs_library = Package("demo", [Bundle("1.0.0", requires={"library": ">=1.0.0"})])
    site.add_catalog(needs_library, linear("library", 1), linear("free", 1))

    release.apply(
        site.operator("free", "", csv="", installPlanApproval="Automatic"), site.operator("demo", "1.0.0")
    )
    assert site.phases()["demo.v1.0.0"] == "Succeeded"
    assert "library.v1.0.0" in site.approved_csvs()
    assert "PlanBlocked" not in site.log("approver")


def test_copy_of_a_newer_version_from_another_namespace_is_ignored(site, release):
    elsewhere = Site(site.cluster, site.folder)
    try:
        elsewhere.add_group(all_namespaces=True)
        for each in site, elsewhere:
            each.add_catalog(linear("demo"))
        Release(elsewhere).apply(elsewhere.operator("demo", "1.3.0"))
        wait_until(lambda: site.csv("demo.v1.3.0"), "the copy")
        release.apply(site.operator("demo", "1.0.0"))
        site.assert_running("demo.v1.0.0")
    finally:
        elsewhere.remove()


def test_two_operators_without_guards_step_to_their_pins(site, release):
    site.add_catalog(linear("left", 3), linear("right", 3))
    wait = {**NO_HOOKS, "flags": ["--wait", "--wait-for-jobs"]}
    # In the shorter channel the two start at their heads, where they cannot block each other.
    site.add_catalog(linear("left", 1), linear("right", 1), name="old")
    release.apply(*(site.operator(name, "1.0.0", source="old") for name in ("left", "right")), **wait)

    release.apply(*(site.operator(name, "1.2.0", **HOPS) for name in ("left", "right")), **wait)
    site.assert_running("left.v1.2.0", "right.v1.2.0")
    assert len(site.pods("approver")) == 2


def test_two_approvers_of_one_operator_both_succeed(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.2.0", **HOPS), **IDLE_JOBS)
    racers = [JobProcess(site, "approver", transport=transport) for transport in ("stdlib", "client")]

    for racer in racers:
        racer.start()
    assert [racer.finish() for racer in racers] == [0, 0]
    assert JobProcess(site, "verifier").run() == 0
    assert site.approved_csvs() == {"demo.v1.0.0", "demo.v1.1.0", "demo.v1.2.0"}


def test_refusals_of_an_upgrade(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0"))

    release.apply_and_fail(site.operator("demo", "1.0.0"))
    site.assert_gave_up("demo", "VersionMismatch", "demo.v1.1.0 is installed", "allowDowngrade")
    assert "Attempt" not in site.log("approver")

    release.apply_and_fail(site.operator("demo", "1.3.0"))
    site.assert_gave_up(
        "demo", "IntermediateUpgradesDisabled", "demo.v1.2.0", "automaticIntermediateManualUpgrades"
    )

    release.apply_and_fail(site.operator("demo", "1.30.0", **HOPS, **deadline(8)))
    site.assert_gave_up("demo", "CSVNotFound", "Nearest: demo.v1.3.0")

    assert site.approved_csvs() == {"demo.v1.1.0"}
    site.assert_running("demo.v1.1.0")

    # Helm 3 compares with the last good revision, sees no change, and leaves the failed one's Subscription.
    release.apply(site.operator("demo", "1.1.0"))
    assert "PinChanged: Subscription demo has startingCSV demo.v1.30.0" in site.log("approver")
    release.apply(site.operator("demo", "1.1.0"), flags=["--force"])
    assert site.subscription("demo")["spec"]["startingCSV"] == "demo.v1.1.0"
    assert site.condition("demo")["status"] == "True"


def test_plan_that_jumps_past_the_pin_is_refused(site, release):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", Bundle("1.2.0", skip_range="<1.2.0")]))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply_and_fail(site.operator("demo", "1.1.0", allowUpgradesOf=["*"], **HOPS))
    site.assert_gave_up("demo", "PlanSkipsPin", "demo.v1.2.0, past the pin", "holdAtPin")
    assert site.approved_csvs() == {"demo.v1.0.0"}


def test_job_of_an_earlier_revision_changes_nothing(site, release, proxy):
    release.apply(site.operator("demo", "1.1.0", **HOPS), **IDLE_JOBS)
    earlier = JobProcess(site, "approver", proxy=proxy, arguments=["--deadline=25"])
    earlier.start().await_log("CatalogUnavailable")
    release.apply(site.operator("demo", "1.0.0", **HOPS), **IDLE_JOBS)
    earlier.await_log("PinChanged")
    proxy.seen.clear()

    site.add_catalog(linear("demo"))
    assert JobProcess(site, "approver").run() == 0
    site.await_pending("demo.v1.1.0")  # just what the earlier Job was waiting for
    assert earlier.finish() == 3
    assert earlier.termination_log.read_text().startswith("PinChanged: ")
    assert proxy.writes() == []
    assert site.approved_csvs() == {"demo.v1.0.0"}
