"""Requests to one repository of a registry. Each failure is one line, at once."""

from __future__ import annotations

import logging
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from oras.auth import get_auth_backend
from oras.container import Container

from operators_installer.cli.catalog.images.logins import find_login
from operators_installer.cli.errors import CliError

_CONNECT_SECONDS, _READ_SECONDS = 5, 10
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_MANIFEST_TYPES = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
)
_CERTIFICATE_FOLDERS = "~/.config/containers/certs.d", "/etc/containers/certs.d", "/etc/docker/certs.d"

logging.getLogger("oras.logger").disabled = True  # it would print what a registry answers


class OpmMayHelp(CliError):
    """opm reads SQLite indexes, and follows the mirrors of registries.conf."""


class Registry:
    """Logs in through oras, but makes its own requests: those of oras retry any failure for two minutes."""

    def __init__(self, image: str, scratch: Path) -> None:
        host, _, rest = image.partition("/")
        try:
            self._image = Container(rest, registry="registry-1.docker.io" if host == "docker.io" else host)
        except ValueError:
            raise CliError("that is no image's name. Write HOST/REPOSITORY:TAG.") from None
        self._host, self._scheme = host, "https"
        self._session = _Session(_trusted_certificates(host, scratch))
        self._authorization: dict[str, str] = {}

    @property
    def digest(self) -> str:
        """The one in the image's name, if any."""
        return str(self._image.digest or "")

    def manifest(self, digest: str = "") -> requests.Response:
        return self._get(self._image.manifest_url(digest or None), {"Accept": ", ".join(_MANIFEST_TYPES)})

    def blob(self, digest: str) -> requests.Response:
        return self._get(self._image.get_blob_url(digest), {})

    def _get(self, address: str, headers: dict[str, str]) -> requests.Response:
        with self._connecting():
            answer = self._send(address, headers)
            if answer.status_code == 401:  # also when a token has expired
                answer = self._send_with_login(address, headers, answer)
        if answer.status_code == 404:
            lost = "a part of it is missing" if "/blobs/" in address else "there is no such image"
            raise OpmMayHelp(f"{self._host} says that {lost}. Check the repository, and the tag or digest.")
        if answer.status_code != 200:
            raise OpmMayHelp(f"{self._host} answers with HTTP {answer.status_code}. {_advice(answer)}")
        return answer

    def _send(self, address: str, headers: dict[str, str]) -> requests.Response:
        headers = {**headers, **self._authorization, "Accept-Encoding": "identity"}
        try:
            return self._session.get(f"{self._scheme}://{address}", headers=headers, stream=True)
        except requests.exceptions.SSLError as error:
            has_no_tls = re.search("WRONG_VERSION_NUMBER|record layer|UNKNOWN_PROTOCOL", str(error))
            if not (has_no_tls and self._scheme == "https" and _is_loopback(f"//{self._host}")):
                raise
        self._scheme = "http"  # as Docker does for a registry on this machine
        return self._send(address, headers)

    def _send_with_login(
        self, address: str, headers: dict[str, str], challenge: requests.Response
    ) -> requests.Response:
        login = find_login(self._host, self._image.api_prefix)
        wants_token = challenge.headers.get("WWW-Authenticate", "").lower().startswith("bearer")
        if login or wants_token:
            backend = get_auth_backend("token" if wants_token else "basic", self._session)
            if login:
                backend.set_basic_auth(login.user, login.password)
            self._authorization, is_granted = backend.authenticate_request(challenge, {})
            if is_granted and (answer := self._send(address, headers)).status_code not in (401, 403):
                return answer
        fix = f"Run `podman login {self._host}` or `docker login {self._host}`"
        if login:
            raise OpmMayHelp(f"{self._host} refuses the login in {login.origin}. {fix}, and check the name.")
        raise OpmMayHelp(f"{self._host} wants credentials, and none are saved. {fix}.")

    @contextmanager
    def _connecting(self) -> Iterator[None]:
        """The library's own words could have a proxy's password, or a signed address."""
        try:
            yield
        except requests.exceptions.ProxyError:
            raise CliError(
                f"the proxy does not connect to {self._host}. Check HTTPS_PROXY and NO_PROXY."
            ) from None
        except requests.exceptions.SSLError as error:
            cause = re.search(r"certificate verify failed: ([^(]+) \(", str(error))
            if not cause:
                raise OpmMayHelp(f"there is no TLS connection to {self._host}. Check its port.") from None
            raise OpmMayHelp(
                f"the certificate of {self._host} is not trusted: {cause[1]}. For a private CA, put its "
                f"certificate in {_CERTIFICATE_FOLDERS[0]}/{self._host}/ca.crt, or set SSL_CERT_FILE."
            ) from None
        except (requests.ConnectionError, requests.Timeout):
            raise OpmMayHelp(
                f"{self._host} cannot be reached. Check its name, the network and HTTPS_PROXY."
            ) from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError, AttributeError):
            raise CliError(
                f"{self._host} does not answer as a registry does. Check its name, and HTTPS_PROXY."
            ) from None


class _Session(requests.Session):
    """The rules for every request, those of oras and redirects too."""

    def __init__(self, certificates: str) -> None:
        super().__init__()
        self._certificates = certificates
        self.auth = lambda request: request  # or a .netrc would replace the token

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        address = str(request.url)
        if "Authorization" in request.headers and address.startswith("http:") and not _is_loopback(address):
            raise CliError("the registry asks for the login over plain HTTP. Serve its tokens with TLS.")
        options.update(verify=self._certificates, timeout=(_CONNECT_SECONDS, _READ_SECONDS))
        return super().send(request, **options)


def _is_loopback(address: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(address).hostname or ""))


def _advice(answer: requests.Response) -> str:
    return "Check that your login may read it." if answer.status_code == 403 else "Try again later."


def _trusted_certificates(host: str, scratch: Path) -> str:
    """One file with the system's CAs, and those that Podman and Docker have for this host."""
    general = requests.utils.DEFAULT_CA_BUNDLE_PATH, ssl.get_default_verify_paths().cafile
    files = [Path(each) for each in (*general, os.environ.get("REQUESTS_CA_BUNDLE")) if each]
    for folder in _CERTIFICATE_FOLDERS:
        files += sorted(Path(folder, host).expanduser().glob("*.crt"))
    bundle = scratch / "certificates.pem"
    bundle.write_bytes(b"\n".join(each.read_bytes() for each in files))
    return str(bundle)
