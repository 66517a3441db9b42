"""From a kubeconfig to a transport. Only this module of the command line loads the kubernetes client."""

from __future__ import annotations

import logging
import os
import warnings
from base64 import b64encode
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies_environment

import yaml
from kubernetes.client import Configuration
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger
from urllib3.exceptions import InsecureRequestWarning

from operators_installer.cli.cluster.impersonation import impersonation_headers
from operators_installer.cli.errors import CliError
from operators_installer.kube import fields
from operators_installer.kube.client_transport import ClientTransport
from operators_installer.kube.transport import Transport


class Connection(NamedTuple):
    transport: Transport
    server: str
    namespace: str  # the context's


def connect(kubeconfig: str | None, context: str | None) -> Connection:
    paths = kubeconfig or os.environ.get("KUBECONFIG") or os.path.join("~", ".kube", "config")
    # The client only logs a failed login plugin, and then goes on with no credentials.
    logged = BufferingHandler(capacity=1000)
    logged.setLevel(logging.ERROR)
    logging.getLogger().addHandler(logged)
    try:
        connection = _load(paths, context)
    except CliError:
        raise
    except yaml.MarkedYAMLError as error:
        # Not the error's own text, which quotes a line that may hold a token.
        mark = error.problem_mark
        where = f"{mark.name}, line {mark.line + 1}" if mark else paths
        raise CliError(f"the kubeconfig {where}: bad YAML: {error.problem}. Mend it.") from error
    except Exception as error:  # the client lets any kind through for a malformed file
        raise CliError(f"cannot use the kubeconfig {paths}: {error}. Check it with kubectl.") from error
    finally:
        logging.getLogger().removeHandler(logged)
    if logged.buffer:
        problem = logged.buffer[0].getMessage()
        raise CliError(f"the kubeconfig's login plugin failed: {problem}. Install it, or log in again.")
    return connection


def _load(paths: str, context: str | None) -> Connection:
    merger = KubeConfigMerger(paths)
    if merger.config is None:
        raise CliError(f"there is no kubeconfig at {paths}. Give one with --kubeconfig or KUBECONFIG.")
    files = [merger.config_files[path] for path in merger.paths]
    # As in kubectl the first file's choice wins. The client would take the last one's.
    context = context or next(filter(None, (fields.text(each, "current-context") for each in files)), "")
    known = [fields.text(each, "name") for file in files for each in fields.objects(file, "contexts")]
    if context not in known:
        lack = f"no context {context}" if context else "no current context"
        raise CliError(f"the kubeconfig has {lack}. Give --context one of: {', '.join(known) or 'none'}.")

    # A refreshed OIDC token is saved, as kubectl saves it: the old one may no longer work.
    loader = KubeConfigLoader(
        merger.config, context, config_base_path=None, config_persister=merger.save_changes
    )
    configuration = Configuration()
    loader.load_and_set(configuration)
    chosen = loader.current_context["context"]
    cluster = merger.config["clusters"].get_with_name(chosen["cluster"])["cluster"]
    _choose_proxy(configuration, cluster.safe_get("proxy-url"))
    warnings.simplefilter("ignore", InsecureRequestWarning)  # the kubeconfig asked for it
    server = urlsplit(configuration.host).netloc.rpartition("@")[2] or configuration.host
    users = (each for file in files for each in fields.objects(file, "users"))
    user = next((each for each in users if each.get("name") == chosen.get("user")), None)
    transport = ClientTransport(configuration, impersonation_headers(fields.field(user, "user")))
    return Connection(transport, server, fields.text(chosen, "namespace") or "default")


def _choose_proxy(configuration: Any, proxy_url: str | None) -> None:
    """As kubectl does. The client ignores `proxy-url`, prefers HTTP_PROXY, and may drop NO_PROXY."""
    address, proxies = urlsplit(configuration.host), getproxies_environment()
    is_loopback = address.hostname in ("localhost", "127.0.0.1", "::1")
    chosen = proxy_url or (None if is_loopback else proxies.get(address.scheme))
    configuration.proxy, configuration.no_proxy = None, None if proxy_url else proxies.get("no")
    if not chosen:
        return
    scheme, _, rest = chosen.partition("://") if "://" in chosen else ("http", "", chosen)
    # The client would not send the password, and its errors would print it.
    login, _, host = rest.rpartition("@")
    configuration.proxy = f"{scheme}://{host}"
    if login:
        user, _, password = login.partition(":")
        secret = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        configuration.proxy_headers = {"Proxy-Authorization": f"Basic {secret}"}
