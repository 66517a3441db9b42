"""Syncs in which one approver and one verifier serve several operators."""

import pytest

from tests.argocd.checks import HOOKS, assert_no_hook_is_left, assert_second_sync_changes_nothing, exit_codes
from tests.support.site import HELD, linear


def test_operators_of_one_namespace_share_their_jobs(site, app, hooks):
    site.add_catalog(linear("one"), linear("two"))
    app.commit(site.operator("one", "1.0.0", **HELD), site.operator("two", "1.0.0", **HELD), **{HOOKS: hooks})
    app.create()
    assert app.sync() == "Succeeded"
    site.assert_running("one.v1.0.0", "two.v1.0.0")
    assert exit_codes(site) == {"approver": [0], "verifier": [0]}
    app.assert_settled()
    assert_second_sync_changes_nothing(site, app, hooks)


@pytest.mark.usefixtures("our_health_check")
def test_job_namespace_serves_two_namespaces_and_leaves_no_permission(site, elsewhere, app):
    """With hooks on, the permissions are the items of a List."""
    elsewhere.add_group()
    for each in site, elsewhere:
        each.add_catalog(linear("demo"))
    for version in "1.0.0", "1.2.0":
        operators = site.operator("demo", "1.0.0"), elsewhere.operator("demo", version, **HELD)
        app.commit(*operators, jobNamespace=site.namespace)
        if not app.exists():
            app.create()
        assert app.sync() == "Succeeded"
        site.assert_running("demo.v1.0.0")
        elsewhere.assert_running(f"demo.v{version}")
        app.assert_settled()
        assert_no_hook_is_left(site)
        assert_no_hook_is_left(elsewhere)
    assert exit_codes(site) == {"approver": [0, 0], "verifier": [0, 0]}
    assert exit_codes(elsewhere) == {"approver": [], "verifier": []}
