"""The cluster as tests and the command line see it."""

import json
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.cluster import argocd, control_plane, flux, olm, shell, tools
from tests.cluster.api import Api
from tests.cluster.catalogs import servers, sources
from tests.cluster.catalogs.sources import PackageManifests
from tests.cluster.certificates import write_certificates
from tests.cluster.connection import Connection
from tests.cluster.kubeconfig import write_kubeconfig
from tests.cluster.node.registration import is_registered
from tests.cluster.pod_folder import PodFolder
from tests.cluster.ports import claim
from tests.cluster.processes import Processes, recorded_pid
from tests.cluster.progress import say, step
from tests.cluster.state import CHECKOUT, State

CORE_PROCESSES = ("etcd", "kube-apiserver", "kube-controller-manager", "node", *olm.OPERATORS)
PATIENCE_SECONDS = 30


class Cluster:
    """A local cluster. Any number of processes can share one."""

    def __init__(self, folder: Path | None = None) -> None:
        """folder holds its state: by default $CLUSTER_STATE_DIR, or .cluster in the checkout."""
        self.state = State(folder)
        self.kubeconfig = self.state.kubeconfig
        self.ca_certificate = self.state.ca_certificate
        self.serving_certificate = self.state.serving_certificate
        self.serving_key = self.state.serving_key
        self._processes = Processes(self.state)
        self._api: Api | None = None

    @property
    def api(self) -> Api:
        """The administrator's client. It waits out a restart of the API server."""
        if self._api is None:
            self._api = Api(Connection(self.state, PATIENCE_SECONDS))
        return self._api

    @property
    def api_port(self) -> int:
        return self.state.settings.api_port

    @property
    def env(self) -> dict[str, str]:
        """This process's environment, with KUBECONFIG and a PATH that has helm, helm4, kubectl and ct."""
        return shell.environment(self.state)

    def audit_entries(self) -> Iterator[dict[str, Any]]:
        """The API server's audit log, oldest first, without a last line that it is still writing."""
        return map(json.loads, self.state.audit_log.read_bytes().split(b"\n")[:-1])

    def is_up(self) -> bool:
        return self.state.env_file.exists() and all(map(self._processes.is_running, CORE_PROCESSES))

    def ensure_up(self) -> "Cluster":
        """Start the cluster unless it runs. One that has lost a process is replaced by a new one."""
        self.state.require_ours()
        tools.fetch("cluster")
        with self.state.lock():
            if not self.is_up():
                if self.state.settings_file.exists():
                    say("==> Discarding a cluster that has stopped")
                self._discard()
                try:
                    self._start()
                except BaseException:
                    self._processes.kill_all()  # the logs stay
                    raise
            shell.write_env_file(self.state)
        return self

    def down(self) -> None:
        """Stop everything and discard the state."""
        self.state.require_ours()
        with self.state.lock():
            self._discard()

    def restart_apiserver(self, down_seconds: float = 0) -> None:
        """Kill the API server, which drops every connection, and return once it is ready again."""
        with self.state.lock():
            claim(self.api_port)  # the process that picked it may have ended
            self._processes.kill("kube-apiserver")
            try:
                time.sleep(down_seconds)
            finally:
                control_plane.start_apiserver(self.state, Api(Connection(self.state)))
            # If its first look at the package server comes too early, the next is a minute later.
            self._processes.wait_for("kube-apiserver", lambda: self.api.serves("PackageManifest"))

    @contextmanager
    def paused(self, *names: str) -> Iterator[None]:
        """Stops these of its processes for a while, such as `olm` and `catalog`."""
        pids = [pid for name in names if (pid := recorded_pid(self.state.processes / name))]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)

    def ensure_argocd(self) -> None:
        """Add Argo CD to the running cluster. Applications go in the namespace argocd."""
        tools.fetch("gitops")
        with self.state.lock():
            argocd.ensure_argocd(self.state, self.api)

    def ensure_flux(self) -> None:
        """Add Flux's source-controller and helm-controller to the running cluster."""
        tools.fetch("flux")
        with self.state.lock():
            flux.ensure_flux(self.state, self.api)

    def serve_catalog(self, folder: Path) -> str:
        """Serve a copy of a file-based catalog and return its address. Equal catalogs share a server."""
        return servers.serve(self.state, Path(folder))

    def add_catalog_source(
        self,
        name: str,
        namespace: str,
        address: str,
        *,
        package_manifests: PackageManifests = "full",
        wait: bool = True,
    ) -> None:
        """Create or replace a CatalogSource, and wait for READY and its PackageManifests."""
        sources.replace(self.api, name, namespace, address, package_manifests)
        if wait:
            sources.wait_until_ready(self.api, name, namespace, package_manifests)

    def pod_folder(self, name: str, namespace: str) -> PodFolder:
        return PodFolder(self.state.pods / namespace / name)

    def pod_folders(self, namespace: str) -> list[PodFolder]:
        """Every Job pod that the namespace has had, deleted ones too, oldest first."""
        current = self.api.find("Namespace", namespace)
        since = (
            current["metadata"]["creationTimestamp"] if current else ""
        )  # its name may have been used before
        folders = [PodFolder(file.parent) for file in (self.state.pods / namespace).glob("*/pod.json")]
        created = {folder: folder.pod()["metadata"]["creationTimestamp"] for folder in folders}
        return sorted((folder for folder in folders if created[folder] >= since), key=created.__getitem__)

    def _start(self) -> None:
        state = self.state
        state.create()
        write_certificates(state)
        write_kubeconfig(state, state.kubeconfig, state.settings.admin_token)
        with step("Starting etcd and the API server"):
            control_plane.start_etcd(state)
            control_plane.start_apiserver(state, Api(Connection(state)))
        with step("Starting the controller manager, the node and OLM"):
            # The garbage collector looks for new kinds only every 30 s, so OLM's come first.
            olm.install_olm_resources(self.api)
            # The node keeps our environment, since it fetches a Python when a pod first needs it.
            node = [sys.executable, "-m", "tests.cluster.node", str(state.folder)]
            self._processes.start("node", node, env=os.environ, cwd=CHECKOUT)
            self._processes.wait_for("node", lambda: is_registered(self.api))
            control_plane.start_controller_manager(state)
            olm.start_olm(state)
            self._processes.wait_for(
                "kube-controller-manager", lambda: self.api.find("ServiceAccount", "default", "default")
            )

    def _discard(self) -> None:
        self._processes.kill_all()
        self.state.discard()
        self._api = None
