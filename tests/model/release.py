"""A Helm release in the model: it applies the Subscriptions, then runs the Jobs under the oracle's eye."""

from dataclasses import dataclass, field

from tests.model import chart
from tests.model.kube.jobs import run_job
from tests.model.kube.patches import difference, merged
from tests.model.kube.pod import Killed
from tests.model.kube.store import CRON_JOBS, EVENTS, PLANS, SUBSCRIPTIONS, key_of
from tests.model.oracle import Oracle

ROLES = "approver", "verifier"


@dataclass
class Sync:
    """What became of one install or upgrade."""

    succeeded: bool = True
    approvers: list = field(default_factory=list)  # pods, oldest first
    verifiers: list = field(default_factory=list)
    writes: list = field(default_factory=list)  # those that landed, without Events
    kills: int = 0

    @property
    def pods(self):
        return self.approvers + self.verifiers

    @property
    def log(self):
        return "\n".join(line for pod in self.pods for line in pod.log)

    def deleted(self, kind):
        return [each.name for each in self.writes if (each.verb, each.kind) == ("delete", kind)]

    def approvals(self):
        return [each.name for each in self.writes if (each.verb, each.kind) == ("patch", PLANS)]


class Release:
    def __init__(self, world, helm=4):
        self._world, self._helm = world, helm
        self._deployed, self._latest = None, {}
        self.oracle = Oracle(world)

    def apply(self, *operators, **options):
        sync = self.sync(*operators, **options)
        assert sync.succeeded, sync.pods[-1].termination_message
        return sync

    def apply_and_fail(self, *operators, **options):
        sync = self.sync(*operators, **options)
        assert not sync.succeeded
        return sync

    def sync(
        self,
        *operators,
        hooks=True,
        job_namespace="",
        force=False,
        helm_lag=0,
        roles=ROLES,
        kill=None,
        checked=False,
    ):
        """As a write lands, `kill(sync)` may give a signal for the pod. `helm_lag` starts Jobs first."""
        self._world.note(f"Helm {self._helm} applies {[_outline(each) for each in operators]}")
        rendered = (
            chart.subscription(each, operators, hooks) for each in operators if not chart.is_foreign(each)
        )
        manifests = {key_of(each): each for each in rendered}
        self._world.timeline.after(helm_lag, lambda: self._apply_subscriptions(manifests, force))
        self._world.wait(0)
        self.oracle.values = operators
        if checked:
            self._apply_cron_job(operators)
        sync = Sync()
        for role, served, job in chart.jobs(operators, job_namespace, checked):
            if role in roles and (sync.succeeded or not hooks):
                self._run(sync, role, served, job, kill)
        if sync.succeeded or not hooks:
            self._deployed = manifests
        return sync

    def check(self, role="check", operators=None):
        """Runs the Job of the role `check`, `test` or `unmark`, by default with the last values."""
        sync = Sync()
        self._run(sync, role, *chart.drift_job(role, operators or self.oracle.values), kill=None)
        return sync

    def _apply_cron_job(self, operators):
        store, key = self._world.store, (operators[0]["namespace"], chart.CRON_JOB)
        if store.find(CRON_JOBS, *key):
            store.delete(CRON_JOBS, *key)
        annotations = {"operators-installer/run": chart.run_of(operators)}
        metadata = {"namespace": key[0], "name": key[1], "annotations": annotations}
        store.create(CRON_JOBS, {"metadata": metadata, "spec": {}}, manager="helm")

    def _run(self, sync, role, served, job, kill):
        def on_write(request, send):
            objections = self.oracle.objections_to(request, role, served)
            response = send()
            if response.status < 300 and request.kind != EVENTS:
                self.oracle.record(objections)
                sync.writes.append(request)
                if kill and (signal := kill(sync)):
                    sync.kills += 1
                    raise signal
            return response

        self.oracle.job_starts()
        pods = run_job(self._world, job, on_write)
        (sync.approvers if role == "approver" else sync.verifiers).extend(pods)
        sync.succeeded &= pods[-1].exit_code == 0
        self.oracle.job_ends(role, served, pods[-1])

    def _apply_subscriptions(self, manifests, force):
        store = self._world.store
        previous = self._deployed or self._latest
        for key, manifest in manifests.items():
            if not store.find(SUBSCRIPTIONS, *key):
                store.create(SUBSCRIPTIONS, manifest, manager="helm")
            elif self._helm == 3 and not force:
                # It compares with the last good revision only, and so keeps what a failed one has changed.
                patch = difference(previous.get(key, manifest), manifest)
                store.patch(SUBSCRIPTIONS, *key, patch, manager="helm")
            else:
                removals = difference(self._latest.get(key, manifest), manifest)
                store.patch(SUBSCRIPTIONS, *key, merged(removals, manifest), manager="helm")
        for key in previous.keys() - manifests.keys():
            if store.find(SUBSCRIPTIONS, *key):
                store.delete(SUBSCRIPTIONS, *key)
        self._latest = manifests


def at_write(number, signal=Killed):
    """For `kill`. Writes are numbered from 1."""
    return lambda sync: len(sync.writes) == number and signal


def once_lifted(site, name, signal=Killed):
    """For `kill`: every pod that has given this operator's guard a lower bound."""
    return lambda _: ">" in site.guard_range(name) and signal


def _outline(operator):
    rules = [name for value, name in chart.SWITCHES.items() if operator.get(value)]
    rules += [f"allow-upgrades-of={each}" for each in operator.get("allowUpgradesOf", [])]
    rules += [] if operator.get("selfRepair", True) else ["no-self-repair"]
    rules += [f"wave={each}" for each in operator.get("annotations", {}).values()]
    rules += [] if operator.get("installPlanApproverWaitLoopInsideJob") else ["no-loop"]
    return " ".join((operator["csv"], f"{operator['source']}/{operator['channel']}", *rules))
