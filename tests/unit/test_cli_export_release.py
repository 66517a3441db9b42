"""Applying an export to its release removes nothing."""

import pytest
import yaml

from tests.unit import objects
from tests.unit.synced import CHART_DEFAULTS, add_record, delete, find, is_hook, render, sync
from tests.unit.test_cli_plan import AUTOMATIC, operator

KEEP = {"helm.sh/resource-policy": "keep"}
NO_PRUNING = {"argocd.argoproj.io/sync-options": "Prune=false"}
# What the live objects tell.
VISIBLE = {
    "operators": [
        operator("1.0.0", annotations=KEEP, labels={"team": "a"}, holdAtPin=True),
        operator("1.1.0", "far", namespace="far"),
    ],
    "operatorGroups": [
        {
            "name": "far",
            "createNamespace": True,
            "namespaceLabels": {"a": "b"},
            "namespaceAnnotations": {"c": "d"},
        },
        {"name": "idle", "createNamespace": True},
        {"name": "ops", "targetOwnNamespace": True, "annotations": NO_PRUNING},
    ],
    "catalogSources": [
        {
            "name": "catalog",
            "namespace": "olm",
            "image": "registry.test/index:1",
            "priority": 5,
            "annotations": {"olm.catalogImageTemplate": "registry.test/index:{kube_major_version}"},
        }
    ],
    "commonLabels": {"owner": "platform"},
    "checkSchedule": "@hourly",
}
EVERYTHING = {
    **VISIBLE,
    "operators": [
        operator("1.0.0", "auto", **AUTOMATIC, selfRepair=False),
        operator("1.0.0", "alone", **AUTOMATIC, namespace="idle"),
        {
            "name": "child",
            "csv": "child.v1.0.0",
            "createSubscription": False,
            "annotations": {"argocd.argoproj.io/sync-wave": "5"},
        },
        *({**each, "deleteCSVOnUninstall": True} for each in VISIBLE["operators"]),
    ],
    "operatorDefaults": {
        "holdAtPin": True,
        "allowReinstall": True,
        "installPlanApproverRetries": 0,
        "automaticIntermediateManualUpgrades": True,
    },
    "operatorGroups": [
        *VISIBLE["operatorGroups"],
        {"name": "scratch", "createNamespace": True, "keepNamespace": False},
    ],
    "jobNamespace": "jobs",
    "installPlanApproverAndVerifyJobsImage": "registry.test/python:3",
    "resources": {"limits": None},
    "fullnameOverride": "x",
    "helmTest": False,
}


@pytest.fixture
def bare(fake):
    fake.items.clear()
    return fake


def export(fake, *options):
    result = fake.run("export", *options)
    assert result.code == 0, result.err
    return yaml.safe_load(result.out), result.err


@pytest.mark.parametrize("scope", [(), ("-A",), ("-n", "far"), ("--release", "pins")], ids=str)
@pytest.mark.parametrize("tool", ["helm", "flux"])
def test_with_helms_record_the_export_renders_the_very_same(bare, tool, scope):
    sync(bare, EVERYTHING, tool)
    assert render(export(bare, *scope)[0]) == render(EVERYTHING)


def test_it_does_so_after_a_subscription_was_deleted_and_where_others_cannot_be_listed(bare):
    sync(bare, EVERYTHING)
    delete(bare, "subscriptions", "demo")
    bare.failures.update(
        {(kind, place): 403 for kind in ("subscriptions", "operatorgroups") for place in ("", "far")}
    )
    assert render(export(bare)[0]) == render(EVERYTHING)


def test_plan_finds_no_change_in_the_export_of_a_release(bare):
    bare.add_package("far")
    sync(bare, {**VISIBLE, "operatorDefaults": {"rerunToken": 1}})
    values, warnings = export(bare)
    assert (bare.run("plan", "-f", bare.write("values.yaml", values)).code, warnings) == (0, "")


def test_the_release_in_a_namespace_without_operators_is_exported(bare):
    values = {"operators": [operator("1.0.0", namespace="far")]}
    sync(bare, values)
    assert export(bare) == (values, "")


@pytest.mark.parametrize("tool", ["argocd", "helm"])
def test_without_the_record_it_has_all_that_the_objects_tell_and_warns_of_the_rest(bare, tool):
    sync(bare, VISIBLE, tool)
    bare.failures["secrets"] = 403
    values, warnings = export(bare)

    def lasting(values):
        found = (each for each in render(values) if not is_hook(each))
        return {(each["kind"], each["metadata"]["name"]): each for each in found}

    assert lasting(values) == lasting(VISIBLE)
    assert "cannot read the values of release pins" in warnings


def test_what_is_installed_outranks_the_record(bare):
    sync(bare, {"operators": [operator("1.0.0", config={"env": [{"name": "A"}]}, rerunToken="x")]})
    find(bare, "subscriptions", "demo")["spec"].update(channel="fast", config=None)
    assert export(bare)[0] == {
        "operators": [operator("1.0.0", namespace="ops", channel="fast", rerunToken="x")]
    }


@pytest.mark.parametrize("tool", ["argocd", "helm"])
def test_a_subscription_of_the_release_never_becomes_a_child(bare, tool):
    sync(bare, {"operators": [operator("1.0.0")]}, tool)
    find(bare, "subscriptions", "demo")["metadata"]["annotations"]["olm.generated-by"] = "plan-1"
    assert export(bare)[0] == {"operators": [operator("1.0.0", namespace="ops")]}


def test_the_mark_of_a_takeover_is_not_copied(bare):
    marks = {**KEEP, "operators-installer/found-in-revision": "1"}
    bare.install("demo", "1.0.0")["metadata"]["annotations"] = dict(marks)
    bare.add_group("ops")["metadata"]["annotations"] = dict(marks)
    assert export(bare)[0] == {
        "operators": [operator("1.0.0", namespace="ops")],
        "operatorGroups": [{"name": "ops"}],
    }


def test_one_of_several_releases(bare):
    sync(bare, {"operators": [operator("1.0.0")], "checkSchedule": "@daily"})
    sync(bare, {"operators": [operator("1.0.0", "other")]}, name="second")
    assert "(pins, second)" in export(bare)[1]
    assert export(bare, "--release", "second") == (
        {"operators": [operator("1.0.0", "other", namespace="ops")]},
        "",
    )
    bare.run("export", "--release", "third").assert_error("release third has nothing in namespace ops")


def test_under_a_parent_chart_it_names_the_key(bare):
    own = {"operators": [operator("1.0.0", namespace="ops")]}
    chart = {"values": {"pins": CHART_DEFAULTS, "global": {"commonLabels": {"a": "b"}}}}
    add_record(bare, {"chart": chart, "config": {"pins": own}})
    values, warnings = export(bare)
    assert (values, "under its key pins" in warnings) == ({**own, "commonLabels": {"a": "b"}}, True)


def test_warns_of_an_automatic_neighbour_that_it_leaves_out(bare):
    bare.install("demo", "1.0.0", manual=False)
    bare.add("subscriptions", objects.subscription("by-hand", "", manual=False))  # with nothing to pin
    assert "wait for an approval" not in export(bare)[1]
    warnings = export(bare, "--pin-automatic")[1]
    assert "do not list the Automatic by-hand, whose upgrades will then wait for an approval" in warnings
    assert "`createSubscription: false`" in warnings
