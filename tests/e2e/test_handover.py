"""`allowDowngrade`, `allowReinstall` and `helm rollback`. No test may lose a Deployment."""

import pytest

from operators_installer.cli.main import main
from tests.cluster import Bundle, Package, wait_until
from tests.e2e.test_released_chart import FORMAT_2
from tests.support.extension_api import ExtensionApi
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.recorder import CONFIG, Recorder, Rollouts
from tests.support.release import Release
from tests.support.site import HOPS, deadline, linear

DOWN, HOLD = {"allowDowngrade": True}, {"holdAtPin": True}
NEVER_READY = "registry.test/never-ready:1"
FORCE = {"flags": ["--force"]}  # Helm 3 keeps the pin of a failed upgrade


def settings(version):
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "settings"},
        "data": {"of": version},
    }


def crd(group, *versions):
    """The last version is stored."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = [
        {"name": each, "served": True, "storage": each == versions[-1], "schema": schema} for each in versions
    ]
    names = {"kind": "Widget", "plural": "widgets"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"widgets.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": served},
    }


def owning(group):
    owned = {"name": f"widgets.{group}", "kind": "Widget", "version": "v1"}
    return {"customresourcedefinitions": {"owned": [owned]}}


def assert_settings_belong_to(site, version):
    found = site.api.get("ConfigMap", "settings", site.namespace)
    owners = [each["name"] for each in found["metadata"]["ownerReferences"]]
    assert (found["data"], owners) == ({"of": version}, [f"demo.v{version}"])


def assert_nothing_is_left(site):
    assert not [each for each in site.list("Subscription") if "handover" in each["metadata"]["name"]]
    assert "hidden" not in str(
        [each["metadata"]["annotations"] for each in site.list("ClusterServiceVersion")]
    )

    def complaints():
        names = (each["metadata"]["name"] for each in site.list("Subscription"))
        found = (
            site.condition(name, kind) for name in names for kind in ("ResolutionFailed", "BundleUnpacking")
        )
        return [each for each in found if each.get("status") == "True"]

    wait_until(lambda: not complaints(), "the namespace to resolve", timeout=60)


def hang(site, release, *operators):
    """Has the upgrade approved, and does not wait for a verifier to give up."""
    release.apply(*operators, **IDLE_JOBS)
    assert JobProcess(site, "approver").run() == 0
    wait_until(lambda: all(site.phases().get(each["csv"]) for each in operators), "the upgrade to begin")


def test_an_operator_goes_down_and_up_and_keeps_all_that_it_has(bare_site, release):
    site, group = bare_site, f"{bare_site.namespace}.example.test"
    site.add_group(all_namespaces=True)  # as a conversion webhook demands
    name = f"demo-{site.namespace}"  # OLM copies its CSVs into the other tests' namespaces
    conversion = {"type": "ConversionWebhook", "generateName": "c.test", "deploymentName": name}
    conversion |= {
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "conversionCRDs": [f"widgets.{group}"],
    }

    converted, service = crd(group, "v1"), {"namespace": site.namespace, "name": f"{name}-service"}
    webhook = {"conversionReviewVersions": ["v1"], "clientConfig": {"service": service}}
    converted["spec"]["conversion"] = {"strategy": "Webhook", "webhook": webhook}

    def bundle(version, **keys):
        return Bundle(
            version,
            account=True,
            install_modes=["AllNamespaces"],
            manifests=[settings(version), converted],
            spec=owning(group) | {"webhookdefinitions": [conversion]},
            properties={"olm.maxOpenShiftVersion": "4.18"},
            **keys,
        )

    bundles = *map(bundle, ("1.0.0", "1.1.0", "1.2.0")), bundle("1.3.0", replaces="1.1.0", skips=["1.2.0"])
    site.add_catalog(Package(name, bundles, delivery="image"))
    rules = HOLD | CONFIG | {"selfRepair": False}
    release.apply(site.operator(name, "1.0.0", **rules, **DOWN))
    rollouts, widget = (
        Rollouts(site, name),
        site.create(f"{group}/v1", "Widget", "precious", spec={"size": 3}),
    )
    account = Recorder(site, "ServiceAccount", name)
    release.apply(site.operator(name, "1.1.0", **rules))
    site.assert_running(f"{name}.v1.1.0")
    print("Pods without their config, in an ordinary upgrade:", rollouts.without_config())
    old = Recorder(site, "ClusterServiceVersion", f"{name}.v1.1.0")
    definition = Recorder(site, "CustomResourceDefinition", f"widgets.{group}", is_namespaced=False)

    release.helm("rollback", 1)
    site.assert_running(f"{name}.v1.0.0")
    assert site.guard_range(name) == "<=1.0.0"
    assert rollouts.without_config() == []
    stated = {each["metadata"]["annotations"]["operatorframework.io/properties"] for each in old.states}
    assert len(stated) == 2 and all("olm.maxOpenShiftVersion" in each for each in stated)
    assert {each["spec"]["conversion"]["strategy"] for each in definition.catch_up()} == {"Webhook"}
    assert_nothing_is_left(site)

    # The way up needs no `allowDowngrade`, and leads through the version that was just left.
    release.apply(site.operator(name, "1.2.0", **rules, **HOPS, allowReinstall=True, **deadline(240)))
    site.assert_running(f"{name}.v1.2.0")
    assert f"{name}.v1.2.0" not in rollouts.without_config()
    assert site.api.get("ConfigMap", "settings", site.namespace)["data"] == {"of": "1.2.0"}
    assert definition.catch_up()[-1]["spec"]["conversion"]["strategy"] == "Webhook"
    assert account.catch_up()
    assert site.list(f"{group}/v1/Widget") == [widget]
    assert_nothing_is_left(site)
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_whatever_stops_a_handover_leaves_the_old_version_running(site, release):
    bundles = Bundle("1.0.0", delivery="missing-image"), "1.1.0", "1.2.0", "1.3.0"
    needy = Package("needy", [Bundle("1.0.0", requires={"demo": ">=1.2.0"}), "1.1.0"])
    site.add_catalog(Package("demo", bundles), needy)
    release.apply(site.operator("demo", "1.3.0", **HOLD, **CONFIG))
    rollouts, before = Rollouts(site, "demo"), site.csv("demo.v1.3.0")

    def is_blocked(pin, phrase, *neighbours, **keys):
        release.apply_and_fail(site.operator("demo", pin, **HOLD, **CONFIG, **DOWN, **keys), *neighbours)
        site.assert_gave_up("demo", "DowngradeBlocked", "demo.v1.3.0 still runs", phrase)
        assert_nothing_is_left(site)
        now = site.csv("demo.v1.3.0")
        assert (now["spec"], now["metadata"]["annotations"]) == (
            before["spec"],
            before["metadata"]["annotations"],
        )
        assert (site.guard_range("demo"), site.status("demo")["currentCSV"]) == ("<=1.3.0", "demo.v1.3.0")
        assert not [each for each in site.plans(False) if f"demo.v{pin}" in str(each["spec"])]
        assert rollouts.without_config() == []
        wait_until(lambda: site.phases()["demo.v1.3.0"] == "Succeeded", "the old version to be at rest")

    is_blocked("1.0.0", "may not be pullable", **deadline(25))
    neighbour = site.operator("needy", "1.0.0")
    release.apply(site.operator("demo", "1.3.0", **HOLD, **CONFIG), neighbour, **FORCE)
    is_blocked("1.2.0", "would also move needy", neighbour)  # so this one is undone once a plan exists
    is_blocked("1.1.0", "needy.v1.0.0 requires an operator with package: demo", neighbour | HOLD)


def test_a_handover_is_undone_on_sigterm_and_survives_a_kill_at_every_write(site, release, proxy, capsys):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0"]))
    release.apply(site.operator("demo", "1.1.0", **HOLD, **CONFIG))
    rollouts, lower = Rollouts(site, "demo"), site.operator("demo", "1.0.0", **HOLD, **CONFIG, **DOWN)
    release.apply(lower, **IDLE_JOBS)
    approver = JobProcess(site, "approver").start().await_log("Wrote into InstallPlan")
    approver.process.terminate()
    assert approver.finish() == 1
    assert_nothing_is_left(site)
    assert site.guard_range("demo") == "<=1.1.0" and not site.plans(False)
    assert site.csv("demo.v1.1.0")["spec"]["replaces"] == "demo.v1.0.0"

    approver = JobProcess(site, "approver").start().await_log("Hid demo.v1.1.0")
    approver.process.kill()
    release.apply_and_fail(site.operator("demo", "1.1.0", **HOLD, **CONFIG))
    site.assert_gave_up("demo", "HandoverUnfinished", "`allowDowngrade`")
    place = ["--kubeconfig", str(site.cluster.kubeconfig), "-n", site.namespace]
    assert (main(["status", "--check", *place]), main(["export", *place])) == (1, 0)
    output = "".join(capsys.readouterr())
    assert "HandoverUnfinished" in output and "demo-handover" not in output

    earlier_chart = Release(site, chart=FORMAT_2)
    earlier_chart.apply_and_fail(site.operator("demo", "1.0.0", **HOLD, **CONFIG, **DOWN, **deadline(8)))
    assert site.phases() == {"demo.v1.1.0": "Succeeded"}

    release.apply(lower, **IDLE_JOBS, **FORCE)
    assert JobProcess(site, "approver", proxy=proxy).run_killed_at_every_write(proxy) >= 8
    assert JobProcess(site, "verifier").run() == 0
    site.assert_running("demo.v1.0.0")
    assert rollouts.without_config() == []
    assert_nothing_is_left(site)


@pytest.mark.parametrize("fails_forward", [False, True], ids=["with an account", "failing forward"])
def test_going_back_and_on_from_an_upgrade_that_hangs(bare_site, release, fails_forward):
    site = bare_site
    if fails_forward:
        site.add_group(upgradeStrategy="TechPreviewUnsafeFailForward")
    else:
        site.create("v1", "ServiceAccount", "installer")
        site.kubectl(
            "create",
            "rolebinding",
            "installer",
            "--clusterrole=cluster-admin",
            f"--serviceaccount={site.namespace}:installer",
        )
        site.add_group(serviceAccountName="installer")
    bundles = (
        Bundle("1.0.0", account=True, manifests=[settings("1.0.0")]),
        Bundle("1.1.0", account=True, manifests=[settings("1.1.0")], operator_image=NEVER_READY),
        Bundle("1.2.0", account=True, manifests=[settings("1.2.0")], replaces="1.0.0", skips=["1.1.0"]),
    )
    site.add_catalog(Package("demo", bundles[:2]))
    site.add_catalog(Package("demo", bundles), name="mended")
    release.apply(site.operator("demo", "1.0.0", **CONFIG))
    rollouts, account = Rollouts(site, "demo"), Recorder(site, "ServiceAccount", "demo")
    hang(site, release, site.operator("demo", "1.1.0", **CONFIG))

    release.apply(site.operator("demo", "1.0.0", **CONFIG, **DOWN))
    site.assert_running("demo.v1.0.0")
    assert_settings_belong_to(site, "1.0.0")
    dropped = rollouts.without_config()
    print("Pods without their config, on the way back:", dropped)
    assert "demo.v1.0.0" not in dropped
    assert_nothing_is_left(site)

    hang(site, release, site.operator("demo", "1.1.0", **CONFIG))
    release.apply(site.operator("demo", "1.2.0", **CONFIG, **DOWN, source="mended"))
    site.assert_running("demo.v1.2.0")
    assert_settings_belong_to(site, "1.2.0")
    assert rollouts.catch_up() and account.catch_up()
    assert_nothing_is_left(site)


def test_a_downgrade_that_drops_a_stored_version_fails_and_the_newer_pin_restores_all(site, release):
    group = f"{site.namespace}.example.test"
    site.add_catalog(
        Package(
            "demo",
            [
                Bundle(
                    version,
                    account=True,
                    manifests=[crd(group, *stored), settings(version)],
                    spec=owning(group),
                )
                for version, stored in (("1.0.0", ["v1"]), ("1.1.0", ["v1", "v2"]))
            ],
        )
    )
    release.apply(site.operator("demo", "1.1.0"))
    deployment = Recorder(site, "Deployment", "demo")
    release.apply_and_fail(site.operator("demo", "1.0.0", **DOWN, **deadline(45)))
    assert "is listed as a stored version" in site.condition("demo")["message"]
    assert deployment.catch_up()[-1]["metadata"]["labels"]["olm.owner"] == "demo.v1.1.0"

    release.apply(site.operator("demo", "1.1.0", **DOWN), **FORCE)
    site.assert_running("demo.v1.1.0")
    assert_settings_belong_to(site, "1.1.0")
    assert deployment.catch_up()
    assert_nothing_is_left(site)
    site.api.delete("CustomResourceDefinition", f"widgets.{group}")


def test_a_child_that_never_ran_goes_down_and_one_that_is_busy_stays(site, release):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", Bundle("1.2.0", operator_image=NEVER_READY)]))
    spec = {"name": "demo", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "any-name", spec=spec | CONFIG)
    wait_until(
        lambda: site.api.find("Deployment", "demo", site.namespace), "OLM to install the head", timeout=90
    )
    rollouts, rules = Rollouts(site, "demo"), HOLD | DOWN | {"createSubscription": False}
    release.apply(site.operator("demo", "1.1.0", **rules))
    site.assert_running("demo.v1.1.0")
    assert "demo.v1.1.0" not in rollouts.without_config()
    assert_nothing_is_left(site)

    busy = {
        "type": "Upgradeable",
        "status": "False",
        "reason": "Migrating",
        "message": "a migration is running",
    }
    busy |= {"lastTransitionTime": "2026-01-01T00:00:00Z"}
    site.api.patch("OperatorCondition", "demo.v1.1.0", site.namespace, {"spec": {"conditions": [busy]}})
    release.start(site.operator("demo", "1.0.0", **rules))
    site.await_log("approver", "OperatorNotUpgradeable: demo.v1.1.0 stays")
    assert len(site.list("Subscription")) == 1
    done = busy | {"status": "True"}
    site.api.patch("OperatorCondition", "demo.v1.1.0", site.namespace, {"spec": {"conditions": [done]}})
    release.finish()
    site.assert_running("demo.v1.0.0")
    assert rollouts.without_config() == []


def test_operators_that_need_each_other_go_down_together_and_an_api_service_goes_along(site, release):
    api, versions = ExtensionApi(site, "a"), ("1.0.0", "1.1.0")
    served = [Bundle(each, requires={"b": each}, spec=api.csv_spec, account=True) for each in versions]
    site.add_catalog(Package("a", served), linear("b", 2))
    release.apply(*(site.operator(name, "1.1.0") for name in "ab"))
    kept = [Recorder(site, "Deployment", name) for name in "ab"]
    kept.append(Recorder(site, "APIService", f"v1.{api.group}", is_namespaced=False))
    release.apply(*(site.operator(name, "1.0.0", **DOWN) for name in "ab"))
    site.assert_running("a.v1.0.0", "b.v1.0.0")
    assert all(each.catch_up() for each in kept)
    assert kept[-1].states[-1]["metadata"]["labels"]["olm.owner"] == "a.v1.0.0"
    assert_nothing_is_left(site)


def test_a_removal_that_a_job_of_an_earlier_chart_left_halfway_is_finished(site, release):
    hanging = Bundle("1.1.0", operator_image=NEVER_READY)
    site.add_catalog(*(Package(name, ["1.0.0", hanging]) for name in "ab"))
    lower = [site.operator(name, "1.0.0", **DOWN) for name in "ab"]
    release.apply(*lower)
    hang(site, release, *(site.operator(name, "1.1.0") for name in "ab"))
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
