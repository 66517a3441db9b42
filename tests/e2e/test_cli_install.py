"""`pip install` as a user runs it: the oldest Python gets our oldest client, and a current one the newest."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.cluster import Package, tools, write_catalog
from tests.support.paths import ROOT
from tests.unit.repository import pinned


@pytest.mark.parametrize("python", ["python3.9", "python3.12"])
def test_commands_work_with_the_dependencies_that_pip_chooses(bare_site, tmp_path, python):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT / "scripts", source / "scripts")
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    subprocess.run([tools.path(python), "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-compile", source], check=True)
    spec = {"name": "demo", "source": "catalog", "sourceNamespace": "olm"}
    bare_site.create("operators.coreos.com/v1alpha1", "Subscription", "demo", spec=spec)

    def run(*arguments, code=0):
        command = [environment / "bin" / "operators-installer", *arguments]
        result = subprocess.run(
            command, env=bare_site.cluster.env, cwd=tmp_path, capture_output=True, text=True
        )
        assert result.returncode == code, result.stderr
        return result.stdout

    status = "status", "-n", bare_site.namespace, "-o"
    assert [each["name"] for each in json.loads(run(*status, "json"))["subscriptions"]] == ["demo"]
    assert '"demo"' in run(*status, "prometheus")

    catalog = (
        f"--catalog=catalog={write_catalog(tmp_path / 'catalog', [Package('demo', ['1.0.0', '1.0.1'])])}"
    )
    for name in "old.yaml", "new.yaml":
        (tmp_path / name).write_text(json.dumps({"operators": [pinned("demo", "1.0.0")]}))
    assert "demo.v1.0.1" in run("versions", "demo", catalog)
    assert "1.0.0 -> 1.0.1" in run("update", "-f", "new.yaml", catalog)
    assert "1.0.0 -> 1.0.1" in run("plan", "-f", "new.yaml", "--from", "old.yaml", catalog, code=2)
    assert "demo" in run("mirror", "-f", "new.yaml", "--from", "old.yaml", catalog)
