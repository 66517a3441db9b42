"""A release in the model: it applies the Subscriptions, then runs the Jobs under the oracle's eye."""

import itertools
import math
from dataclasses import dataclass, field
from functools import partial

from tests.model import chart
from tests.model.kube.jobs import run_job
from tests.model.kube.patches import difference, merged
from tests.model.kube.pod import Killed
from tests.model.kube.store import CONFIG_MAPS, CRON_JOBS, EVENTS, JOBS, PLANS, SUBSCRIPTIONS, key_of
from tests.model.oracle import Oracle

ROLES = "approver", "verifier"
_SERIALS = itertools.count()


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
        return [
            each.name
            for each in self.writes
            if (each.verb, each.kind, each.subresource) == ("patch", PLANS, "")
        ]


class Release:
    def __init__(self, world, tool="helm4"):
        """`tool` is helm3, helm4 or argocd."""
        self._world, self._tool, self.name = world, tool, f"release-{next(_SERIALS)}"
        self._deployed, self._latest, self._run_lists = None, {}, []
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
        manifests = self._begin(operators, hooks)
        # Argo CD applies a wave's Subscriptions only when the Jobs of the waves before it have succeeded.
        waves = sorted({chart.wave_of(each) for each in operators}) if self._tool == "argocd" else [math.inf]
        jobs, sync = chart.jobs(self.name, operators, job_namespace, checked), Sync()
        if checked:
            self._apply_cron_job(operators)
        for wave in waves:
            due = {key: each for key, each in manifests.items() if chart.wave_of(each["metadata"]) <= wave}
            self._world.timeline.after(helm_lag, partial(self._apply_subscriptions, due, force, manifests))
            self._world.wait(0)
            for role, served, job in [each for each in jobs if each[2].wave <= wave or wave == waves[-1]]:
                jobs.remove((role, served, job))
                if role in roles and self._goes_on(sync, operators, hooks):
                    self._run(sync, role, served, job, kill)
            if not self._goes_on(sync, operators, hooks):
                return sync
        self._deployed = manifests
        if self._tool == "argocd" and hooks and roles == ROLES:
            for job in self._world.store.list(JOBS, job_namespace or operators[0]["namespace"]):
                self._world.store.delete(JOBS, *key_of(job))  # HookSucceeded
        return sync

    def overtake(self, seconds, *operators):
        """Applies new values while the Jobs of the next sync are at work, as after Ctrl-C. It runs no Job."""

        def apply():
            manifests = self._begin(operators, hooks=True)
            self._apply_subscriptions(manifests, False, manifests)

        self._world.timeline.after(seconds, apply)

    def run_earlier_jobs(self, operators, roles=ROLES):
        """New pods of the Jobs that these values once rendered, which nobody has deleted."""
        sync = Sync()
        for role, served, job in chart.jobs(self.name, operators):
            if role in roles:
                self._run(sync, role, served, job._replace(name=f"earlier-{job.name}"), kill=None)
        return sync

    def uninstall(self, operator, kill=None):
        """Runs the Job of `deleteCSVOnUninstall`. `kill(request)` may give a signal for its pod."""

        def on_write(request, send):
            response = send()
            if kill and (signal := kill(request)):
                raise signal
            return response

        return run_job(self._world, chart.uninstall_job(self.name, operator), on_write)

    def check(self, role="check", operators=None):
        """Runs the Job of the role `check`, `test` or `unmark`, by default with the last values."""
        sync = Sync()
        self._run(sync, role, *chart.drift_job(self.name, role, operators or self.oracle.values), kill=None)
        return sync

    def _begin(self, operators, hooks):
        """Writes the lists of runs, as every tool does first. Returns the Subscriptions to apply."""
        self._world.note(f"{self._tool} applies {[_outline(each) for each in operators]}")
        self.oracle.values_change(operators)
        for each in self._run_lists:
            self._world.store.delete(CONFIG_MAPS, *key_of(each))
        self._run_lists = [
            self._world.store.create(CONFIG_MAPS, each) for each in chart.run_lists(self.name, operators)
        ]
        ours = (
            chart.subscription(each, operators, hooks) for each in operators if not chart.is_foreign(each)
        )
        owner = {
            "meta.helm.sh/release-name": self.name,
            "meta.helm.sh/release-namespace": chart.RELEASE_NAMESPACE,
        }
        return {key_of(each): merged(each, {"metadata": {"annotations": owner}}) for each in ours}

    def _goes_on(self, sync, operators, hooks):
        """Helm does not wait for ordinary Jobs."""
        waits = hooks or self._tool == "argocd"
        return (sync.succeeded or not waits) and self.oracle.values == operators

    def _apply_cron_job(self, operators):
        store, key = self._world.store, (operators[0]["namespace"], chart.CRON_JOB)
        if store.find(CRON_JOBS, *key):
            store.delete(CRON_JOBS, *key)
        annotations = {"operators-installer/run": chart.run_of(operators)}
        metadata = {"namespace": key[0], "name": key[1], "annotations": annotations}
        store.create(CRON_JOBS, {"metadata": metadata, "spec": {}}, manager=self._manager)

    @property
    def _manager(self):
        return "argocd-controller" if self._tool == "argocd" else "helm"

    def _run(self, sync, role, served, job, kill):
        def on_write(request, send):
            objections = self.oracle.objections_to(request, role, served, job.run)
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
        self.oracle.job_ends(role, served, pods[-1], job.run)

    def _apply_subscriptions(self, manifests, force, rendered):
        """`manifests` are those of `rendered` that are due."""
        store = self._world.store
        previous = self._deployed or self._latest
        for key, manifest in manifests.items():
            if not store.find(SUBSCRIPTIONS, *key):
                store.create(SUBSCRIPTIONS, manifest, manager=self._manager)
            elif self._tool == "helm3" and not force:
                # It compares with the last good revision only, and so keeps what a failed one has changed.
                patch = difference(previous.get(key, manifest), manifest)
                store.patch(SUBSCRIPTIONS, *key, patch, manager=self._manager)
            else:
                removals = difference(self._latest.get(key, manifest), manifest)
                store.patch(SUBSCRIPTIONS, *key, merged(removals, manifest), manager=self._manager)
        for key in previous.keys() - rendered.keys():
            if store.find(SUBSCRIPTIONS, *key):
                store.delete(SUBSCRIPTIONS, *key)
        self._latest = {key: each for key, each in self._latest.items() if key in rendered} | manifests


def at_write(number, signal=Killed):
    """For `kill`. Writes are numbered from 1."""
    return lambda sync: len(sync.writes) == number and signal


def once_lifted(site, name, signal=Killed):
    """For `kill`: every pod that has given this operator's guard a lower bound."""
    return lambda _: ">" in site.guard_range(name) and signal


def _outline(operator):
    rules = [f"{name}={text}" for name, text in chart.rules(operator).items()]
    rules += [f"allow-upgrades-of={each}" for each in operator.get("allowUpgradesOf", [])]
    rules += [] if operator.get("selfRepair", True) else ["no-self-repair"]
    rules += [f"wave={each}" for each in operator.get("annotations", {}).values()]
    rules += [] if operator.get("installPlanApproverWaitLoopInsideJob") else ["no-loop"]
    return " ".join((operator["csv"], f"{operator['source']}/{operator['channel']}", *rules))
