"""A local copy of one kind of object, kept current by a watch."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Generic, Protocol, TypeVar

from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import Json, Resource


class Versioned(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def resource_version(self) -> str: ...


T = TypeVar("T", bound=Versioned)


class WatchCache(Generic[T]):
    """The watch thread only queues updates. The main thread runs them, so nothing needs a lock."""

    def __init__(self, api: Api, resource: Resource, convert: Callable[[Json], T], **selectors: str) -> None:
        self._api, self._convert, self._selectors = api, convert, selectors
        self.namespace, self.resource = api.namespace, resource
        self._objects: dict[str, T] = {}
        self.must_list = True
        self.last_error: ApiError | None = None
        self._resource_version = ""
        self._watch: object | None = None  # tells the current watch from abandoned ones
        self._pause = 0.0
        self._own_writes: dict[str, str] = {}

    def all(self) -> tuple[T, ...]:
        return tuple(self._objects.values())

    def list(self) -> None:
        listing = self._api.list(self.resource, self._convert, **self._selectors)
        objects = {each.name: each for each in listing.items}
        if objects != self._objects or self._watch is None:
            # The watch is behind, and may have stalled.
            self._watch, self._resource_version = None, listing.resource_version
            self._objects, self._own_writes = objects, {}
        self.must_list = False

    def store(self, raw: Json) -> None:
        """Takes the answer to our own write, and skips that object's events until the watch has caught up."""
        item = self._convert(raw)
        if self._objects.get(item.name) != item:
            self._objects[item.name] = item
            self._own_writes[item.name] = item.resource_version

    def keep_watching(self, updates: SimpleQueue[Callable[[], None]]) -> None:
        if self._watch is None and not self.must_list:
            self._watch = object()
            arguments = (self._watch, self._resource_version, self._pause, updates)
            threading.Thread(target=self._follow, args=arguments, daemon=True).start()

    def _follow(
        self, watch: object, start: str, pause: float, updates: SimpleQueue[Callable[[], None]]
    ) -> None:
        def queue(update: Callable[..., None], *arguments: object) -> None:
            updates.put(lambda: update(*arguments) if self._watch is watch else None)

        time.sleep(pause)
        began, error = time.monotonic(), None
        try:
            for kind, raw in self._api.watch(self.resource, start, **self._selectors):
                if self._watch is not watch:
                    return
                queue(self._apply, kind, self._convert(raw), fields.text(raw, "metadata", "resourceVersion"))
        except ApiError as cause:
            error = cause
        finally:
            queue(self._ended, error, time.monotonic() - began)

    def _apply(self, kind: str, item: T, resource_version: str) -> None:
        self._resource_version = resource_version
        if kind == "DELETED":
            self._objects.pop(item.name, None)
            self._own_writes.pop(item.name, None)
        elif kind != "BOOKMARK" and self._own_writes.get(item.name, resource_version) == resource_version:
            self._objects[item.name] = item
            self._own_writes.pop(item.name, None)

    def _ended(self, error: ApiError | None, lasted: float) -> None:
        self._watch, self.last_error = None, error
        # Watches that keep failing turn into slow polling, never into a busy loop.
        self._pause = 0 if lasted > 5 else min(self._pause * 2 + 0.1, 3)
        if error:
            self.must_list, self._pause = True, max(self._pause, error.retry_after)
