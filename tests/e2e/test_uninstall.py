"""`deleteCSVOnUninstall`."""

import os
import signal
import subprocess

import pytest

from tests.cluster import wait_until
from tests.support.release import NO_HOOKS, Release
from tests.support.site import linear

DELETE = {"deleteCSVOnUninstall": True}


@pytest.mark.parametrize(("helm", "values"), [("helm", {}), ("helm4", NO_HOOKS)], ids=["hooks", "no-hooks"])
def test_uninstall_removes_the_operator_and_keeps_its_data_and_neighbours(site, helm, values):
    group, release = f"{site.namespace}.example.test", Release(site, helm=helm)
    site.add_catalog(linear("demo", owned_crd=f"Widget.{group}"), linear("free", 1), linear("kept", 1))
    automatic = {"csv": "", "installPlanApproval": "Automatic"}
    operators = [
        site.operator("free", "", **automatic, **DELETE),
        site.operator("kept", "", **automatic),
        site.operator("demo", "1.0.0", holdAtPin=True, **DELETE),
    ]
    release.apply(*operators, **values)
    wait_until(lambda: list(site.phases().values()) == ["Succeeded"] * 3, "all three to run", timeout=90)
    widget = site.create(f"{group}/v1", "Widget", "precious", spec={})

    release.helm("uninstall")
    assert list(site.phases()) == ["kept.v1.0.0"]
    log = site.log("uninstall", "demo")
    assert log.index("Deleted subscriptions/demo") < log.index("Deleted clusterserviceversions/demo.v1.0.0")
    wait_until(lambda: not site.csv("demo-pin-guard"), "the guard to go")
    assert site.list("Subscription") == []
    assert site.list(f"{group}/v1/Widget") == [widget]
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_uninstall_ends_when_things_are_already_gone(site, release):
    names = "unsubscribed", "removed"
    site.add_catalog(*(linear(name, 1) for name in names))
    release.apply(*(site.operator(name, "1.0.0", **DELETE) for name in names))
    site.api.delete("Subscription", "unsubscribed", site.namespace)
    site.api.delete("ClusterServiceVersion", "removed.v1.0.0", site.namespace)
    output = release.helm("uninstall")
    assert "/unsubscribed: UninstallSkipped: " in output
    assert "/removed: Uninstalled: " in output
    assert site.list("Subscription") == []


def test_pod_killed_after_the_subscription_went_is_finished_by_the_next(site, release, proxy):
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0", **DELETE), **proxy.values)

    def kill_between_the_two(exchange):
        if (exchange.command, exchange.resource) != ("DELETE", "subscriptions"):
            return exchange.forward()
        with exchange.upstream():
            os.kill(wait_until(site.pods("uninstall")[-1].pid, "the pod's process"), signal.SIGKILL)

    proxy.fault = kill_between_the_two
    release.helm("uninstall")
    assert len(site.pods("uninstall")) == 2
    assert site.phases() == {}


@pytest.mark.parametrize("once_a_release", [False, True], ids=["fresh", "after-helm"])
def test_job_does_nothing_under_kubectl_apply(site, release, once_a_release):
    site.add_catalog(linear("demo", 1))
    operator = site.operator("demo", "1.0.0", **DELETE)
    if once_a_release:  # its annotations stay on the Subscription
        release.apply(operator, **NO_HOOKS, flags=["--wait", "--wait-for-jobs"])
    manifests = release.render(operator, **NO_HOOKS).encode()
    subprocess.run(["kubectl", "apply", "--filename", "-"], input=manifests, env=site.cluster.env, check=True)

    assert (site.await_job("uninstall"), site.await_job("verifier")) == ("Complete", "Complete")
    assert "UninstallSkipped: " in site.log("uninstall")
    assert site.status("demo")["installedCSV"] == "demo.v1.0.0"
    site.assert_running("demo.v1.0.0")


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_refused_install_that_is_undone_leaves_the_version_that_it_found(site, helm):
    site.add_catalog(linear("demo", 2))
    release = Release(site, helm=helm)
    release.apply(site.operator("demo", "1.1.0"))
    release.helm("uninstall")

    output = release.apply_and_fail(site.operator("demo", "1.0.0", **DELETE), flags=[release.atomic])
    assert "VersionMismatch" in output
    assert "demo.v1.1.0 stays" in site.log("uninstall")
    site.assert_running("demo.v1.1.0")
