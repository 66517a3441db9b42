"""What a Job costs: time to start and to stop, requests, and memory."""

import time
from contextlib import closing

from tests.bench.stage import fresh_site, job_requests, peak_megabytes
from tests.cluster import wait_until
from tests.support.job_process import IDLE_JOBS, JobProcess
from tests.support.proxy import Exchange, Proxy
from tests.support.release import NO_HOOKS, Release
from tests.support.site import LOOP_OFF, deadline, linear


def start_and_stop():
    with fresh_site() as site, closing(Proxy(site.cluster)) as proxy:
        Release(site).apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
        figures = {}
        for transport, label in ("stdlib", "default image"), ("client", "our image"):
            job, start = JobProcess(site, "approver", transport=transport), time.time()
            job.start().await_log("Attempt").stop()
            first = next(each["at"] for each in job_requests(site) if each["at"] > start)
            figures[f"Process start to first request, {label} (s)"] = first - start

        job = JobProcess(site, "approver", proxy=proxy).start().await_log("CatalogUnavailable")
        proxy.fault = Exchange.stall
        time.sleep(5)
        start = time.time()
        job.process.terminate()
        assert job.finish() == 1
        return {**figures, "SIGTERM to exit, with a silent API server (s)": time.time() - start}


def requests():
    figures = {}
    for label, delivery, keys, values in (
        ("default values", "inline", {**LOOP_OFF, **deadline(None)}, {}),
        ("loop on, bundle image", "image", {}, {}),
        ("loop on, hooks off", "inline", {}, NO_HOOKS),
    ):
        with fresh_site() as site:
            site.add_group()
            site.add_catalog(linear("demo", delivery=delivery))
            Release(site).apply(site.operator("demo", "1.0.0", **keys), **values)
            assert (site.await_job("approver"), site.await_job("verifier")) == ("Complete", "Complete")
            figures[f"Requests for one install, both Jobs, {label}"] = len(job_requests(site))
    return figures


def idle():
    with fresh_site() as site:
        site.add_group()
        site.add_catalog(linear("demo"))
        Release(site).apply(site.operator("demo", "9.9.9", **deadline(0)), **NO_HOOKS)
        start = time.time() + 30
        time.sleep(30 + 120)
        waiting = [each for each in job_requests(site) if start <= each["at"] < start + 120]
        return {"Requests in an idle minute, both Jobs": len(waiting) / 2}


def memory():
    with fresh_site() as site:
        site.add_group()
        site.add_catalog(linear("demo"))
        release = Release(site)
        release.apply(site.operator("demo", "1.0.0"), **IDLE_JOBS)
        plain = max(_peak_megabytes(JobProcess(site, role)) for role in ("approver", "verifier"))
        client = _peak_megabytes(JobProcess(site, "verifier", transport="client"))
        site.await_pending("demo.v1.1.0")

        site.add_catalog(linear("demo"), *(linear(f"package{index}", 3) for index in range(499)))
        # A package that is not there makes the Job read the whole catalog, for the nearest names.
        absent = site.operator("absent", "1.0.0", **deadline(10))
        release.apply(site.operator("demo", "1.1.0", **deadline(10)), absent, **IDLE_JOBS)
        wait_until(lambda: site.condition("absent", "ResolutionFailed"), "OLM to miss the package")
        # OLM would remove copies that have no original, and all plans but five.
        with site.cluster.paused("olm", "catalog"):
            _crowd(site)
            approver = JobProcess(site, "approver")
            crowded = _peak_megabytes(approver, expected_code=3)
            assert "Nearest: " in approver.log
    return {
        "Peak memory, default image (MB)": plain,
        "Peak memory, default image, crowded (MB)": crowded,
        "Peak memory, our image (MB)": client,
    }


def _crowd(site):
    for index in range(300):
        spec = {"displayName": "copy", "description": "x" * 200_000, "install": {"strategy": "deployment"}}
        labels = {"labels": {"olm.copiedFrom": "elsewhere"}}
        site.create(
            "operators.coreos.com/v1alpha1", "ClusterServiceVersion", f"copy{index}", labels, spec=spec
        )
    resource = dict.fromkeys(("group", "version", "kind", "name", "sourceName", "sourceNamespace"), "x")
    steps = [
        {"resolving": "old", "status": "Created", "resource": {**resource, "manifest": "x" * 100_000}}
    ] * 10
    for index in range(5):
        spec = {"approval": "Manual", "approved": True, "clusterServiceVersionNames": []}
        site.create("operators.coreos.com/v1alpha1", "InstallPlan", f"large{index}", spec=spec)
        status = {"status": {"phase": "Complete", "catalogSources": [], "plan": steps}}
        site.api.patch("InstallPlan", f"large{index}", site.namespace, status, subresource="status")


def _peak_megabytes(job, expected_code=0):
    peak = peak_megabytes(job.start().process)
    assert job.finish() == expected_code, job.log
    return peak
