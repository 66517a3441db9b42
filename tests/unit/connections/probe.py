"""Runs under each Python. For every line of input it makes one connection, and prints how that went."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest import mock

from operators_installer.cli.main import main
from operators_installer.kube.client_transport import ClientTransport
from operators_installer.kube.service_account import ServiceAccount
from operators_installer.kube.stdlib_transport import StdlibTransport
from operators_installer.kube.transport import CannotConnect, ConnectionFailed

TRANSPORTS = {"stdlib": StdlibTransport, "client": ClientTransport.in_cluster}


def as_a_job(transport, port, folder):
    try:
        connected = TRANSPORTS[transport](ServiceAccount("127.0.0.1", port, folder))
        connected.send("GET", "/version", {}, None, 30).close()
    except (CannotConnect, ConnectionFailed) as error:
        return str(error)
    return ""


def as_the_command_line(kubeconfig, environment):
    errors = io.StringIO()
    with mock.patch.dict(os.environ, environment), redirect_stdout(io.StringIO()), redirect_stderr(errors):
        main(["status", "--kubeconfig", kubeconfig])
    return errors.getvalue()


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        connect = as_a_job if "transport" in request else as_the_command_line
        print(json.dumps(connect(**request)), flush=True)
