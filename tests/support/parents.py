"""Stand-ins for two operators that create Subscriptions, and catalogs for them."""

import json
import socket
import threading
from contextlib import suppress

from tests.cluster import Bundle, Package
from tests.cluster.connection import ApiError
from tests.cluster.ports import LOOPBACK

OLM_API = "operators.coreos.com/v1alpha1"
HUB_KIND = "operator.open-cluster-management.io/v1/MultiClusterHub"
HUB_ANNOTATION = "installer.open-cluster-management.io/mce-subscription-spec"
STORAGE_OPERATORS = "mcg-operator", "ocs-operator"


def _package(name, channel_prefix, versions, requires=lambda version: {}, **options):
    """One channel for each minor version. As in Red Hat's catalogs, any version can jump to a later one."""
    bundles = [
        Bundle(
            version,
            channels=[_channel(channel_prefix, version)],
            skip_range=f"<{version}",
            requires=requires(version),
        )
        for version in versions
    ]
    return Package(name, bundles, default_channel=bundles[-1].channels[0], **options)


def _channel(prefix, version):
    return f"{prefix}-{'.'.join(version.split('.')[:2])}"


def odf_packages():
    versions = [f"{each}-rhodf" for each in ("4.18.3", "4.18.4", "4.19.1", "4.19.2")]
    return [
        _package("odf-dependencies", "stable", versions, lambda each: dict.fromkeys(STORAGE_OPERATORS, each)),
        *(_package(name, "stable", versions) for name in ("odf-operator", *STORAGE_OPERATORS)),
    ]


def acm_packages():
    crd = "MultiClusterHub.operator.open-cluster-management.io"
    return [
        _package(
            "advanced-cluster-management", "release", ["2.13.3", "2.13.4", "2.14.1", "2.14.2"], owned_crd=crd
        ),
        _package("multicluster-engine", "stable", ["2.8.2", "2.8.3", "2.9.1", "2.9.2"]),
    ]


class _Parent:
    """Reconciles twice a second, but only while a CSV of its package runs."""

    package = ""

    def __init__(self, site, namespace):
        self.api, self.namespace = site.api, namespace
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()
        site.running.append(self)

    def stop(self):
        self._stopped.set()
        self._thread.join()

    def _run(self):
        while not self._stopped.wait(0.5):
            with suppress(ApiError):  # a lost race is tried again
                own = self.api.find("Subscription", self.package, self.namespace)
                installed = (own or {}).get("status", {}).get("installedCSV")
                if installed and self.phase(installed) == "Succeeded":
                    self.reconcile(own, installed.removeprefix(f"{self.package}.v"))

    def phase(self, csv):
        found = self.api.find("ClusterServiceVersion", csv, self.namespace)
        return found and found.get("status", {}).get("phase", "Pending")

    def subscribe(self, metadata, spec):
        if self.api.find("Subscription", metadata["name"], metadata["namespace"]):
            self.api.patch("Subscription", metadata["name"], metadata["namespace"], {"spec": spec})
        else:
            self.api.create(
                {"apiVersion": OLM_API, "kind": "Subscription", "metadata": metadata, "spec": spec}
            )


class Odf(_Parent):
    """Subscribes to its dependencies, owns them, and approves whatever InstallPlan has the one it misses."""

    package = "odf-operator"

    def __init__(self, site):
        self.approved = []
        self._webhook = None
        self._deaf = socket.socket()  # bound, so that the port is ours, but not listening
        self._deaf.bind((LOOPBACK, 0))
        super().__init__(site, site.namespace)

    def stop(self):
        super().stop()
        self._remove_webhook()
        self._deaf.close()

    def reconcile(self, own, version):
        child, channel = f"odf-dependencies.v{version}", _channel("stable", version)
        self._webhook = self._webhook or self._add_webhook()
        owner = {
            "apiVersion": OLM_API,
            "kind": "Subscription",
            "name": self.package,
            "uid": own["metadata"]["uid"],
        }
        owned = {"namespace": self.namespace, "ownerReferences": [owner]}
        catalog = {key: own["spec"][key] for key in ("source", "sourceNamespace")}
        spec = {"name": "odf-dependencies", "channel": channel, "startingCSV": child, **catalog}
        self.subscribe({"name": "odf-dependencies", **owned}, spec)
        for each in self.api.list("Subscription", self.namespace):
            if each["spec"]["name"] in STORAGE_OPERATORS:
                patch = {"metadata": owned, "spec": {"channel": channel}}
                self.api.patch("Subscription", each["metadata"]["name"], self.namespace, patch)

        if self.phase(child) == "Succeeded":
            self._remove_webhook()
        for plan in [] if self.phase(child) else self.api.list("InstallPlan", self.namespace):
            csvs = plan["spec"]["clusterServiceVersionNames"]
            if child in csvs and plan.get("status", {}).get("phase") == "RequiresApproval":
                self.api.patch(
                    "InstallPlan", plan["metadata"]["name"], self.namespace, {"spec": {"approved": True}}
                )
                self.approved += csvs

    def _add_webhook(self):
        """Its check of new CSVs fails closed. Here it is down for guards until the children first run."""
        rule = {"apiGroups": ["operators.coreos.com"], "apiVersions": ["*"], "operations": ["CREATE"]}
        webhook = {
            "name": "csv.odf.test",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://{LOOPBACK}:{self._deaf.getsockname()[1]}/"},
            "rules": [{**rule, "resources": ["clusterserviceversions"]}],
            "objectSelector": {"matchLabels": {"operators-installer/guard": "true"}},
        }
        kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
        return self.api.create({**kind, "metadata": {"name": self.namespace}, "webhooks": [webhook]})

    def _remove_webhook(self):
        self.api.delete("ValidatingWebhookConfiguration", self.namespace)


class Acm(_Parent):
    """Once a hub exists, keeps the engine's Subscription as its annotation says. It approves nothing."""

    package = "advanced-cluster-management"

    def __init__(self, site):
        super().__init__(site, "open-cluster-management")

    def reconcile(self, own, version):
        engine = "multicluster-engine"
        for hub in self.api.list(HUB_KIND, self.namespace):
            spec = {
                "name": engine,
                "channel": f"stable-2.{int(version.split('.')[1]) - 5}",
                "installPlanApproval": "Automatic",
                "startingCSV": None,
                "source": "acms-own-choice",  # the catalog with the newest head
                "sourceNamespace": "olm",
                **json.loads(hub["metadata"]["annotations"].get(HUB_ANNOTATION, "{}")),
            }
            self.subscribe({"name": engine, "namespace": engine}, spec)
