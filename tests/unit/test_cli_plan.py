"""What `plan` says of a sync."""

import json

import pytest

from tests.unit import objects
from tests.unit.objects import csv, name_of
from tests.unit.test_cli_requests import FakeCluster

HOPS = {"automaticIntermediateManualUpgrades": True}
HOLD = {"holdAtPin": True}
REINSTALL = {**HOLD, "allowReinstall": True}
AUTOMATIC = {"installPlanApproval": "Automatic"}


@pytest.fixture
def bare(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        cluster.add_package("demo")
        cluster.add_package("other")
        yield cluster


@pytest.fixture
def fake(bare):
    bare.add_group()
    return bare


def operator(pin, name="demo", **keys):
    source = {"channel": "stable", "source": "catalog", "sourceNamespace": "olm"}
    return {"name": name, **source, "installPlanApproval": "Manual", "csv": name_of(name, pin), **keys}


def plan(fake, *operators, **values):
    """The first operator's verdict. The exit code must agree with all of them."""
    file = fake.write("values.yaml", {"operators": operators, **values})
    result = fake.run("plan", "-f", file, "-o", "json")
    assert result.err == ""
    verdicts = json.loads(result.out)["operators"]
    actions = {each["action"] for each in verdicts}
    assert result.code == (1 if "refused" in actions else 0 if actions == {"nothing"} else 2)
    return verdicts[0]


def outcome(fake, *operators, **values):
    verdict = plan(fake, *operators, **values)
    return verdict["reason"] or verdict["action"]


def install_with_offers(fake, annotations=None, **offers):
    """Each package runs at its pin, 1.0.0, and one pending plan holds what OLM offers."""
    for name, version in offers.items():
        fake.install(name, "1.0.0", offered=version, annotations=annotations)
    fake.add("installplans", objects.plan(*(csv(name, to, replaces="1.0.0") for name, to in offers.items())))


def install_held(fake, name="demo"):
    fake.install(name, "1.0.0", annotations={"hold-at-pin": "true"})
    fake.add("clusterserviceversions", objects.guard(name, "1.0.0", "<=1.0.0"))


def add_channel(fake, name, versions, skip_range=""):
    (channel,) = objects.package_manifest("demo", versions)["status"]["channels"]
    channel["currentCSVDesc"]["annotations"] = {"olm.skipRange": skip_range}
    channels = fake.packages[0]["status"]["channels"]
    channels[:] = [*(each for each in channels if each["name"] != name), {**channel, "name": name}]


def test_at_the_pin_below_the_head_is_no_change(fake):
    install_with_offers(fake, demo="1.1.0")
    verdict = plan(fake, operator("1.0.0", installPlanApproverRetries=3))
    assert (verdict["action"], verdict["changes"], verdict["unknown"]) == ("nothing", [], [])


def test_held_at_the_pin_is_no_change(fake):
    install_held(fake)
    assert outcome(fake, operator("1.0.0", **HOLD)) == "nothing"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, "install"),
        (HOLD, "install"),
        ({"channel": None}, "install"),
        ({**AUTOMATIC, "csv": ""}, "install"),
        ({"name": "dmeo"}, "PackageNotFound"),
        ({"name": "dmeo", **AUTOMATIC, "csv": ""}, "PackageNotFound"),
        ({"channel": "stabel"}, "ChannelNotFound"),
        ({"channel": "stabel", **AUTOMATIC, "csv": ""}, "ChannelNotFound"),
        ({"csv": "demo.v9.0.0"}, "CSVNotFound"),
        ({"csv": "demo.v9.0.0", **HOLD}, "CSVNotFound"),
        ({"source": "typo"}, "CatalogUnavailable"),
        ({"source": None}, "SourceMissing"),
    ],
)
def test_a_first_install_is_checked_against_the_catalog(fake, keys, expected):
    assert outcome(fake, {**operator("1.1.0"), **keys}) == expected


def test_a_catalog_that_lists_only_its_head_leaves_the_pin_unknown(fake):
    fake.add_package("old", entries=False)
    verdict = plan(fake, operator("1.1.0", "old"))
    assert verdict["action"] == "install"
    assert "Whether the catalog has old.v1.1.0" in verdict["unknown"][0]


def test_groups_of_the_values_count(bare):
    new = operator("1.0.0", namespace="new")
    assert outcome(bare, new) == "NoOperatorGroup"
    verdict = plan(bare, new, operatorGroups=[{"name": "new", "createNamespace": True}])
    assert (verdict["action"], verdict["warnings"]) == ("install", [])
    assert verdict["changes"] == ["create OperatorGroup new", "create the Subscription"]
    assert "Namespace new does not exist" in plan(bare, new, operatorGroups=[{"name": "new"}])["warnings"][0]
    bare.add_group("theirs", namespace="new")
    assert outcome(bare, new, operatorGroups=[{"name": "new"}]) == "TooManyOperatorGroups"


def test_a_changed_group_may_mend_a_failed_csv(bare):
    bare.add_group("ops", upgradeStrategy="Default")
    bare.add("subscriptions", objects.subscription("demo", "1.0.0", "1.0.0"))
    bare.add("clusterserviceversions", csv("demo", "1.0.0", "Failed", reason="UnsupportedOperatorGroup"))
    assert outcome(bare, operator("1.0.0"), operatorGroups=[{}]) == "UnsupportedInstallMode"
    verdict = plan(bare, operator("1.0.0"), operatorGroups=[{"targetOwnNamespace": True}])
    assert (verdict["action"], verdict["changes"]) == ("update", ["change OperatorGroup ops"])


def test_a_changed_config_may_mend_a_failed_csv(fake):
    fake.install("demo", "1.0.0", phase="Failed")
    assert outcome(fake, operator("1.0.0")) == "CSVFailed"
    assert outcome(fake, operator("1.0.0", config={"nodeSelector": {"a": "b"}})) == "update"


def test_a_pin_that_does_not_run_yet_is_a_change(fake):
    fake.install("demo", "1.0.0", phase="Installing")
    assert outcome(fake, operator("1.0.0")) == "install"


@pytest.mark.parametrize(
    ("offer", "pin", "keys", "expected", "is_certain"),
    [
        ("1.1.0", "1.1.0", {}, "upgrade", True),
        ("1.1.0", "1.1.0", HOLD, "upgrade", True),
        ("1.1.0", "1.3.0", {}, "IntermediateUpgradesDisabled", True),
        ("1.1.0", "1.3.0", {"selfRepair": False}, "IntermediateUpgradesDisabled", True),
        ("1.1.0", "1.3.0", HOLD, "IntermediateUpgradesDisabled", True),
        ("1.1.0", "1.3.0", HOPS, "upgrade", False),
        ("1.3.0", "1.2.0", HOPS, "PlanSkipsPin", True),
        ("1.3.0", "1.2.0", HOLD, "upgrade", False),
        ("1.1.0", "9.0.0", HOPS, "CSVNotFound", True),
        ("1.1.0", "1.1.0", {"version": "1.2.0"}, "PinVersionConflict", True),
    ],
)
def test_a_replaced_plan_comes_back_with_the_same_offer(fake, offer, pin, keys, expected, is_certain):
    install_with_offers(fake, demo=offer)
    verdict = plan(fake, operator(pin, **keys))
    assert (verdict["reason"] or verdict["action"], not verdict["unknown"]) == (expected, is_certain)


def test_a_head_that_skips_further_than_the_old_offer_is_not_refused(fake):
    install_with_offers(fake, demo="1.1.0")
    add_channel(fake, "stable", objects.VERSIONS, skip_range="<1.3.0")
    verdict = plan(fake, operator("1.3.0"))
    assert verdict["action"] == "upgrade"
    assert "would refuse demo.v1.1.0 (IntermediateUpgradesDisabled)" in verdict["unknown"][0]


def test_a_new_channel_makes_the_old_offer_no_evidence(fake):
    install_with_offers(fake, demo="1.1.0")
    add_channel(fake, "fast", ["2.0.0", "2.1.0"])
    verdict = plan(fake, operator("2.0.0", channel="fast"))
    assert verdict["action"] == "upgrade"
    assert "would refuse demo.v2.1.0 (PlanSkipsPin)" in verdict["unknown"][0]
    assert outcome(fake, operator("2.0.0", channel="fast", selfRepair=False)) == "PlanStale"

    add_channel(fake, "fast", ["2.0.0", "2.1.0"], skip_range=">=1.0.0 <2.1.0")
    assert outcome(fake, operator("2.0.0", channel="fast")) == "PlanSkipsPin"
    assert outcome(fake, operator("2.0.0", channel="fast", **HOLD)) == "upgrade"


def test_neighbours_are_judged_as_they_will_be_after_the_sync(fake):
    install_with_offers(fake, demo="1.1.0", other="1.1.0")
    demo = operator("1.1.0")
    assert outcome(fake, demo) == "PlanBlocked"
    assert outcome(fake, demo, operator("1.0.0", "other")) == "PlanBlocked"
    assert outcome(fake, demo, operator("1.1.0", "other")) == "upgrade"
    assert outcome(fake, demo, operator("1.0.0", "other", **HOLD)) == "upgrade"
    assert outcome(fake, demo, operator("1.0.0", "other", **AUTOMATIC)) == "upgrade"
    assert outcome(fake, {**demo, "allowUpgradesOf": ["other"]}) == "upgrade"


def test_a_second_hop_that_a_neighbour_will_block_is_refused(fake):
    install_with_offers(fake, demo="1.1.0", other="1.1.0")
    demo = operator("1.2.0", **HOPS)
    assert outcome(fake, demo, operator("1.1.0", "other")) == "PlanBlocked"
    assert outcome(fake, demo, operator("1.1.0", "other", **HOLD)) == "upgrade"


def test_a_first_install_beside_a_pending_upgrade_is_blocked(fake):
    install_with_offers(fake, other="1.1.0")
    verdict = plan(fake, operator("1.0.0"))
    assert verdict["reason"] == "PlanBlocked"
    assert verdict["message"].startswith("The next InstallPlan is blocked, because it would also move other")
    assert outcome(fake, operator("1.0.0"), operator("1.0.0", "other", **HOLD)) == "install"


def test_two_first_installs_share_a_plan(fake):
    assert outcome(fake, operator("1.0.0"), operator("1.1.0", "other")) == "install"


def test_raising_a_held_pin(fake):
    install_held(fake)
    install_held(fake, "other")
    verdict = plan(fake, operator("1.2.0", **HOLD), operator("1.0.0", "other", **HOLD))
    assert verdict["action"] == "upgrade"
    assert "set the guard" in verdict["changes"]
    assert "would refuse demo.v1.1.0 (IntermediateUpgradesDisabled)" in verdict["unknown"][0]


def test_says_that_a_reinstall_may_come_unless_olm_has_offered_the_pin(fake):
    install_with_offers(fake, demo="1.1.0")
    assert plan(fake, operator("1.1.0", **REINSTALL))["unknown"] == []
    verdict = plan(fake, operator("1.3.0", **REINSTALL, **HOPS))
    assert verdict["action"] == "upgrade"
    assert "allowReinstall: (unset) -> true" in verdict["changes"]
    assert verdict["unknown"][-1].startswith("Whether the operator is reinstalled.")
    assert "reinstall" not in str(plan(fake, operator("1.3.0", **HOLD, **HOPS))["unknown"])


def test_a_reinstall_that_olm_has_shown_the_need_for_is_an_upgrade(fake):
    words = (
        "bundle demo-pin-guard requires an operator with package: demo and with version in range: "
        ">1.0.0 <=1.1.0, clusterserviceversion demo-pin-guard exists and is not referenced by a subscription"
    )
    held = {"hold-at-pin": "true"}
    fake.install("demo", "1.0.0", pin="1.1.0", annotations=held, conditions=[("ResolutionFailed", words)])
    fake.add("clusterserviceversions", objects.guard("demo", "1.1.0", ">1.0.0 <=1.1.0"))
    assert outcome(fake, operator("1.1.0", **HOLD)) == "NoUpgradePath"
    verdict = plan(fake, operator("1.1.0", **REINSTALL))
    assert verdict["action"] == "upgrade"
    assert "hand the operator over, which restarts its pods" in verdict["changes"]


def test_sets_the_guards_of_many_operators(fake):
    names = [f"p{index}" for index in range(40)]
    for name in names:
        fake.add_package(name)
        fake.install(name, "1.0.0")
    file = fake.write("values.yaml", {"operators": [operator("1.1.0", name, **HOLD) for name in names]})
    verdicts = json.loads(fake.run("plan", "-f", file, "-o", "json").out)["operators"]
    assert [(each["action"], each["changes"][-1]) for each in verdicts] == [("upgrade", "set the guard")] * 40


def test_a_downgrade_needs_permission(fake):
    fake.install("demo", "1.3.0")
    assert outcome(fake, operator("1.1.0")) == "VersionMismatch"
    assert outcome(fake, operator("1.1.0", allowDowngrade=True)) == "downgrade"
    assert outcome(fake, operator("0.1.0", allowDowngrade=True)) == "DowngradeBlocked"


def test_an_orphaned_csv_is_adopted(fake):
    fake.add("clusterserviceversions", csv("demo", "1.1.0"))
    verdict = plan(fake, operator("1.1.0"))
    assert verdict["action"] == "update"
    assert verdict["changes"] == ["create the Subscription", "adopt the installed CSV"]
    assert outcome(fake, operator("1.2.0")) == "upgrade"
    assert outcome(fake, operator("1.0.0")) == "VersionMismatch"
    assert outcome(fake, operator("1.1.0", selfRepair=False)) == "CSVOrphaned"
    assert outcome(fake, operator("1.1.0", **AUTOMATIC)) == "CSVOrphaned"


def test_a_subscription_of_another_name_is_in_the_way(fake):
    fake.install("demo", "1.3.0")["metadata"]["name"] = "by-hand"
    assert outcome(fake, operator("1.3.0")) == "DuplicateSubscription"
    assert outcome(fake, operator("1.3.0", **AUTOMATIC)) == "DuplicateSubscription"


@pytest.mark.parametrize(
    ("keys", "change"),
    [
        ({"channel": "fast"}, "channel: stable -> fast"),
        ({"source": "mirror"}, "source: catalog -> mirror"),
        ({"config": {"env": [{"name": "TOKEN", "value": "secret"}]}}, "change config"),
        (AUTOMATIC, "installPlanApproval: Manual -> Automatic"),
        (HOLD, "set the guard"),
        (HOPS, "automaticIntermediateManualUpgrades: (unset) -> true"),
    ],
)
def test_another_spec_at_the_same_version_is_a_change(fake, keys, change):
    add_channel(fake, "fast", ["1.3.0"])
    fake.existing.add("catalogsources/mirror")
    fake.install("demo", "1.3.0")
    verdict = plan(fake, operator("1.3.0", **keys))
    assert verdict["action"] == "update"
    assert change in verdict["changes"]


def test_empty_fields_in_config_are_no_change(fake):
    fake.install("demo", "1.3.0")["spec"]["config"] = {"env": [{"name": "A"}], "resources": {}}
    config = {"env": [{"name": "A", "value": ""}], "tolerations": None}
    assert outcome(fake, operator("1.3.0", config=config)) == "nothing"


def test_switching_the_guard_off_removes_it(fake):
    install_held(fake)
    assert plan(fake, operator("1.0.0"))["changes"] == ["holdAtPin: true -> (unset)", "remove the guard"]


def test_going_automatic_leaves_the_plan_that_waits_unless_the_approver_catches_up(fake):
    install_with_offers(fake, demo="1.1.0")
    verdict = plan(fake, operator("1.0.0", **AUTOMATIC))
    assert (verdict["action"], "OLM never approves such a one" in str(verdict["warnings"])) == (
        "update",
        True,
    )
    verdict = plan(fake, operator("1.0.0", **AUTOMATIC, approveAutomaticUpgrades=True))
    assert (verdict["action"], verdict["target"]) == ("upgrade", "demo.v1.3.0")


def test_an_automatic_operator_that_has_drifted_is_no_change(fake):
    fake.install("demo", "1.2.0", pin="1.0.0", manual=False)
    assert outcome(fake, operator("1.0.0", **AUTOMATIC)) == "nothing"


def test_an_automatic_operator_beside_a_manual_one_gets_a_warning(fake):
    fake.install("other", "1.3.0")
    assert "Beside the Manual other" in plan(fake, operator("", **AUTOMATIC))["warnings"][0]


def test_a_failed_resolution_counts_until_the_sync_changes_what_it_names(fake):
    words = (
        "no operators found in channel typo of package other in the catalog referenced by subscription other"
    )
    broken = objects.subscription("other", "1.0.0", conditions=[("ResolutionFailed", words)])
    fake.add("subscriptions", broken)["spec"]["channel"] = "typo"
    assert outcome(fake, operator("1.0.0")) == "ResolutionFailed"
    assert outcome(fake, operator("1.0.0"), operator("1.0.0", "other")) == "install"
    assert outcome(fake, operator("1.0.0", "other")) == "install"


def test_the_table(fake):
    install_with_offers(fake, demo="1.1.0")
    values = {"pins": {"operators": [operator("1.1.0")]}}
    result = fake.run("plan", "-f", fake.write("values.yaml", values), "--values-key", "pins")
    assert result.out.splitlines() == [
        "NAMESPACE   NAME   ACTION    INSTALLED     TARGET        REASON",
        "ops         demo   upgrade   demo.v1.0.0   demo.v1.1.0   -",
        "",
        "ops/demo",
        "  change: csv: demo.v1.0.0 -> demo.v1.1.0",
        "",
        "1 to change, 0 unchanged, 0 refused.",
    ]
