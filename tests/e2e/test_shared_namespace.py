"""Several operators in one Job."""

from tests.support.release import CLIENT_TRANSPORT, NO_HOOKS, Release
from tests.support.site import HELD, HOPS, LOOP_OFF, Site, deadline, linear, terminated


def exit_codes(site, role):
    return [terminated(pod)["exitCode"] for pod in site.pods(role)]


def test_pin_that_helm_3_kept_from_a_failed_upgrade_moves_nothing(site, release):
    site.add_catalog(linear("a", 1), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.0.0"))
    site.add_catalog(linear("a", 2), linear("b", 2))
    site.await_pending("a.v1.1.0", "b.v1.1.0")
    quick = deadline(7)
    release.apply_and_fail(site.operator("a", "1.10.0", **quick), site.operator("b", "1.1.0", **quick))

    release.apply_and_fail(site.operator("a", "1.1.0", **quick), site.operator("b", "1.0.0", **quick))
    assert site.subscription("b")["spec"]["startingCSV"] == "b.v1.1.0"
    site.assert_gave_up("b", "PinChanged", "startingCSV b.v1.1.0 where the values say b.v1.0.0", "--force")
    assert site.approved_csvs() == {"a.v1.0.0", "b.v1.0.0"}

    release.apply(site.operator("a", "1.1.0", **HELD), site.operator("b", "1.0.0", **HELD), flags=["--force"])
    site.assert_running("a.v1.1.0", "b.v1.0.0")


def test_job_namespace_serves_all_namespaces_with_mixed_loops(site):
    values = {**NO_HOOKS, **CLIENT_TRANSPORT}
    home, other = Site(site.cluster, site.folder), Site(site.cluster, site.folder)
    try:
        other.add_group()
        for each in site, other:
            each.add_catalog(linear("demo", 3))
        release = Release(home, helm="helm4")
        for pin in "1.0.0", "1.2.0":
            operators = site.operator("demo", pin, **HELD), other.operator("demo", pin, **HOPS, **LOOP_OFF)
            release.apply(
                *operators, jobNamespace=home.namespace, **values, flags=["--wait", "--wait-for-jobs"]
            )
        for each in site, other:
            each.assert_running("demo.v1.2.0")
            assert each.pods("approver") == []
        assert exit_codes(home, "approver") == exit_codes(home, "verifier") == [0, 0]
    finally:
        print(home.describe())
        home.remove()
        other.remove()
