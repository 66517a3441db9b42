"""An Argo CD Application that deploys a test's Git repository into its namespace."""

import json
import secrets

import yaml

from tests.argocd.repository import CHART_PATH, VALUES_FILE, Repository
from tests.cluster import wait_until
from tests.cluster.argocd import NAMESPACE
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples" / "argocd"
EXAMPLE_SYNC_POLICY = yaml.safe_load((EXAMPLES / "application.yaml").read_text())["spec"]["syncPolicy"]
PATIENCE_SECONDS = 400


class Application:
    def __init__(self, site):
        self._api, self.name = site.api, site.namespace
        self._repository = Repository(site.folder / "repository")
        self._revision = None

    def write(self, path, text):
        (self._repository.folder / path).write_text(text)

    def commit(self, *operators, **values):
        self._revision = self._repository.commit({"operators": list(operators), **values})

    def commit_to_parent(self, **values):
        self._revision = self._repository.commit({"operators-installer": values})

    def create(self, path=CHART_PATH, sync_policy=None, namespace=None):
        source = {"repoURL": self._repository.url, "targetRevision": "main", "path": path}
        self._api.create(
            {
                "apiVersion": "argoproj.io/v1alpha1",
                "kind": "Application",
                "metadata": {"name": self.name, "namespace": NAMESPACE},
                "spec": {
                    "project": "default",
                    "destination": {
                        "server": "https://kubernetes.default.svc",
                        "namespace": namespace or self.name,
                    },
                    "source": {**source, "helm": {"valueFiles": [f"/{VALUES_FILE}"]}},
                    "syncPolicy": sync_policy or {},
                },
            }
        )

    def create_from_example(self, file, server):
        """As it is written, but for where Git, the cluster, Argo CD and the catalogs are."""
        self.commit()
        example = yaml.safe_load((EXAMPLES / file).read_text().replace("openshift-marketplace", "olm"))
        example["metadata"] = {"name": self.name, "namespace": NAMESPACE}
        example["spec"]["source"]["repoURL"] = self._repository.url
        example["spec"]["destination"]["server"] = server
        self._api.create(example)

    def status(self):
        return self._api.get("Application", self.name, NAMESPACE).get("status", {})

    def operation(self):
        return self.status().get("operationState", {})

    def start_sync(self, options=()):
        """Returns a function that awaits the end of this sync and gives its phase."""
        label = [{"name": "test", "value": secrets.token_hex(4)}]
        sync = {"revision": self._revision, "prune": True, "syncOptions": list(options)}
        # As Argo CD's API server does it: a state that is left would be merged with the new one.
        self._patch({"operation": {"sync": sync, "info": label}, "status": {"operationState": None}})
        return lambda: self._await_operation(lambda operation: operation.get("info") == label)

    def sync(self, options=()):
        return self.start_sync(options)()

    def await_automated_sync(self):
        """The phase in which the sync of the last commit ends, after any retries."""
        self.refresh()
        return self._await_operation(lambda operation: operation["sync"].get("revision") == self._revision)

    def refresh(self):
        """Has Argo CD look at Git and the cluster now, as it would within three minutes."""
        key = "argocd.argoproj.io/refresh"
        self._patch({"metadata": {"annotations": {key: "normal"}}})

        def done():
            metadata = self._api.get("Application", self.name, NAMESPACE)["metadata"]
            return key not in metadata.get("annotations", {})

        wait_until(done, "a refresh", PATIENCE_SECONDS)

    def await_state(self, health, sync=None):
        def reached():
            status = self.status()
            return (
                status["sync"].get("revision") == self._revision
                and status["health"].get("status") == health
                and sync in (None, status["sync"]["status"])
            )

        self.refresh()
        wait_until(reached, f"the Application to be {health} and {sync or 'in any sync state'}", 120)

    def assert_settled(self):
        self.await_state("Healthy", "Synced")
        assert self.status().get("conditions", []) == []

    def subscription_health(self, name):
        resources = self.status().get("resources", [])
        found = (each for each in resources if (each["kind"], each["name"]) == ("Subscription", name))
        return next(found, {}).get("health", {})

    def delete(self, cascade):
        finalizers = ["resources-finalizer.argocd.argoproj.io"] if cascade else None
        self._patch({"metadata": {"finalizers": finalizers}})
        self._api.delete("Application", self.name, NAMESPACE)
        wait_until(lambda: not self.exists(), "the Application to go", PATIENCE_SECONDS)

    def exists(self):
        return self._api.find("Application", self.name, NAMESPACE) is not None

    def describe(self):
        return json.dumps({key: value for key, value in self.status().items() if key != "history"})

    def _await_operation(self, is_wanted):
        def phase():
            application = self._api.get("Application", self.name, NAMESPACE)
            state = application.get("status", {}).get("operationState", {})
            ended = state.get("phase") in ("Succeeded", "Failed", "Error") and "operation" not in application
            return ended and is_wanted(state["operation"]) and state["phase"]

        return wait_until(phase, "the sync to end", PATIENCE_SECONDS, interval=0.5)

    def _patch(self, patch):
        self._api.patch("Application", self.name, NAMESPACE, patch)
