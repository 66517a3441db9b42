"""What the demo shows, and what it checks after each step."""

from collections.abc import Collection
from contextlib import suppress

from tests.cluster import Cluster, ClusterError, Package, wait_until, write_catalog
from tests.demo.terminal import DemoError, Shell, check, heading, say

VERSIONS = ("1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0")
FIRST_PIN, SECOND_PIN = "1.1.0", "1.4.0"
VALUES = """\
preset: recommended
operatorGroups:
  - targetOwnNamespace: true
operators:
  - name: teapot
    channel: stable
    source: catalog
    sourceNamespace: {namespace}
    csv: teapot.v{pin}                          # the pin
"""
PROGRESS = r"^\S+ \S+: (Attempt \(|Installing: |WaitingForPlan: )"


class Story:
    def __init__(self, cluster: Cluster, namespace: str, shell: Shell) -> None:
        self._cluster, self._api, self._namespace, self._shell = cluster, cluster.api, namespace, shell
        self._approved: set[str] = set()  # OLM keeps only five plans

    def tell(self) -> None:
        self._publish()
        self._install()
        self._upgrade()

    def _publish(self) -> None:
        heading("2. Publish an operator")
        catalog = write_catalog(self._shell.folder / "catalog", [Package("teapot", VERSIONS)])
        self._cluster.add_catalog_source("catalog", self._namespace, self._cluster.serve_catalog(catalog))
        say("A catalog now offers a made-up operator, teapot, whose stable channel has this upgrade path:")
        say(f"    {' -> '.join(VERSIONS)}")
        say(
            f"Left to itself, OLM would take it to {VERSIONS[-1]}, and to every version published after that."
        )

    def _install(self) -> None:
        heading(f"3. Install {FIRST_PIN}, and nothing newer")
        self._write_values(FIRST_PIN)
        self._shell.run("cat values.yaml")
        self._helm("install")
        self._show_jobs()
        self._show_result(FIRST_PIN, approved=[FIRST_PIN])

    def _upgrade(self) -> None:
        heading(f"4. Raise the pin to {SECOND_PIN}")
        path = VERSIONS[VERSIONS.index(FIRST_PIN) : VERSIONS.index(SECOND_PIN) + 1]
        say(f"One line changes. OLM moves one version at a time, so this takes {len(path) - 1} approvals.")
        (self._shell.folder / "values.yaml").rename(self._shell.folder / "before.yaml")
        self._write_values(SECOND_PIN)
        self._shell.run("grep csv: before.yaml values.yaml")
        self._helm("upgrade")
        self._show_jobs()
        self._show_result(SECOND_PIN, approved=path)

    def _write_values(self, pin: str) -> None:
        (self._shell.folder / "values.yaml").write_text(VALUES.format(namespace=self._namespace, pin=pin))

    def _helm(self, verb: str) -> None:
        try:
            self._shell.run(
                f"helm {verb} pins charts/operators-installer -n {self._namespace} -f values.yaml"
            )
        except DemoError:
            with suppress(DemoError):  # the logs say why, and are about to be removed
                self._show_logs()
            raise

    def _show_jobs(self) -> None:
        print()
        say("Helm waited for two Jobs: one approved OLM's plans up to the pin, and one saw teapot run.")
        self._show_logs(fold=PROGRESS)

    def _show_logs(self, fold: str = "") -> None:
        for role in "approver", "verifier":
            self._kubectl(f"logs -l app.kubernetes.io/component={role} --tail=-1", fold)

    def _show_result(self, pin: str, approved: Collection[str]) -> None:
        with suppress(ClusterError):  # the checks below say more than a timeout would
            wait_until(lambda: not self._offered() and len(self._phases()) == 1, "OLM to settle")
        self._approved |= self._planned(True)
        self._kubectl("get clusterserviceversions")
        self._kubectl("get installplans --sort-by=.spec.generation")
        print()
        check(f"teapot {pin} is running.", self._phases(), {pin: "Succeeded"})
        check(f"Approved so far: {', '.join(approved)}.", self._approved, set(approved))
        check("OLM offers nothing newer, as the guard holds it.", self._offered(), set())

    def _kubectl(self, arguments: str, fold: str = "") -> None:
        self._shell.run(f"kubectl -n {self._namespace} {arguments}", fold)

    def _phases(self) -> dict[str, str]:
        labels = "!olm.copiedFrom,!operators-installer/guard"
        csvs = self._api.list("ClusterServiceVersion", self._namespace, labels=labels)
        return {csv["spec"]["version"]: csv.get("status", {}).get("phase", "") for csv in csvs}

    def _offered(self) -> set[str]:
        """An upgrade's first plan is made afresh, and the superseded one stays unapproved."""
        return self._planned(False) - self._planned(True)

    def _planned(self, approved: bool) -> set[str]:
        return {
            name.removeprefix("teapot.v")
            for plan in self._api.list("InstallPlan", self._namespace)
            if plan["spec"]["approved"] is approved
            for name in plan["spec"]["clusterServiceVersionNames"]
        }
