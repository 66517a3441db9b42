"""HTTPS from the standard library, for images that have nothing but Python. It never uses a proxy."""

from __future__ import annotations

from collections.abc import Iterator
from http.client import HTTPException, HTTPSConnection

from operators_installer.kube.service_account import ServiceAccount
from operators_installer.kube.tls import trusting
from operators_installer.kube.transport import ConnectionFailed, Response


class StdlibTransport:
    def __init__(self, account: ServiceAccount) -> None:
        self._account = account
        self._idle: list[HTTPSConnection] = []
        self._tls = trusting(account.ca_file)

    def send(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response:
        headers = {**headers, "Authorization": f"Bearer {self._account.token()}"}
        try:
            connection = self._idle.pop()
            connection.sock.settimeout(timeout)
        except IndexError:
            connection = HTTPSConnection(
                self._account.host, self._account.port, timeout=timeout, context=self._tls
            )
        try:
            connection.request(method, path, body, headers)
            return _Response(connection, self._idle)
        except (OSError, HTTPException) as error:
            connection.close()
            raise ConnectionFailed(str(error) or type(error).__name__) from error


class _Response:
    def __init__(self, connection: HTTPSConnection, idle: list[HTTPSConnection]) -> None:
        self._connection, self._idle, self._socket = connection, idle, connection.sock
        self._response = connection.getresponse()
        self._reusable = False
        self.status = self._response.status
        self.retry_after = self._response.getheader("Retry-After", "")

    def chunks(self, timeout: float) -> Iterator[bytes]:
        try:
            self._socket.settimeout(timeout)
            while chunk := self._response.read1(65536):
                yield chunk
        except (OSError, HTTPException, ValueError) as error:
            raise ConnectionFailed(str(error) or type(error).__name__) from error
        self._reusable = not self._response.will_close

    def close(self) -> None:
        self._response.close()
        if self._reusable:
            self._idle.append(self._connection)
        else:
            self._connection.close()
