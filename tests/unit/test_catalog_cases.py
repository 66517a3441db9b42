"""The machinery of `make test-catalog`, as far as it needs no cluster."""

import os
import subprocess
import sys

import pytest

from tests.catalog.generated import catalogs_of
from tests.catalog.upgrades import KINDS, sample
from tests.cluster import Bundle, Package
from tests.support.paths import ROOT

PACKAGES = [
    Package("a", ["1.0.0", "1.1.0", "1.2.0", Bundle("1.2.1", replaces="1.1.0", skips=["1.2.0"])]),
    Package("b", [Bundle("1.0.0+1"), Bundle("1.0.0+2", replaces="", skips=["1.0.0+1"])]),
    Package("c", ["1.0.0", Bundle("2.0.0", channels=["next"])]),
    Package("d", [Bundle(version, requires={"a": ">=1.0.0"}) for version in ("1.0.0", "1.1.0")]),
    Package("lacking", [Bundle(version, requires={"absent": ">=1.0.0"}) for version in ("1.0.0", "1.1.0")]),
]


def test_a_sample_is_seeded_has_every_kind_and_leaves_out_what_cannot_install():
    catalogs = catalogs_of(PACKAGES)

    def names(count, seed):
        return list(map(str, sample(catalogs, count, seed)))

    assert names(9, seed=1) == names(9, seed=1) != names(9, seed=2)
    everything = sample(catalogs, 1000, seed=1)
    assert {case.kind for case in everything[: 2 * len(KINDS)]} == set(KINDS)
    assert {case.after[0]["name"] for case in everything} == {"a", "b", "c", "d"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent"], "is not a folder"),
        ([], "give DIR"),
        ([".", "--count=0"], "is not a whole number above 0"),
    ],
)
def test_bad_input_is_named(tmp_path, arguments, complaint):
    environment = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'scripts'}"}
    command = [sys.executable, "-m", "tests.catalog", *arguments]
    ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ended.returncode != 0
    assert complaint in ended.stderr
    assert "Traceback" not in ended.stderr
