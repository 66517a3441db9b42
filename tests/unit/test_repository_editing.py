"""`update --cluster`, NAME=VERSION and `promote`: no other cluster changes, and no other byte."""

import os

import pytest

from tests.cluster import Bundle, Package
from tests.unit.fleet import DEFAULTS, override, under, values, with_helm

RAISED = override("1.0.1")
AS_A_LIST = DEFAULTS + "operators:\n- {name: a, channel: stable, csv: a.v1.0.0}\n"


def layered(fleet, dev="", prod="", common=None):
    fleet.write({"common.yaml": common or values(), "dev.yaml": dev.encode(), "prod.yaml": prod})
    fleet.configure(dev=["common.yaml", "dev.yaml"], prod=["common.yaml", "prod.yaml"])
    return fleet.files()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", RAISED),
        ("# dev", "# dev\n" + RAISED.rstrip()),
        ("---\n# dev\n", "---\n# dev\n" + RAISED),
        ("{}\n", '{"operators": {"a": {"csv": "a.v1.0.1"}}}\n'),
        ('{\n  "helmTest": true\n}', '{\n  "operators": {"a": {"csv": "a.v1.0.1"}},\n  "helmTest": true\n}'),
        (
            "helmTest: true  # x\r\n\r\n# end\r\n",
            "helmTest: true  # x\r\n" + RAISED.replace("\n", "\r\n") + "\r\n# end\r\n",
        ),
        ("operators: {}\n", 'operators: {"a": {"csv": "a.v1.0.1"}}\n'),
        (
            "operators:\n    b: null\nhelmTest: true\n",
            "operators:\n    b: null\n    a:\n      csv: a.v1.0.1\nhelmTest: true\n",
        ),
        ("operators:\n  a:\n    selfRepair: true\n", RAISED + "    selfRepair: true\n"),
        (override("1.0.0"), RAISED),
    ],
)
def test_a_shared_pin_is_overridden_in_the_clusters_own_file(fleet, before, after):
    files = layered(fleet, dev=before)
    (update,) = fleet.json("update", "--cluster", "dev")["operators"]
    assert fleet.files() == {**files, "dev.yaml": after.encode()}
    assert [each["file"] for each in update["changes"]] == ["dev.yaml"]
    assert list(update["images"]) == ["a.v1.0.1"]


def test_several_operators_are_added_to_a_block_of_text(fleet):
    fleet.offer(*(Package(each, ["1.0.0", "1.0.1"]) for each in "ab"))
    helm = "valueFiles: [$git/common.yaml]\nvalues: |\n  helmTest: true\n{}skipCrds: true\n"
    both = values() + values(name="b").partition("operators:\n")[2]
    fleet.write(
        {
            "common.yaml": both,
            **{f"{each}.yaml": with_helm(helm.format(""), name=each) for each in ("dev", "prod")},
        }
    )
    fleet.json("update", "--cluster", "dev", "--catalog=catalog=../catalog")
    added = under("", RAISED + "  b:\n    csv: b.v1.0.1\n")[1:]
    assert (fleet.read("dev.yaml"), fleet.read("common.yaml")) == (
        with_helm(helm.format(added), name="dev"),
        both,
    )


def test_a_shared_pin_changes_in_place_only_if_all_want_the_same(fleet):
    files = layered(fleet)
    fleet.json("update")
    assert fleet.files() == {**files, "common.yaml": values("1.0.1").encode()}

    fleet.offer(Package("a", ["1.0.1"]), folder="older")
    prod = {"catalogs": {"catalog": "../older"}, "releases": [{"values": ["common.yaml", "prod.yaml"]}]}
    fleet.configure(dev=["common.yaml", "dev.yaml"], prod=prod)
    fleet.json("update", "--level", "minor")
    assert fleet.pins() == {("dev", "a"): "1.1.0", ("prod", "a"): "1.0.1"}


@pytest.mark.parametrize(
    ("common", "dev", "fix"),
    [
        (AS_A_LIST, ["common.yaml", "dev.yaml"], "write `operators` as a map"),
        (values(), ["common.yaml"], "Give dev a values file of its own"),
        (values(), ["common.yaml", "prod.yaml"], "Give dev a values file of its own"),
    ],
)
def test_where_it_cannot_be_overridden_the_fix_is_told(fleet, common, dev, fix):
    layered(fleet, common=common)
    fleet.configure(dev=dev, prod=["common.yaml", "prod.yaml"])
    files, result = fleet.files(), fleet.run("update", "--cluster", "dev")
    assert "common.yaml, which prod uses too" in result.out and fix in result.out
    fleet.run("update", "--cluster", "dev", "a=1.0.1").assert_error(fix)
    assert fleet.files() == files


def test_a_cluster_whose_release_is_broken_keeps_its_pin_too(fleet):
    layered(fleet, prod="operators: [}")
    assert fleet.run("update").code == 1
    assert (fleet.read("common.yaml"), fleet.read("dev.yaml")) == (values(), RAISED)


def test_a_version_is_set_with_its_channel_if_a_sync_can_reach_it(fleet):
    bundles = [
        Bundle("0.9.0"),
        Bundle("1.0.0", channels=["stable", "fast"]),
        Bundle("2.0.0", channels=["fast"]),
    ]
    fleet.offer(Package("a", bundles))
    files = layered(fleet)
    for name, cause in (
        ("a=0.9.0", "would be refused in dev"),
        ("a=3.0.0", "has no a 3.0.0"),
        ("b=1", "no operator b"),
    ):
        fleet.run("update", "--cluster", "dev", name).assert_error(cause)
    assert fleet.files() == files
    (update,) = fleet.json("update", "--cluster", "dev", "a=v2.0.0")["operators"]
    assert update["route"] == ["a.v1.0.0", "a.v2.0.0"]
    assert fleet.read("dev.yaml") == "operators:\n  a:\n    channel: fast\n    csv: a.v2.0.0\n"

    fleet.json("promote", "dev", "prod")
    assert fleet.files() == {
        **files,
        **dict.fromkeys(("dev.yaml", "prod.yaml"), fleet.read("dev.yaml").encode()),
    }


def test_a_value_that_nobody_else_gets_is_changed_in_a_shared_file_if_there_is_no_other(fleet):
    files = layered(fleet, dev=RAISED)
    fleet.configure(dev=["common.yaml", "dev.yaml"], prod=["common.yaml"])
    fleet.json("promote", "dev", "prod")
    assert (fleet.read("common.yaml"), fleet.files()["dev.yaml"]) == (values("1.0.1"), files["dev.yaml"])


def test_promote_never_lowers_a_pin(fleet):
    files = layered(fleet, prod=override("1.1.0"))
    result = fleet.run("promote", "dev", "prod")
    assert (result.code, fleet.files()) == (0, files) and "would lower the pin" in result.out


def test_promote_goes_by_the_destinations_own_route_and_changes_all_or_nothing(fleet):
    fleet.offer(*(Package(each, ["1.0.0", "1.0.1", "1.1.0"]) for each in "ab"))
    common = values() + values(name="b").partition("operators:\n")[2]
    tried = override("1.0.1") + "  b:\n    csv: b.v1.1.0\n"
    files = layered(fleet, tried, "operatorDefaults: {automaticIntermediateManualUpgrades: false}\n", common)
    fleet.run("promote", "dev", "prod").assert_error(
        "ops/b would be refused in prod", "IntermediateUpgradesDisabled"
    )
    assert (
        "## Raised pins in prod"
        in fleet.run("promote", "dev", "prod", "a", "--dry-run", "-o", "markdown").out
    )
    assert fleet.files() == files
    fleet.json("promote", "dev", "prod", "a")
    assert fleet.pins("--cluster", "prod") == {("prod", "a"): "1.0.1", ("prod", "b"): "1.0.0"}


def test_promote_needs_a_catalog(fleet):
    layered(fleet, dev=RAISED)
    fleet.configure(None, dev=["common.yaml", "dev.yaml"], prod=["common.yaml"])
    fleet.run("promote", "dev", "prod").assert_error("no catalog to look at")


def test_a_file_that_cannot_be_replaced_takes_back_those_before_it(fleet, monkeypatch):
    files = layered(fleet, override("1.0.0"), override("1.0.0"))
    replace = os.replace

    def fail_for_prod(source, target):
        if target.name == "prod.yaml":
            raise OSError(5, "Input/output error")
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_for_prod)
    fleet.run("update").assert_error("cannot write prod.yaml", "Nothing was changed")
    assert fleet.files() == files


def test_an_addition_that_would_change_another_value_is_not_saved(fleet):
    files = layered(fleet, dev="podAnnotations:\n  note: |\n    with no line break")
    fleet.run("update", "--cluster", "dev").assert_error("dev.yaml would not read back as meant")
    assert fleet.files() == files
