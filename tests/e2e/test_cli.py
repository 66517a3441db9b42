"""The command line on real OLM, as a user who may only list."""

import json

import pytest

from operators_installer.cli.main import main
from tests.cluster import wait_until
from tests.cluster.kubeconfig import write_kubeconfig
from tests.support.paths import CHART
from tests.support.release import Release
from tests.support.site import HOPS, linear

RBAC = "rbac.authorization.k8s.io"
# The rules that docs/reference/permissions.md asks for.
LISTED = {
    "operators.coreos.com": ["subscriptions", "installplans", "clusterserviceversions", "operatorgroups"],
    "packages.operators.coreos.com": ["packagemanifests"],
}


class Viewer:
    def __init__(self, site, capsys):
        self._site, self._capsys = site, capsys
        site.create("v1", "ServiceAccount", "viewer")
        self.user = f"system:serviceaccount:{site.namespace}:viewer"
        self.may_list(site, "viewer", LISTED)
        path = site.api.path("ServiceAccount", site.namespace, "viewer", "token")
        self._kubeconfig = site.folder / "viewer-kubeconfig"
        token = site.api.request("POST", path, {"spec": {}})["status"]["token"]
        write_kubeconfig(site.cluster.state, self._kubeconfig, token)

    def may_list(self, site, name, listed):
        rules = [
            {"apiGroups": [group], "resources": kinds, "verbs": ["list"]} for group, kinds in listed.items()
        ]
        site.create(f"{RBAC}/v1", "Role", name, rules=rules)
        subjects = [{"kind": "ServiceAccount", "name": "viewer", "namespace": self._site.namespace}]
        role = {"apiGroup": RBAC, "kind": "Role", "name": name}
        site.create(f"{RBAC}/v1", "RoleBinding", name, subjects=subjects, roleRef=role)

    def run(self, *arguments):
        code = main([*map(str, arguments), "--kubeconfig", str(self._kubeconfig), "-n", self._site.namespace])
        return code, *self._capsys.readouterr()

    def plan(self, file):
        code, out, err = self.run("plan", "-f", file, "-o", "json")
        assert err == ""
        return code, [each["reason"] or each["action"] for each in json.loads(out)["operators"]]

    def status(self, *fields):
        rows = json.loads(self.run("status", "-o", "json")[1])["subscriptions"]
        return [tuple(row[field] for field in fields) for row in rows]

    def verbs(self):
        entries = self._site.cluster.audit_entries()
        return {entry["verb"] for entry in entries if entry["user"].get("username") == self.user}


def test_plan_foretells_what_the_jobs_do(bare_site, release, capsys):
    site = bare_site
    site.add_catalog(linear("demo"))
    viewer, group = Viewer(site, capsys), {"operatorGroups": [{"targetOwnNamespace": True}]}

    def plan(operator):
        return viewer.plan(release.values_file([operator], **group))

    first = site.operator("demo", "1.0.0", config={"env": [{"name": "A", "value": "1"}]})
    assert plan({**first, "csv": "demo.v9.0.0"}) == (1, ["CSVNotFound"])
    assert plan(first) == (2, ["install"])
    release.apply(first, **group)
    site.await_pending("demo.v1.1.0")
    assert plan(first) == (0, ["nothing"])
    assert viewer.status("pinned", "installed", "newest", "state") == [
        ("demo.v1.0.0", "demo.v1.0.0", "demo.v1.3.0", "Ready")
    ]

    far = {**first, "csv": "demo.v1.2.0"}
    assert plan(far) == (1, ["IntermediateUpgradesDisabled"])
    release.apply_and_fail(far, **group)
    site.assert_gave_up("demo", "IntermediateUpgradesDisabled")
    assert viewer.status("state", "reason") == [("Refused", "IntermediateUpgradesDisabled")]

    held = {**far, **HOPS, "holdAtPin": True}
    assert plan(held) == (2, ["upgrade"])
    release.apply(held, **group)
    site.assert_running("demo.v1.2.0")
    assert plan(held) == (0, ["nothing"])
    assert plan({**held, "csv": "demo.v1.1.0"}) == (1, ["VersionMismatch"])

    site.api.patch("Subscription", "demo", site.namespace, {"spec": {"installPlanApproval": "Automatic"}})
    assert viewer.status("reason") == [("GuardHoldsAutomatic",)]
    assert viewer.run("export")[0] == 0
    code, _, err = viewer.run("status", "-A")
    assert (code, "use -n in place of -A" in err) == (1, True)
    assert {"list"} <= viewer.verbs() <= {"list", "get"}


@pytest.mark.parametrize(("helm", "flags"), [("helm", []), ("helm4", ["--force-conflicts"])])
def test_a_release_takes_over_an_export_and_the_operators_keep_running(bare_site, capsys, helm, flags):
    site = bare_site
    site.add_group(site.namespace)
    site.add_catalog(linear("same", 2), linear("drifted", 2))
    source = {"channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    specs = {
        "drifted": {"name": "drifted", "installPlanApproval": "Automatic", "startingCSV": "drifted.v1.0.0"},
        "same": {
            "name": "same",
            "installPlanApproval": "Automatic",
            "startingCSV": "same.v1.1.0",
            "config": {"env": [{"name": "A", "value": "no"}]},
        },
    }
    for name, spec in specs.items():
        site.create("operators.coreos.com/v1alpha1", "Subscription", name, spec={**spec, **source})
    running = {"drifted.v1.1.0": "Succeeded", "same.v1.1.0": "Succeeded"}
    wait_until(lambda: site.phases() == running, "both operators to run at the head", timeout=120)
    wait_until(
        lambda: {site.status(name).get("installedCSV") for name in specs} == set(running), "OLM's status"
    )

    def identities():
        kinds = "Subscription", "ClusterServiceVersion", "OperatorGroup", "Deployment"
        found = {each["metadata"]["uid"] for kind in kinds for each in site.list(kind)}
        return found, [each["metadata"]["generation"] for each in site.list("Deployment")]

    before, viewer, file = identities(), Viewer(site, capsys), site.folder / "exported.yaml"
    file.write_text(viewer.run("export")[1])
    assert viewer.plan(file) == (0, ["nothing", "nothing"])
    file.write_text(viewer.run("export", "--pin-automatic")[1])
    assert viewer.plan(file) == (2, ["update", "update"])

    release = Release(site, helm=helm)
    release.helm("upgrade", CHART, "--install", "--values", file, "--take-ownership", *flags)
    for name, spec in specs.items():
        subscription = site.subscription(name)
        pinned = {"installPlanApproval": "Manual", "startingCSV": f"{name}.v1.1.0"}
        assert subscription["spec"] == {**spec, **source, **pinned}
        assert subscription["metadata"]["annotations"]["meta.helm.sh/release-name"] == release.name
    assert (identities(), site.phases()) == (before, running)
    assert viewer.plan(file) == (0, ["nothing", "nothing"])

    # From here on Helm's record tells what the release has.
    viewer.may_list(site, "releases", {"": ["secrets"]})
    wait_until(lambda: viewer.run("export")[1:] == (file.read_text(), ""), "the same export", timeout=20)
    file.write_text(f"{file.read_text()}checkSchedule: '@daily'\n")
    assert viewer.plan(file) == (2, ["update", "update"])
