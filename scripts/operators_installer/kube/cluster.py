"""A cluster as a Job meets it: requests in any namespace, and one place to wait for a change."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from operators_installer.kube.api import Api
from operators_installer.kube.transport import Transport
from operators_installer.kube.watch_cache import WatchCache


class Cluster:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._updates: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def api(self, namespace: str, patience: Callable[[], float]) -> Api:
        return Api(self._transport, namespace, patience)

    def wait(self, caches: Iterable[WatchCache[Any]], seconds: float) -> None:
        """Returns as soon as one of the caches has changed."""
        for cache in caches:
            cache.keep_watching(self._updates)
        with suppress(Empty):
            self._updates.get(timeout=max(seconds, 0))()
            while True:
                self._updates.get_nowait()()
