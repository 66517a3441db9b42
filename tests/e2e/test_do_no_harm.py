"""Repairs that could do damage, and advice that must work when it is followed."""

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.site import HELD, deadline, linear


def uid(item):
    return item["metadata"]["uid"]


def test_namespace_that_a_deleted_plan_has_wedged_is_named_and_the_advice_works(site, release):
    needy = [Bundle(f"1.{minor}.0", requires={"b": ">=1.0.0"}) for minor in range(2)]
    site.add_catalog(Package("a", needy[:1]), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.add_catalog(Package("a", needy), linear("b", 2))
    site.await_pending("a.v1.1.0", "b.v1.1.0")
    site.api.request("DELETE", site.api.path("InstallPlan", site.namespace))

    release.apply(site.operator("a", "1.1.0"), **IDLE_JOBS)
    job = JobProcess(site, "approver").start().await_log("NamespaceWedged: ")
    site.follow_command_in(job.log)
    assert job.finish() == 0


def test_refused_syncs_do_not_crowd_out_the_plan_that_a_dependency_waits_for(site, release):
    """OLM keeps five plans, and each new pin has another one made."""
    needy = [Bundle(f"1.{minor}.0", requires={"b": ">=1.0.0"}) for minor in range(9)]
    site.add_catalog(Package("a", needy[:1]), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.add_catalog(Package("a", needy), linear("b", 2))
    awaited = site.await_pending("a.v1.1.0", "b.v1.1.0")
    for minor in range(2, 9):
        release.apply(site.operator("a", f"1.{minor}.0"), **IDLE_JOBS)
        job = JobProcess(site, "approver").start()
        assert job.finish() != 0 and "IntermediateUpgradesDisabled" in job.log
    pending = site.plans(approved=False)
    assert max(plan["spec"]["generation"] for plan in pending) >= awaited["spec"]["generation"] + 5
    assert uid(awaited) in map(uid, pending)

    release.apply(site.operator("a", "1.1.0"))
    site.assert_running("a.v1.1.0", "b.v1.1.0")


def test_plan_that_is_older_than_its_catalog_source_is_made_afresh(site, release):
    """The unpacked bundle belongs to the CatalogSource, and goes with it."""
    site.add_catalog(linear("demo", 2, delivery="image"))
    release.apply(site.operator("demo", "1.0.0"))
    pending = site.await_pending("demo.v1.1.0")
    site.api.delete("CatalogSource", "catalog", site.namespace)
    site.add_catalog(linear("demo", 2, delivery="image"))

    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    assert uid(pending) not in map(uid, site.plans(approved=True))


def test_advice_after_a_plan_that_a_stored_resource_failed(site, release):
    group = f"{site.namespace}.example.test"

    schema = {"type": "object", "required": ["size"], "properties": {"size": {"type": "integer"}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Widget", "plural": "widgets"}
    strict = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }
    bundles = ["1.0.0", Bundle("1.1.0", manifests=[strict])]
    site.add_catalog(Package("demo", bundles, owned_crd=f"Widget.{group}"))
    release.apply(site.operator("demo", "1.0.0"))
    site.create(f"{group}/v1", "Widget", "stored")
    release.apply_and_fail(site.operator("demo", "1.1.0"))
    advice = "Correct or delete that resource", "pin demo.v1.0.0 with `allowDowngrade`, and then this version"
    site.assert_gave_up("demo", "PlanFailed", *advice, role="verifier")

    site.api.patch(f"{group}/v1/Widget", "stored", site.namespace, {"size": 1})
    release.apply(site.operator("demo", "1.0.0", allowDowngrade=True), flags=["--force"])
    release.apply(site.operator("demo", "1.1.0"))
    site.assert_running("demo.v1.1.0")
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_requirement_on_the_cluster_is_quoted(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", min_kube_version="1.99.0")]))
    release.apply_and_fail(site.operator("demo", "1.0.0", installPlanVerifierActiveDeadlineSeconds=8))
    site.assert_gave_up("demo", "RequirementsNotMet", "minKubeVersion (1.99.0)", role="verifier")


def test_reinstall_killed_at_every_write_keeps_custom_resources(site, release, proxy):
    group = f"{site.namespace}.example.test"
    bundles = ["1.0.0", "1.1.0", Bundle("1.2.0", replaces=""), Bundle("1.3.0", replaces="")]
    head = Bundle("1.4.0", replaces="1.1.0", skips=["1.2.0", "1.3.0"])
    site.add_catalog(Package("demo", [*bundles, head], owned_crd=f"Widget.{group}"))
    release.apply(site.operator("demo", "1.0.0", **HELD))
    widget = site.create(f"{group}/v1", "Widget", "precious", spec={"size": 3})

    release.apply(site.operator("demo", "1.3.0", allowReinstall=True, **HELD), **IDLE_JOBS)
    approver = JobProcess(site, "approver", proxy=proxy)
    assert approver.run_killed_at_every_write(proxy) >= 6
    assert JobProcess(site, "verifier").run() == 0
    site.assert_running("demo.v1.3.0")
    assert site.list(f"{group}/v1/Widget") == [widget]
    told = "handover from demo.v1.1.0", "passes over demo.v1.2.0."
    assert all(words in approver.log and words in str(site.events("demo")) for words in told)
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_bundles_of_one_version_are_ordered_by_release(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", release=str(number)) for number in range(1, 5)]))
    for number in 1, 3, 1:
        release.apply(site.operator("demo", f"demo-v1.0.0-{number}", allowDowngrade=True, **HELD))
        site.assert_running(f"demo-v1.0.0-{number}")
        assert "demo-v1.0.0-4" not in site.approved_csvs()


def test_whoever_changed_the_subscription_is_named(site, release):
    site.add_catalog(linear("demo", 1))
    release.apply(site.operator("demo", "1.0.0"))
    site.kubectl(
        "patch",
        "subscriptions.operators.coreos.com",
        "demo",
        "--field-manager=policy-engine",
        "--type=merge",
        '--patch={"spec": {"installPlanApproval": "Automatic"}}',
    )
    release.apply_and_fail(site.operator("demo", "1.0.0", **deadline(2)))
    site.assert_gave_up("demo", "PinChanged", "The field manager policy-engine set that")

    site.follow_command_in(site.condition("demo")["message"])
    release.apply(site.operator("demo", "1.0.0"))


def test_success_warns_of_what_would_stop_the_next_upgrade(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", deprecated="Move to 2.0.")]))

    def warns(reason, words, **keys):
        release.apply(site.operator("demo", "1.0.0", **keys))
        condition = site.condition("demo")
        assert (condition["status"], condition["reason"]) == ("True", "Installed")
        events = [
            each["message"]
            for each in site.events("demo")
            if (each["type"], each["reason"]) == ("Warning", reason)
        ]
        assert all(words in text for text in (site.log("verifier"), condition["message"], str(events)))

    warns("Deprecated", "Move to 2.0.")
    warns("ChannelNotFound", "has no channel stabel", channel="stabel")

    # A failed upgrade leaves its new Subscription behind, and later revisions do not know of it.
    release.apply_and_fail(site.operator("demo", "1.0.0"), site.operator("typo", "1.0.0", **deadline(1)))
    wait_until(lambda: "typo" in site.condition("demo", "ResolutionFailed").get("message", ""), "OLM to fail")
    warns("ResolutionFailed", "Correct Subscription typo", rerunToken="again", channel="")
    site.follow_command_in(site.condition("demo")["message"])
    release.apply(site.operator("demo", "1.0.0", channel=""))
    assert "ResolutionFailed" not in site.log("verifier")
