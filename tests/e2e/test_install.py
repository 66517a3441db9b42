"""Installs and upgrades that should simply work."""

import pytest

from tests.chart.shapes import copy_chart
from tests.cluster import Bundle, Package, wait_until
from tests.support.release import CLIENT_TRANSPORT, NO_HOOKS, Release
from tests.support.site import LOOP_OFF, deadline, linear, terminated

IMAGE = "installPlanApproverAndVerifyJobsImage"


@pytest.mark.parametrize(
    ("helm", "values", "delivery", "banner"),
    [
        ("helm", {}, "image", "Python 3.12, stdlib transport"),
        ("helm4", {IMAGE: "registry.test/python-39:1"}, "inline", "Python 3.9, stdlib transport"),
        ("helm4", CLIENT_TRANSPORT, "image", "client transport"),
    ],
    ids=["helm3-python3.12", "helm4-python3.9", "helm4-client"],
)
def test_install_then_upgrade_one_step(bare_site, helm, values, delivery, banner):
    site, release = bare_site, Release(bare_site, helm=helm)
    site.add_catalog(linear("demo", delivery=delivery))
    # Nothing listens there: API calls must go direct.
    proxy = [{"name": name, "value": "http://127.0.0.1:9"} for name in ("HTTPS_PROXY", "http_proxy")]
    values = {
        **values,
        "operatorGroups": [{"targetOwnNamespace": True}],
        "installPlanApproverAndVerifyJobsExtraEnv": proxy,
    }

    notes = release.apply(site.operator("demo", "1.0.0"), **values)
    site.assert_running("demo.v1.0.0")
    assert "demo to demo.v1.0.0" in notes
    assert banner in site.log("approver")
    assert banner in site.log("verifier")

    release.apply(site.operator("demo", "1.1.0"), **values)
    site.assert_running("demo.v1.1.0")
    assert site.approved_csvs() == {"demo.v1.0.0", "demo.v1.1.0"}
    assert (site.condition("demo")["status"], site.condition("demo")["reason"]) == ("True", "Installed")
    assert {"PlanApproved", "Installed"} <= set(site.event_reasons("demo"))
    assert [each["metadata"]["name"] for each in site.list("ServiceAccount") if "demo-" in str(each)] == []


def test_operator_that_never_starts_fails_the_release_in_our_words(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", operator_image="registry.test/never-ready:1")]))
    waiting = {**LOOP_OFF, **deadline(30), "installPlanApproverActiveDeadlineSeconds": 120}
    output = release.apply_and_fail(site.operator("demo", "1.0.0", **waiting))

    assert site.await_job("verifier") == "PodFailurePolicy"  # and not DeadlineExceeded
    site.assert_gave_up("demo", "Installing", "CSV demo.v1.0.0 is Installing", "OLM says", role="verifier")
    assert "CSV demo.v1.0.0 is Installing" in output


def test_last_pod_of_the_loop_off_gives_up(site, release):
    quick = {**LOOP_OFF, **deadline(None), "attemptSeconds": 4, "installPlanApproverRetries": 1}
    release.apply_and_fail(site.operator("demo", "1.0.0", **quick))
    assert [terminated(pod)["exitCode"] for pod in site.pods("approver")] == [1, 3]
    site.assert_gave_up("demo", "CatalogUnavailable")


def test_old_python_gets_one_line_and_one_pod(site, release):
    output = release.apply_and_fail(site.operator("demo", "1.0.0"), **{IMAGE: "registry.test/python-old:1"})
    assert [terminated(pod)["exitCode"] for pod in site.pods("approver")] == [2]
    assert len(site.log("approver").splitlines()) == 1
    assert IMAGE in output


def test_pods_are_admitted_at_the_restricted_level(site, release):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    site.api.patch("Namespace", site.namespace, "", {"metadata": {"labels": labels}})
    release.apply(site.operator("demo", "1.0.0"), **NO_HOOKS)
    wait_until(lambda: site.pods("approver") and site.pods("verifier"), "both pods to be admitted")
    assert "runAsUser" not in str(site.pods("approver")[0].pod()["spec"])


def test_with_hooks_off_a_pin_can_go_back_and_forth_and_the_image_can_change(site):
    # Helm 3 sees a Job that failed at once only at its own timeout.
    release = Release(site, helm="helm4", chart=copy_chart(site.folder))
    site.add_catalog(linear("demo", 2))
    wait = {**NO_HOOKS, "flags": ["--wait", "--wait-for-jobs"]}
    release.apply(site.operator("demo", "1.0.0"), **wait)
    release.apply(site.operator("demo", "1.1.0"), **wait, **{IMAGE: "registry.test/python-39:1"})
    site.assert_running("demo.v1.1.0")

    # The first revision's finished Jobs must not vouch for this one.
    assert "status: Failed" in release.apply_and_fail(site.operator("demo", "1.0.0"), **wait)
    site.assert_gave_up("demo", "VersionMismatch")
