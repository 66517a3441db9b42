"""A fresh cluster for a measurement, and clocks on what happens in it."""

import os
import re
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, suppress
from datetime import datetime
from io import StringIO
from pathlib import Path

from tests.cluster import ApiError, Cluster, wait_until
from tests.cluster.pod_folder import PodFolder
from tests.support.paths import ROOT
from tests.support.site import Site


@contextmanager
def fresh_site():
    """OLM's request rate is limited for the whole cluster, so an earlier run's leftovers would count."""
    cluster = Cluster(ROOT / f".cluster-bench-{os.getpid()}")
    os.environ["CLUSTER_AUDIT_ALL"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        site = None
        try:
            with redirect_stderr(StringIO()):
                cluster.ensure_up()
            site = Site(cluster, Path(folder))
            yield site
        finally:
            for each in site.running if site else ():
                each.stop()
            cluster.down()


class Timeline:
    """When each CSV was first seen to succeed and to be named on a Subscription, and each plan's status."""

    def __init__(self, api):
        self.succeeded, self.named, self.planned = {}, {}, {}
        for kind in "ClusterServiceVersion", "InstallPlan", "Subscription":
            threading.Thread(target=self._follow, args=(api, kind), daemon=True).start()

    def _follow(self, api, kind):
        with suppress(ApiError, ValueError):  # the cluster goes away under it
            for _, item in api.watch(kind, seconds=2000):
                status = item.get("status", {})
                if kind == "Subscription":
                    self.named.setdefault(status.get("installedCSV"), time.time())
                elif kind == "InstallPlan" and status.get("phase"):
                    self.planned.setdefault(item["spec"]["clusterServiceVersionNames"][0], time.time())
                elif status.get("phase") == "Succeeded":
                    self.succeeded.setdefault(item["metadata"]["name"], time.time())

    def await_running(self, *names):
        wait_until(lambda: set(names) <= set(self.succeeded), "the operators to run", timeout=900)
        return max(self.succeeded[name] for name in names)

    def await_named(self, *names):
        """When they all ran, and their Subscriptions said so, which is what success requires."""
        wait_until(lambda: set(names) <= set(self.named), "OLM to name the operators", timeout=900)
        return max(self.await_running(*names), *(self.named[name] for name in names))


def _peak_megabytes_so_far(pid):
    """0 once it has ended. From /proc, because wait4's figure includes the parent's memory."""
    with suppress(OSError, TypeError):
        return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
    return 0


def peak_megabytes(process):
    """Waits for the process to end."""
    peak = 0
    while process.poll() is None:
        peak = max(peak, _peak_megabytes_so_far(process.pid))
        time.sleep(0.002)
    return peak


@contextmanager
def pod_memory(site):
    """Gives the peak megabytes of each Job pod in the site's namespace, by name, as far as seen."""
    peaks, done = defaultdict(float), threading.Event()

    def sample():
        while not done.wait(0.02):
            for folder in (site.cluster.state.pods / site.namespace).glob("*"):
                peaks[folder.name] = max(peaks[folder.name], _peak_megabytes_so_far(PodFolder(folder).pid()))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peaks
    finally:
        done.set()
        sampler.join()


def requests_of(site, user_agent):
    """A program's requests in the API server's audit log, oldest first, each with its arrival as `at`."""
    requests = {}
    for entry in site.cluster.audit_entries():
        if entry.get("userAgent", "").startswith(f"{user_agent}/"):
            arrival = datetime.fromisoformat(entry["requestReceivedTimestamp"].replace("Z", "+00:00"))
            requests[entry["auditID"]] = {**entry, "at": arrival.timestamp()}
    return sorted(requests.values(), key=lambda entry: entry["at"])


def job_requests(site, role=""):
    return [
        each
        for each in requests_of(site, "operators-installer")
        if site.namespace in each["user"]["username"] and role in each["user"]["username"]
    ]
