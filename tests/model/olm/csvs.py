"""The controller that takes a CSV through its phases. Its operator starts as its image's name says."""

import math

from tests.cluster.node.images import start_delay
from tests.model.kube.store import CONDITIONS, CSVS, SUBSCRIPTIONS, is_deleting, key_of, name_of, status_of
from tests.model.kube.timeline import WorkQueue
from tests.model.olm.deployments import Deployments

FINALIZER = "operators.coreos.com/csv-cleanup"
HISTORY = 20
INSTALL_TIMEOUT = 300
WAITING = "installing: waiting for deployment to become ready"


def seconds_to_start(csv):
    deployments = csv["spec"]["install"]["spec"]["deployments"]
    return max((start_delay(each["spec"]["template"]) + 0.5 for each in deployments), default=0)


class CsvController:
    def __init__(self, timeline, store, random, incomplete):
        self._timeline, self._store, self._random, self._incomplete = timeline, store, random, incomplete
        self._queue = WorkQueue(timeline, self._sync, workers=2)
        self._ready_at, self._timeout_at = {}, {}
        self.deployments, self.is_paused = Deployments(store), False
        store.watch(CSVS, self._sync_relatives)
        store.watch(SUBSCRIPTIONS, self._sync_installed)
        store.watch(CONDITIONS, lambda each: [*map(self._sync_relatives, store.list(CSVS, key_of(each)[0]))])

    def crash(self, csv):
        """From now on its pods never get ready."""
        self._ready_at[csv["metadata"]["uid"]] = math.inf
        self._enter(csv, "Failed", "ComponentUnhealthy", WAITING)

    def will_run(self, csv):
        starts = self._ready_at.get(csv["metadata"]["uid"], seconds_to_start(csv)) < math.inf
        return starts and csv["metadata"]["uid"] not in self._incomplete

    def successor(self, csv):
        csvs = self._store.list(CSVS, key_of(csv)[0])
        return next((each for each in csvs if each["spec"].get("replaces") == name_of(csv)), None)

    def _predecessor(self, csv):
        return self._store.find(CSVS, key_of(csv)[0], csv["spec"].get("replaces"))

    def _sync_relatives(self, csv):
        for each in filter(None, (csv, self._predecessor(csv), self.successor(csv))):
            self._queue.add(*key_of(each))

    def _sync_installed(self, subscription):
        csv = self._store.find(CSVS, key_of(subscription)[0], status_of(subscription).get("installedCSV"))
        if csv and status_of(csv).get("phase") == "Succeeded" and self.deployments.are_outdated(csv):
            self._queue.add(*key_of(csv))

    def _sync(self, namespace, name):
        yield self._random.uniform(0.02, 0.2)
        while self.is_paused:
            yield 1
        csv = self._store.find(CSVS, namespace, name)
        if not csv:
            return
        if is_deleting(csv):
            yield self._random.uniform(0.1, 1)
            self._store.patch(CSVS, namespace, name, {"metadata": {"finalizers": None}})
        elif "finalizers" not in csv["metadata"]:
            self._store.patch(CSVS, namespace, name, {"metadata": {"finalizers": [FINALIZER]}})
        elif status_of(csv).get("phase") == "Deleting":
            self._store.delete(CSVS, namespace, name)
        elif transition := self._transition(csv):
            self._enter(csv, *transition)

    def _transition(self, csv):
        previous, successor = self._predecessor(csv), self.successor(csv)
        match status_of(csv).get("phase"):
            case None:
                return "Pending", "RequirementsUnknown", "requirements not yet checked"
            case "Pending" if previous and self._holds_back(previous):
                return "Pending", "OperatorConditionNotUpgradeable", "operator is not upgradeable"
            case "Pending" if csv["metadata"]["uid"] in self._incomplete:
                return "Pending", "RequirementsNotMet", "one or more requirements couldn't be found"
            case "Pending" if not previous or status_of(previous).get("phase") == "Replacing":
                return "InstallReady", "AllRequirementsMet", "all requirements found, attempting install"
            case "InstallReady":
                self._deploy(csv)
                return "Installing", "InstallSucceeded", "waiting for install components to report healthy"
            case "Installing" if self.deployments.are_outdated(csv) and not successor:
                return "InstallReady", "InstallWaiting", "installing: deployment changed"
            case "Installing" | "Failed" if self._timeline.now >= self._ready_at[csv["metadata"]["uid"]]:
                self.deployments.roll_out(csv)
                return "Succeeded", "InstallSucceeded", "install strategy completed with no errors"
            case "Installing" if self._timeline.now >= self._timeout_at[csv["metadata"]["uid"]]:
                return "Failed", "InstallCheckFailed", "install timeout"
            case "Installing":
                return "Installing", "InstallWaiting", WAITING
            case "Failed":
                return "Pending", "NeedsReinstall", WAITING
            case "Succeeded" if successor:
                return "Replacing", "BeingReplaced", f"being replaced by csv: {name_of(successor)}"
            case "Succeeded" if self.deployments.are_outdated(csv):
                return "InstallReady", "ComponentUnhealthy", "installing: deployment changed"
            # Nothing else leads out of Replacing, also when the successor has been deleted.
            case "Replacing" if (
                not previous and successor and status_of(successor).get("phase") == "Succeeded"
            ):
                return "Deleting", "Replaced", "has been replaced by a newer ClusterServiceVersion"
        return None

    def _holds_back(self, csv):
        stated = self._store.find(CONDITIONS, *key_of(csv))
        return stated and any(each["status"] == "False" for each in stated["spec"]["conditions"])

    def _deploy(self, csv):
        uid, now, delay = csv["metadata"]["uid"], self._timeline.now, seconds_to_start(csv)
        self.deployments.apply(csv)
        self._ready_at[uid] = max(self._ready_at.get(uid, now + delay), now + 0.5)
        self._timeout_at[uid] = now + INSTALL_TIMEOUT
        self._queue.add_after(min(max(self._ready_at[uid] - now, 0), INSTALL_TIMEOUT), *key_of(csv))

    def _enter(self, csv, phase, reason, message):
        status, now = status_of(csv), self._timeline.stamp()
        if (status.get("phase"), status.get("reason")) == (phase, reason):
            return
        since = status["lastTransitionTime"] if status.get("phase") == phase else now
        entry = {"phase": phase, "reason": reason, "message": message}
        entry |= {"lastUpdateTime": now, "lastTransitionTime": since}
        history = [*status.get("conditions", []), entry][-HISTORY:]
        self._store.set_status(CSVS, csv, {**entry, "conditions": history})
