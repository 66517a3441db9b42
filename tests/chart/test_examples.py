"""Everything in examples/ renders, and does what its comments say."""

import os
import shutil
import subprocess

import pytest
import yaml

from operators_installer.olm import names
from tests.chart.rendering import parsed_arguments
from tests.cluster import tools
from tests.support.paths import CHART, ROOT

EXAMPLES = ROOT / "examples"
WAVE, HOOK = "argocd.argoproj.io/sync-wave", "helm.sh/hook"


def read(path):
    return (EXAMPLES / path).read_text()


def run(*command, stdin="", **options):
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True, **options
    ).stdout


def documents(text):
    return [each for each in yaml.safe_load_all(text) if each]


def render(values, namespace="default", chart=CHART):
    helm = tools.path("helm")
    flags = "-n", namespace, "-f", "-", "--skip-tests"
    return documents(run(helm, "template", "operators", chart, *flags, stdin=values))


def of_kind(manifests, kind):
    found = [each for each in manifests if each["kind"] == kind]
    assert found, f"no {kind} is rendered"
    return found


def pods(manifests):
    return [job["spec"]["template"]["spec"] for job in of_kind(manifests, "Job")]


def assert_pins_cert_manager(manifests):
    """With all that it needs in its namespace."""
    (subscription,) = of_kind(manifests, "Subscription")
    assert subscription["spec"]["installPlanApproval"] == "Manual"
    assert subscription["spec"]["startingCSV"] == "cert-manager.v1.16.5"
    assert all(subscription["spec"].values())
    assert len(of_kind(manifests, "OperatorGroup")) == 1
    assert [pod["containers"][0]["args"][0] for pod in pods(manifests)] == ["approve", "verify"]
    places = {each["metadata"].get("namespace", each["metadata"]["name"]) for each in manifests}
    assert places == {"cert-manager"}


def test_every_example_has_a_test_here():
    folders = {each.name for each in EXAMPLES.iterdir() if each.is_dir()}
    assert folders == {
        "acm",  # in tests/e2e/test_child_operators.py, as is odf
        "air-gapped",
        "argocd",
        "fleet",  # in tests/e2e/test_fleet.py
        "flux",
        "installer-role",
        "kustomize",
        "migrating",
        "monitoring",  # in test_alerts.py
        "odf",
        "parent-chart",
    }


def test_both_snippets_hold_the_health_check_unchanged():
    script = read("argocd/health-check.lua")
    assert yaml.safe_load(read("argocd/argocd-cm.yaml"))["data"] == {
        "resource.customizations.health.operators.coreos.com_Subscription": script
    }
    assert yaml.safe_load(read("argocd/argocd-resource.yaml"))["spec"]["resourceHealthChecks"] == [
        {"group": "operators.coreos.com", "kind": "Subscription", "check": script}
    ]


@pytest.mark.parametrize("annotation", [names.RUN, names.REFUSED, names.REFUSAL])
def test_health_check_reads_the_annotations_that_the_jobs_use(annotation):
    assert f'annotations["{annotation}"]' in read("argocd/health-check.lua")


def test_application_holds_its_pin_and_retries():
    spec = yaml.safe_load(read("argocd/application.yaml"))["spec"]
    source = spec["source"]
    manifests = render(source["helm"]["values"], spec["destination"]["namespace"], ROOT / source["path"])
    assert_pins_cert_manager(manifests)
    entries = [parsed_arguments(job).served[0] for job in of_kind(manifests, "Job")]
    assert [(each.pin.hold, each.limits.wait_loop) for each in entries] == [(True, True)] * 2
    assert spec["syncPolicy"]["retry"]["limit"] > 0


def test_helm_release_waits_longer_than_its_jobs():
    repository, release = documents(read("flux/helmrelease.yaml"))
    spec, chart = release["spec"], release["spec"]["chart"]["spec"]
    assert chart["sourceRef"] == {"kind": repository["kind"], "name": repository["metadata"]["name"]}
    manifests = render(
        yaml.safe_dump(spec["values"]), release["metadata"]["namespace"], ROOT / chart["chart"]
    )
    assert_pins_cert_manager(manifests)
    timeout = int(spec["timeout"].removesuffix("m")) * 60
    assert all(job["spec"]["activeDeadlineSeconds"] < timeout for job in of_kind(manifests, "Job"))


def test_parent_chart_applies_its_custom_resource_after_all_else(tmp_path):
    shutil.copytree(CHART, tmp_path / CHART.relative_to(ROOT))
    parent = shutil.copytree(EXAMPLES / "parent-chart", tmp_path / "examples" / "parent-chart")
    run(tools.path("helm"), "dependency", "update", "--skip-refresh", parent)
    manifests = render("", "cert-manager", parent)
    assert_pins_cert_manager(manifests)

    (issuer,) = of_kind(manifests, "Issuer")
    assert issuer["metadata"]["annotations"] == {
        "argocd.argoproj.io/sync-options": "SkipDryRunOnMissingResource=true"
    }
    others = [each for each in manifests if each is not issuer]
    assert max(int(each["metadata"]["annotations"][WAVE]) for each in others) < 0
    assert render("issuer: {create: false}", "cert-manager", parent) == others


def test_kustomization_has_no_hooks_and_can_be_pruned_by_one_label():
    command = read("kustomize/kustomization.yaml").splitlines()[0].removeprefix("# ").split()
    path = os.pathsep.join(str(tools.path(name).parent) for name in ("kubectl", "helm"))
    manifests = documents(run(*command, cwd=EXAMPLES / "kustomize", env={**os.environ, "PATH": path}))
    assert_pins_cert_manager(manifests)
    assert not any(HOOK in each["metadata"]["annotations"] for each in manifests)
    assert {each["metadata"]["labels"]["app.kubernetes.io/instance"] for each in manifests} == {"operators"}


def test_air_gapped_values_use_only_the_mirror():
    manifests = render(read("air-gapped/values.yaml"))
    assert_pins_cert_manager(manifests)
    assert of_kind(manifests, "Subscription")[0]["spec"]["source"] == "mirrored-operators"
    for pod in pods(manifests):
        containers = pod.get("initContainers", []) + pod["containers"]
        assert [each["image"].split("/")[0] for each in containers] == ["mirror.example.com"]
        assert pod["imagePullSecrets"] == [{"name": "mirror-credentials"}]


def test_migrated_values_get_our_image_and_install_nothing():
    manifests = render(read("migrating/values.yaml"))
    assert_pins_cert_manager(manifests)
    default = yaml.safe_load((CHART / "values.yaml").read_text())["installPlanApproverAndVerifyJobsImage"]
    assert {pod["containers"][0]["image"] for pod in pods(manifests)} == {default}
    assert "pypi.example.com" not in str(manifests)
