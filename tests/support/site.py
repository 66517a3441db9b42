"""One test's namespace, with its own catalog, and what can be seen in it."""

import json
import os
import re
import secrets
import shlex
import signal
import subprocess
from pathlib import Path

from tests.cluster import Cluster, Package, wait_until, write_catalog
from tests.support.job_process import served_operators

LOOP_ON = {"installPlanApproverWaitLoopInsideJob": True, "installPlanVerifierWaitLoopInsideJob": True}
LOOP_OFF = {"installPlanApproverWaitLoopInsideJob": False, "installPlanVerifierWaitLoopInsideJob": False}
HOPS = {"automaticIntermediateManualUpgrades": True}
HELD = {"holdAtPin": True, **HOPS}


def deadline(seconds):
    return {f"installPlan{role}ActiveDeadlineSeconds": seconds for role in ("Approver", "Verifier")}


def linear(name, count=4, **options):
    """A package whose versions 1.0.0, 1.1.0 and so on replace each other."""
    return Package(name, [f"1.{minor}.0" for minor in range(count)], **options)


class SiteValues:
    """Chart values for a site, on a cluster or in the model."""

    namespace: str

    def operator(self, name, pin, **keys):
        """The values of a Manual operator that waits in one pod. `pin` is a version or a CSV's name."""
        return {
            "name": name,
            "namespace": self.namespace,
            "channel": "stable",
            "source": "catalog",
            "sourceNamespace": self.namespace,
            "installPlanApproval": "Manual",
            "csv": f"{name}.v{pin}" if pin[:1].isdigit() else pin,
            **LOOP_ON,
            **deadline(150),
            **keys,
        }


class Site(SiteValues):
    def __init__(self, cluster: Cluster, folder: Path, create_namespace=True):
        self.cluster, self.api, self.folder = cluster, cluster.api, folder
        self.namespace = f"test-{secrets.token_hex(4)}"
        self.running = []  # whatever has processes to stop
        if create_namespace:
            self.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})

    def create(self, api_version, kind, name, metadata=None, **fields):
        metadata = {"name": name, "namespace": self.namespace, **(metadata or {})}
        return self.api.create({"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields})

    def add_group(self, name="group", all_namespaces=False, annotations=None, **spec):
        targets = {} if all_namespaces else {"targetNamespaces": [self.namespace]}
        metadata = {"annotations": annotations or {}}
        self.create("operators.coreos.com/v1", "OperatorGroup", name, metadata, spec={**targets, **spec})

    def serve(self, *packages):
        return self.cluster.serve_catalog(write_catalog(self.folder / secrets.token_hex(4), packages))

    def add_catalog(self, *packages, name="catalog", **options):
        self.cluster.add_catalog_source(name, self.namespace, self.serve(*packages), **options)

    def list(self, kind, **selectors):
        return self.api.list(kind, self.namespace, **selectors)

    def subscription(self, name):
        return self.api.get("Subscription", name, self.namespace)

    def status(self, name):
        return self.subscription(name).get("status", {})

    def condition(self, name, kind="Pinned"):
        return next((each for each in self.status(name).get("conditions", []) if each["type"] == kind), {})

    def csv(self, name):
        return self.api.find("ClusterServiceVersion", name, self.namespace)

    def phases(self):
        """The phase of each operator's CSV, without guards and copies."""
        csvs = self.list("ClusterServiceVersion", labels="!olm.copiedFrom,!operators-installer/guard")
        return {csv["metadata"]["name"]: csv.get("status", {}).get("phase") for csv in csvs}

    def assert_running(self, *names):
        """These run now, and nothing else is left once OLM has removed what they replaced."""
        phases = self.phases()
        assert {name: phases.get(name) for name in names} == dict.fromkeys(names, "Succeeded"), phases
        wait_until(lambda: set(self.phases()) == set(names), f"only {names} to be left", timeout=30)

    def plans(self, approved):
        plans = self.list("InstallPlan")
        return [plan for plan in plans if plan["spec"]["approved"] is approved and "status" in plan]

    def approved_csvs(self):
        return {name for plan in self.plans(True) for name in plan["spec"]["clusterServiceVersionNames"]}

    def await_pending(self, *csvs):
        """The unapproved plan that holds all of these, once the Subscriptions point at them."""

        def find():
            offered = {each.get("status", {}).get("currentCSV") for each in self.list("Subscription")}
            holding = (
                p for p in self.plans(False) if set(csvs) <= set(p["spec"]["clusterServiceVersionNames"])
            )
            return offered >= set(csvs) and next(holding, None)

        return wait_until(find, f"a pending plan for {csvs}", timeout=90)

    def guard_range(self, name):
        guard = self.csv(f"{name}-pin-guard")
        if guard is None:
            return None
        properties = json.loads(guard["metadata"]["annotations"]["operatorframework.io/properties"])
        return properties["properties"][0]["value"]["versionRange"]

    def events(self, name):
        events = self.list("v1/Event", fields=f"involvedObject.kind=Subscription,involvedObject.name={name}")
        return [each for each in events if each["source"].get("component") == "operators-installer"]

    def event_reasons(self, name):
        return [each["reason"] for each in self.events(name)]

    def kubectl(self, *arguments):
        subprocess.run(
            ["kubectl", "--namespace", self.namespace, *arguments], env=self.cluster.env, check=True
        )

    def run_check(self):
        """Runs the CronJob's Job now, and returns its exit code."""
        (cron_job,), name = self.list("CronJob"), f"check-{secrets.token_hex(4)}"
        self.kubectl("create", "job", name, f"--from=cronjob/{cron_job['metadata']['name']}")
        pods = wait_until(lambda: [each for each in self.pods("check") if name in each.path.name], "its pod")
        return terminated(pods[0])["exitCode"]

    def follow_command_in(self, message):
        """Runs the kubectl command that a message offers."""
        command = re.search(r"`kubectl (.+?)`", message)[1]
        self.kubectl(*shlex.split(command))

    def kill(self, role):
        os.kill(wait_until(self.pods(role)[-1].pid, "the pod's process"), signal.SIGKILL)

    def pods(self, role, name=""):
        """Every pod that this role has had, oldest first, deleted ones too."""
        folders = self.cluster.pod_folders(self.namespace)
        return [
            each for each in folders if _works_for(each.pod()["metadata"], each.pod()["spec"], role, name)
        ]

    def log(self, role, name=""):
        """The newest pod's log."""
        pods = self.pods(role, name)
        return pods[-1].log.read_text() if pods and pods[-1].log.exists() else ""

    def await_log(self, role, text, name=""):
        wait_until(lambda: text in self.log(role, name), f"the {role} to log {text!r}", 120, interval=0.05)

    def await_job(self, role, name=""):
        """How this role's only Job ended: Complete, or the reason why it failed."""

        def ending():
            for job in self.list("Job"):
                for condition in job["status"].get("conditions", []):
                    is_wanted = _works_for(job["metadata"], job["spec"]["template"]["spec"], role, name)
                    if is_wanted and condition["type"] in ("Complete", "Failed"):
                        return "Complete" if condition["type"] == "Complete" else condition["reason"]

        return wait_until(ending, f"the {role} Job to end", timeout=200)

    def assert_gave_up(self, name, reason, *phrases, role="approver"):
        """One reason in the log, the termination message, the condition and an Event."""
        pod = self.pods(role, name)[-1]
        state = terminated(pod)
        assert state["exitCode"] == 3
        operators = served_operators(pod.pod()["spec"])
        lead = f"{reason}: {self.namespace}/{name}: " if len(operators) > 1 else f"{reason}: "
        (message,) = (line for line in state["message"].splitlines() if line.startswith(lead))
        last_lines = pod.log.read_text().splitlines()[-len(operators) :]
        assert any(f" {self.namespace}/{name}: {reason}: " in line for line in last_lines)
        condition = self.condition(name)
        assert (condition.get("status"), condition.get("reason")) == ("False", reason)
        assert reason in self.event_reasons(name)
        for phrase in phrases:
            assert phrase in message
            assert phrase in condition["message"]

    def describe(self):
        lines = [f"CSVs: {self.phases()}"]
        for each in self.list("Subscription"):
            status = {key: value for key, value in each.get("status", {}).items() if key != "catalogHealth"}
            lines.append(f"Subscription {each['metadata']['name']}: {json.dumps(status)}")
        for each in self.list("InstallPlan"):
            lines.append(f"{each['metadata']['name']}: {each['spec']} {each.get('status', {}).get('phase')}")
        for pod in self.cluster.pod_folders(self.namespace):
            if pod.log.exists() and "operators-installer" in str(pod.pod()["metadata"].get("labels")):
                lines.append(f"--- {pod.path.name}\n{pod.log.read_text()}")
        return "\n".join(lines)

    def remove(self):
        for each in self.running:
            each.stop()
        remove_namespace(self.api, self.namespace)


def _works_for(metadata, pod_spec, role, name):
    is_in_role = metadata.get("labels", {}).get("app.kubernetes.io/component") == role
    return is_in_role and (not name or name in served_operators(pod_spec))


def remove_namespace(api, namespace):
    """Also its CSVs' copies: OLM would take one for the next test's CSV of that name, and install none."""

    def copies():
        found = api.list("ClusterServiceVersion", labels=f"olm.copiedFrom={namespace}")
        return [csv["metadata"] for csv in found]

    has_copies = bool(copies())
    # Before the namespace gets to them: OLM keeps a core busy for a CSV that is not ready.
    for kind in "CatalogSource", "Subscription", "ClusterServiceVersion":
        api.request("DELETE", api.path(kind, namespace))
    if has_copies:
        wait_until(lambda: not api.list("ClusterServiceVersion", namespace), "the originals to go")
        for copy in copies():
            api.delete("ClusterServiceVersion", copy["name"], copy["namespace"])
    api.delete("Namespace", namespace)


def terminated(pod):
    """The container's final state, as Kubernetes shows it."""

    def state():
        return (
            pod.pod().get("status", {}).get("containerStatuses", [{}])[0].get("state", {}).get("terminated")
        )

    return wait_until(state, f"{pod.path.name} to end", timeout=200)
