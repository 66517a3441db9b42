"""The seam between the API and the two ways of reaching it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol


class ConnectionFailed(Exception):
    """No complete answer came: refused, reset, timed out, or untrusted."""


class CannotConnect(Exception):
    """The message says what is missing and how to supply it."""


def sendable(token: str) -> str:
    """The token as a header can hold it. Python's own refusal of a header would quote it."""
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise ConnectionFailed("the token has a line break or another character that no token has")
    return token


class Response(Protocol):
    status: int
    retry_after: str

    def chunks(self, timeout: float) -> Iterator[bytes]:
        """The body as it arrives. `timeout` bounds the silence between two chunks."""

    def close(self) -> None: ...


class Transport(Protocol):
    """One try at one request, from any thread. Retries and paging live above it."""

    def send(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response: ...
