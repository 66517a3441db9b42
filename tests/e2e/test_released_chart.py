"""Clusters hold what earlier charts stored. released_charts/ has one of each format: never edit them."""

import threading
from pathlib import Path

import pytest

from tests.cluster import wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import NO_HOOKS, Release
from tests.support.site import HOPS, linear

FORMAT_1, FORMAT_2 = (Path(__file__).with_name("released_charts") / f"format-{each}" for each in (1, 2))
NAMES = ("one", "two")
CONFIG = {"env": [{"name": "MODE", "value": "stored"}]}
WAIT = ["--wait", "--wait-for-jobs"]


def both(site, version, **keys):
    return [site.operator(name, version, **keys) for name in NAMES]


def running(site):
    """What a restart of an operator would change."""
    found = [
        *site.list("ClusterServiceVersion", labels="!operators-installer/guard"),
        *site.list("Deployment"),
        *site.list("Pod", labels="!job-name"),
    ]
    assert len(found) == 3 * len(NAMES)
    return {each["metadata"]["name"]: each["metadata"]["uid"] for each in found}


def guards(site):
    found = site.list("ClusterServiceVersion", labels="operators-installer/guard")
    names = [each["metadata"]["name"].removesuffix("-pin-guard") for each in found]
    return {name: site.guard_range(name) for name in names}


def assert_no_refusal(site):
    """The condition may be missing, since OLM can overwrite it."""
    for name in NAMES:
        assert site.condition(name).get("status") != "False"
        assert not site.subscription(name)["metadata"]["annotations"].get("operators-installer/refused")


def assert_pinned(site, version, held):
    site.assert_running(*(f"{name}.v{version}" for name in NAMES))
    assert guards(site) == (dict.fromkeys(NAMES, f"<={version}") if held else {})
    assert_no_refusal(site)


@pytest.mark.parametrize(
    ("chart", "helm", "values", "held"),
    [
        pytest.param(FORMAT_1, "helm", {}, True, id="1-helm3-hooks-held"),
        pytest.param(FORMAT_1, "helm4", NO_HOOKS, False, id="1-helm4-no-hooks"),
        pytest.param(FORMAT_2, "helm", {}, False, id="2-helm3-hooks"),
        pytest.param(FORMAT_2, "helm4", {}, True, id="2-helm4-hooks-held"),
        pytest.param(FORMAT_2, "helm", NO_HOOKS, True, id="2-helm3-no-hooks-held"),
    ],
)
def test_upgrade_rollback_and_upgrade_restart_no_operator(site, new_site, chart, helm, values, held):
    site.add_catalog(*(linear(name, 3) for name in NAMES))
    created = new_site(create_namespace=False).namespace
    values = {**values, "operatorGroups": [{"name": created, "createNamespace": True}]}
    old, new = Release(site, helm=helm, chart=chart), Release(site, helm=helm)
    operators = both(site, "1.0.0", holdAtPin=held, config=CONFIG)
    old.apply(*operators, flags=WAIT, **values)
    before = running(site)

    def upgrade():
        new.apply(*operators, flags=WAIT, **values)

    def roll_back():
        new.helm("rollback", "1", *WAIT)

    for step in upgrade, roll_back, upgrade:
        step()
        assert running(site) == before
        assert_pinned(site, "1.0.0", held)

    new.apply(*both(site, "1.1.0", holdAtPin=held), flags=WAIT, **values)
    assert_pinned(site, "1.1.0", held)

    new.helm("uninstall")
    assert site.list("Subscription") == []
    assert "deletionTimestamp" not in site.api.get("Namespace", created)["metadata"]


def test_released_jobs_that_still_run_or_start_late_do_no_harm(site, proxy):
    site.add_catalog(*(linear(name, 4) for name in NAMES))
    old, keys = Release(site, chart=FORMAT_1), {"holdAtPin": True, **HOPS}
    old.apply(*both(site, "1.0.0", **keys))
    old.apply(*both(site, "1.1.0", **keys), **IDLE_JOBS)
    # As with `kubectl apply`, which prunes nothing: the old Jobs keep their permissions.
    keep = {"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}
    for kind in "ServiceAccount", "Role", "RoleBinding":
        for each in site.list(kind, labels="app.kubernetes.io/instance=release"):
            site.api.patch(kind, each["metadata"]["name"], site.namespace, keep)
    slow = JobProcess(site, "approver", "two", proxy=proxy, arguments=["--deadline=20"])
    late = {
        (role, name): JobProcess(site, role, name, arguments=["--deadline=3"])
        for role in ("approver", "verifier")
        for name in NAMES
    }

    upgraded, answered = threading.Event(), threading.Event()

    def delay_changes(exchange):
        is_change = exchange.is_write and exchange.resource == "clusterserviceversions"
        if is_change:
            upgraded.wait(300)
        try:
            exchange.forward()
        finally:
            if is_change:
                answered.set()

    proxy.fault = delay_changes
    slow.start()
    wait_until(lambda: "clusterserviceversions" in str(proxy.writes()), "the old approver to lift its guard")
    # The old Jobs of `one` still have the right pin, and those of `two` do not.
    Release(site).apply(site.operator("one", "1.1.0", **keys), site.operator("two", "1.2.0", **keys))
    site.assert_running("one.v1.1.0", "two.v1.2.0")
    before = running(site)

    upgraded.set()
    assert answered.wait(60)
    assert slow.finish() == 3
    for job in late.values():
        job.start()
    assert {job: each.finish() for job, each in late.items()} == {
        ("approver", "one"): 0,
        ("verifier", "one"): 0,
        ("approver", "two"): 3,
        ("verifier", "two"): 3,
    }
    assert "PinChanged" in late["approver", "two"].log
    assert running(site) == before
    assert guards(site) == {"one": "<=1.1.0", "two": "<=1.2.0"}
    assert_no_refusal(site)
