"""`versions`, from a catalog and from a cluster."""

import json

import pytest

from tests.cluster import Bundle, Package
from tests.unit.repository import pinned

DEMO = Package(
    "demo",
    [
        "0.9.0",
        "1.0.0",
        "1.1.0",
        Bundle("1.1.1", deprecated="It has a bug."),
        Bundle("1.2.0", replaces="1.1.0", skips=["1.1.1"], skip_range=">=1.0.0 <1.2.0"),
        "1.3.0",
        Bundle("2.0.0", channels=["next"]),
    ],
)
TABLE = """\
CATALOG   CHANNEL            CSV           VERSION   STATE         NOTES
catalog   stable (default)   demo.v1.3.0   1.3.0     reachable     head, 2 hops
catalog   stable (default)   demo.v1.2.0   1.2.0     reachable     -
catalog   stable (default)   demo.v1.1.1   1.1.1     unreachable   only skipped, deprecated
catalog   stable (default)   demo.v1.1.0   1.1.0     reachable     needs holdAtPin
catalog   stable (default)   demo.v1.0.0   1.0.0     installed     -
catalog   stable (default)   demo.v0.9.0   0.9.0     older         -
catalog   next               demo.v2.0.0   2.0.0     unreachable   head
"""


@pytest.fixture
def repository(repository):
    repository.offer(DEMO)
    return repository


@pytest.fixture
def fake(fake):
    fake.install("demo", "1.0.0")
    return fake


def test_the_installed_version_comes_from_a_flag_the_values_or_the_cluster(repository, fake):
    repository.write(pinned("demo", "1.0.0"))
    assert repository.run("versions", "demo", "--installed", "demo.v1.0.0") == (0, TABLE, "")
    assert repository.run("versions", "demo", "--from", repository.values) == (0, TABLE, "")
    assert fake.run("versions", "demo", "--catalog", f"catalog={repository.catalog}") == (0, TABLE, "")


def test_json_has_the_route_and_the_values_that_it_takes(repository):
    found = json.loads(repository.run("versions", "demo", "--installed", "demo.v1.0.0", "-o", "json").out)
    assert (found["installed"], found["versions"][0]) == (
        "demo.v1.0.0",
        {
            **{"catalog": "catalog", "channel": "stable", "defaultChannel": True, "csv": "demo.v1.3.0"},
            **{"version": "1.3.0", "head": True, "skipped": False, "state": "reachable", "deprecation": None},
            "route": ["demo.v1.0.0", "demo.v1.2.0", "demo.v1.3.0"],
            "needs": ["automaticIntermediateManualUpgrades"],
        },
    )


def test_a_catalog_needs_no_cluster(repository):
    result = repository.run("versions", "demo")
    assert (result.code, result.out.count("demo.v"), "only skipped" in result.out) == (0, 7, True)
    assert "nothing is marked as installed" in result.err


def test_a_cluster_shows_only_the_heads_skip_range(fake):
    (channel,) = fake.packages[0]["status"]["channels"]
    channel["currentCSVDesc"]["annotations"] = {"olm.skipRange": "<1.3.0"}
    rows = json.loads(fake.run("versions", "demo", "-o", "json").out)["versions"]
    assert [each["state"] for each in rows] == ["reachable", "newer", "newer", "installed"]
    assert "--catalog tells what can be reached" in fake.run("versions", "demo").out
    assert {method for method, _ in fake.requests} == {"GET"}


def test_errors_name_the_fix(repository, fake):
    fake.run("versions", "dmeo").assert_error("no package dmeo", "Did you mean demo?")
    repository.run("versions", "DEM").assert_error("no package DEM in catalog catalog", "Did you mean demo?")
    repository.run("versions", "demo", "--installed", "latest").assert_error("whole name")
    repository.write(pinned("demo", "1.0.0", namespace="x"), pinned("demo", "1.1.0", namespace="y"))
    repository.run("versions", "demo", "--from", repository.values).assert_error("x, y", "-n")
    fake.failures["packagemanifests"] = 403
    fake.run("versions", "demo").assert_error("you may not list packagemanifests")
