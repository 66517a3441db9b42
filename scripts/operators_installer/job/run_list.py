"""Whether this Job is still its release's newest, by the ConfigMap that lists the newest Jobs' `run`."""

from __future__ import annotations

import math

from operators_installer.job.clock import Clock
from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import CONFIG_MAPS

# Writes that belong together share one read, so that OLM sees them together.
_SHARED_FOR_SECONDS = 1


class Superseded(ApiError):
    """The Job is not listed, so it may write nothing."""

    def __init__(self, finding: str) -> None:
        super().__init__(404, finding, "find", "this Job's run")
        self.finding = finding


class RunList:
    def __init__(self, api: Api, name: str, run: str, clock: Clock, is_shared: bool = False) -> None:
        """A shared list is readable only by the Jobs on it."""
        self._api, self._name, self._run, self._clock = api, name, run, clock
        self._is_shared = is_shared
        self._confirmed_at = -math.inf

    def confirm(self, afresh: bool = False) -> None:
        """Raises Superseded, or another ApiError if it cannot tell."""
        if self._clock.now() < self._confirmed_at + _SHARED_FOR_SECONDS and not afresh:
            return
        self._confirmed_at = -math.inf
        config_map = f"ConfigMap {self._api.namespace}/{self._name}"
        try:
            listed = fields.text(self._api.get(CONFIG_MAPS, self._name), "data", "runs").split()
        except ApiError as error:
            if error.status == 404:
                raise Superseded(f"{config_map} is gone") from error
            if error.status == 403 and self._is_shared:
                raise Superseded(f"the RoleBinding for {config_map} does not name this Job") from error
            raise
        if self._run not in listed:
            raise Superseded(f"{config_map} does not list its run {self._run}")
        self._confirmed_at = self._clock.now()
