"""`readiness`, and `mirror` for all the clusters and for the way to the next OpenShift."""

import pytest
import yaml

from tests.cluster import Bundle, Package
from tests.support.mirroring import mirrored
from tests.unit.fleet import override, values

READINESS = "readiness", "--openshift", "4.20"
ALL = ["1.0.0", "1.1.0", "1.2.0", "1.3.0"]


def until(version, openshift, **options):
    return Bundle(version, properties={"olm.maxOpenShiftVersion": openshift}, **options)


def arrange(fleet, *catalogs, common=None):
    """The catalogs of 4.18, 4.19 and 4.20: each the bundles of a, some packages, or None."""
    for minor, offered in enumerate(catalogs, 18):
        if offered:
            fleet.offer(
                *(offered if isinstance(offered[0], Package) else [Package("a", offered)]),
                folder=f"v4.{minor}",
            )
    fleet.write({"common.yaml": common or values()})
    fleet.configure("../v{openshift}", prod={"openshift": "4.18", "releases": ["common.yaml"]})


def steps(operator):
    return [(each["openshift"], each["csv"], each["channel"]) for each in operator["steps"]]


MOVED = [Bundle("1.0.0", channels=["stable", "v1"])]
WAYS = {
    "it stays in every catalog": ((ALL, ALL, ALL), []),
    "the target drops it": ((ALL, ALL, ALL[2:]), [("4.18", "a.v1.2.0", "stable")]),
    "a release between drops it": ((ALL, ALL[1:], ALL), [("4.18", "a.v1.1.0", "stable")]),
    "it bars the upgrade": (
        ([until("1.0.0", "4.19"), until("1.1.0", "4.19.3"), *ALL[2:]],) * 3,
        [("4.18", "a.v1.2.0", "stable")],
    ),
    "it allows just the target": (([until("1.0.0", "4.20"), *ALL[1:]],) * 3, []),
    "no pin lasts all the way": (
        (ALL[:2], ALL[1:3], ALL[2:]),
        [("4.18", "a.v1.1.0", "stable"), ("4.19", "a.v1.2.0", "stable")],
    ),
    "only a later catalog has the way on": ((ALL[:1], ALL, ALL[3:]), [("4.19", "a.v1.3.0", "stable")]),
    "its channel goes": (
        (MOVED, MOVED, [Package("a", ["1.0.0"], default_channel="v1")]),
        [("4.18", "a.v1.0.0", "v1")],
    ),
    "a pre-release is no way": (
        (["1.0.0", "1.1.0-rc.1", "1.2.0"],) * 2 + (["1.1.0-rc.1", "1.2.0"],),
        [("4.18", "a.v1.2.0", "stable")],
    ),
}


@pytest.mark.parametrize(("catalogs", "expected"), WAYS.values(), ids=WAYS)
def test_the_smallest_safe_pin_is_named_and_plan_takes_each_step(fleet, catalogs, expected):
    arrange(fleet, *catalogs)
    (operator,) = fleet.json(*READINESS, code=2 if expected else 0)["operators"]
    assert (operator["state"], steps(operator)) == ("raise" if expected else "fine", expected)
    for openshift, csv, channel in expected:
        assert (
            f"on {openshift}, pin {csv} in channel {channel}" in fleet.run(*READINESS, "-o", "markdown").out
        )
    for openshift, csv, channel in expected:
        fleet.commit()
        fleet.write({"common.yaml": values(csv[3:]).replace("stable", channel)})
        assert fleet.run("plan", "--from-ref", "main", "--openshift", openshift).code == 2


@pytest.mark.parametrize(
    ("catalogs", "why"),
    [
        ((ALL, ALL, [Package("b", ALL)]), "for OpenShift 4.20 has no package a"),
        (([until("1.0.0", "4.19")],) * 3, "keeps OpenShift from upgrading past 4.19. No newer version"),
        ((ALL[:1], ALL[:1], ALL[2:]), "The smallest version that works on OpenShift 4.20 is a.v1.2.0"),
        (
            ([Package("a", [Bundle("1.0.0", requires={"b": ">0.0.0"})]), Package("b", ALL)],) * 2
            + ([Bundle("1.0.0", requires={"b": ">0.0.0"})],),
            "no catalog for OpenShift 4.20 has one",
        ),
    ],
)
def test_what_is_blocked_says_why(fleet, catalogs, why):
    arrange(fleet, *catalogs)
    (operator,) = fleet.json(*READINESS, code=1)["operators"]
    assert operator["state"] == "blocked" and why in operator["message"]
    fleet.run("mirror", "--openshift", "4.20").assert_error("is not ready for OpenShift 4.20")


def test_a_pinned_dependency_moves_along_and_a_neighbour_that_objects_blocks(fleet):
    a = [Bundle("1.0.0"), Bundle("2.0.0", requires={"b": ">=1.2.0"})]
    present, later = [Package("a", a), Package("b", ALL)], [Package("a", a[1:]), Package("b", ALL)]
    both = values() + values(name="b").partition("operators:\n")[2]
    arrange(fleet, present, present, later, common=both)
    assert [each["target"] for each in fleet.json(*READINESS, code=2)["operators"]] == [
        "a.v2.0.0",
        "b.v1.2.0",
    ]

    jealous = Package("b", [Bundle("1.0.0", requires={"a": "<1.1.0"})])
    arrange(fleet, *[[Package("a", each), jealous] for each in (ALL, ALL, ALL[1:])], common=both)
    assert "would be refused" in fleet.json(*READINESS, code=1)["operators"][0]["message"]


def test_the_values_that_a_step_needs_are_named(fleet):
    arrange(
        fleet,
        ALL,
        ALL,
        ALL[2:],
        common=values().replace("preset: recommended\n", "") + "    installPlanApproval: Manual\n",
    )
    assert "with `automaticIntermediateManualUpgrades`" in fleet.run(*READINESS).out


def test_an_automatic_operator_needs_its_channel(fleet):
    automatic = values() + "    installPlanApproval: Automatic\n"
    arrange(fleet, ALL, ALL, ALL[3:], common=automatic)
    assert fleet.run(*READINESS).code == 0
    fleet.offer(Package("a", ALL, default_channel="v1"), folder="v4.20")
    assert "has no channel stable. Set `channel` to one of v1" in fleet.run(*READINESS).out


def test_nothing_is_called_fine_that_was_not_looked_at(fleet):
    arrange(fleet, ALL, None, ALL)
    assert "unknown: Whether the pins work on OpenShift 4.19" in fleet.run(*READINESS).out
    assert "4.21" in fleet.run("readiness", "--openshift", "4.21").err
    assert "which is past 4.17" in fleet.run("readiness", "--openshift", "4.17").err
    fleet.write({"common.yaml": values().replace("source: catalog", "source: other")})
    assert fleet.json(*READINESS, code=1)["operators"][0]["state"] == "unknown"


def test_with_only_the_next_catalog_a_dropped_pin_fails(fleet):
    fleet.offer(Package("a", ALL[2:]))
    fleet.write({"a.yaml": values()})
    result = fleet.run(*READINESS, "-f", "a.yaml", "--catalog=catalog=../catalog")
    assert result.code == 1 and "a.v1.2.0" in result.out


def ranges(configuration):
    return {
        each["catalog"]: [
            (channel["minVersion"], channel["maxVersion"]) for channel in each["packages"][0]["channels"]
        ]
        for each in configuration["mirror"]["operators"]
    }


def test_one_list_serves_every_cluster_and_route(fleet):
    fleet.offer(Package("a", ["0.9.0", *ALL]))
    fleet.write({"common.yaml": values(), "dev.yaml": override("1.1.0")})
    fleet.configure(dev=["common.yaml", "dev.yaml"], prod=["common.yaml"])
    image = "--catalog-image=catalog=r.test/index:1"
    assert ranges(fleet.json("mirror", image)) == {"r.test/index:1": [("1.0.0", "1.1.0")]}
    fleet.commit()
    fleet.write({"dev.yaml": override("1.3.0")})
    only_dev = fleet.run("mirror", image, "--from-ref", "main", "--cluster", "dev")
    assert ranges(yaml.safe_load(only_dev.out)) == {"r.test/index:1": [("1.1.0", "1.3.0")]}
    fleet.write({"dev.yaml": "operators: [}"})
    fleet.run("mirror", image).assert_error("dev.yaml")


def test_readiness_gives_the_same_steps_on_what_mirror_lists(fleet):
    arrange(fleet, ["0.9.0", *ALL[:2]], ALL[1:3], ALL[2:])
    expected = steps(fleet.json(*READINESS, code=2)["operators"][0])
    listed = fleet.json("mirror", "--openshift", "4.20", "--catalog-image=catalog=r.test/index:{openshift}")
    assert list(ranges(listed).values()) == [[("1.0.0", "1.1.0")], [("1.1.0", "1.2.0")], [("1.2.0", "1.2.0")]]
    for each in listed["mirror"]["operators"]:
        version = each["catalog"].partition(":")[2]
        mirrored(fleet.outside / f"v{version}", each["packages"], fleet.outside / f"copy{version}")
    on_the_copy = fleet.json(*READINESS, "--catalog=catalog=../copy{openshift}", code=2)
    assert steps(on_the_copy["operators"][0]) == expected
