"""`make package`, `make set-version` and `make image`, each run on a copy of the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml

from maintenance.package import BY_DIGEST, IMAGE_KEY
from operators_installer import __version__
from tests.cluster import tools
from tests.support.paths import CHART, ROOT

DIGEST = "sha256:" + "0123456789abcdef" * 4
IMAGE = f"registry.test:5000/owner/operators-installer:1.2.3@{DIGEST}"
OPERATOR = {
    "name": "demo",
    "channel": "stable",
    "source": "catalog",
    "sourceNamespace": "olm",
    "installPlanApproval": "Manual",
    "csv": "demo.v1.0.0",
}


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.chart = folder / CHART.relative_to(ROOT)
        for name in "charts", "docs", "scripts", "tests/cluster":
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in "LICENSE", "Makefile", "README.md", "pyproject.toml", "tests/__init__.py":
            shutil.copy(ROOT / name, folder / name)

    def make(self, *arguments, succeeds=True, path=None):
        # These tests' own Python stands in for .venv, and nothing of an outer make reaches this one.
        ours = ["VENV=", f"BIN={os.path.dirname(sys.executable)}"]
        outer = ("MAKEFLAGS", "MAKELEVEL", "IMAGE", "VERSION", "ENGINE", "BASE", "BUILD_FLAGS")
        env = {name: value for name, value in os.environ.items() if name not in outer}
        env["PATH"] = str(path or env["PATH"])
        command = [shutil.which("make"), "--silent", *ours, *arguments]
        result = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        assert (result.returncode == 0) is succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def changes_since(self, before):
        after = self.files()
        return {name for name in before | after if before.get(name) != after.get(name)}


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


@pytest.fixture
def generated(checkout):
    """Whether the generated files are fresh is for `make lint` to say, not for these tests."""
    checkout.make("generate")


def packaged(archive, name):
    with tarfile.open(archive) as chart:
        return chart.extractfile(f"operators-installer/{name}").read().decode()


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_the_versions_agree():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (__version__, __version__)


def test_the_images_base_is_the_charts_default_image():
    default = yaml.safe_load((CHART / "values.yaml").read_text())[IMAGE_KEY]
    assert f"ARG BASE={default}\n" in (ROOT / "image/Containerfile").read_text()


def test_the_image_holds_the_versions_that_the_tests_run_on():
    wanted = set(re.findall(r"^\S+==\S+", (ROOT / "image/requirements.in").read_text(), re.MULTILINE))
    assert {each.partition("==")[0] for each in wanted} == {"kubernetes", "pyyaml"}
    for file in "image/requirements.txt", "requirements-dev.txt":
        assert wanted <= set((ROOT / file).read_text().lower().split()), file


def test_the_images_requirements_are_pins_with_hashes_and_nothing_else():
    text = (ROOT / "image/requirements.txt").read_text()
    entries = [line for line in text.replace("\\\n", "").splitlines() if not line.strip().startswith("#")]
    assert entries
    assert [e for e in entries if not re.fullmatch(r"[\w-]+==\S+( +--hash=sha256:[0-9a-f]{64})+", e)] == []
    assert "://" not in text


@pytest.mark.usefixtures("generated")
def test_package_builds_the_chart_and_a_wheel_that_runs(checkout, tmp_path):
    checkout.make("package")
    (wheel,) = checkout.folder.glob("dist/*-py3-none-any.whl")
    chart = checkout.folder / f"dist/operators-installer-{__version__}.tgz"

    assert packaged(chart, "values.yaml") == (CHART / "values.yaml").read_text()
    assert "Apache License" in packaged(chart, "LICENSE")
    with tarfile.open(chart) as archive:
        assert [name for name in archive.getnames() if "/tests/" in name] == []
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {name.removeprefix("scripts/") for name in checkout.files()}
    assert shipped == {name for name in sources if name.startswith("operators_installer/")}
    command = [sys.executable, "-m", "operators_installer", "--help"]
    assert "approve" in subprocess.check_output(command, cwd=tmp_path / "site", text=True)


@pytest.mark.usefixtures("generated")
def test_package_points_the_chart_at_an_image_and_changes_only_dist(checkout, tmp_path):
    before = checkout.files()
    checkout.make("package", f"IMAGE={IMAGE}")
    assert {name.partition("/")[0] for name in checkout.changes_since(before)} == {"dist"}

    (chart,) = checkout.folder.glob("dist/*.tgz")
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    expected = {**defaults, IMAGE_KEY: IMAGE, "codeFromImage": False}
    assert yaml.safe_load(packaged(chart, "values.yaml")) == expected
    (tmp_path / "values.yaml").write_text(yaml.safe_dump({"operators": [OPERATOR]}))
    command = [tools.path("helm"), "template", chart, "--values", tmp_path / "values.yaml"]
    rendered = [each for each in yaml.safe_load_all(subprocess.check_output(command)) if each]
    pods = [each["spec"]["template"]["spec"] for each in rendered if each["kind"] == "Job"]
    assert [pod["containers"][0]["image"] for pod in pods] == [IMAGE] * 3
    assert "ConfigMap" in {each["kind"] for each in rendered}
    with zipfile.ZipFile(next(checkout.folder.glob("dist/*.whl"))) as wheel:
        assert yaml.safe_load(wheel.read("operators_installer/cli/values/default-image.json")) == IMAGE


@pytest.mark.parametrize(
    ("image", "accepted"),
    [
        (f"registry.test/owner/image@{DIGEST}", True),
        (f"localhost:5000/image:1.2.3-rc.1@{DIGEST}", True),
        (f"image@{DIGEST}", True),
        ("registry.test/owner/image:1.2.3", False),
        ("registry.test/owner/image:1.2.3@", False),
        (f"registry.test/Owner/image@{DIGEST}", False),
        (f"registry.test/owner/image@{DIGEST[:-1]}", False),
        (f"registry.test/owner/image@{DIGEST}\n", False),
        (f"oci://registry.test/image@{DIGEST}", False),
    ],
)
def test_what_counts_as_an_image_with_a_digest(image, accepted):
    assert bool(BY_DIGEST.fullmatch(image)) is accepted


@pytest.mark.usefixtures("generated")
def test_package_refuses_an_image_without_a_digest(checkout):
    assert "by digest" in checkout.make("package", "IMAGE=registry.test/image:1", succeeds=False)
    assert not (checkout.folder / "dist").exists()


@pytest.mark.usefixtures("generated")
def test_package_refuses_versions_that_differ(checkout):
    replace_in(checkout.chart / "Chart.yaml", f"\nversion: {__version__}", "\nversion: 99.0.0")
    output = checkout.make("package", succeeds=False)
    assert "version: 99.0.0" in output
    assert "make set-version" in output


@pytest.mark.usefixtures("generated")
def test_package_refuses_a_chart_whose_code_is_stale(checkout):
    replace_in(checkout.folder / "scripts/operators_installer/__main__.py", "import sys", "import os, sys")
    assert "make generate" in checkout.make("package", succeeds=False)


@pytest.mark.usefixtures("generated")
def test_set_version_reaches_the_chart_its_code_and_the_wheel(checkout):
    before = checkout.files()
    checkout.make("set-version", "VERSION=12.3.4-rc.5")
    assert checkout.changes_since(before) == {
        "charts/operators-installer/Chart.yaml",
        "charts/operators-installer/files/job-code.yaml",
        "scripts/operators_installer/__init__.py",
    }

    checkout.make("package")
    chart = yaml.safe_load(
        packaged(checkout.folder / "dist/operators-installer-12.3.4-rc.5.tgz", "Chart.yaml")
    )
    assert (chart["version"], chart["appVersion"]) == ("12.3.4-rc.5", "12.3.4-rc.5")
    assert (checkout.folder / "dist/operators_installer-12.3.4rc5-py3-none-any.whl").exists()

    checkout.make("set-version", f"VERSION={__version__}")
    assert {name.partition("/")[0] for name in checkout.changes_since(before)} == {"dist"}


@pytest.mark.parametrize("version", ["", "1.2", "v1.2.3", "01.2.3", "1.2.3+build", "1.2.3rc1", "--help"])
def test_set_version_refuses_other_forms_and_changes_nothing(checkout, version):
    before = checkout.files()
    assert "1.2.3" in checkout.make("set-version", f"VERSION={version}", succeeds=False).replace(
        repr(version), ""
    )
    assert checkout.changes_since(before) == set()


def test_set_version_changes_nothing_when_one_place_is_missing(checkout):
    replace_in(checkout.folder / "scripts/operators_installer/__init__.py", "__version__", "VERSION")
    before = checkout.files()
    assert "__init__.py has no line" in checkout.make("set-version", "VERSION=9.9.9", succeeds=False)
    assert checkout.changes_since(before) == set()


@pytest.fixture
def programs(tmp_path):
    """A folder to use as PATH, with no container engine in it."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/sed").symlink_to(shutil.which("sed"))
    return tmp_path / "bin"


@pytest.mark.parametrize("engine", ["buildah", "podman", "docker"])
def test_image_is_built_by_whichever_engine_is_installed(checkout, programs, engine):
    (programs / engine).write_text(f'#!/bin/sh\necho {engine} "$@"\n')
    (programs / engine).chmod(0o755)
    assert checkout.make("image", path=programs).split() == [
        *(engine, "build", "--file", "image/Containerfile"),
        *("--tag", f"localhost/operators-installer:{__version__}"),
        *("--label", f"org.opencontainers.image.version={__version__}", "."),
    ]


def test_image_without_an_engine_says_what_to_install(checkout, programs):
    assert "needs buildah, podman or docker" in checkout.make("image", path=programs, succeeds=False)
