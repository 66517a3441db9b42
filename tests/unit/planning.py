"""`plan`, with old values or with a cluster, behind the same methods."""

import json

from operators_installer.cli.main import main
from tests.cluster import write_catalog
from tests.support.site import HOPS
from tests.unit import objects
from tests.unit.test_cli_plan import operator
from tests.unit.test_cli_requests import Result


class Offline:
    """Has no kubeconfig. The old values stand for what is installed."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys, self.options, self.old = folder, capsys, [], {"operators": []}

    def add_catalog(self, *packages, name="catalog"):
        self.options.append(f"--catalog={name}={write_catalog(self.folder / name, packages)}")

    def install(self, version, name="demo", **keys):
        self.old["operators"].append(operator(version, name, **keys))

    def run(self, *operators, flags=(), **values):
        (self.folder / "old.yaml").write_text(json.dumps(self.old))
        return self._run(operators, values, f"--from={self.folder / 'old.yaml'}", "-n", "ops", *flags)

    def verdicts(self, *operators, **values):
        result = self.run(*operators, flags=("-o", "json"), **values)
        assert result.err == ""
        verdicts = json.loads(result.out)["operators"]
        actions = {each["action"] for each in verdicts}
        assert result.code == (1 if "refused" in actions else 0 if actions == {"nothing"} else 2)
        return verdicts

    def plan(self, *operators, **values):
        return self.verdicts(*operators, **values)[0]

    def _run(self, operators, values, *flags):
        (self.folder / "new.yaml").write_text(json.dumps({"operators": operators, **values}))
        code = main(["plan", "-f", str(self.folder / "new.yaml"), *self.options, *flags])
        return Result(code, *self._capsys.readouterr())


class Online(Offline):
    def __init__(self, folder, capsys, fake):
        super().__init__(folder, capsys)
        self.fake = fake
        fake.add_group("ops")

    def install(self, version, name="demo", **keys):
        rules = {"hold-at-pin": "true"} if keys.get("holdAtPin") else {}
        rules |= {"intermediate-upgrades": "true"} if keys.keys() & HOPS else {}
        if keys.get("holdAtPin"):
            self.fake.add("clusterserviceversions", objects.guard(name, version, f"<={version}"))
        return self.fake.install(name, version, annotations=rules, manual="installPlanApproval" not in keys)

    def run(self, *operators, flags=(), **values):
        return self._run(operators, values, "--kubeconfig", self.fake.kubeconfig, *flags)
