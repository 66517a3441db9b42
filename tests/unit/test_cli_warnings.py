"""The pin runs, and both `status` and `plan` tell what is wrong all the same, once."""

import json

import pytest

from tests.unit import objects
from tests.unit.test_cli_plan import AUTOMATIC, add_channel, operator, plan

NO_CHANNEL = (
    "no operators found in channel typo of package demo in the catalog referenced by subscription demo"
)


def reasons(verdict):
    return [each.partition(":")[0] for each in verdict["warnings"]]


def assert_both_warn(fake, values, reason, phrase):
    row = json.loads(fake.run("status", "-o", "json").out)["subscriptions"][0]
    assert (row["state"], [each["reason"] for each in row["warnings"]]) == ("Ready", [reason])
    warning = f"{reason}: {row['warnings'][0]['message']}"
    assert phrase in warning
    verdict = plan(fake, values)
    assert (verdict["action"], verdict["warnings"]) == ("nothing", [warning])
    for command in ("status",), ("plan", "-f", str(fake.folder / "values.yaml")):
        assert fake.run(*command).out.count(f"warning: {warning}") == 1


@pytest.mark.parametrize("conditions", [[], [("ResolutionFailed", NO_CHANNEL)]])
def test_a_channel_that_the_catalog_lacks(fake, conditions):
    fake.install("demo", "1.0.0", conditions=conditions)["spec"]["channel"] = "typo"
    assert_both_warn(fake, operator("1.0.0", channel="typo"), "ChannelNotFound", "Nearest: stable")
    assert plan(fake, operator("1.0.0"))["warnings"] == []


def test_a_pin_that_the_catalog_has_dropped(fake):
    fake.install("demo", "0.9.0")
    assert_both_warn(fake, operator("0.9.0"), "CSVNotFound", "has no CSV demo.v0.9.0")


def test_a_catalog_source_that_is_gone(fake):
    fake.packages.clear()
    fake.existing.remove("catalogsources/catalog")
    status = fake.install("demo", "1.0.0")["status"]
    assert reasons(plan(fake, operator("1.0.0"))) == ["CatalogUnavailable"]  # before OLM says so

    words = "targeted catalogsource olm/catalog missing"
    status["conditions"] = [{"type": "CatalogSourcesUnhealthy", "status": "True", "message": words}]
    status["catalogHealth"] = []
    assert_both_warn(fake, operator("1.0.0"), "CatalogUnavailable", words)
    assert reasons(plan(fake, operator("1.0.0", channel="fast"))) == ["CatalogUnavailable"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"channel": "typo"}, "ChannelNotFound"),
        ({"channel": "fast"}, "CSVNotFound"),
        ({"source": "typo"}, "CatalogUnavailable"),
        ({"channel": "typo", **AUTOMATIC}, "ChannelNotFound"),
    ],
)
def test_plan_refuses_a_change_that_brings_such_a_fault(fake, keys, reason):
    add_channel(fake, "fast", ["2.0.0"])
    fake.install("demo", "1.3.0")
    verdict = plan(fake, operator("1.3.0", **keys))
    assert (verdict["action"], verdict["reason"]) == ("refused", reason)


def test_but_not_one_that_mends_a_lost_channel_while_the_pin_stays_dropped(fake):
    fake.install("demo", "0.9.0")["spec"]["channel"] = "gone"
    verdict = plan(fake, operator("0.9.0"))
    assert (verdict["action"], reasons(verdict)) == ("update", ["CSVNotFound"])


def test_a_subscription_that_a_failed_upgrade_left(fake):
    words = (
        "no operators found with name left.v9.0.0 in channel stable of package left in the catalog "
        "referenced by subscription left"
    )
    conditions = [("ResolutionFailed", words)]
    for name in "other", "left":
        fake.add_package(name)
    fake.install("demo", "1.0.0", conditions=conditions)
    fake.install("other", "1.0.0", conditions=conditions)
    fake.add("subscriptions", objects.subscription("left", "9.0.0", conditions=conditions))
    removal = "kubectl delete subscriptions.operators.coreos.com left -n ops"
    assert_both_warn(fake, operator("1.0.0"), "ResolutionFailed", removal)
    assert "\nops/demo, ops/other: warning: ResolutionFailed: " in fake.run("status").out


@pytest.mark.parametrize("manual", [True, False])
def test_a_deprecation_that_olm_and_the_catalog_both_tell(fake, manual):
    fake.packages[0]["status"]["channels"][0]["entries"][0]["deprecation"] = {"message": "Move\non."}
    conditions = [(kind, "olm.bundle/demo.v1.0.0: Move\non.") for kind in ("Deprecated", "BundleDeprecated")]
    fake.install("demo", "1.0.0", manual=manual, conditions=conditions)
    assert_both_warn(fake, operator("1.0.0", **({} if manual else AUTOMATIC)), "Deprecated", '"Move on."')


def test_plan_warns_of_the_deprecations_that_will_apply(fake):
    add_channel(fake, "fast", objects.VERSIONS)
    fake.packages[0]["status"]["channels"][1]["entries"][2]["deprecation"] = {"message": "Not this one."}
    conditions = [
        ("ChannelDeprecated", "olm.channel/stable: Old."),
        ("BundleDeprecated", "olm.bundle/demo.v1.0.0: Old."),
    ]
    fake.install("demo", "1.0.0", conditions=conditions)
    assert reasons(plan(fake, operator("1.0.0"))) == ["Deprecated", "Deprecated"]
    assert plan(fake, operator("1.1.0", channel="fast"))["warnings"] == []
    (warning,) = plan(fake, operator("1.2.0", channel="fast"))["warnings"]
    assert "Not this one." in warning
