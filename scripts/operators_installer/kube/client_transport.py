"""The official `kubernetes` client, for our image and the command line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import urllib3
from kubernetes.client import Configuration
from kubernetes.client.rest import RESTClientObject
from urllib3._collections import HTTPHeaderDict  # the one name that urllib3 1 and 2 share
from urllib3.exceptions import HTTPError

from operators_installer.kube.service_account import ServiceAccount
from operators_installer.kube.tls import trusting
from operators_installer.kube.transport import ConnectionFailed, Response, sendable

_TOKEN_KEYS = ("authorization", "BearerToken")  # of client 35, and of 36


class ClientTransport:
    """Uses the client's configuration, credentials and connections, but not its retries or models."""

    def __init__(self, configuration: Configuration, identity: Sequence[tuple[str, str]] = ()) -> None:
        """`identity` is more headers for every request. A name may repeat."""
        self._configuration, self._identity = configuration, identity
        self._pool = RESTClientObject(configuration).pool_manager
        if configuration.verify_ssl:
            # Otherwise urllib3 makes a context whose rules depend on Python's version.
            context = trusting(configuration.ssl_ca_cert)
            # urllib3 1 does not tell the context an IP address, and checks the host's name by itself.
            context.check_hostname = not urllib3.__version__.startswith("1.")  # type: ignore[attr-defined]
            self._pool.connection_pool_kw["ssl_context"] = context

    @classmethod
    def in_cluster(cls, account: ServiceAccount) -> ClientTransport:
        def read_token(configuration: Configuration) -> None:
            configuration.api_key.update(dict.fromkeys(_TOKEN_KEYS, f"Bearer {account.token()}"))

        host = f"[{account.host}]" if ":" in account.host else account.host
        configuration = Configuration(host=f"https://{host}:{account.port}")
        configuration.api_key = dict.fromkeys(_TOKEN_KEYS, "")
        configuration.ssl_ca_cert = account.ca_file
        configuration.proxy = None  # the client would take one from the environment
        # The client's own loader keeps a token for a minute after it was rotated.
        configuration.refresh_api_key_hook = read_token
        return cls(configuration)

    def send(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response:
        settings = self._configuration.auth_settings().values()
        credentials = {each["key"]: authorization(each["value"]) for each in settings}
        all_headers = HTTPHeaderDict({**headers, **credentials})
        all_headers.extend(self._identity)
        try:
            response = self._pool.request(
                method,
                self._configuration.host.rstrip("/") + path,
                body=body,
                headers=all_headers,
                timeout=timeout,
                retries=False,
                preload_content=False,
            )
        except (HTTPError, OSError) as error:
            raise _failed(error) from error
        return _Response(response)


def authorization(value: str) -> str:
    """The client leaves a token as its file or its plugin gave it, with any line break."""
    scheme, _, token = value.partition(" ")
    return f"{scheme} {sendable(token)}"


class _Response:
    def __init__(self, response: Any) -> None:
        self._response = response
        self.status: int = response.status
        self.retry_after: str = response.headers.get("Retry-After", "")

    def chunks(self, timeout: float) -> Iterator[bytes]:
        try:
            connection = self._response.connection
            if connection and connection.sock:
                connection.sock.settimeout(timeout)
            yield from self._response.stream(65536)
        except (HTTPError, OSError) as error:
            raise _failed(error) from error

    def close(self) -> None:
        self._response.close()
        self._response.release_conn()


def _failed(error: BaseException) -> ConnectionFailed:
    # The innermost cause reads best: the outer ones print objects with their addresses.
    while cause := error.__cause__:
        error = cause
    return ConnectionFailed(str(error) or type(error).__name__)
