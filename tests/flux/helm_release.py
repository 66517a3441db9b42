"""A HelmRelease of examples/flux, moved to a test's namespace and chart repository."""

import json
import secrets
from pathlib import Path

import yaml

from tests.cluster import wait_until
from tests.cluster.flux import HELM_CONTROLLER
from tests.cluster.processes import Processes
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "flux"
SOURCE = {"kind": "HelmRepository", "name": "charts"}
PATIENCE_SECONDS = 400


class HelmRelease:
    def __init__(self, home, example):
        """Change `spec` and `apply` it, as a commit would."""
        documents = yaml.safe_load_all((EXAMPLES / example).read_text())
        (manifest,) = (each for each in documents if each["kind"] == "HelmRelease")
        self.name, self.spec = manifest["metadata"]["name"], manifest["spec"]
        chart = self.spec["chart"]["spec"]
        chart.update(chart=Path(chart["chart"]).name, sourceRef=SOURCE)
        self._home, self._api_version = home, manifest["apiVersion"]

    def apply(self):
        if self._find():
            self._patch({"spec": self.spec})
        else:
            self._home.create(self._api_version, "HelmRelease", self.name, spec=self.spec)

    def reconcile(self):
        """As `flux reconcile helmrelease` does."""
        token = secrets.token_hex(4)
        self._patch({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": token}}})
        self._await(lambda: self.status().get("lastHandledReconcileAt") == token, "be reconciled")

    def status(self):
        return self._find().get("status", {})

    def condition(self, kind):
        return next((each for each in self.status().get("conditions", []) if each["type"] == kind), {})

    def await_reason(self, kind, reason):
        self._await(lambda: self.condition(kind).get("reason") == reason, f"have {kind} say {reason}")

    def await_outcome(self):
        """The Ready condition, once Flux has finished with the spec that was last applied."""
        generation = self._find()["metadata"]["generation"]
        self._await(lambda: self.status().get("observedGeneration") == generation, "succeed or fail")
        return self.condition("Ready")

    def assert_becomes_ready(self):
        ready = self.await_outcome()
        assert ready["status"] == "True", ready["message"]

    def revisions(self):
        return [each["version"] for each in self.status()["history"]]

    def event_reasons(self):
        fields = f"involvedObject.kind=HelmRelease,involvedObject.name={self.name}"
        return [each["reason"] for each in self._home.list("v1/Event", fields=fields)]

    def uninstall(self):
        self._home.api.delete("HelmRelease", self.name, self._home.namespace)
        self._await(lambda: not self._find(), "go")

    def abandon(self):
        """Flux does not uninstall a release that is suspended."""
        if self._find():
            print(f"HelmRelease {self.name}: {json.dumps(self.status())}")  # shown when the test failed
            self._patch({"spec": {"suspend": True}})

    def _find(self):
        return self._home.api.find("HelmRelease", self.name, self._home.namespace)

    def _patch(self, patch):
        self._home.api.patch("HelmRelease", self.name, self._home.namespace, patch)

    def _await(self, check, what):
        processes = Processes(self._home.cluster.state)

        def check_while_alive():
            assert processes.is_running(HELM_CONTROLLER), processes.log(HELM_CONTROLLER).read_text()[-4000:]
            return check()

        return wait_until(check_while_alive, f"HelmRelease {self.name} to {what}", PATIENCE_SECONDS)
