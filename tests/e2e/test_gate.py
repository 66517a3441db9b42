"""What may be approved when a plan covers a whole namespace."""

from tests.cluster import wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import HOPS, deadline, linear


def test_pinned_neighbour_holds_the_plan_until_its_upgrade_is_allowed(site, release):
    site.add_catalog(linear("other", 2, delivery="image"), linear("demo", 1, delivery="image"))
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


def test_copy_of_a_newer_version_from_another_namespace_is_ignored(site, elsewhere, release):
    elsewhere.add_group(all_namespaces=True)
    for each in site, elsewhere:
        each.add_catalog(linear("demo"))
    Release(elsewhere).apply(elsewhere.operator("demo", "1.3.0"))
    wait_until(lambda: site.csv("demo.v1.3.0"), "the copy")
    release.apply(site.operator("demo", "1.0.0"))
    site.assert_running("demo.v1.0.0")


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
