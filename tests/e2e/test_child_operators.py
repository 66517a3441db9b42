"""Subscriptions that other operators create: the examples for ODF and ACM, against stand-ins."""

import yaml

from operators_installer.cli.main import main
from tests.cluster import wait_until, write_catalog
from tests.support.acm_example import FIRST, HUB, UPGRADED, acm_running, assert_at_pins, example
from tests.support.parents import HUB_KIND, STORAGE_OPERATORS, Odf, odf_packages
from tests.support.paths import ROOT
from tests.support.release import Release
from tests.support.site import HELD, linear

CHILDREN = "odf-dependencies", *STORAGE_OPERATORS


def apply(release, text):
    file = release.site.folder / f"{release.name}.yaml"
    file.write_text(text)
    release.apply(flags=["--values", file])


def test_odf_and_all_its_children_end_at_their_pins(bare_site, release, capsys):
    site = bare_site
    site.add_catalog(*odf_packages(), name="redhat-operators")
    odf = Odf(site)
    values = (ROOT / "examples" / "odf" / "values.yaml").read_text()
    for namespace in "openshift-storage", "openshift-marketplace":
        values = values.replace(namespace, site.namespace)

    def assert_all_run(version):
        wanted = {f"{name}.v{version}-rhodf": "Succeeded" for name in ("odf-operator", *CHILDREN)}
        wait_until(lambda: site.phases() == wanted, f"all to run at {version}", timeout=90)

    apply(release, values)
    assert_all_run("4.18.3")
    assert site.guard_range("odf-dependencies") == "<=4.18.3-rhodf"

    def command(*arguments):
        code = main(
            [*map(str, arguments), "--kubeconfig", str(site.cluster.kubeconfig), "-n", site.namespace]
        )
        return code, yaml.safe_load(capsys.readouterr().out)

    exported = command("export")[1]["operators"]
    assert {each["name"] for each in exported if each.get("createSubscription") is False} == set(CHILDREN)

    values = values.replace("4.18.3", "4.19.1").replace("stable-4.18", "stable-4.19")
    (site.folder / "next.yaml").write_text(values)
    catalog = f"--catalog=redhat-operators={write_catalog(site.folder / 'catalog', odf_packages())}"
    for options in [], [catalog]:
        code, plan = command("plan", "-f", site.folder / "next.yaml", "-o", "json", *options)
        assert (code, [each["action"] for each in plan["operators"]]) == (2, ["upgrade"] * 2), str(plan)

    apply(release, values)
    assert_all_run("4.19.1")
    assert not any(name.startswith("odf-operator") for name in odf.approved)

    wait_until(lambda: command("status", "--check", "-o", "json")[0] == 0, "OLM to come to rest", timeout=90)

    release.helm("uninstall")
    assert len(site.list("Subscription")) == 1 + len(CHILDREN)


def test_acm_and_its_engine_end_at_their_pins_with_two_releases(bare_site):
    site = bare_site
    hub_release, engine_release = Release(site, "hub"), Release(site, "engine", helm="helm4")
    with acm_running(site):
        for pins in FIRST, UPGRADED:
            apply(hub_release, example("hub-values.yaml", pins))
            hub = yaml.safe_load(example("hub.yaml", pins))
            if pins is FIRST:
                site.api.create(hub)
            else:
                site.api.patch(HUB_KIND, hub["metadata"]["name"], HUB, hub)
            apply(engine_release, example("engine-values.yaml", pins))
            assert_at_pins(site, pins)


def test_guard_holds_an_automatic_child_that_olm_asks_nobody_about(site, release):
    site.add_catalog(linear("child", 4))

    def child(pin):
        return site.operator("child", pin, createSubscription=False, **HELD)

    release.start(child("1.0.0"))
    site.await_log("approver", "No Subscription for package child")
    spec = {"name": "child", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    site.create(
        "operators.coreos.com/v1alpha1",
        "Subscription",
        "any-name",
        spec={**spec, "startingCSV": "child.v1.0.0"},
    )
    release.finish()
    site.assert_running("child.v1.0.0")

    release.apply(child("1.2.0"))
    site.assert_running("child.v1.2.0")
    assert "VersionMismatch" in release.apply_and_fail(child("1.1.0"))
