"""Each namespace gets the whole code, in parts that gzip can fold."""

import base64
import gzip
import random
import subprocess
import sys

import pytest

from maintenance.job_code import job_code
from tests.chart.rendering import CODE, mounted_config_maps, operator
from tests.chart.shapes import copy_chart

UNINSTALL = {"operatorDefaults": {"deleteCSVOnUninstall": True}}


def spread(count, **values):
    return {"operators": [operator(namespace=f"space-{index}") for index in range(count)], **values}


def mounted_files(rendered, job):
    config_maps = dict(zip(rendered.identities(), rendered.resources, strict=True))
    files = []
    for name in mounted_config_maps(job):
        source = config_maps["ConfigMap", job["metadata"]["namespace"], name]
        files += [(key, text.encode()) for key, text in source.get("data", {}).items()]
        files += [(key, base64.b64decode(data)) for key, data in source["binaryData"].items()]
    assert len(dict(files)) == len(files), "two parts have one key"
    return dict(files)


@pytest.fixture(scope="module")
def chart_with_large_code(tmp_path_factory):
    """Its code prints one word, and has more than ten parts."""
    folder = tmp_path_factory.mktemp("large")
    package = folder / "operators_installer"
    package.mkdir()
    (package / "configmap_loader.py").write_text(CODE["loader"])
    (package / "__init__.py").write_text(f"BALLAST = {random.Random(0).randbytes(140_000).hex()!r}")
    (package / "ballast.py").write_text(f"BALLAST = {random.Random(1).randbytes(50_000).hex()!r}")
    (package / "__main__.py").write_text("print('whole')")
    chart = copy_chart(folder)
    (chart / "files" / "job-code.yaml").write_text(job_code(package))
    return chart


def test_every_job_mounts_the_whole_code(helm):
    whole = {f"code.bz2.{index:02}": base64.b64decode(part) for index, part in enumerate(CODE["parts"])}
    whole["operators_installer.py"] = CODE["loader"].encode()
    rendered = helm.render(spread(3, **UNINSTALL))
    assert [mounted_files(rendered, job) for job in rendered.all("Job")] == [whole] * 9
    assert len(rendered.code()) == 6 * len(CODE["parts"])


def test_loader_joins_more_than_ten_parts(helm, chart_with_large_code, tmp_path):
    rendered = helm.render(spread(1), chart=chart_with_large_code)
    assert len(rendered.code()) > 10
    for name, content in mounted_files(rendered, rendered.job("approver", "demo")).items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-E", "-S", "-m", "operators_installer"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "whole\n"


@pytest.mark.parametrize("hooks", [True, False])
def test_gzip_folds_a_further_copy_of_any_size(helm, chart_with_large_code, hooks):
    def stored(count):
        values = spread(count, approveManualInstallPlanViaHook=hooks, **UNINSTALL)
        return len(gzip.compress(helm.render(values, chart=chart_with_large_code).text.encode()))

    first = stored(1)
    assert (stored(5) - first) / 4 < first / 20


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
