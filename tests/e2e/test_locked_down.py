"""A cluster with quotas and a company's CA, and an installer who is no administrator."""

import json

import pytest
import yaml

from tests.cluster import wait_until
from tests.support.paths import ROOT
from tests.support.release import CLIENT_TRANSPORT, NO_HOOKS, Release
from tests.support.site import HELD, LOOP_OFF, linear

RBAC = "rbac.authorization.k8s.io"
BASE, HOLD, *OTHER_ADDITIONS = (
    role
    for name in ("role.yaml", "additions.yaml")
    for role in yaml.safe_load_all((ROOT / "examples" / "installer-role" / name).read_text())
)


class Installer:
    """A user who has only the roles that a test grants."""

    def __init__(self, site):
        self._api, self._name = site.api, f"installer-{site.namespace}"
        self.flags = ["--kube-as-user", self._name]
        self._created = []
        site.running.append(self)

    def grant(self, role, namespace=""):
        name = f"{self._name}-{len(self._created)}"
        binding = {
            "apiVersion": f"{RBAC}/v1",
            "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
            "metadata": {"name": name, "namespace": namespace},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
            "subjects": [{"apiGroup": RBAC, "kind": "User", "name": self._name}],
        }
        self._created += [self._api.create(each) for each in ({**role, "metadata": {"name": name}}, binding)]

    def stop(self):
        for each in self._created:
            self._api.delete(each["kind"], each["metadata"]["name"], each["metadata"].get("namespace", ""))


def permissions(site):
    kinds = "ServiceAccount", "Role", "RoleBinding"
    of_the_jobs = "app.kubernetes.io/instance=release,app.kubernetes.io/component"
    return [each for kind in kinds for each in site.list(kind, labels=of_the_jobs)]


def add_quota(site):
    """For the Jobs' pods alone, which end: the stand-in operators state no resources."""
    hard = {"requests.cpu": "100m", "requests.memory": "128Mi", "limits.cpu": "2", "limits.memory": "512Mi"}
    scope = {"scopeName": "PriorityClass", "operator": "Exists"}
    site.create(
        "v1", "ResourceQuota", "q", spec={"hard": hard, "scopeSelector": {"matchExpressions": [scope]}}
    )
    wait_until(lambda: site.api.get("ResourceQuota", "q", site.namespace)["status"], "the quota to count")


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_smallest_role_installs_under_a_quota_and_an_intermediate_ca(bare_site, helm):
    site, installer = bare_site, Installer(bare_site)
    release = Release(site, helm=helm)
    installer.grant(BASE, site.namespace)
    site.add_catalog(linear("demo", 2))
    add_quota(site)
    values = {
        "operatorGroups": [{"targetOwnNamespace": True}],
        "podAnnotations": {"local-cluster/ca": "intermediate"},
        "priorityClassName": "system-cluster-critical",  # only to come under the quota
        "flags": installer.flags,
        **(CLIENT_TRANSPORT if helm == "helm4" else {}),
    }
    release.apply(site.operator("demo", "1.1.0", **LOOP_OFF), **values)
    site.assert_running("demo.v1.1.0")
    trusted = (site.pods("approver")[0].service_account / "ca.crt").read_bytes()
    assert trusted == site.cluster.state.intermediate_certificate.read_bytes()

    held = site.operator("demo", "1.0.0", holdAtPin=True, deleteCSVOnUninstall=True)
    assert "attempting to grant RBAC permissions not currently held" in release.apply_and_fail(held, **values)
    installer.grant(HOLD, site.namespace)
    output = release.apply_and_fail(held, **values)
    assert "allowDowngrade" in output  # from the refusing approver's log
    wait_until(lambda: not permissions(site), "the failed upgrade's permissions to go")

    release.helm("rollback", "1", *installer.flags)
    release.helm("uninstall", *installer.flags)
    assert site.list("Subscription") == []


def test_additions_cover_every_optional_value(bare_site):
    home, installer = bare_site, Installer(bare_site)
    release, created = Release(home, helm="helm4"), f"{home.namespace}-created"
    for role in BASE, HOLD, *OTHER_ADDITIONS:
        installer.grant(role)
    home.cluster.add_catalog_source(home.namespace, "olm", home.serve(linear("demo", 1)))
    keys = {"allowDowngrade": True, "allowReinstall": True, "deleteCSVOnUninstall": True, **HELD}
    place = {"namespace": created, "source": home.namespace, "sourceNamespace": "olm"}
    operator = home.operator("demo", "1.0.0", **keys, **place)
    group = {"name": created, "createNamespace": True, "targetOwnNamespace": True}
    values = {"operatorGroups": [group], "jobNamespace": home.namespace, **NO_HOOKS}
    values["checkSchedule"] = "17 3 * * *"
    values["catalogSources"] = [{"name": "brought", "address": home.serve(linear("other", 1))}]
    try:
        for token in "first", "second":
            flags = [*installer.flags, "--wait", "--wait-for-jobs"]
            release.apply({**operator, "rerunToken": token}, **values, flags=flags)
        csv = home.api.get("ClusterServiceVersion", "demo.v1.0.0", created)
        assert csv["status"]["phase"] == "Succeeded"
        assert "Uninstalled: Removed demo" in release.helm("uninstall", *installer.flags)
    finally:
        home.api.delete("CatalogSource", home.namespace, "olm")
        home.api.delete("Namespace", created)


def test_approver_changes_the_guard_of_another_wave_that_it_may_not_delete(site, release):
    site.add_catalog(linear("early", 2), linear("late", 1))
    late = site.operator("late", "1.0.0", **HELD, annotations={"argocd.argoproj.io/sync-wave": "5"})
    release.apply(site.operator("early", "1.0.0", **HELD), late)
    # As a killed approver leaves it: a lower bound that nothing satisfies stops the whole namespace.
    key, guard = "operatorframework.io/properties", "late-pin-guard"
    lifted = json.loads(site.csv(guard)["metadata"]["annotations"][key])
    lifted["properties"][0]["value"]["versionRange"] = ">1.0.0 <=1.0.0"
    patch = {"metadata": {"annotations": {key: json.dumps(lifted)}}}
    site.api.patch("ClusterServiceVersion", guard, site.namespace, patch)

    release.apply(site.operator("early", "1.1.0", **HELD), late)
    site.assert_running("early.v1.1.0", "late.v1.0.0")
    assert f"The guard {guard} is back at <=1.0.0" in site.log("approver", "early")
