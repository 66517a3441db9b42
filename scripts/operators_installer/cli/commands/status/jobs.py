"""Finds a Subscription's Jobs, with their pods and Events, as far as the user may list them."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone

from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.commands.status.job_trouble import job_trouble, may_be_in_trouble
from operators_installer.decision.phases import Notice
from operators_installer.kube import fields
from operators_installer.kube.resources import EVENTS, JOBS, Json, Resource
from operators_installer.olm import names
from operators_installer.olm.model import Subscription

PODS = Resource("", "v1", "pods")
_OURS = {"labelSelector": "app.kubernetes.io/component in (approver,verifier)"}
_SELECTORS = {JOBS: _OURS, PODS: _OURS, EVENTS: {"fieldSelector": "type=Warning"}}


class Jobs:
    """Makes each list once, and only when it is needed."""

    def __init__(self, reader: Reader, everywhere: bool) -> None:
        self._reader, self._everywhere = reader, everywhere
        self._lists: dict[tuple[Resource, str], list[Json] | None] = {}

    def trouble(self, subscription: Subscription, likely_namespaces: Iterable[str]) -> Notice | None:
        """Its Jobs' trouble, the approver's first. The namespaces are for one who may not list all Jobs."""
        run = subscription.annotations.get(names.RUN)
        if not run:
            return None
        found = self._list(JOBS, "")
        if found is None and not self._everywhere:
            places = (self._jobs_of(run, self._list(JOBS, each)) for each in likely_namespaces)
            found = next(filter(None, places), None)
        for job in filter(may_be_in_trouble, self._jobs_of(run, found)):
            namespace = "" if self._everywhere else fields.text(job, "metadata", "namespace")
            pods, events = self._list(PODS, namespace), self._list(EVENTS, namespace)
            if note := job_trouble(job, pods or [], events or [], datetime.now(timezone.utc)):
                return note
        return None

    @staticmethod
    def _jobs_of(run: str, jobs: list[Json] | None) -> list[Json]:
        """The Jobs that have this run in their arguments, wherever they are, the approver first."""
        ours = (job for job in jobs or [] if run in str(fields.field(job, "spec", "template", "spec")))
        return sorted(
            ours, key=lambda job: fields.text(job, "metadata", "labels", "app.kubernetes.io/component")
        )

    def _list(self, resource: Resource, namespace: str) -> list[Json] | None:
        if (resource, namespace) not in self._lists:
            found = self._reader.if_readable(resource, namespace, **_SELECTORS[resource])
            self._lists[resource, namespace] = found
        return self._lists[resource, namespace]
