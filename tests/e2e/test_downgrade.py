"""`allowDowngrade`, and `helm rollback`."""

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.site import HOPS, deadline, linear

DOWN = {"allowDowngrade": True}


def test_rollback_downgrades_only_if_that_revision_allows_it_and_keeps_custom_resources(site, release):
    group = f"{site.namespace}.example.test"
    site.add_catalog(linear("demo", 2, owned_crd=f"Widget.{group}"))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.0.0", holdAtPin=True, selfRepair=False, **DOWN))
    release.apply(site.operator("demo", "1.1.0", holdAtPin=True))
    widget = site.create(f"{group}/v1", "Widget", "precious", spec={"size": 3})

    release.helm("rollback", 1, succeeds=False)
    site.assert_gave_up("demo", "VersionMismatch")
    site.assert_running("demo.v1.1.0")

    release.helm("rollback", 2)
    site.assert_running("demo.v1.0.0")
    assert "CSVRemoved" in site.event_reasons("demo")
    assert site.guard_range("demo") == "<=1.0.0"
    assert site.list(f"{group}/v1/Widget") == [widget]
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_way_out_of_an_upgrade_whose_csv_failed(site, release):
    site.add_catalog(Package("demo", ["1.0.0", Bundle("1.1.0", operator_image="")]))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.1.0"), **IDLE_JOBS)
    assert JobProcess(site, "approver").run() == 0
    wait_until(lambda: site.phases().get("demo.v1.1.0") == "Failed", "the upgrade to fail")

    release.apply(site.operator("demo", "1.0.0", **DOWN))
    site.assert_running("demo.v1.0.0")


def test_joint_downgrade_is_finished_after_a_pod_was_stopped_halfway(site, release):
    hanging = Bundle("1.1.0", operator_image="registry.test/never-ready:1")
    site.add_catalog(*(Package(name, ["1.0.0", hanging]) for name in "ab"))
    lower = [site.operator(name, "1.0.0", **DOWN) for name in "ab"]
    release.apply(*lower)
    release.apply(*(site.operator(name, "1.1.0") for name in "ab"), **IDLE_JOBS)
    assert JobProcess(site, "approver").run() == 0
    wait_until(lambda: site.phases()["a.v1.0.0"] == site.phases()["b.v1.0.0"] == "Replacing", "both to hang")

    # What the stopped pod had done: everything but the deletion of b.v1.0.0.
    release.apply(*lower, **IDLE_JOBS)
    for name in "ab":
        site.kubectl("annotate", "subscription", name, f"operators-installer/downgraded-from={name}.v1.1.0")
    site.kubectl("delete", "csv", "a.v1.1.0", "a.v1.0.0", "b.v1.1.0")

    release.apply(*lower)
    site.assert_running("a.v1.0.0", "b.v1.0.0")


def test_group_that_fails_forward_upgrades_past_a_failed_csv(bare_site, release):
    site = bare_site
    site.add_group(upgradeStrategy="TechPreviewUnsafeFailForward")
    site.add_catalog(Package("demo", ["1.0.0", Bundle("1.1.0", operator_image=""), "1.2.0"]))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply(site.operator("demo", "1.2.0", **HOPS, **deadline(60)))
    site.assert_running("demo.v1.2.0")


def test_restoring_the_pin_recovers_from_an_older_version_that_cannot_install(site, release):
    site.add_catalog(Package("demo", [Bundle("1.0.0", operator_image=""), "1.1.0", "1.2.0"]))
    release.apply(site.operator("demo", "1.2.0"))
    release.apply_and_fail(
        site.operator("demo", "1.0.0", installPlanVerifierActiveDeadlineSeconds=18, **DOWN)
    )
    site.assert_gave_up("demo", "CSVFailed", "pin demo.v1.2.0 again", role="verifier")

    release.apply(site.operator("demo", "1.2.0", **DOWN), flags=["--force"])
    site.assert_running("demo.v1.2.0")
