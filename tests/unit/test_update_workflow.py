"""The example workflow's script, against a local repository: it never overwrites a person's commit."""

import os

import pytest
import yaml

from tests.cluster import Bundle, Package, write_catalog
from tests.support.paths import ROOT
from tests.support.shell import Shell
from tests.unit.repository import pinned

EXAMPLE = yaml.safe_load((ROOT / "examples/fleet/.github/workflows/update-pins.yaml").read_text())
SCRIPT = "\n".join(step["run"] for step in EXAMPLE["jobs"]["update"]["steps"][-2:])
GH = """
case "$2" in
  list) grep -c create ../open ;;
  create) echo create >> ../open ;;
  edit) echo edit >> ../open ;;
esac
"""


class Site:
    def __init__(self, folder):
        self.catalog = folder / "catalog"
        settings = {**EXAMPLE["env"], "RUNNER_TEMP": str(folder)}
        self.shell = Shell(folder, {**os.environ, **settings})
        self.shell.add_program("gh", GH)
        values = yaml.safe_dump({"operators": [pinned("a", "1.0.0")]})
        (self.shell.folder / "values.yaml").write_text(values)
        config = {
            "catalogs": {"catalog": str(self.catalog)},
            "clusters": {"dev": {"releases": ["values.yaml"]}},
        }
        (self.shell.folder / "operators-installer.yaml").write_text(yaml.safe_dump(config))
        self.shell.run(
            "touch ../open; git init -b main; git add .; git commit -m first; git clone --bare . ../origin;"
            "git remote add origin ../origin"
        )

    def run_workflow(self, newest):
        versions = [Bundle(f"1.0.{each}", skip_range=f"<1.0.{each}") for each in range(newest + 1)]
        write_catalog(self.catalog, [Package("a", versions)])
        return self.shell.run(f"rm -rf ../runner; git clone -q ../origin ../runner; cd ../runner\n{SCRIPT}")

    def push_as_a_person(self, commit="commit -m mine"):
        self.shell.run(
            f"git fetch; git switch update-pins; echo note > note; git add note; git {commit}; git push -f"
        )

    def branch(self):
        return self.shell.run("git -C ../origin grep -h -e csv: -e note update-pins").split()


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    site.run_workflow(newest=1)
    return site


def test_its_own_commit_is_replaced_in_the_same_pull_request(site):
    site.run_workflow(newest=2)
    assert site.shell.run("cat ../open").split() == ["create", "edit"]
    assert site.branch() == ["csv:", "a.v1.0.2"]


@pytest.mark.parametrize("commit", ["commit -m mine", "commit --amend --no-edit"])
def test_a_persons_commit_is_kept(site, commit):
    site.push_as_a_person(commit)
    output = site.run_workflow(newest=2)
    assert site.branch() == ["note", "csv:", "a.v1.0.1"]
    assert "left as it is" in output


def test_one_that_has_no_open_pull_request_fails_the_run(site):
    site.push_as_a_person()
    site.shell.run(": > ../open")
    with pytest.raises(AssertionError, match=r"(?m)^ *::error::The branch update-pins has"):
        site.run_workflow(newest=2)
    assert site.branch() == ["note", "csv:", "a.v1.0.1"]


def test_once_it_is_merged_the_branch_is_used_again(site):
    site.push_as_a_person()
    site.shell.run("git push origin update-pins:main; : > ../open")
    site.run_workflow(newest=2)
    assert site.branch() == ["note", "csv:", "a.v1.0.2"]
