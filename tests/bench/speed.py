"""How much the Jobs add to what OLM needs unattended."""

import time
from typing import NamedTuple

from tests.bench.stage import Timeline, fresh_site, job_requests, pod_memory
from tests.bench.trace import olm_requests, save_trace
from tests.cluster import Bundle, Package
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.release import Release
from tests.support.site import HOPS, deadline, linear

AUTOMATIC = {"installPlanApproval": "Automatic"}
TWO_HOPS = [Bundle("1.0.0", channels=["stable", "first"]), "1.1.0", "1.2.0"]


class Result(NamedTuple):
    named: float  # seconds until all operators run, and their Subscriptions say so
    returned: float  # and until Helm returns
    olm_requests: int  # until the first of those
    peaks: dict[str, float]


def ten_operators():
    return _compare("Ten operators", _install(10, AUTOMATIC), _install(10, {}))


def ten_with_job_namespace():
    return _compare("Ten with jobNamespace", _install(10, AUTOMATIC), _install(10, {}, job_namespace=True))


def hundred_with_job_namespace():
    label = "A hundred with jobNamespace"
    unattended, pinned = _install(100, AUTOMATIC), _install(100, deadline(1200), job_namespace=True)
    return {
        **_compare(label, unattended, pinned),
        f"{label}, pods": len(pinned.peaks),
        **{f"{label}, peak memory of {pod} (MB)": peak for pod, peak in sorted(pinned.peaks.items())},
    }


def ten_held():
    """Ten operators in one namespace go from 1.0.0 to 1.2.0, by one `helm upgrade` of each Subscription.

    Both sides start at rest, with no plan pending. The held ones get a new pin. The unattended ones are
    Automatic, and change from a channel that ends at 1.0.0 to one that ends at 1.2.0. Switching held ones to
    Automatic would not do: their guards would stay, and without guards a Manual plan would be pending.
    """
    held = {"holdAtPin": True, **HOPS, **deadline(300)}
    unattended = _upgrade_ten({**AUTOMATIC, "channel": "first"}, AUTOMATIC)
    return _compare("Ten held, two hops", unattended, _upgrade_ten(held, held))


def _compare(label, unattended, pinned):
    return {
        f"{label}, unattended (s)": unattended.named,
        f"{label}, unattended, OLM's requests": unattended.olm_requests,
        f"{label}, pinned, until all run and are named (s)": pinned.named,
        f"{label}, pinned, OLM's requests": pinned.olm_requests,
        f"{label}, pinned, until Helm returns (s)": pinned.returned,
        f"{label}, pinned / unattended": max(pinned.named, pinned.returned) / unattended.named,
    }


def _install(count, keys, job_namespace=False):
    """Each operator in a namespace of its own."""
    names = [f"operator{index}" for index in range(count)]
    with fresh_site() as site:
        site.cluster.add_catalog_source("catalog", "olm", site.serve(*(linear(name, 1) for name in names)))
        operators = [
            site.operator(name, "1.0.0", namespace=name, sourceNamespace="olm", **keys) for name in names
        ]
        groups = [{"name": name, "createNamespace": True, "targetOwnNamespace": True} for name in names]
        values = {"operatorGroups": groups, "jobNamespace": site.namespace if job_namespace else None}
        return _timed(site, operators, **values)


def _upgrade_ten(before, after):
    names = [f"operator{index}" for index in range(10)]
    with fresh_site() as site:
        site.add_group()
        site.add_catalog(*(Package(name, TWO_HOPS) for name in names))
        _timed(site, [site.operator(name, "1.0.0", **before) for name in names])
        _await_rest(site)
        return _timed(site, [site.operator(name, "1.2.0", **after) for name in names])


def _timed(site, operators, **values):
    timeline, start = Timeline(site.api), time.time()
    with pod_memory(site) as peaks:
        Release(site).start(*operators, flags=["--timeout", "20m"], **values).finish(timeout=1300)
        returned = time.time()
    named = timeline.await_named(*(each["csv"] for each in operators))
    save_trace(site, start)
    return Result(named - start, returned - start, olm_requests(site, start, named), peaks)


def _await_rest(site):
    """OLM goes on writing for a while after an install, and that would count against what follows.

    With ten Subscriptions it may never stop: two of its loops undo each other's writes to their statuses.
    """
    for _ in range(3):
        before = site.list("Subscription")
        time.sleep(8)
        if site.list("Subscription") == before:
            return


def hops():
    with fresh_site() as site:
        site.add_group()
        site.add_catalog(linear("demo"))
        timeline = Timeline(site.api)
        Release(site).apply(site.operator("demo", "1.0.0", **AUTOMATIC))
        running = timeline.await_running("demo.v1.3.0")
        # The approver starts with the first hop planned, and ends by approving the third.
        unattended = timeline.planned["demo.v1.3.0"] - timeline.planned["demo.v1.1.0"]
        unattended_running = running - timeline.planned["demo.v1.1.0"]

    with fresh_site() as site:
        site.add_group()
        site.add_catalog(linear("demo"))
        release, timeline = Release(site), Timeline(site.api)
        release.apply(site.operator("demo", "1.0.0"))
        site.await_pending("demo.v1.1.0")
        release.apply(site.operator("demo", "1.3.0", **HOPS), **IDLE_JOBS)
        job, start = JobProcess(site, "approver"), time.time()
        assert job.run() == 0
        inside = time.time() - start
        running = timeline.await_running("demo.v1.3.0") - start

        requests = job_requests(site, job.account)
        approvals = [
            r["at"] for r in requests if (r["verb"], r["objectRef"]["resource"]) == ("patch", "installplans")
        ]
        steps = ("demo.v1.1.0", "demo.v1.2.0"), ("demo.v1.2.0", "demo.v1.3.0")
        approvable = [max(timeline.succeeded[old], timeline.planned[new]) for old, new in steps]
        delays = [sent - ready for ready, sent in zip(approvable, approvals[-2:], strict=True)]
    return {
        "Three hops, unattended, first plan to third (s)": unattended,
        "Three hops, inside the approver (s)": inside,
        "Three hops, inside the approver / unattended": inside / unattended,
        "Three hops, unattended, until the last runs (s)": unattended_running,
        "Three hops, pinned, until the last runs (s)": running,
        "Plan approvable to approval received, slower of two (ms)": max(delays) * 1000,
    }
