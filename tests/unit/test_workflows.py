"""GitHub's workflows and .ci/run, as far as they can be checked without running the whole suite again."""

import os
import shutil
import subprocess

import pytest
import yaml

from operators_installer import __version__
from tests.cluster import tools
from tests.support.paths import ROOT
from tests.support.shell import Shell

FILES = sorted((ROOT / ".github/workflows").iterdir())
WORKFLOWS = {file.stem: yaml.safe_load(file.read_text()) for file in FILES}
JOBS = {f"{name}/{key}": job for name, flow in WORKFLOWS.items() for key, job in flow["jobs"].items()}
STEPS = [step for job in JOBS.values() for step in job.get("steps", [])]
EXAMPLES = sorted((ROOT / "examples/fleet/.github/workflows").iterdir())
TARGETS = ["test", "test-argocd", "test-flux", "test-image", "demo"]


def test_actionlint_finds_nothing():
    result = subprocess.run(
        [tools.path("actionlint"), *FILES, *EXAMPLES], cwd=ROOT, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_only_the_jobs_that_publish_may_write():
    assert [flow["permissions"] for flow in WORKFLOWS.values()] == [{"contents": "read"}] * len(FILES)
    raised = {name: job["permissions"] for name, job in JOBS.items() if "permissions" in job}
    publishing = {"contents": "read", "packages": "write", "id-token": "write"}
    assert raised == {
        "release/image": publishing,
        "release/chart": publishing,
        "release/release": {"contents": "write"},
    }


def test_the_release_gets_the_changelogs_text_and_every_asset(tmp_path):
    script = JOBS["release/release"]["steps"][-1]["run"].replace(
        "PYTHONPATH=scripts", f"PYTHONPATH={ROOT}/scripts"
    )
    github = {"GITHUB_REF_NAME": "v1.0.0-rc.1", "VERSION": "1.0.0-rc.1", "RUNNER_TEMP": str(tmp_path)}
    shell = Shell(tmp_path, os.environ | github)
    shell.add_program("gh", 'echo "$@"')
    output = shell.run(f"mkdir assets; touch assets/chart.tgz assets/image.spdx.json\n{script}")
    assert output.split()[-3:] == ["--prerelease", "assets/chart.tgz", "assets/image.spdx.json"]
    notes = (tmp_path / "notes.md").read_text()
    assert f"## {__version__}\n\n{notes}" in (ROOT / "CHANGELOG.md").read_text()
    assert notes.startswith("### ")


def test_no_expression_is_pasted_into_a_shell():
    assert [step["run"] for step in STEPS if "${{" in step.get("run", "")] == []


def test_no_checkout_keeps_the_token():
    checkouts = [step for step in STEPS if step.get("uses", "").startswith("actions/checkout@")]
    assert {step["with"]["persist-credentials"] for step in checkouts} == {False}


def test_nothing_is_published_before_the_tests_pass():
    assert JOBS["test/test"]["strategy"]["matrix"]["target"] == TARGETS
    assert JOBS["release/test"]["uses"] == "./.github/workflows/test.yaml"
    assert "test" in JOBS["release/image"]["needs"]
    assert "image" in JOBS["release/chart"]["needs"]


def run_names_step(tag, output):
    script = next(step["run"] for step in JOBS["release/names"]["steps"] if step.get("id") == "names")
    github = {"GITHUB_REF_NAME": tag, "GITHUB_REPOSITORY_OWNER": "Some-Owner", "GITHUB_OUTPUT": str(output)}
    command = ["bash", "-e", "-c", script]
    return subprocess.run(command, cwd=ROOT, env=os.environ | github, capture_output=True, text=True)


@pytest.mark.parametrize("tag", [f"v{__version__}", __version__])
def test_the_versions_tag_is_published_under_the_owner_in_lower_case(tag, tmp_path):
    assert run_names_step(tag, tmp_path / "output").returncode == 0
    assert (tmp_path / "output").read_text() == f"version={__version__}\nowner=some-owner\n"


@pytest.mark.parametrize("tag", ["v99.0.0", f"v{__version__}-final"])
def test_any_other_tag_stops_the_release(tag, tmp_path):
    result = run_names_step(tag, tmp_path / "output")
    assert result.returncode == 1
    assert f"tag it v{__version__}" in result.stderr
    assert not (tmp_path / "output").exists()


# Each target leaves a cluster's folder behind, as a test run that was killed would.
RECORDING_MAKE = """\
#!/bin/sh
echo "$1" $CLUSTER_STATE_DIR >> calls
[ "$1" = cluster-down ] && exit 0
mkdir -p .cluster-gw0 && touch .cluster-gw0/cluster-settings.json
[ "$1" != "$FAILING_TARGET" ]
"""


@pytest.mark.parametrize(("failing", "called"), [("", TARGETS), ("test-argocd", TARGETS[:2])])
def test_ci_script_stops_its_own_clusters_however_it_ends(failing, called, tmp_path):
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    for folder in "bin", ".cluster":
        (tmp_path / folder).mkdir()
    (tmp_path / ".cluster/cluster-settings.json").touch()  # somebody else's
    for name, text in {"make": RECORDING_MAKE, "buildah": "#!/bin/sh\n", "python3": "#!/bin/sh\n"}.items():
        (tmp_path / "bin" / name).write_text(text)
        (tmp_path / "bin" / name).chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "FAILING_TARGET": failing}

    assert subprocess.run(["bash", ".ci/run"], cwd=tmp_path, env=env).returncode == (1 if failing else 0)
    assert (tmp_path / "calls").read_text().splitlines() == [*called, "cluster-down .cluster-gw0"]
