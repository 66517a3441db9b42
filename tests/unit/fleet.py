"""A Git repository as a team keeps it, and the command line run inside it."""

import json
import shutil
import subprocess
from textwrap import dedent

import yaml

from operators_installer.cli.main import main
from tests.cluster import Bundle, Package, write_catalog
from tests.unit.test_cli_requests import Result

DEFAULTS = "preset: recommended\noperatorDefaults: {source: catalog, sourceNamespace: olm}\n"


def values(version="1.0.0", name="a"):
    entry = f"name: {name}\nchannel: stable\ncsv: {name}.v{version}\n"
    return DEFAULTS + under("operators:", under(f"{name}:", entry))


def override(version, name="a"):
    return f"operators:\n  {name}:\n    csv: {name}.v{version}\n"


def indented(text, spaces):
    return "".join(" " * spaces + line for line in text.splitlines(keepends=True))


def application(source, name="ops"):
    return (
        f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\n"
        f"spec:\n  destination: {{namespace: ops}}\n{indented(source, 2)}"
    )


def with_helm(helm, chart="chart: operators-installer", name="ops"):
    return application(f"source:\n  {chart}\n  helm:\n{indented(helm, 4)}", name)


def helm_release(spec, name="ops", chart="operators-installer"):
    return (
        f"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n"
        f"metadata: {{name: {name}, namespace: ops}}\n"
        f"spec:\n  chart: {{spec: {{chart: {chart}}}}}\n{indented(spec, 2)}"
    )


def under(key, text):
    return f"{key}\n{indented(text, 2)}"


class Fleet:
    def __init__(self, folder, capsys, monkeypatch):
        self.folder, self.outside, self._capsys = folder / "repository", folder, capsys
        self.folder.mkdir()
        monkeypatch.chdir(self.folder)
        monkeypatch.setenv("KUBECONFIG", str(folder / "no-kubeconfig"))
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
        self.git("init", "-b", "main")
        self.offer(Package("a", [Bundle(each, delivery="image") for each in ("1.0.0", "1.0.1", "1.1.0")]))

    def git(self, *arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.test"
        return subprocess.run(
            ["git", *identity, *arguments], check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "values")

    def offer(self, *packages, folder="catalog"):
        shutil.rmtree(self.outside / folder, ignore_errors=True)
        write_catalog(self.outside / folder, packages)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(dedent(text).encode() if isinstance(text, str) else text)

    def configure(self, catalog="../catalog", **clusters):
        """A cluster is its values files, or all of its keys."""
        stated = {
            name: each if isinstance(each, dict) else {"releases": [{"values": each, "namespace": "ops"}]}
            for name, each in clusters.items()
        }
        config = {"catalogs": {"catalog": catalog} if catalog else {}, "clusters": stated}
        self.write({"operators-installer.yaml": yaml.safe_dump(config, sort_keys=False)})

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def files(self):
        paths = (each for each in self.folder.rglob("*") if each.is_file() and ".git" not in each.parts)
        return {str(each.relative_to(self.folder)): each.read_bytes() for each in paths}

    def run(self, *arguments):
        return Result(main(list(map(str, arguments))), *self._capsys.readouterr())

    def json(self, *arguments, code=0):
        result = self.run(*arguments, "-o", "json")
        assert result.code == code, result
        return json.loads(result.out)

    def pins(self, *arguments, code=0):
        found = self.json("pins", *arguments, code=code)["operators"]
        return {(each["cluster"], each["name"]): each["version"] for each in found}
