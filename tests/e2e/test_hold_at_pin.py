"""The guard CSV, which makes OLM's resolver itself stop at the pin."""

import time

from tests.cluster import Bundle, Package, wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import HELD, linear


def skipping(name, **options):
    return Package(name, ["1.0.0", "1.1.0", "1.2.0", Bundle("1.3.0", skip_range="<1.3.0")], **options)


def assert_at_rest(site, **pins):
    site.assert_running(*(f"{name}.v{pin}" for name, pin in pins.items()))

    def resting():
        states = {site.status(name).get("state") for name in pins}
        failures = [site.condition(name, "ResolutionFailed").get("status") for name in pins]
        return states == {"AtLatestKnown"} and "True" not in failures and not site.plans(approved=False)

    wait_until(resting, "the namespace to rest", timeout=20)
    time.sleep(1.5)  # long enough for OLM to plan again, if it could
    assert resting()
    assert {name: site.guard_range(name) for name in pins} == {name: f"<={pin}" for name, pin in pins.items()}


def test_pin_inside_a_skip_range_with_bundle_images_and_all_namespaces(bare_site, release):
    site = bare_site
    site.add_group(all_namespaces=True)
    site.add_catalog(skipping("demo", delivery="image"))
    release.apply(site.operator("demo", "1.0.0"))
    site.await_pending("demo.v1.3.0")

    release.apply(site.operator("demo", "1.2.0", **HELD))
    assert_at_rest(site, demo="1.2.0")
    assert "demo.v1.3.0" not in site.approved_csvs()


def test_pin_that_the_channel_only_skips_is_installed_and_downgraded_to(site, release):
    """No guard can be satisfied by such a bundle until it is installed. Unpacking lets the Jobs be first."""
    bundles = [Bundle("1.0.0"), Bundle("1.1.0", replaces="", skips=["1.0.0"]), "1.2.0"]
    site.add_catalog(*(Package(name, bundles, delivery="image") for name in ("demo", "other")))
    for pin in "1.0.0", "1.1.0", "1.0.0":
        release.apply(
            site.operator("demo", pin, allowDowngrade=True, **HELD), site.operator("other", "1.0.0", **HELD)
        )
        assert_at_rest(site, demo=pin, other="1.0.0")


def test_guard_goes_when_the_operator_becomes_automatic(site):
    """Only `lookup` can tell that there is one."""
    site.add_catalog(linear("demo", 2))
    release = Release(site, helm="helm4")
    release.apply(site.operator("demo", "1.0.0", **HELD))
    release.apply(site.operator("demo", "1.0.0", installPlanApproval="Automatic"))
    wait_until(lambda: site.phases() == {"demo.v1.1.0": "Succeeded"}, "OLM to upgrade it", timeout=90)
    assert site.guard_range("demo") is None


def test_switching_it_on_and_off_and_removing_the_release(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0"))
    site.await_pending("demo.v1.2.0")

    release.apply(site.operator("demo", "1.1.0", holdAtPin=True, selfRepair=False))
    assert_at_rest(site, demo="1.1.0")
    guard = site.csv("demo-pin-guard")["metadata"]
    assert guard["labels"]["app.kubernetes.io/managed-by"] == "operators-installer"
    assert [owner["uid"] for owner in guard["ownerReferences"]] == [
        site.subscription("demo")["metadata"]["uid"]
    ]

    release.apply(site.operator("demo", "1.1.0"))
    wait_until(lambda: not site.csv("demo-pin-guard"), "the guard to go")
    site.await_pending("demo.v1.2.0")

    release.apply(site.operator("demo", "1.1.0", holdAtPin=True))
    release.helm("uninstall")
    wait_until(lambda: not site.csv("demo-pin-guard"), "the guard to go with the release")
    site.assert_running("demo.v1.1.0")


def test_lower_bound_is_gone_after_sigterm_a_killed_pod_and_giving_up(site, release):
    # 1.1.0 is in the channel, but only 1.2.0 can follow 1.0.0.
    unreachable = [Bundle("1.0.0"), Bundle("1.1.0", replaces=""), Bundle("1.2.0", skips=["1.0.0"])]
    site.add_catalog(Package("demo", unreachable))
    release.apply(site.operator("demo", "1.0.0", **HELD))
    release.apply(site.operator("demo", "1.1.0", **HELD), **IDLE_JOBS)
    job = JobProcess(site, "approver")

    for end in "terminate", "kill":
        job.start()
        wait_until(lambda: site.guard_range("demo") == ">1.0.0 <=1.1.0", "the lower bound", interval=0.02)
        getattr(job.process, end)()
        job.finish()
        assert site.guard_range("demo") == ("<=1.1.0" if end == "terminate" else ">1.0.0 <=1.1.0")

    assert job.run() == 3
    assert job.termination_log.read_text().startswith("NoUpgradePath: ")
    assert site.guard_range("demo") == "<=1.1.0"
    wait_until(lambda: not site.condition("demo", "ResolutionFailed"), "the namespace to resolve again")


def test_each_hop_happens_despite_odd_names_a_version_with_an_x_and_a_slow_operator(site, release):
    bundles = [
        Bundle("1.13.0", "demo.v0.0.1"),
        Bundle("1.14.0-hotfix", "demo.v9.0.0"),
        Bundle("1.14.0", operator_image="registry.test/slow-start-12:1"),
    ]
    site.add_catalog(Package("demo", [*bundles, "1.15.0"]))
    for name, version_range in ("demo.v0.0.1", "<=1.13.0"), ("demo.v9.0.0", "<1.14.0-hotfix.0"):
        release.apply(site.operator("demo", name, **HELD))
        site.assert_running(name)
        assert site.guard_range("demo") == version_range
        assert site.plans(approved=False) == []
    # With only an upper bound, the resolver would stay put in about two of three.
    assert "holds demo at >1.13.0 <1.14.0-hotfix.0" in site.log("approver")

    # OLM cannot resolve while both CSVs exist, and that failure must not outlast the hop.
    release.apply(site.operator("demo", "1.14.0", holdAtPin=True))
    assert_at_rest(site, demo="1.14.0")
