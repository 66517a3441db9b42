"""Several operators in one Job."""

from tests.support.release import CLIENT_TRANSPORT, NO_HOOKS, Release
from tests.support.site import HELD, LOOP_OFF, linear, terminated


def exit_codes(site, role):
    return [terminated(pod)["exitCode"] for pod in site.pods(role)]


def test_job_namespace_serves_all_namespaces_with_mixed_loops(site, elsewhere, new_site):
    home = new_site()
    elsewhere.add_group()
    for each in site, elsewhere:
        each.add_catalog(linear("demo", 2))
    Release(home, helm="helm4").apply(
        site.operator("demo", "1.0.0", **HELD),
        elsewhere.operator("demo", "1.0.0", **LOOP_OFF),
        jobNamespace=home.namespace,
        flags=["--wait", "--wait-for-jobs"],
        **NO_HOOKS,
        **CLIENT_TRANSPORT,
    )
    for each in site, elsewhere:
        each.assert_running("demo.v1.0.0")
        assert each.pods("approver") == []
    assert exit_codes(home, "approver") == exit_codes(home, "verifier") == [0]
