"""Has Argo CD reach the cluster with the permissions of OpenShift GitOps's default instance."""

import base64
import json

from tests.cluster.argocd import NAMESPACE

RBAC = "rbac.authorization.k8s.io"
INSTANCE, MANAGED_BY = "openshift-gitops", "argocd.argoproj.io/managed-by"
# Without OpenShift's own kinds, and others that the chart never renders.
EVERYWHERE = [
    {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]},
    {"apiGroups": ["operators.coreos.com", RBAC], "resources": ["*"], "verbs": ["*"]},
    {"apiGroups": [""], "resources": ["namespaces", "configmaps"], "verbs": ["*"]},
]
WHERE_MANAGED = [
    {"apiGroups": [""], "resources": ["serviceaccounts", "secrets"], "verbs": ["*"]},
    {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["*"]},
]


class DefaultInstance:
    """An Application whose destination is `server` is synced by this instance's account."""

    def __init__(self, cluster):
        self._api, self.server = cluster.api, cluster.state.settings.api_url
        self._created = []
        self._create("v1", "Namespace", "", INSTANCE)
        self._create("v1", "ServiceAccount", INSTANCE, "controller")
        self._grant("ClusterRole", "", EVERYWHERE)
        self.manage(INSTANCE)

        path = self._api.path("ServiceAccount", INSTANCE, "controller", "token")
        config = {
            "bearerToken": self._api.request("POST", path, {"spec": {}})["status"]["token"],
            "tlsClientConfig": {"caData": base64.b64encode(cluster.ca_certificate.read_bytes()).decode()},
        }
        entry = {"name": INSTANCE, "server": self.server, "config": json.dumps(config)}
        labels = {"argocd.argoproj.io/secret-type": "cluster"}
        self._create("v1", "Secret", NAMESPACE, INSTANCE, labels, stringData=entry)

    def manage(self, namespace):
        """What the GitOps operator does for a namespace with the label MANAGED_BY."""
        self._grant("Role", namespace, WHERE_MANAGED)

    def remove(self):
        for each in reversed(self._created):
            self._api.delete(each["kind"], each["metadata"]["name"], each["metadata"].get("namespace", ""))

    def _grant(self, kind, namespace, rules):
        self._create(f"{RBAC}/v1", kind, namespace, INSTANCE, rules=rules)
        subjects = [{"kind": "ServiceAccount", "name": "controller", "namespace": INSTANCE}]
        role = {"apiGroup": RBAC, "kind": kind, "name": INSTANCE}
        self._create(f"{RBAC}/v1", f"{kind}Binding", namespace, INSTANCE, roleRef=role, subjects=subjects)

    def _create(self, api_version, kind, namespace, name, labels=None, **fields):
        metadata = {"name": name, "namespace": namespace, "labels": labels}
        manifest = {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}
        self._created.append(self._api.create(manifest))
