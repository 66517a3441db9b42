"""A handover's second Subscription is no part of the Application."""

from tests.argocd.checks import HOOKS
from tests.cluster import Bundle, Package, wait_until
from tests.support.recorder import Recorder


def test_a_downgrade_is_neither_pruned_nor_out_of_sync(site, app, hooks):
    site.add_catalog(Package("demo", [Bundle("1.0.0", delivery="image"), "1.1.0"]))
    rules = {"holdAtPin": True, "allowDowngrade": True}
    app.commit(site.operator("demo", "1.1.0", **rules), **{HOOKS: hooks})
    app.create()
    assert app.sync() == "Succeeded"
    deployment = Recorder(site, "Deployment", "demo")

    app.commit(site.operator("demo", "1.0.0", **rules), **{HOOKS: hooks})
    await_sync = app.start_sync()
    wait_until(lambda: len(site.list("Subscription")) == 2, "the handover to begin", timeout=90)
    app.refresh()
    assert "demo-handover" not in [each["name"] for each in app.status()["resources"]]

    assert await_sync() == "Succeeded"
    site.assert_running("demo.v1.0.0")
    app.assert_settled()
    assert deployment.catch_up()
