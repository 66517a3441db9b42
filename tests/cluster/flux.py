"""Flux's source-controller and helm-controller. They serve every namespace, as the administrator."""

from tests.cluster import tools
from tests.cluster.api import Api
from tests.cluster.crds import install_crds
from tests.cluster.ports import LOOPBACK, free_ports, is_listening
from tests.cluster.processes import Processes
from tests.cluster.progress import step
from tests.cluster.state import State
from tests.cluster.tools.pins import FLUX

SOURCE_CONTROLLER, HELM_CONTROLLER = PROCESSES = ("source-controller", "helm-controller")


def ensure_flux(state: State, api: Api) -> None:
    processes = Processes(state)
    if all(map(processes.is_running, PROCESSES)):
        return
    with step("Starting Flux"):
        for name in PROCESSES:
            processes.kill(name)
        install_crds(api, FLUX.fetch() / "crds")
        storage = state.folder / "flux"
        storage.mkdir(exist_ok=True)
        storage_port, source_health_port, helm_health_port = free_ports(3)
        _start(
            processes,
            SOURCE_CONTROLLER,
            source_health_port,
            f"--storage-path={storage}",
            f"--storage-addr={LOOPBACK}:{storage_port}",
            f"--storage-adv-addr={LOOPBACK}:{storage_port}",
        )
        _start(processes, HELM_CONTROLLER, helm_health_port, "--requeue-dependency=2s")


def _start(processes: Processes, name: str, health_port: int, *flags: str) -> None:
    listeners = "--metrics-addr=0", f"--health-addr={LOOPBACK}:{health_port}"
    processes.start(name, [tools.path(name), *listeners, *flags])
    processes.wait_for(name, lambda: is_listening(health_port))
