"""Tells a check whether a sync is under way, since that looks like drift."""

from __future__ import annotations

from operators_installer.decision.pacing import SYNC_GRACE
from operators_installer.job.clock import Clock
from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import CRON_JOBS, JOBS, Json, Resource
from operators_installer.olm import names


class SyncDetector:
    def __init__(self, api: Api, clock: Clock, jobs: list[str], cron_job: str) -> None:
        """`jobs` begins with the approver and the verifier. `cron_job` is the check's own, if it has one."""
        self._api, self._clock, self._jobs, self._cron_job = api, clock, jobs, cron_job

    def at_work(self, run: str) -> str:
        """What shows that a sync is working on these operators now, or nothing."""
        for name in self._jobs:
            job = self._find(JOBS, name)
            if job and not _ending(job):
                return f"Job {name} has not finished"
        cron_job = self._find(CRON_JOBS, self._cron_job)
        if fields.strings(cron_job, "metadata", "annotations").get(names.RUN, run) != run:
            return "the values have changed since this check began"
        return ""

    def has_just_begun(self) -> bool:
        """True if the values are new. Hooks and waves run one at a time, so minutes can pass between Jobs."""
        return self._clock.seconds_since(_applied(self._find(CRON_JOBS, self._cron_job))) < SYNC_GRACE

    def has_ended(self) -> bool:
        """True if its Jobs have run, for where no Subscription can tell. Ask only while none is at work."""
        cron_job = self._find(CRON_JOBS, self._cron_job)
        approver, verifier, *_ = (self._find(JOBS, name) for name in self._jobs)
        managers = (
            fields.text(each, "manager") for each in fields.objects(cron_job, "metadata", "managedFields")
        )
        # Argo CD creates the approver along with the CronJob, and deletes it when the sync has succeeded.
        if not approver and any(each.startswith("argocd") for each in managers):
            return True
        last = approver if _ending(approver) == "Failed" else verifier
        return fields.text(last, "metadata", "creationTimestamp") >= _applied(cron_job)

    def _find(self, resource: Resource, name: str) -> Json | None:
        try:
            return self._api.get(resource, name) if name else None
        except ApiError as error:
            if error.status == 404:
                return None
            raise


def _ending(job: Json | None) -> str:
    types = (fields.text(each, "type") for each in fields.objects(job, "status", "conditions"))
    return next((each for each in types if each in ("Complete", "Failed")), "")


def _applied(cron_job: Json | None) -> str:
    """When a sync last wrote it, as a timestamp."""
    managers = fields.objects(cron_job, "metadata", "managedFields")
    written = [fields.text(each, "time") for each in managers if not each.get("subresource")]
    return max([*written, fields.text(cron_job, "metadata", "creationTimestamp")])
