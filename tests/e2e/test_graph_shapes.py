"""The shapes that real catalogs have, through the machinery of `make test-catalog`."""

import os
import subprocess
import sys

import pytest

from tests.catalog.dependencies import Dependencies
from tests.catalog.graph import read_graphs
from tests.catalog.stand_ins import serving_stand_ins
from tests.catalog.trial import REACHED, REFUSED, WRONG, try_upgrade
from tests.catalog.upgrades import KINDS, Upgrade, nearby_upgrades, sample
from tests.cluster import Bundle, Package, write_catalog
from tests.cluster.catalogs.reader import read_catalog
from tests.support.paths import ROOT

SKIPPED = ["1.0.0", "1.1.0", "1.2.0", Bundle("1.2.1", replaces="1.1.0", skips=["1.2.0"])]
TWINS = [
    Bundle("1.0.0+1"),
    Bundle("1.0.0+2", replaces=""),
    Bundle("1.0.0+3", replaces="", skips=["1.0.0+1", "1.0.0+2"]),
]
NO_EDGE = ["1.0.0", Bundle("2.0.0", channels=["next"]), Bundle("2.1.0", channels=["next"])]
MIRROR = [Bundle("1.0.0", channels=["old"]), Bundle("1.3.0", replaces="shape.v1.2.0")]
NEEDY = [Bundle(version, requires={"base": ">=1.0.x"}) for version in ("1.0.0", "1.1.0")]
BASE = Package("base", ["1.0.0", "1.1.0"])


@pytest.fixture
def read(tmp_path_factory):
    """The blobs of a catalog of these packages."""
    return lambda *packages: read_catalog(write_catalog(tmp_path_factory.mktemp("catalog"), packages))


def upgrade_in(blobs, start, pin):
    graph = read_graphs(blobs)["shape"]

    def locate(version):
        csv = graph.csvs[f"shape.v{version}"]
        return next(channel for channel in graph.channels.values() if csv in channel.entries), csv

    return Upgrade(graph, *locate(start), *locate(pin))


def run(cluster, blobs, upgrade):
    with serving_stand_ins(cluster, blobs) as source:
        result = try_upgrade(cluster, source, upgrade, follow_offer=True)
    print(*result.steps, result.log, sep="\n")  # pytest shows this when the test failed
    return result


@pytest.mark.parametrize(
    ("bundles", "start", "pin", "stops_at", "offer"),
    [
        pytest.param(TWINS, "1.0.0-1", "1.0.0-2", "1.0.0-1", "1.0.0-3", id="twin"),
        pytest.param(NO_EDGE, "1.0.0", "2.0.0", "1.0.0", None, id="no-edge"),
    ],
)
def test_pin_without_a_path_is_refused_and_each_way_on_works(
    cluster, read, bundles, start, pin, stops_at, offer
):
    blobs = read(Package("shape", bundles))
    result = run(cluster, blobs, upgrade_in(blobs, start, pin))

    refusal = f"stopped at shape.v{stops_at}"
    by_offer = [refusal, f"shape.v{offer} runs"] if offer else []
    assert result.steps == [refusal, f"shape.v{pin} with allowReinstall runs", *by_offer]
    assert result.verdict == REFUSED


def test_downward_beside_a_dependency(cluster, read):
    blobs = read(Package("shape", NEEDY), BASE)
    result = run(cluster, blobs, upgrade_in(blobs, "1.1.0", "1.0.0"))
    assert (result.verdict, result.steps) == (REACHED, ["shape.v1.0.0 runs"])
    assert "'base.v1.1.0': 'Succeeded'" in result.log


def test_refusal_goes_wrong_where_the_graph_has_a_path(cluster, read):
    with_edge = read(Package("shape", [MIRROR[0], Bundle("1.3.0", replaces="1.0.0")]))
    result = run(cluster, read(Package("shape", MIRROR)), upgrade_in(with_edge, "1.0.0", "1.3.0"))
    assert result.verdict == WRONG
    assert result.steps[-1].startswith("there is a path")


def test_sample_is_seeded_and_has_every_kind_once_before_any_twice(read):
    graphs = read_graphs(read(Package("a", SKIPPED), Package("b", TWINS), Package("c", NO_EDGE)))
    upgrades = [upgrade for graph in graphs.values() for upgrade in nearby_upgrades(graph)]
    assert [upgrade.kind for upgrade in sample(upgrades, 5, seed=1)] == list(KINDS)
    assert sample(upgrades, 9, seed=1) == sample(upgrades, 9, seed=1) != sample(upgrades, 9, seed=2)
    assert sorted(map(str, sample(upgrades, 1000, seed=1))) == sorted(map(str, upgrades))


def test_dependencies_that_are_missing_or_must_move_are_found(read):
    exact = [Bundle(version, requires={"base": version}) for version in ("1.0.0", "1.1.0")]
    lacking = Package("lacking", [Bundle("1.0.0", requires={"base": ">=2.0.0"})])
    indirect = Package("indirect", [Bundle("1.0.0", requires={"lacking": "1.0.0"})])
    graphs = read_graphs(read(BASE, Package("loose", NEEDY), Package("exact", exact), lacking, indirect))
    dependencies = Dependencies(graphs)
    assert set(dependencies.left_out) == {"lacking", "indirect"}
    assert dependencies.must_move(graphs["exact"].csvs.values())
    assert not dependencies.must_move(graphs["loose"].csvs.values())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent"], "is not a folder"),
        (["broken"], "is not a valid file-based catalog"),
        (["single"], "has no package with two versions"),
        (["single", "--count=0"], "is not a whole number above 0"),
    ],
)
def test_bad_input_is_named(tmp_path, arguments, complaint):
    write_catalog(tmp_path / "single", [Package("a", ["1.0.0"])])
    write_catalog(tmp_path / "broken", [Package("a", ["1.0.0", Bundle("1.1.0", replaces="")])])
    environment = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'scripts'}"}
    command = [sys.executable, "-m", "tests.catalog", *arguments]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ended.returncode != 0
    assert complaint in ended.stderr
    assert "Traceback" not in ended.stderr
