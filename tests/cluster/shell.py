"""The environment in which helm, kubectl and ct reach the cluster."""

import os
import shlex
import sys
from pathlib import Path

from tests.cluster import tools
from tests.cluster.files import link_atomically, write_atomically
from tests.cluster.processes import THRIFTY_GO
from tests.cluster.state import State

CLIENTS = ("helm", "helm4", "kubectl", "ct")
CT_LINTERS = ("yamllint", "yamale")


def environment(state: State) -> dict[str, str]:
    path = f"{state.bin}:{os.environ.get('PATH', os.defpath)}"
    return {**os.environ, **THRIFTY_GO, **_variables(state), "PATH": path}


def write_env_file(state: State) -> None:
    for name in CLIENTS:
        link_atomically(state.bin / name, tools.path(name))
    for name in CT_LINTERS:
        link_atomically(state.bin / name, Path(sys.executable).parent / name)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in _variables(state).items()]
    lines.append(f'export PATH={shlex.quote(str(state.bin))}:"$PATH"')
    write_atomically(state.env_file, "\n".join(lines) + "\n")


def _variables(state: State) -> dict[str, str]:
    return {
        "KUBECONFIG": str(state.kubeconfig),
        "KUBECACHEDIR": str(state.scratch / "kube-cache"),
        "CT_CONFIG_DIR": str(tools.path("ct").parents[1] / "etc"),  # has ct's default lint rules
    }
