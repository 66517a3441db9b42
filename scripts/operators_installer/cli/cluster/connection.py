"""From a kubeconfig to a transport. Only this module of the command line loads the kubernetes client."""

from __future__ import annotations

import logging
import os
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies_environment

import yaml
from kubernetes.client import Configuration
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger
from urllib3.exceptions import InsecureRequestWarning, LocationValueError

from operators_installer.cli.cluster.impersonation import impersonation_headers
from operators_installer.cli.cluster.redaction import redacted
from operators_installer.cli.errors import CliError
from operators_installer.kube import fields
from operators_installer.kube.client_transport import ClientTransport, authorization
from operators_installer.kube.transport import CannotConnect, ConnectionFailed, Transport

_SERVER = re.compile(
    r"(?P<scheme>\w+://)?([^/?#]*@)?(?P<host>(\[[\w:.%]+\]|[\w.-]+)(:\d+)?)(?P<path>/[^@]*)?"
)
# The keys that name a file, and those that hold the same inline.
_CREDENTIAL_FILES = {
    "tokenFile": "token",
    "client-key": "client-key-data",
    "client-certificate": "client-certificate-data",
}
# The client runs a login plugin again when its token expires, and would print all that it says.
_SILENCE = logging.NullHandler()


class Connection(NamedTuple):
    transport: Transport
    server: str
    namespace: str  # the context's


def connect(kubeconfig: str | None, context: str | None) -> Connection:
    paths = kubeconfig or os.environ.get("KUBECONFIG") or os.path.join("~", ".kube", "config")
    with _reading(paths):
        merger = _merge(paths)
        # A refreshed OIDC token is saved, as kubectl saves it: the old one may no longer work.
        loader = KubeConfigLoader(
            merger.config,
            _choose_context(merger, context),
            config_base_path=None,
            config_persister=merger.save_changes,
        )
        chosen = loader.current_context["context"]
        cluster = merger.config["clusters"].get_with_name(chosen["cluster"])["cluster"]
        url, server = _without_login(cluster["server"])
        entry = merger.config["users"].get_with_name(chosen.get("user"), safe=True)
        user = entry.value.get("user") if entry else None
        if entry:
            _check_credential_files(user, os.path.dirname(entry.path))
    with _reading(paths, user):
        configuration = _log_in(loader, user)
    configuration.host = loader.host = url  # the loader sets it again for every request
    warnings.simplefilter("ignore", InsecureRequestWarning)  # the kubeconfig asked for it
    try:
        configuration.api_key = {key: authorization(value) for key, value in configuration.api_key.items()}
        _choose_proxy(configuration, fields.text(cluster.value, "proxy-url"))
        transport = ClientTransport(configuration, impersonation_headers(user))
    except (CannotConnect, ConnectionFailed, LocationValueError) as error:
        raise _unusable(paths, str(error)) from error
    return Connection(transport, server, fields.text(chosen, "namespace") or "default")


@contextmanager
def _reading(paths: str, user: object = None) -> Iterator[None]:
    """The errors of the client and of its YAML parser may quote any part of a kubeconfig."""
    try:
        yield
    except CliError:
        raise
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = f"{mark.name}, line {mark.line + 1}" if mark else paths
        raise CliError(f"the kubeconfig {where}: bad YAML. Check quotes, indentation and tabs.") from None
    except Exception as error:  # the client lets any kind through for a malformed file
        names_only_keys_and_paths = str(error).startswith(("Invalid kube-config", "File does not exist"))
        is_safe = names_only_keys_and_paths or isinstance(error, (IsADirectoryError, PermissionError))
        raise _unusable(paths, str(error) if is_safe else redacted(str(error), user)) from None


def _unusable(paths: str, problem: str) -> CliError:
    return CliError(f"cannot use the kubeconfig {paths}: {problem}. Check it with kubectl.")


def _merge(paths: str) -> Any:
    merger = KubeConfigMerger(paths)
    if merger.config is None:
        # CI systems often hold a whole kubeconfig in a variable, as it is or in base64.
        if re.search(r"[\n{]|[^:;]{256}", paths):
            raise CliError(
                "--kubeconfig or KUBECONFIG must be a path. Save the text in a file, and name that."
            )
        raise CliError(f"there is no kubeconfig at {paths}. Give one with --kubeconfig or KUBECONFIG.")
    for section in "clusters", "contexts", "users":
        for entry in merger.config.value[section]:
            # For its errors, the client names an entry by all that it holds.
            entry.name = f"{section}[{fields.text(entry.value, 'name')}]"
    return merger


def _choose_context(merger: Any, context: str | None) -> str:
    files = [merger.config_files[path] for path in merger.paths]
    # As in kubectl the first file's choice wins. The client would take the last one's.
    context = context or next(filter(None, (fields.text(each, "current-context") for each in files)), "")
    known = [fields.text(each, "name") for file in files for each in fields.objects(file, "contexts")]
    if context not in known:
        lack = f"no context {context}" if context else "no current context"
        raise CliError(f"the kubeconfig has {lack}. Give --context one of: {', '.join(known) or 'none'}.")
    return context


def _without_login(server: str) -> tuple[str, str]:
    """The URL, and its host with the port. The client sends no login from a URL, but its errors show it."""
    parts = _SERVER.fullmatch(server)
    if not parts:
        raise CliError(
            "the kubeconfig's `server` is no URL. Write https://HOST:PORT, "
            "and percent-encode any / ? # in a password and any @ in a path."
        )
    return parts.expand(r"\g<scheme>\g<host>\g<path>"), parts["host"]


def _check_credential_files(user: object, folder: str) -> None:
    """The client would print the name, which may be the credential itself under the wrong key."""
    for key, inline_key in _CREDENTIAL_FILES.items():
        name = fields.text(user, key)
        if name and not fields.field(user, inline_key) and not os.path.exists(os.path.join(folder, name)):
            raise CliError(
                f"in the kubeconfig's user, `{key}` names no file. "
                f"Correct the path, or give the content as `{inline_key}`."
            )


def _log_in(loader: Any, user: object) -> Any:
    # The client only logs a failed login plugin, and then goes on with no credentials.
    logged = BufferingHandler(capacity=1000)
    logged.setLevel(logging.ERROR)
    logging.getLogger().addHandler(_SILENCE)
    logging.getLogger().addHandler(logged)
    configuration = Configuration()
    try:
        loader.load_and_set(configuration)
    finally:
        logging.getLogger().removeHandler(logged)
    if logged.buffer:
        raise CliError(
            f"the kubeconfig's login plugin failed: {redacted(logged.buffer[0].getMessage(), user)}. "
            "Install it, or log in again. kubectl shows its whole message."
        )
    return configuration


def _choose_proxy(configuration: Any, proxy_url: str) -> None:
    """As kubectl does. The client ignores `proxy-url`, prefers HTTP_PROXY, and may drop NO_PROXY."""
    address, proxies = urlsplit(configuration.host), getproxies_environment()
    is_loopback = address.hostname in ("localhost", "127.0.0.1", "::1")
    chosen = proxy_url or (None if is_loopback else proxies.get(address.scheme))
    configuration.proxy, configuration.no_proxy = None, None if proxy_url else proxies.get("no")
    if not chosen:
        return
    scheme, _, rest = chosen.partition("://") if re.match(r"\w+://", chosen) else ("http", "", chosen)
    # The client would not send the password, and its errors would print it.
    login, _, host = rest.rpartition("@")
    configuration.proxy = f"{scheme}://{host}"
    if login:
        user, _, password = login.partition(":")
        secret = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        configuration.proxy_headers = {"Proxy-Authorization": f"Basic {secret}"}
