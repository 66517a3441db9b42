"""Puts a Job together from its arguments."""

from __future__ import annotations

import math
import os
import sys
from collections import defaultdict
from functools import partial

from operators_installer import __version__
from operators_installer.job.arguments import Arguments, parse_arguments
from operators_installer.job.budget import Budget, Exit, InsideOnePod, OnePodEach, WhileItMoves
from operators_installer.job.check import Check, CheckedOperator, unmark
from operators_installer.job.clock import Clock
from operators_installer.job.observer import Observer
from operators_installer.job.output import Output
from operators_installer.job.own_job import OwnJob
from operators_installer.job.pins import BadArguments, PinEntry, WaitLimits
from operators_installer.job.run_list import RunList
from operators_installer.job.signals import Terminated, raise_on_termination
from operators_installer.job.summary import Result, conclude
from operators_installer.job.sync.loop import SyncLoop
from operators_installer.job.sync.namespace import NamespaceWork
from operators_installer.job.sync.task import AutomaticTask, PodContext, Task
from operators_installer.job.sync_detector import SyncDetector
from operators_installer.job.uninstall import Remover
from operators_installer.kube.api import Api
from operators_installer.kube.cluster import Cluster
from operators_installer.kube.resources import DEPLOYMENTS
from operators_installer.kube.service_account import find_service_account
from operators_installer.kube.stdlib_transport import StdlibTransport
from operators_installer.kube.transport import CannotConnect, Transport
from operators_installer.olm.resources import PLANS

# One call retries for no longer than this, so that the loop gets to say what is wrong.
_PATIENCE_SECONDS = 15
# Namespaces. Each watch takes 0.1 MB, nearly all of it for TLS.
_MOST_FULLY_WATCHED = 40
_RUNS_SECONDS = 3  # it comes before a report too, which must not hold the pod up


def main(argv: list[str]) -> int:
    clock = Clock()
    output = Output(clock)
    try:
        raise_on_termination()
        arguments = parse_arguments(argv)
        output.log(_banner(arguments))
        cluster = Cluster(_connect(arguments.transport))
        return run(arguments, cluster, clock, output, os.environ.get("JOB_NAME", ""))
    except BadArguments as error:
        message, code = f"The Job cannot run, as its arguments do not fit: {error}.", Exit.BAD_ARGUMENTS
    except CannotConnect as error:
        message, code = str(error), Exit.BAD_ARGUMENTS
    except Terminated:
        message, code = "Stopped by SIGTERM.", Exit.NOT_YET
    output.log(message)
    output.terminate(message)
    return code


def run(arguments: Arguments, cluster: Cluster, clock: Clock, output: Output, job_name: str = "") -> Exit:
    """Does all of a pod's work, and returns its exit code."""
    served = arguments.served
    job_api = cluster.api(arguments.job_namespace or served[0].namespace, lambda: _PATIENCE_SECONDS)
    labels = ", ".join(each.label for each in served)
    job = OwnJob(job_api, job_name, clock, lambda text: output.log(f"{labels}: {text}"))
    if arguments.command in ("uninstall", "remove"):
        return _remove(arguments, cluster, job, clock, output)

    if arguments.command in ("check", "unmark"):
        operators = _operators(arguments, cluster, clock, output)
        if arguments.command == "unmark":
            return unmark(operators, output)
        syncs = SyncDetector(job_api, clock, arguments.sync_job, arguments.cron_job)
        return Check(operators, arguments.run, syncs, bool(arguments.cron_job), clock).run(output)

    is_verifier = arguments.command == "verify"
    pod = PodContext(is_verifier, clock, output, [], arguments.mark_synced, arguments.release, arguments.run)
    tasks = _tasks(pod, served, job)
    apis = [cluster.api(namespace, partial(_patience, each, clock)) for namespace, each in tasks.items()]
    observers = _observers(arguments, cluster, apis, clock)
    return SyncLoop(pod, [NamespaceWork(pod, observers[name], each) for name, each in tasks.items()]).run()


def _remove(arguments: Arguments, cluster: Cluster, job: OwnJob, clock: Clock, output: Output) -> Exit:
    is_uninstall = arguments.command == "uninstall"
    results: list[Result] = []
    for namespace in sorted({each.namespace for each in arguments.pins}):
        api = cluster.api(namespace, lambda: _PATIENCE_SECONDS)
        observer = Observer(
            cluster, api, clock, None if is_uninstall else _runs(arguments, cluster, api, clock)
        )
        pins = [each.pin for each in arguments.pins if each.namespace == namespace]
        results += Remover(observer, job, arguments.release, clock, output).run(pins, is_uninstall)
    return conclude(results, output)


def _runs(arguments: Arguments, cluster: Cluster, api: Api, clock: Clock) -> RunList:
    """The list that counts in the namespace of `api`."""
    home = arguments.runs_namespace
    api = cluster.api(home, lambda: _RUNS_SECONDS) if home else api.within(_RUNS_SECONDS)
    return RunList(api, arguments.runs, arguments.run, clock, is_shared=bool(home))


def _observers(arguments: Arguments, cluster: Cluster, apis: list[Api], clock: Clock) -> dict[str, Observer]:
    """One for each of `apis`, by namespace."""
    shared = _runs(arguments, cluster, apis[0], clock) if arguments.runs_namespace else None
    is_crowded = arguments.command in ("approve", "verify") and len(apis) > _MOST_FULLY_WATCHED
    polled = (PLANS, DEPLOYMENTS) if is_crowded else ()
    observers = {}
    for api in apis:
        pins = [each.pin for each in arguments.pins if each.namespace == api.namespace]
        runs = shared or _runs(arguments, cluster, api, clock)
        observers[api.namespace] = Observer(cluster, api, clock, runs, pins, arguments.run, polled)
    return observers


def _operators(arguments: Arguments, cluster: Cluster, clock: Clock, output: Output) -> list[CheckedOperator]:
    served = arguments.served
    apis = [cluster.api(name, lambda: _PATIENCE_SECONDS) for name in {each.namespace for each in served}]
    observers = _observers(arguments, cluster, apis, clock)
    return [CheckedOperator(observers[each.namespace], each.pin, clock, output) for each in served]


def _tasks(pod: PodContext, served: list[PinEntry], job: OwnJob) -> dict[str, list[Task]]:
    """One for each operator that the Job serves, by namespace."""
    limits = [each.limits for each in served if each.pin.manual]
    restarts_for_others = any(not each.wait_loop for each in limits)
    job_ends = _job_ends(limits, job, pod.clock) if len(limits) < len(served) else math.inf
    tasks: dict[str, list[Task]] = defaultdict(list)
    for each in served:
        if each.pin.manual:
            task = Task(pod, each, partial(_budget, each.limits, job, pod.clock, restarts_for_others))
        else:
            task = AutomaticTask(pod, each, lambda: WhileItMoves(pod.clock.now(), job_ends))
        tasks[each.namespace].append(task)
    return tasks


def _job_ends(limits: list[WaitLimits], job: OwnJob, clock: Clock) -> float:
    """When the last deadline of the pinned operators ends the Job."""
    seconds = max((each.deadline or math.inf for each in limits), default=math.inf)
    # With the loop off this may be a later pod, and the Job may be read.
    state = job.state() if seconds < math.inf and not all(each.wait_loop for each in limits) else None
    return min(clock.now() + seconds, state.deadline if state else math.inf)


def _banner(arguments: Arguments) -> str:
    operators = ", ".join(
        f"{each.label} at {each.pin.csv}" if each.pin.csv else each.label for each in arguments.served
    )
    runtime = f"Python {sys.version_info.major}.{sys.version_info.minor}, {arguments.transport} transport"
    return f"operators-installer {__version__}: {arguments.command} {operators} ({runtime})"


def _connect(kind: str) -> Transport:
    account = find_service_account()
    if kind == "stdlib":
        return StdlibTransport(account)
    try:
        from operators_installer.kube.client_transport import ClientTransport
    except ImportError as error:
        raise CannotConnect(
            f"This image lacks the kubernetes client ({error}): set codeFromImage to false."
        ) from error
    return ClientTransport.in_cluster(account)


def _budget(limits: WaitLimits, job: OwnJob, clock: Clock, restarts_for_others: bool) -> Budget:
    if not limits.wait_loop:
        read_job = partial(job.state, limits.retries, limits.deadline)
        return OnePodEach(clock.now(), limits.attempt_seconds, limits.step_seconds, limits.deadline, read_job)
    state = job.state() if restarts_for_others and limits.deadline != 0 else None
    # Alone it would have had two pods at most, so it does not hold up the further ones that others need.
    if state and state.failed_pods > 1:
        return InsideOnePod(clock.now(), 1, None)
    return InsideOnePod(clock.now(), limits.retries, limits.deadline)


def _patience(tasks: list[Task], clock: Clock) -> float:
    """Seconds to retry a request for. Never 0, so that the last report survives a dropped connection."""
    left = (task.budget.seconds_left(clock.now()) for task in tasks if not task.gave_up)
    return max(1, min(_PATIENCE_SECONDS, min(left, default=0)))
