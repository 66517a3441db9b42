"""etcd, the API server and the controller manager."""

import json
import os

from tests.cluster import tools
from tests.cluster.api import Api
from tests.cluster.files import write_atomically
from tests.cluster.ports import LOOPBACK, is_listening
from tests.cluster.processes import Processes
from tests.cluster.state import State

# No node lifecycle controller, so the node needs no heartbeat.
CONTROLLERS = (
    *("clusterrole-aggregation", "cronjob", "deployment", "garbagecollector", "job", "namespace"),
    *("replicaset", "resourcequota", "root-ca-cert-publisher", "serviceaccount", "serviceaccount-token"),
    "ttl-after-finished",
)
AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}],
}


def start_etcd(state: State) -> None:
    settings, processes = state.settings, Processes(state)
    clients, peers = (f"http://{LOOPBACK}:{port}" for port in (settings.etcd_port, settings.etcd_peer_port))
    flags = [
        f"--data-dir={state.folder / 'etcd'}",
        f"--listen-client-urls={clients}",
        f"--advertise-client-urls={clients}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
        "--unsafe-no-fsync",  # the data is thrown away after a crash anyway
    ]
    processes.start("etcd", [tools.path("etcd"), *flags])
    processes.wait_for("etcd", lambda: is_listening(settings.etcd_port))


def start_apiserver(state: State, api: Api) -> None:
    settings, processes = state.settings, Processes(state)
    tokens, audit_policy = state.folder / "pki" / "tokens.csv", state.folder / "audit-policy.json"
    write_atomically(tokens, f"{settings.admin_token},admin,admin,system:masters\n", 0o600)
    everybody = {"rules": [{"level": "Metadata"}]} if os.environ.get("CLUSTER_AUDIT_ALL") else {}
    write_atomically(audit_policy, json.dumps(AUDIT_POLICY | everybody))
    flags = [
        f"--etcd-servers=http://{LOOPBACK}:{settings.etcd_port}",
        # With it, a watch without a version waits for progress notifications, which this etcd lacks.
        "--feature-gates=WatchList=false",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        f"--secure-port={settings.api_port}",
        "--endpoint-reconciler-type=none",  # an endpoint may not be a loopback address
        "--service-cluster-ip-range=10.96.0.0/16",
        f"--tls-cert-file={state.serving_certificate}",
        f"--tls-private-key-file={state.serving_key}",
        "--authorization-mode=RBAC",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",  # as on OpenShift
        f"--token-auth-file={tokens}",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={state.service_account_key}",
        f"--service-account-signing-key-file={state.service_account_key}",
        "--kubelet-preferred-address-types=InternalIP",
        f"--audit-policy-file={audit_policy}",
        f"--audit-log-path={state.audit_log}",
        "--audit-log-maxsize=2000",  # megabytes; a reader should not meet a rotation
        "--profiling=false",
        "--enable-priority-and-fairness=false",  # its queues cost CPU, and no client here needs protecting
    ]
    processes.start("kube-apiserver", [tools.path("kube-apiserver"), *flags])
    processes.wait_for("kube-apiserver", api.is_ready)


def start_controller_manager(state: State) -> None:
    flags = [
        f"--kubeconfig={state.kubeconfig}",
        f"--controllers={','.join(CONTROLLERS)}",
        "--leader-elect=false",
        "--secure-port=0",
        f"--service-account-private-key-file={state.service_account_key}",
        f"--root-ca-file={state.ca_certificate}",
        "--kube-api-qps=500",
        "--kube-api-burst=1000",
    ]
    Processes(state).start("kube-controller-manager", [tools.path("kube-controller-manager"), *flags])
