"""The pod's own credentials, for both transports."""

from __future__ import annotations

import os
from typing import NamedTuple

from operators_installer.kube.transport import CannotConnect, ConnectionFailed, sendable


class ServiceAccount(NamedTuple):
    host: str
    port: int
    folder: str

    @property
    def ca_file(self) -> str:
        return os.path.join(self.folder, "ca.crt")

    def token(self) -> str:
        """The token, read afresh for every request, because the kubelet rotates it."""
        try:
            with open(os.path.join(self.folder, "token"), encoding="latin-1") as file:
                return sendable(file.read())
        except OSError as error:
            raise ConnectionFailed(f"cannot read the token: {error}") from error


def find_service_account() -> ServiceAccount:
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST", ""), os.environ.get("KUBERNETES_SERVICE_PORT", "")
    if not host or not port.isdecimal():
        raise CannotConnect(
            "KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be set: run this in a pod."
        )
    folder = os.environ.get("SERVICE_ACCOUNT_DIR", "/var/run/secrets/kubernetes.io/serviceaccount")
    account = ServiceAccount(host, int(port), folder)
    if not os.access(account.ca_file, os.R_OK):
        raise CannotConnect(
            f"Cannot read {account.ca_file}: the pod needs its service account token mounted."
        )
    return account
