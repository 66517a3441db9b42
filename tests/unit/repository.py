"""A folder with values and a catalog, and the command line run in it with no cluster."""

import json
import shutil

from operators_installer.cli.main import main
from tests.cluster import write_catalog
from tests.unit.test_cli_requests import Result

HOPS = {"automaticIntermediateManualUpgrades": True}
HELD = {"holdAtPin": True, **HOPS}


def pinned(name, version, **keys):
    place = {"channel": "stable", "source": "catalog", "sourceNamespace": "olm"}
    return {"name": name, **place, "installPlanApproval": "Manual", "csv": f"{name}.v{version}", **keys}


class Repository:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.catalog, self.values, self.old = folder / "catalog", folder / "values.yaml", folder / "old.yaml"

    def offer(self, *packages):
        shutil.rmtree(self.catalog, ignore_errors=True)
        write_catalog(self.catalog, packages)

    def write(self, *operators, file=None, **values):
        (file or self.values).write_text(json.dumps({"operators": operators, **values}))

    def run(self, *arguments):
        sources = "--catalog", f"catalog={self.catalog}", "--kubeconfig", self.folder / "no-kubeconfig"
        code = main([str(each) for each in (*arguments, *sources)])
        return Result(code, *self._capsys.readouterr())
