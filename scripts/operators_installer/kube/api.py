"""Requests on the API server. Timeouts, retries and paging live here, once, above both transports."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode

from operators_installer import __version__
from operators_installer.kube import fields, json_stream
from operators_installer.kube.resources import Json, Resource, Write
from operators_installer.kube.transport import ConnectionFailed, Response, Transport

T = TypeVar("T")

ANSWER_SECONDS = 4.0  # doubles with each retry, for a server that is merely slow
WATCH_SECONDS = 90
PAGE_SIZE = 250
_METHODS = {"create": "POST", "patch": "PATCH", "delete": "DELETE"}


class ApiError(Exception):
    """`status` is 0 when no complete answer came."""

    def __init__(self, status: int, detail: str, verb: str, target: str, retry_after: float = 0) -> None:
        super().__init__(f"cannot {verb} {target}: {f'HTTP {status}: ' if status else ''}{detail}")
        self.status, self.verb, self.target, self.retry_after = status, verb, target, retry_after

    @property
    def transient(self) -> bool:
        # 401 is among them because a token can be rotated, and the next try reads it again.
        return self.status in (0, 401, 408, 410, 429) or self.status >= 500


class Listing(Generic[T]):
    def __init__(self) -> None:
        self.items: list[T] = []
        self.resource_version = ""


class Api:
    """One namespace, or all if that is empty. `patience` gives the seconds that a call may go on retrying."""

    def __init__(self, transport: Transport, namespace: str, patience: Callable[[], float]) -> None:
        self._transport, self.namespace, self._patience = transport, namespace, patience

    def within(self, seconds: float) -> Api:
        return Api(self._transport, self.namespace, lambda: min(seconds, self._patience()))

    def get(self, resource: Resource, name: str) -> Json:
        return self._object("get", "GET", resource, name, "", None)

    def write(self, write: Write) -> Json:
        """Safe to retry: every write carries a precondition or a fixed name, or sets a fixed value."""
        verb, resource, name, body, subresource = write
        return self._object(
            verb, _METHODS[verb], resource, "" if verb == "create" else name, subresource, body
        )

    def list(self, resource: Resource, convert: Callable[[Json], T], **selectors: str) -> Listing[T]:
        def read_pages(timeout: float) -> Listing[T]:
            listing: Listing[T] = Listing()
            query = {**selectors, "limit": str(PAGE_SIZE)}
            while True:
                metadata = None
                path = f"{self._path(resource)}?{urlencode(query)}"
                with closing(self._open("list", _target(resource), "GET", path, None, timeout)) as response:
                    for key, value in json_stream.members(response.chunks(timeout)):
                        if key == "items" and isinstance(value, dict):
                            listing.items.append(convert(value))
                        elif key == "metadata":
                            metadata = value
                listing.resource_version = fields.text(metadata, "resourceVersion")
                query["continue"] = fields.text(metadata, "continue")
                if not query["continue"]:
                    return listing

        return self._retry("list", _target(resource), read_pages)

    def watch(
        self, resource: Resource, resource_version: str, **selectors: str
    ) -> Iterator[tuple[str, Json]]:
        """One watch, until the server ends it. After an error the caller lists again."""
        query = {"watch": "1", "allowWatchBookmarks": "1", "timeoutSeconds": WATCH_SECONDS, **selectors}
        path = f"{self._path(resource)}?{urlencode({**query, 'resourceVersion': resource_version})}"
        target = _target(resource)
        try:
            with closing(self._open("watch", target, "GET", path, None, ANSWER_SECONDS * 2)) as response:
                for event in json_stream.lines(response.chunks(WATCH_SECONDS + ANSWER_SECONDS)):
                    kind, raw = fields.text(event, "type"), fields.field(event, "object")
                    if kind == "ERROR" or not isinstance(raw, dict):
                        raise ApiError(
                            fields.number(raw, "code"), fields.text(raw, "message"), "watch", target
                        )
                    yield kind, raw
        except (ConnectionFailed, ValueError) as error:
            raise ApiError(0, str(error), "watch", target) from error

    def _object(
        self, verb: str, method: str, resource: Resource, name: str, subresource: str, body: object
    ) -> Json:
        target, path = _target(resource, subresource), self._path(resource, name, subresource)

        def exchange(timeout: float) -> Json:
            with closing(self._open(verb, target, method, path, body, timeout)) as response:
                answer = json.loads(b"".join(response.chunks(timeout)))
            if not isinstance(answer, dict):
                raise ValueError("the answer is not a JSON object")
            return answer

        return self._retry(verb, target, exchange)

    def _retry(self, verb: str, target: str, exchange: Callable[[float], T]) -> T:
        end = time.monotonic() + self._patience()
        timeout, pause = ANSWER_SECONDS, 0.0  # no first pause: an idle connection may just have been closed
        while True:
            try:
                return exchange(min(timeout, max(end - time.monotonic(), 2)))
            except (ConnectionFailed, ValueError) as cause:
                error = ApiError(0, str(cause), verb, target)
            except ApiError as cause:
                error = cause
            pause = max(pause, error.retry_after)
            if not error.transient or time.monotonic() + pause >= end:
                raise error
            time.sleep(pause)
            timeout, pause = timeout * 2, min(pause * 2 + 0.1, 2)

    def _open(self, verb: str, target: str, method: str, path: str, body: object, timeout: float) -> Response:
        headers = {"Accept": "application/json", "User-Agent": f"operators-installer/{__version__}"}
        if body is not None:
            patch = "json-patch+" if isinstance(body, list) else "merge-patch+"
            headers["Content-Type"] = f"application/{patch if method == 'PATCH' else ''}json"
        payload = None if body is None else json.dumps(body).encode()
        response = self._transport.send(method, path, headers, payload, timeout)
        if 200 <= response.status < 300:
            return response
        with closing(response):
            detail = b"".join(response.chunks(timeout)).decode(errors="replace")
        detail = fields.text(fields.embedded(detail), "message") or detail.strip()
        retry_after = int(response.retry_after) if response.retry_after.isdecimal() else 0
        raise ApiError(response.status, detail[:500], verb, target, retry_after)

    def _path(self, resource: Resource, name: str = "", subresource: str = "") -> str:
        scope = ("namespaces", self.namespace) if self.namespace else ()
        parts = (
            "apis" if resource.group else "api",
            resource.group,
            resource.version,
            *scope,
            resource.plural,
        )
        return "".join(f"/{quote(part, safe='')}" for part in (*parts, name, subresource) if part)


def _target(resource: Resource, subresource: str = "") -> str:
    """As `kubectl auth can-i` spells it."""
    return ".".join(filter(None, (resource.plural, resource.group))) + (
        f"/{subresource}" if subresource else ""
    )
