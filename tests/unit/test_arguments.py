"""Arguments that do not fit end the pod with exit code 2 and one line, before it reaches a cluster."""

import json
import subprocess
import sys

import pytest

from operators_installer import __version__
from operators_installer.job.arguments import parse_arguments
from operators_installer.job.pins import BadArguments
from tests.support.paths import ROOT

GOOD = {"namespace": "a", "subscription": "b", "csv": "c"}
APPROVE = ["approve", "--run=1", "--runs=list"]


def pins(*changes):
    return f"--pins={json.dumps([GOOD | each for each in changes])}"


@pytest.mark.parametrize(
    ("argv", "complaint"),
    [
        (APPROVE, "required: --pins"),
        ([*APPROVE, "--pins=["], "JSON list of objects"),
        ([*APPROVE, "--pins={}"], "JSON list of objects"),
        ([*APPROVE, pins({"other-job": True})], "no operator for this Job"),
        ([*APPROVE, pins({"namespace": ""})], "no namespace"),
        ([*APPROVE, pins({"csv": ""})], "no csv for a/b"),
        ([*APPROVE, pins({"hold": True})], "cannot have hold"),
        ([*APPROVE, pins({"deadline": "soon"})], "cannot have deadline"),
        ([*APPROVE, pins({"retries": -1})], "cannot have retries"),
        ([*APPROVE, pins({"version": "1.2"})], "not a semantic version"),
        ([*APPROVE, pins({"allow-reinstall": "true"})], "without hold-at-pin"),
        ([*APPROVE, pins({}), pins({})], "a/b twice"),
        ([*APPROVE, pins({}), "--deadline=1"], "unrecognized arguments: --deadline"),
        (["approve", "--run=1", pins({})], "needs --run and --runs"),
        (["uninstall", pins({})], "needs --release"),
        (["uninstall", "--release=a/r", pins({}, {"subscription": "d"})], "one operator"),
    ],
)
def test_bad_arguments_are_named(argv, complaint):
    with pytest.raises(BadArguments, match=complaint):
        parse_arguments(argv)


def test_image_takes_the_arguments_of_its_own_chart():
    arguments = parse_arguments([*APPROVE, pins({}), "--transport=client", f"--chart-version={__version__}"])
    assert [each.label for each in arguments.served] == ["a/b"]


@pytest.mark.parametrize(
    ("flags", "charts_version"),
    [(["--chart-version=99.0.0", "--new-flag"], "99.0.0"), (["--subscription=b"], "an older one")],
)
def test_image_under_another_versions_chart_says_so_in_one_line(flags, charts_version, tmp_path):
    message = tmp_path / "termination-log"
    message.touch()
    result = subprocess.run(
        [sys.executable, "-B", "-m", "operators_installer", "approve", "--transport=client", *flags],
        env={"PYTHONPATH": str(ROOT / "scripts"), "TERMINATION_LOG": str(message)},
        capture_output=True,
        text=True,
    )
    (line,) = (result.stdout + result.stderr).splitlines()
    assert result.returncode == 2
    assert f"image has version {__version__}, and the chart {charts_version}: " in line
    assert "codeFromImage to false" in message.read_text()
