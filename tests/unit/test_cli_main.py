"""Arguments, help, and input that is refused before the cluster is asked."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from operators_installer import __version__
from operators_installer.cli.main import parse
from tests.cluster import tools
from tests.support.paths import ROOT
from tests.unit.test_cli_helm import LAUGHS
from tests.unit.test_cli_requests import FakeCluster

COMMANDS = (
    "pins",
    "status",
    "versions",
    "update",
    "plan",
    "promote",
    "readiness",
    "mirror",
    "export",
    "completion",
)


@pytest.fixture
def fake(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        yield cluster


def run_process(*arguments, python=(sys.executable,), **options):
    code = "import sys; from operators_installer.cli.main import main; sys.exit(main())"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "scripts")}
    options = options or {"capture_output": True}
    return subprocess.run([*python, "-c", code, *arguments], env=environment, text=True, **options)


def test_version_needs_only_the_standard_library_of_python_3_9():
    result = run_process("--version", python=(tools.path("python3.9"), "-S", "-B"))
    assert (result.returncode, result.stdout) == (0, f"operators-installer {__version__}\n")


@pytest.mark.parametrize("command", [(), *zip(COMMANDS)])
def test_help_has_examples_that_parse_and_loads_no_client(command):
    result = run_process(*command, "--help", python=(sys.executable, "-X", "importtime"))
    assert result.returncode == 0
    assert "kubernetes" not in result.stderr
    examples = re.findall(r"^  operators-installer ([^>\n]*)", result.stdout, re.MULTILINE)
    commands = {parse(shlex.split(each)).command for each in examples}
    assert commands == set(command or COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ((), "required"),
        (("readiness",), "--openshift"),
        (("plan", "-f", "a", "--unknown"), "--unknown"),
        (("status", "-o", "xml"), "invalid choice"),
        (("status", "-n", ""), "is no namespace"),
    ],
)
def test_bad_arguments_exit_with_1_as_2_means_changes(fake, arguments, phrase):
    fake.run(*arguments).assert_error(phrase, "--help")


BAD_FILES = {
    "line 3: bad YAML": "operators:\n- name: a\n   csv: b\n",
    "is over 5 MB": "#" * 5_000_001,
    "line 7: its aliases expand": LAUGHS,
    "line 2: its aliases expand": f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 60}]\n",
    "nested more than 200": "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(250)),
    "Quote it": "operatorDefaults: {channel: 4.10}",
    "a\\x1b b is not a key": '"a\\e\\nb": 1',
}


@pytest.mark.parametrize("phrase", BAD_FILES)
def test_a_bad_file_gets_one_line_and_no_request(fake, phrase):
    fake.run("plan", "-f", fake.write("values.yaml", BAD_FILES[phrase])).assert_error(phrase)
    assert fake.requests == []


def test_a_file_of_5_mb_is_read(fake):
    result = fake.run("plan", "-f", fake.write("values.yaml", "#" * 5_000_000))
    assert result == (0, "The values have no operators.\n", "")


def test_a_file_that_cannot_be_read(fake):
    fake.run("plan", "-f", str(fake.folder / "absent")).assert_error("cannot read", "No such file")
    fake.run("plan", "-f", str(fake.folder)).assert_error("cannot read", "Is a directory")


def test_reads_standard_input(fake, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a: b: c")))
    fake.run("plan", "-f", "-").assert_error("standard input, line 1")


def test_values_key(fake):
    file = fake.write("values.yaml", "outer: {pins: {enabled: false}}\nword: x\n")
    fake.run("plan", "-f", file, "--values-key", "pins").assert_error("no key pins", "outer, word")
    fake.run("plan", "-f", file, "--values-key", "word").assert_error("word is not a map")
    result = fake.run("plan", "-f", file, "--values-key", "outer.pins")
    assert (result.code, result.err[:31]) == (0, "warning: pins.enabled is false.")


def test_several_documents_get_a_warning_until_the_helm_version_is_given(fake):
    file = fake.write("values.yaml", "operators: []\n---\nnameOverride: a\n")
    assert "--helm-version" in fake.run("plan", "-f", file).err
    assert fake.run("plan", "-f", file, "--helm-version", "3").err == ""


def test_a_closed_pipe_gives_no_traceback(fake):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        result = run_process("status", "--kubeconfig", fake.kubeconfig, stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, "")


def test_the_wheel_installs_and_runs_outside_the_checkout(fake, tmp_path):
    source, target, package = tmp_path / "source", tmp_path / "installed", "scripts/operators_installer"
    shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", target, wheel]
    subprocess.run(install, check=True)

    fake.add_package("demo")
    demo = {"name": "demo", "source": "catalog", "sourceNamespace": "olm", "installPlanApproval": "Automatic"}
    fake.write("values.yaml", {"operators": [demo], "operatorGroups": [{}]})
    result = subprocess.run(
        [target / "bin" / "operators-installer", "plan", "-f", "values.yaml"],
        env={**os.environ, "PYTHONPATH": str(target), "KUBECONFIG": fake.kubeconfig},
        cwd=fake.folder,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (2, "")
    assert "demo   install" in result.stdout
