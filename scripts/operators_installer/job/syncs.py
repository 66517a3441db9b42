"""Tells a check whether a sync is under way, since that looks like drift."""

from __future__ import annotations

from operators_installer.decision.pacing import SYNC_GRACE
from operators_installer.job.clock import Clock
from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import CRON_JOBS, JOBS, Json, Resource
from operators_installer.olm import names


class Syncs:
    def __init__(self, api: Api, clock: Clock, jobs: list[str], cron_job: str) -> None:
        """`cron_job` is the check's own, if it has one."""
        self._api, self._clock, self._jobs, self._cron_job = api, clock, jobs, cron_job

    def at_work(self, run: str) -> str:
        """What shows that a sync is working on these operators now, or nothing."""
        for name in self._jobs:
            job = self._find(JOBS, name)
            ended = {each.get("type") for each in fields.objects(job, "status", "conditions")}
            if job and not ended & {"Complete", "Failed"}:
                return f"Job {name} has not finished"
        cron_job = self._find(CRON_JOBS, self._cron_job)
        if fields.strings(cron_job, "metadata", "annotations").get(names.RUN, run) != run:
            return "the values have changed since this check began"
        return ""

    def has_just_begun(self) -> bool:
        """Helm runs one hook at a time, and Argo CD one wave, so minutes can pass between our Jobs."""
        cron_job = self._find(CRON_JOBS, self._cron_job)
        managers = fields.objects(cron_job, "metadata", "managedFields")
        written = [fields.text(each, "time") for each in managers if not each.get("subresource")]
        applied = max([*written, fields.text(cron_job, "metadata", "creationTimestamp")])
        return self._clock.seconds_since(applied) < SYNC_GRACE

    def _find(self, resource: Resource, name: str) -> Json | None:
        try:
            return self._api.get(resource, name) if name else None
        except ApiError as error:
            if error.status == 404:
                return None
            raise
