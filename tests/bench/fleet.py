"""The command line on a repository of many clusters, and on an index image as large as Red Hat's."""

import os
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import yaml

from tests.bench.catalogs import write_large_catalog
from tests.bench.command_line import measure
from tests.cluster import Package, write_catalog
from tests.support.registry import Registry, layer

NAMES = [f"operator{each}" for each in range(30)]
RELEASES = "4.18", "4.19"


def many_clusters():
    with tempfile.TemporaryDirectory() as folder, _registry(folder) as registry:
        packages = [Package(each, [f"1.{minor}.0" for minor in range(30)]) for each in NAMES]
        files = list(write_catalog(Path(folder, "catalog"), packages).iterdir())
        for release in RELEASES:
            catalog = layer(*((f"configs/{each.name}", each.read_bytes()) for each in files), (release, b""))
            registry.push(f"index:v{release}", catalog)
        few, many = (_plan(Path(folder, str(each)), each, registry) for each in (5, 50))
        log = Path(folder, f"{registry.open.partition(':')[2]}.log").read_text()
    return {
        "plan --from-ref, 50 clusters of 30 operators (s)": many.seconds,
        "Its peak memory (MB)": many.megabytes,
        "Time with ten times the clusters (ratio)": many.seconds / few.seconds,
        "Requests for manifests in each run, with two catalogs": log.count('"GET /v2/index/manifests/') / 4,
    }


def large_index():
    with tempfile.TemporaryDirectory() as folder, _registry(folder) as registry:
        catalog, archive = Path(folder, "catalog.json"), Path(folder, "layer")
        write_large_catalog(catalog, 1000)
        with tarfile.open(archive, "w:gz", compresslevel=1) as output:
            output.add(catalog, "configs/catalog.json")
        registry.push("index:v1", archive)
        command = (
            "versions",
            "package-500",
            "--installed=package-500.v1.0.0",
            f"--catalog=big={registry.open}/index:v1",
        )
        first, cached = (measure(*command, expect="package-500.v1.24.0") for _ in range(2))
        return {
            "Size of the index's catalog (MB)": catalog.stat().st_size / 1e6,
            "versions with it, pulled (s)": first.seconds,
            "Its peak memory (MB)": first.megabytes,
            "The same from the cache (s)": cached.seconds,
        }


@contextmanager
def _registry(folder):
    with (
        Registry(Path(folder)) as registry,
        patch.dict(os.environ, XDG_CACHE_HOME=folder, NO_PROXY="127.0.0.1"),
    ):
        yield registry


def _plan(folder, count, registry):
    """Every pin of every cluster goes up by two hops. The first run fills the cache."""
    operators = {each: {"name": each, "namespace": each, "csv": f"{each}.v1.0.0"} for each in NAMES}
    defaults = {"channel": "stable", "source": "catalog", "sourceNamespace": "olm"}
    clusters = {
        f"c{each}": {
            "openshift": RELEASES[each % 2],
            "releases": [{"values": ["common.yaml", f"c{each}.yaml"]}],
        }
        for each in range(count)
    }
    files = {
        "operators-installer.yaml": {
            "catalogs": {"catalog": f"{registry.open}/index:v{{openshift}}"},
            "clusters": clusters,
        },
        "common.yaml": {"preset": "recommended", "operatorDefaults": defaults, "operators": operators},
    }

    def write_pins(step):
        for number, name in enumerate(clusters):
            pins = {each: {"csv": f"{each}.v1.{number % 25 + step}.0"} for each in NAMES}
            (folder / f"{name}.yaml").write_text(yaml.safe_dump({"operators": pins}))

    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content))
    write_pins(0)
    commit = (
        "git init -q && git add . && git -c user.name=Test -c user.email=test@example.test commit -qm first"
    )
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    write_pins(2)
    return [measure("plan", "--from-ref=HEAD", expect="30 to change", folder=folder) for _ in range(2)][-1]
