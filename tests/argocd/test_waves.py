"""What Argo CD's waves and its lack of `lookup` ask of the chart."""

from tests.cluster import Bundle, Package, wait_until
from tests.support.site import deadline, linear

LATER = {"annotations": {"argocd.argoproj.io/sync-wave": "5"}}


def test_dependency_must_go_first_and_loses_its_guard_when_it_becomes_automatic(site, our_health_check, app):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"b": ">=1.0.0"})]), linear("b", 3))
    held = {"operatorDefaults": {"holdAtPin": True}}
    app.commit(site.operator("a", "1.0.0", **deadline(10)), site.operator("b", "1.1.0", **LATER), **held)
    app.create(namespace="does-not-exist")
    assert app.sync() == "Failed"
    assert "Put b in an earlier sync wave than a" in site.log("approver")
    assert site.approved_csvs() == set()

    app.commit(site.operator("a", "1.0.0"), site.operator("b", "1.1.0"), **held)
    assert app.sync() == "Succeeded"
    site.assert_running("a.v1.0.0", "b.v1.1.0")

    app.commit(*(site.operator(name, "", installPlanApproval="Automatic") for name in "ab"), **held)
    assert app.sync() == "Succeeded"
    wait_until(lambda: site.phases().get("b.v1.2.0") == "Succeeded", "OLM to upgrade b", timeout=90)
    assert site.guard_range("b") is None
