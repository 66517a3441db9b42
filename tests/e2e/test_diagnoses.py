"""Each way of being stuck that real OLM can produce is named, with OLM's words and the fix."""

import pytest

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.site import deadline, linear


def gives_up(site, reason, *phrases, role="approver"):
    """Lets a Job wait until it names the reason, and then lets a second one run out of time."""
    waiting = JobProcess(site, role).start().await_log(f"{reason}: ")
    waiting.stop()
    last = JobProcess(site, role, deadline=1)
    assert last.run() == 3
    condition = site.condition("demo")
    assert (condition["status"], condition["reason"]) == ("False", reason)
    assert reason in site.event_reasons("demo")
    message = last.termination_log.read_text()
    assert message.startswith(f"{reason}: ")
    for phrase in phrases:
        assert phrase in message
        assert phrase in condition["message"]


def approve(site, release, **keys):
    release.apply(site.operator("demo", "1.0.0", **keys), **IDLE_JOBS)
    assert JobProcess(site, "approver").run() == 0


def test_no_such_channel_or_csv(site, release):
    site.add_catalog(Package("demo", ["1.0.0", Bundle("2.0.0", channels=["fast"])]))
    release.apply(site.operator("demo", "1.0.0", channel="stabel"), **IDLE_JOBS)
    gives_up(
        site, "ChannelNotFound", "Nearest: stable, fast", "no operators found in channel stabel", "`channel`"
    )

    release.apply(site.operator("demo", "2.0.0"), **IDLE_JOBS)
    wait_until(lambda: "with name" in site.condition("demo", "ResolutionFailed")["message"], "OLM to notice")
    gives_up(site, "CSVNotFound", "it is in: fast", "Nearest: demo.v1.0.0", "no operators found with name")


def test_no_such_package(site, release):
    site.add_catalog(linear("demo-operator", 1), linear("unrelated", 1))
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    gives_up(
        site, "PackageNotFound", "Nearest: demo-operator", "no operators found in package demo", "`name`"
    )


def test_catalog_that_is_missing_or_does_not_answer(site, release):
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    gives_up(site, "CatalogUnavailable", "OLM says", "`source`")

    site.cluster.add_catalog_source("catalog", site.namespace, "127.0.0.1:9", wait=False)
    wait_until(
        lambda: "refused" in site.condition("demo", "ResolutionFailed").get("message", ""), "OLM to try"
    )
    wait_until(
        lambda: site.condition("demo", "CatalogSourcesUnhealthy")["status"] == "False", "OLM to see it"
    )
    gives_up(site, "CatalogUnavailable", "connection refused")


def test_dependency_that_cannot_be_resolved(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", requires={"absent": ">=1.0.0"})]))
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    gives_up(site, "ResolutionFailed", "requires an operator with package: absent")


def test_bundle_that_cannot_be_unpacked(bare_site, release):
    site = bare_site
    site.add_group(annotations={"operatorframework.io/bundle-unpack-timeout": "3s"})
    site.add_catalog(linear("demo", 1, delivery="missing-image"))
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    gives_up(site, "UnpackFailed", "DeadlineExceeded", "pullable")


def test_no_operator_group_then_several_then_one(bare_site, release):
    site = bare_site
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    gives_up(site, "NoOperatorGroup", "`operatorGroups`")

    site.api.delete("CatalogSource", "catalog", site.namespace)  # or the first group would get a plan
    site.add_group("first")
    site.add_group("second")
    site.add_catalog(linear("demo", 1))
    gives_up(site, "TooManyOperatorGroups", "first, second")

    waiting = JobProcess(site, "approver").start()
    site.api.delete("OperatorGroup", "second", site.namespace)
    assert waiting.finish() == 0


def test_unsupported_install_mode(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", install_modes=["AllNamespaces"])]))
    approve(site, release)
    gives_up(site, "UnsupportedInstallMode", "OwnNamespace InstallModeType not supported", role="verifier")

    site.api.patch("OperatorGroup", "group", site.namespace, {"spec": {"targetNamespaces": None}})
    assert JobProcess(site, "verifier").run() == 0


def test_operator_that_says_it_is_not_upgradeable(site, release):
    site.add_catalog(linear("demo", 2))
    release.apply(site.operator("demo", "1.0.0"))
    refusal = {
        "type": "Upgradeable",
        "status": "False",
        "reason": "Migrating",
        "message": "a migration is running",
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }
    condition = ("OperatorCondition", "demo.v1.0.0", site.namespace)
    site.api.patch(*condition, {"spec": {"conditions": [refusal]}})
    wait_until(
        lambda: site.api.get(*condition).get("status", {}).get("conditions"), "OLM to copy the condition"
    )
    approve(site, release, csv="demo.v1.1.0")
    gives_up(site, "OperatorNotUpgradeable", "a migration is running", role="verifier")

    site.api.patch(*condition, {"spec": {"overrides": [{**refusal, "status": "True"}]}})
    assert JobProcess(site, "verifier").run() == 0


def test_failed_csv(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", operator_image="")]))
    approve(site, release)
    gives_up(site, "CSVFailed", "image: Required value", "allowDowngrade", role="verifier")


def test_second_subscription_to_the_package_is_no_success(site, release):
    site.add_catalog(linear("demo", 1))
    spec = {"name": "demo", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "theirs", spec=spec)
    wait_until(lambda: site.status("theirs").get("installedCSV"), "their install")
    release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
    wait_until(lambda: site.status("demo").get("lastUpdated"), "OLM to see ours")
    gives_up(site, "DuplicateSubscription", "Subscription theirs", role="verifier")

    site.api.delete("Subscription", "theirs", site.namespace)
    assert [JobProcess(site, role).run() for role in ("approver", "verifier")] == [0, 0]


@pytest.mark.parametrize("transport", ["stdlib", "client"])
def test_olm_is_not_installed(site, release, proxy, transport):
    release.apply(site.operator("demo", "1.0.0", **deadline(2)), **IDLE_JOBS)

    def ask_for_a_group_that_does_not_exist(exchange):
        exchange.path = exchange.path.replace("/v1alpha1/", "/v0/")
        exchange.forward()

    proxy.fault = ask_for_a_group_that_does_not_exist
    job = JobProcess(site, "approver", proxy=proxy, transport=transport)
    assert job.run() == 3
    assert job.termination_log.read_text().startswith("OLMNotInstalled: ")
