"""The Job controller, with the chart's failure policy."""

import math

from tests.model.kube.pod import Pod
from tests.model.kube.store import JOBS

FAIL_AT_ONCE = 2, 3
START_SECONDS = 1


def run_job(world, job, on_write, **metadata):
    """Returns its pods. The Job is complete if the last one exited with 0."""
    store, timeline = world.store, world.timeline
    if store.find(JOBS, job.namespace, job.name):
        store.delete(JOBS, job.namespace, job.name)
    spec = {"backoffLimit": job.backoff_limit, "activeDeadlineSeconds": job.deadline or None}
    metadata |= {"namespace": job.namespace, "name": job.name}
    stored = store.create(JOBS, {"metadata": metadata, "spec": spec})
    started, end = timeline.stamp(), timeline.now + (job.deadline or math.inf)
    pods = []
    for failed in range(job.backoff_limit + 1):
        store.set_status(JOBS, stored, {"startTime": started, "failed": failed})
        timeline.advance(START_SECONDS + (min(5 * 2**failed, 600) if failed else 0))
        if timeline.now >= end:
            break
        world.note(f"Job {job.name} starts pod {failed + 1}")
        pods.append(Pod(world, on_write, end))
        pods[-1].run(job.arguments, job.name)
        if pods[-1].exit_code in (0, *FAIL_AT_ONCE):
            break
    ending = "Failed" if pods[-1].exit_code else "Complete"
    store.set_status(JOBS, stored, {"conditions": [{"type": ending, "status": "True"}]})
    return pods
