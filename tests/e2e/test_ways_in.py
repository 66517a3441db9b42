"""Ways to consume the chart that rendering alone cannot prove. tests/chart/test_shapes.py has the rest."""

import subprocess

import pytest

from tests.chart.release_size import SECRET_LIMIT, stored_size
from tests.chart.rendering import IMAGE
from tests.chart.shapes import kustomize, package_chart, umbrella_values, write_umbrella
from tests.cluster import wait_until
from tests.support.release import NO_HOOKS, Release
from tests.support.site import linear


def test_kubectl_apply_installs_and_upgrades(site):
    """Kustomize stands for `helm template` too, which renders the same."""

    def apply(version, **values):
        values = {"operators": [site.operator("demo", version)], **NO_HOOKS, **values}
        manifests = kustomize(site.folder, values, site.namespace)
        command = ["kubectl", "apply", "--filename", "-"]
        subprocess.run(command, input=manifests, env=site.cluster.env, text=True, check=True)

    def await_jobs(count):
        def succeeded():
            return [job["status"].get("succeeded") for job in site.list("Job")]

        wait_until(lambda: succeeded() == [1] * count, f"{count} Jobs to succeed", timeout=200)

    site.add_catalog(linear("demo", 3))
    apply("1.0.0")
    await_jobs(2)
    site.assert_running("demo.v1.0.0")

    apply("1.0.0")
    assert len(site.list("Job")) == 2

    apply("1.1.0", **{IMAGE: "registry.test/python:2"})  # a Job of the old name would refuse both changes
    await_jobs(4)
    site.assert_running("demo.v1.1.0")


def test_helm_3_waits_for_the_jobs_of_a_packaged_chart(site):
    release, wait = Release(site, chart=package_chart(site.folder)), ["--wait", "--wait-for-jobs"]
    site.add_catalog(linear("demo", 3))
    release.apply(site.operator("demo", "1.0.0"), flags=wait, **NO_HOOKS)
    assert site.phases() == {"demo.v1.0.0": "Succeeded"}

    # Helm waits only once the Job has failed, so that nothing but that can be its complaint.
    too_far = site.operator("demo", "1.2.0")
    release.apply(too_far, **NO_HOOKS)
    wait_until(lambda: any(job["status"].get("failed") for job in site.list("Job")), "a refusal", timeout=200)
    # It takes a Job for failed only past its backoffLimit, so it waits out a refusal.
    assert "deadline" in release.apply_and_fail(too_far, flags=[*wait, "--timeout", "5s"], **NO_HOOKS)
    assert site.phases() == {"demo.v1.0.0": "Succeeded"}


def test_four_subchart_copies_share_a_namespace(site):
    """Two as hooks and two as ordinary resources, so that a name in common would clash in either mode."""
    names, modes = ("first", "second", "left", "right"), ({}, NO_HOOKS, {}, NO_HOOKS)
    site.add_catalog(*(linear(name, 1) for name in names))
    copies = [
        {"enabled": True, "operators": [site.operator(name, "1.0.0")], **mode}
        for name, mode in zip(names, modes, strict=True)
    ]
    values = {**umbrella_values(*copies), "global": {"commonLabels": {"team": "platform"}}}
    Release(site, helm="helm4", chart=write_umbrella(site.folder)).apply(**values)
    assert [site.await_job("verifier", name) for name in names] == ["Complete"] * 4
    site.assert_running(*(f"{name}.v1.0.0" for name in names))
    assert len(site.list("Subscription", labels="team=platform")) == 4


@pytest.mark.parametrize(("helm", "hooks", "count"), [("helm", True, 500), ("helm4", False, 200)])
def test_release_for_many_namespaces_fits_in_its_secret(cluster, helm, hooks, count):
    size = stored_size(cluster, helm, count, approveManualInstallPlanViaHook=hooks)
    assert size is not None
    assert size < SECRET_LIMIT * 0.95  # Helm adds the times at which each hook ran
