"""Helm and its checks pass exactly when what the values say is what runs."""

import json

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.configs import EVERY_KIND, EVERY_KIND_CHANGED
from tests.support.release import Release
from tests.support.site import HOPS, deadline, linear

MARKER = "marker/of-a-secret"
AS_REAL_ONES_ARE = {
    "account": True,
    "webhook": True,
    "deployments": {"helper": 2, "idle": 0},
    "operator_image": "registry.test/slow-start-2",
    "container": {"env": [{"name": "MODE", "value": "the CSV's"}], "resources": {"requests": {"cpu": "10m"}}},
    "pod": {"tolerations": [{"key": "own", "operator": "Exists"}], "affinity": {}},
}


def mode(value):
    return {"config": {"env": [{"name": "MODE", "value": value}]}}


def deployments(site):
    found = site.list("Deployment")
    for each in found:
        status = each["status"]
        assert status["observedGeneration"] == each["metadata"]["generation"]
        assert status.get("replicas", 0) == status.get("updatedReplicas", 0) == each["spec"]["replicas"]
    return {each["metadata"]["name"]: each["spec"]["template"] for each in found}


def running_mode(site):
    variables = deployments(site)["demo"]["spec"]["containers"][0]["env"]
    return next((each["value"] for each in variables if each["name"] == "MODE"), None)


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_every_kind_of_config_is_added_changed_and_removed(site, helm):
    site.add_catalog(Package("demo", [Bundle("1.0.0", **AS_REAL_ONES_ARE)]))
    release = Release(site, helm=helm)
    for config, value in (
        (None, "the CSV's"),
        (EVERY_KIND, "first"),
        (EVERY_KIND_CHANGED, "second"),
        (None, "the CSV's"),
    ):
        release.apply(site.operator("demo", "1.0.0", config=config))
        assert running_mode(site) == value
    release.helm("test")


def test_upgrade_with_a_webhook_succeeds_only_after_olms_second_install(site, release):
    site.add_catalog(Package("demo", [Bundle(f"1.{minor}.0", **AS_REAL_ONES_ARE) for minor in range(3)]))
    release.apply(site.operator("demo", "1.0.0", **mode("kept")))
    release.apply(site.operator("demo", "1.2.0", **mode("kept"), **HOPS))
    secret = site.api.get("Secret", "demo-service-cert", site.namespace)
    assert [owner["name"] for owner in secret["metadata"]["ownerReferences"]] == ["demo.v1.2.0"]
    assert (site.phases(), running_mode(site)) == ({"demo.v1.2.0": "Succeeded"}, "kept")


def test_config_that_helm_3_leaves_fails_until_it_is_applied(site, release):
    site.add_catalog(linear("demo", 1))
    good, impatient = site.operator("demo", "1.0.0", **mode("good")), deadline(2)
    release.apply(good)
    release.apply_and_fail(site.operator("demo", "9.9.9", **mode(MARKER), **impatient))
    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"startingCSV": "demo.v1.0.0"}})

    output = release.apply_and_fail(good | impatient) + release.helm("test", succeeds=False)
    assert output.count("a `config` whose env is not that of the values") >= 2
    assert MARKER not in output
    release.apply(good, flags=["--force"])
    assert running_mode(site) == "good"


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_config_that_olm_has_not_applied_or_cannot_apply_fails_and_is_never_shown(site, helm):
    site.add_catalog(linear("demo", 1))
    release, impatient = Release(site, helm=helm), {"installPlanVerifierActiveDeadlineSeconds": 6}
    release.apply(site.operator("demo", "1.0.0", **mode("first")))
    # The API server quotes both the request and the label's value when it refuses the Deployment.
    config = {
        "resources": {"requests": {"memory": "77Mi"}, "limits": {"memory": "1Mi"}},
        "nodeSelector": {"a": MARKER},
    }
    invalid = site.operator("demo", "1.0.0", config=config, **impatient)
    with site.cluster.paused("olm"):
        output = release.apply_and_fail(site.operator("demo", "1.0.0", **impatient))
        site.assert_gave_up("demo", "RollingOut", "does not have the env", role="verifier")
        output += release.apply_and_fail(invalid)
        site.assert_gave_up("demo", "RollingOut", "nodeSelector, resources", role="verifier")

    wait_until(lambda: MARKER in json.dumps(site.csv("demo.v1.0.0")["status"]), "OLM to quote the config")
    output += release.apply_and_fail(invalid) + release.helm("test", succeeds=False)
    assert "Invalid value: (hidden)" in output
    ours = "app.kubernetes.io/name=operators-installer"
    stored = [
        site.events("demo"),
        site.condition("demo"),
        site.subscription("demo")["metadata"]["annotations"],
    ]
    stored += [site.list(kind, labels=ours) for kind in ("Job", "Pod", "ConfigMap")]
    stored += [pod.log.read_text() for role in ("approver", "verifier", "test") for pod in site.pods(role)]
    assert not any(value in json.dumps([output, stored]) for value in (MARKER, "77Mi"))


def test_deployment_that_is_scaled_to_nothing_fails_and_the_advice_works(site, release):
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0"))
    site.kubectl("scale", "deployment/demo", "--replicas=0")
    output = release.helm("test", succeeds=False)
    assert "DeploymentChanged: " in output
    site.follow_command_in(output)
    release.helm("test")
