"""Each namespace gets the whole code, in parts that gzip can fold."""

import base64
import bz2
import gzip
import random
import shutil
import subprocess
import sys

import pytest

from maintenance.job_code import job_code
from tests.chart.rendering import CODE, container, mounted_config_maps, operator
from tests.chart.shapes import copy_chart
from tests.support.paths import ROOT

UNINSTALL = {"operatorDefaults": {"deleteCSVOnUninstall": True}}


def spread(count, **values):
    return {"operators": [operator(namespace=f"space-{index}") for index in range(count)], **values}


def mounted_files(rendered, job):
    config_maps = dict(zip(rendered.identities(), rendered.resources, strict=True))
    files = []
    for name in mounted_config_maps(job):
        source = config_maps["ConfigMap", job["metadata"]["namespace"], name]
        files += [(key, base64.b64decode(data)) for key, data in source["binaryData"].items()]
    assert len(dict(files)) == len(files), "two parts have one key"
    return dict(files)


@pytest.fixture(scope="module")
def chart_with_large_code(tmp_path_factory):
    """Its code prints one word, and has more than ten parts."""
    folder = tmp_path_factory.mktemp("large")
    package = folder / "operators_installer"
    package.mkdir()
    for name in "bundle_command.py", "bundle_loader.py":
        shutil.copy(ROOT / "scripts" / "operators_installer" / name, package)
    (package / "__init__.py").write_text(f"BALLAST = {random.Random(0).randbytes(180_000).hex()!r}")
    (package / "ballast.py").write_text(f"BALLAST = {random.Random(1).randbytes(50_000).hex()!r}")
    (package / "__main__.py").write_text("print('whole')")
    chart = copy_chart(folder)
    (chart / "files" / "job-code.yaml").write_text(job_code(package))
    return chart


def test_every_job_mounts_the_whole_code(helm):
    whole = {f"code.bz2.{index:02}": base64.b64decode(part) for index, part in enumerate(CODE["parts"])}
    rendered = helm.render(spread(3, **UNINSTALL))
    assert [mounted_files(rendered, job) for job in rendered.all("Job")] == [whole] * 9
    assert len(rendered.code()) == 6 * len(CODE["parts"])


def run_command(job, files, folder):
    """The pod's command, with its volume as the working directory and on PYTHONPATH too."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    words = [each.replace("/opt/operators-installer", str(folder)) for each in container(job)["command"][1:]]
    environment = {"PYTHONPATH": str(folder)}
    return subprocess.run(
        [sys.executable, *words], cwd=folder, env=environment, capture_output=True, text=True
    )


def test_command_joins_more_than_ten_parts_and_imports_nothing_beside_them(
    helm, chart_with_large_code, tmp_path
):
    rendered = helm.render(spread(1), chart=chart_with_large_code)
    assert len(rendered.code()) > 10
    job = rendered.job("approver", "demo")
    planted = dict.fromkeys(("hashlib.py", "operators_installer.py", "sitecustomize.py"), b"print('planted')")
    assert run_command(job, mounted_files(rendered, job) | planted, tmp_path).stdout == "whole\n"


@pytest.mark.parametrize("edited", ["code.bz2.00", "code.bz2.99"], ids=["changed", "added"])
def test_command_runs_no_code_but_the_charts(helm, chart_with_large_code, tmp_path, edited):
    rendered = helm.render(spread(1), chart=chart_with_large_code)
    job = rendered.job("approver", "demo")
    other_code = bz2.compress(b"\f# operators_installer/__main__.py\nprint('edited')")
    result = run_command(job, mounted_files(rendered, job) | {edited: other_code}, tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "do not hold the code that this Job was rendered with" in result.stderr


@pytest.mark.parametrize("hooks", [True, False])
def test_gzip_folds_a_further_copy_of_any_size(helm, chart_with_large_code, hooks):
    def stored(count):
        values = spread(count, approveManualInstallPlanViaHook=hooks, **UNINSTALL)
        return len(gzip.compress(helm.render(values, chart=chart_with_large_code).text.encode()))

    few = stored(5)
    assert (stored(9) - few) / 4 < few / 20


@pytest.mark.parametrize("hooks", [True, False])
def test_new_code_renames_ordinary_config_maps_and_no_hook(helm, chart_with_large_code, hooks):
    values = spread(1, approveManualInstallPlanViaHook=hooks)
    renderings = helm.render(values), helm.render(values, chart=chart_with_large_code)
    old, new = (set(mounted_config_maps(each.job("approver", "demo"))) for each in renderings)
    assert old & new == (old if hooks else set())


def test_chart_without_its_code_says_so(helm, tmp_path):
    chart = copy_chart(tmp_path)
    (chart / "files" / "job-code.yaml").unlink()
    assert "copy the whole chart folder" in helm.refusal(spread(1), chart=chart)
    assert helm.render(spread(1, codeFromImage=True), chart=chart).all("Job")
