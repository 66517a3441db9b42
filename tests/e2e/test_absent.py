"""`state: absent` under Helm."""

import pytest

from tests.cluster import Bundle, Package
from tests.support.release import NO_HOOKS, Release
from tests.support.site import linear

ABSENT = {"state": "absent"}


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_operator_stays_while_it_is_needed_and_then_goes_without_its_data(site, elsewhere, helm):
    """Helm 3 with hooks, and Helm 4 without them and with `jobNamespace`."""
    group, release = f"{site.namespace}.example.test", Release(site, helm=helm)
    values = {**NO_HOOKS, "jobNamespace": elsewhere.namespace, "flags": ["--wait", "--wait-for-jobs"]}
    values, jobs = (values, elsewhere) if helm == "helm4" else ({}, site)
    site.add_catalog(
        Package("app", [Bundle("1.0.0", requires={"base": ">=1.0.0"})]),
        linear("base", 2, owned_crd=f"Widget.{group}"),
        linear("kept", 1),
    )
    app, base, kept = (site.operator(name, "1.0.0", holdAtPin=True) for name in ("app", "base", "kept"))
    app["annotations"] = {"helm.sh/resource-policy": "keep"}
    release.apply(app, base, kept, **values)
    widget = site.create(f"{group}/v1", "Widget", "precious", spec={})

    release.apply_and_fail(app, base | ABSENT, kept, **values)
    assert "RemovalBlocked: base stays, as app.v1.0.0 requires" in jobs.log("remover")
    site.assert_running("app.v1.0.0", "base.v1.0.0", "kept.v1.0.0")

    release.apply(app | ABSENT, {"name": "base", **ABSENT}, kept, **values)
    assert "Deleted subscriptions/app" in jobs.log("remover")
    names = [
        each["metadata"]["name"] for each in site.list("ClusterServiceVersion") + site.list("Subscription")
    ]
    assert sorted(names) == ["kept", "kept-pin-guard", "kept.v1.0.0"]
    assert site.list(f"{group}/v1/Widget") == [widget]
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")
