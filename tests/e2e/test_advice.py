"""Each fix that rests on what OLM does: provoke the cause, do what the log says, and the sync succeeds."""

import re
import subprocess

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.release import Release
from tests.support.site import deadline, linear

RBAC = "rbac.authorization.k8s.io"
SERVICE = {
    "apiVersion": "v1",
    "kind": "Service",
    "metadata": {"name": "metrics"},
    "spec": {"ports": [{"port": 80}]},
}


def told(site, phrase):
    """The line of a running Job that has this phrase."""

    def find():
        lines = (site.log("approver") + site.log("verifier")).splitlines()
        return next((each for each in lines if phrase in each), None)

    return wait_until(find, f"a Job to say {phrase!r}", timeout=120)


def with_an_api(site, name="demo", **options):
    return linear(name, 1, owned_crd=f"Widget.{site.namespace}.test", **options)


def test_group_with_an_account_that_is_missing_and_then_lacks_permissions(bare_site, release):
    site = bare_site
    site.add_group(serviceAccountName="installer")
    site.add_catalog(linear("demo", 1))
    release.start(site.operator("demo", "1.0.0"))
    told(site, "names a ServiceAccount that does not exist")
    site.create("v1", "ServiceAccount", "installer")
    token = {"annotations": {"kubernetes.io/service-account.name": "installer"}}
    site.create("v1", "Secret", "installer", token, type="kubernetes.io/service-account-token")
    site.kubectl("annotate", "operatorgroup", "group", "any=thing")

    assert ": PlanStalled: " in told(site, "lacks that permission. Grant it")
    subject = {"kind": "ServiceAccount", "name": "installer", "namespace": site.namespace}
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"}
    site.create(f"{RBAC}/v1", "RoleBinding", "installer", roleRef=role, subjects=[subject])
    release.finish()


def test_quota_and_then_a_webhook_that_does_not_answer(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", manifests=[SERVICE])]))
    site.create("v1", "ResourceQuota", "quota", spec={"hard": {"services": "0"}})
    wait_until(lambda: site.list("ResourceQuota")[0].get("status", {}).get("used"), "the quota to count")
    release.start(site.operator("demo", "1.0.0"))
    assert ": PlanStalled: " in told(site, "A ResourceQuota is used up. Raise it")

    webhook = {
        "name": "deaf.test.test",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"name": "absent", "namespace": site.namespace}},
        "rules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["services"]}
        ],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": site.namespace}},
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    site.api.create({**kind, "metadata": {"name": site.namespace}, "webhooks": [webhook]})
    try:
        told(site, "An admission webhook does not answer. Get it running, or remove it")
        site.api.patch("ResourceQuota", "quota", site.namespace, {"spec": {"hard": {"services": "5"}}})
    finally:
        site.api.delete("ValidatingWebhookConfiguration", site.namespace)
    release.finish()


def test_unrelated_catalog_that_is_down_and_then_a_dependency_that_no_catalog_has(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", requires={"base": ">=1.0.0"})]))
    site.cluster.add_catalog_source("down", site.namespace, "127.0.0.1:9", wait=False)
    release.start(site.operator("demo", "1.0.0"))
    told(site, "Mend or delete that CatalogSource")
    site.api.delete("CatalogSource", "down", site.namespace)
    told(site, "Provide what is required: add it to a catalog")
    site.add_catalog(linear("base", 1), name="more")
    release.finish()


def test_second_package_with_the_same_api_and_then_static_apis(site, release):
    site.add_catalog(with_an_api(site), with_an_api(site, "rival"))
    rival = Release(site, "rival")
    rival.apply(site.operator("rival", "1.0.0", deleteCSVOnUninstall=True))
    release.start(site.operator("demo", "1.0.0"))
    wait_until(lambda: "Install only one of them here" in site.log("approver", "demo"), "the advice")
    static = {"metadata": {"annotations": {"olm.providedAPIs": None}}, "spec": {"staticProvidedAPIs": True}}
    site.api.patch("OperatorGroup", "group", site.namespace, static)
    rival.helm("uninstall")
    wait_until(lambda: "has `staticProvidedAPIs`" in site.log("verifier", "demo"), "the advice", timeout=120)
    site.api.patch("OperatorGroup", "group", site.namespace, {"spec": {"staticProvidedAPIs": False}})
    release.finish()


def test_dependency_that_fails_is_named_in_the_last_line_and_the_condition(site, release):
    base = Package("base", [Bundle("1.0.0", install_modes=["AllNamespaces"])])
    site.add_catalog(Package("demo", [Bundle("1.0.0", requires={"base": ">=1.0.0"})]), base)
    release.apply(site.operator("demo", "1.0.0"))
    for text in site.log("verifier").splitlines()[-1], site.condition("demo")["message"]:
        assert "DependencyFailed: It requires base" in text
        assert "OwnNamespace InstallModeType not supported" in text


def test_guard_whose_name_a_copy_has_taken(site, elsewhere, release):
    elsewhere.add_group(targetNamespaces=[site.namespace])
    for each in site, elsewhere:
        each.add_catalog(linear("demo", 2))
    Release(elsewhere).apply(elsewhere.operator("demo", "1.1.0", holdAtPin=True))
    wait_until(lambda: site.csv("demo-pin-guard"), "OLM to copy the guard")
    release.apply_and_fail(site.operator("demo", "1.0.0", holdAtPin=True))
    copied = f"copied demo-pin-guard here from namespace {elsewhere.namespace}"
    site.assert_gave_up("demo", "GuardCannotHold", copied, "apart from this namespace")

    own = {"spec": {"targetNamespaces": [elsewhere.namespace]}}
    site.api.patch("OperatorGroup", "group", elsewhere.namespace, own)
    wait_until(
        lambda: elsewhere.list("OperatorGroup")[0]["status"]["namespaces"] == [elsewhere.namespace],
        "OLM to take the new targets",
    )
    site.follow_command_in(
        site.log("approver").replace("`kubectl delete", "`kubectl delete --ignore-not-found")
    )
    release.apply(site.operator("demo", "1.0.0", holdAtPin=True))


def test_new_selector_and_then_a_deleted_account(site, release):
    bundles = [Bundle("1.0.0", account=True), Bundle("1.1.0", account=True, selector="new")]
    site.add_catalog(Package("demo", bundles))
    release.apply(site.operator("demo", "1.0.0"))
    pinned = site.operator("demo", "1.1.0")
    release.start(pinned)
    advice = told(site, "cannot change a Deployment's selector")
    assert "allowDowngrade" not in advice
    assert "`config`" not in advice
    site.follow_command_in(advice)
    release.finish()

    site.api.delete("ServiceAccount", "demo", site.namespace)
    site.kubectl("annotate", "csv", "demo.v1.1.0", "any=thing")  # OLM would take minutes to look
    wait_until(lambda: site.phases() == {"demo.v1.1.0": "Pending"}, "OLM to miss the account")
    release.start(pinned)
    advice = told(site, "OLM does not restore a ServiceAccount")
    assert ": RequirementsNotMet: " in advice
    site.follow_command_in(advice)
    release.finish()


@pytest.mark.parametrize("is_running", [False, True], ids=["first install", "restored values"])
def test_targets_that_overlap_another_groups(bare_site, elsewhere, release, is_running):
    site, package = bare_site, with_an_api(bare_site)
    elsewhere.add_group()
    elsewhere.add_catalog(with_an_api(site, "rival"))
    Release(elsewhere).apply(elsewhere.operator("rival", "1.0.0"))
    site.add_catalog(package)
    apart = [{"targetOwnNamespace": True}]
    overlapping = [{"targetOwnNamespace": True, "otherTargetNamespaces": [elsewhere.namespace]}]
    pinned = site.operator("demo", "1.0.0")
    if not is_running:
        release.start(pinned, operatorGroups=overlapping)
        assert "allowDowngrade" not in told(site, "keep their targets apart")
        release.interrupt()
        release.apply(pinned, operatorGroups=apart, flags=["--force"])
        return

    release.apply(pinned, operatorGroups=apart)
    # The verifier may be quicker than OLM, so a hook that cannot be made ensures that this revision fails.
    release.apply_and_fail(pinned, operatorGroups=overlapping, jobNamespace="absent")
    # OLM fails whichever of the two it looks at first.
    wait_until(lambda: "Failed" in {*site.phases().values(), *elsewhere.phases().values()}, "OLM to notice")
    release.start(pinned, operatorGroups=apart)
    advice = told(site, f"where the values say {site.namespace}. Helm 3 keeps")
    assert ": PinChanged: " in advice
    site.follow_command_in(advice)
    release.finish()


def test_log_command_of_the_notes_ends_with_the_newest_run(site, release):
    site.add_catalog(linear("demo", 3))
    notes = release.apply(site.operator("demo", "1.0.0"))
    release.apply_and_fail(site.operator("demo", "1.2.0", **deadline(60)))
    check, log = (
        subprocess.run(["sh", "-c", each], env=site.cluster.env, capture_output=True, text=True, check=True)
        for each in re.findall(r"(?m)^  (kubectl .*)", notes)
    )
    assert check.stdout.split()[3:] == ["demo", "demo.v1.0.0", "IntermediateUpgradesDisabled"]
    assert "IntermediateUpgradesDisabled" in log.stdout.splitlines()[-1]
    assert "is installed and running" not in log.stdout
