"""Turning a pod's first container into a process: its files, command and environment."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from tests.cluster import tools
from tests.cluster.api import Api
from tests.cluster.catalogs import servers
from tests.cluster.connection import Object
from tests.cluster.errors import ClusterError
from tests.cluster.files import write_atomically
from tests.cluster.kubeconfig import write_kubeconfig
from tests.cluster.node import images
from tests.cluster.node.inputs import NotYet, container_variables, expand, fill_volume, request_token
from tests.cluster.pod_folder import PodFolder
from tests.cluster.ports import LOOPBACK
from tests.cluster.processes import SYSTEM_PATH
from tests.cluster.state import State

SERVICE_ACCOUNT_MOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
UNPACK_COMMAND = ["opm", "alpha", "bundle", "extract"]


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    cwd: Path


def prepare_launch(state: State, api: Api, pod: Object, folder: PodFolder) -> Launch:
    container = pod["spec"]["containers"][0]
    if not container.get("command"):
        raise ClusterError("the local node has no images, so a container needs a command")
    mounts = _mount(state, api, pod, folder)
    variables = container_variables(api, pod, container)
    words = [*container["command"], *container.get("args", [])]
    command = [_relocate(expand(word, variables), mounts) for word in words]
    if command[: len(UNPACK_COMMAND)] == UNPACK_COMMAND:
        _pull_bundle(state, api, pod, variables["CONTAINER_IMAGE"], mounts["/bundle"])
        write_kubeconfig(state, folder.path / "kubeconfig", folder.token.read_text())
        command += ["--kubeconfig", str(folder.path / "kubeconfig")]
        programs = tools.path("opm").parent
    else:
        programs = images.bin_folder(state, container["image"])
    env = {
        "KUBERNETES_SERVICE_HOST": LOOPBACK,
        "KUBERNETES_SERVICE_PORT": str(state.settings.api_port),
        "PATH": f"{programs}:{SYSTEM_PATH}",
        "SERVICE_ACCOUNT_DIR": str(folder.service_account),
        "TERMINATION_LOG": str(folder.termination_log),
    } | {name: _relocate(value, mounts) for name, value in variables.items()}
    return Launch(command, env, _working_folder(container, folder, mounts))


def _authority(state: State, pod: Object) -> Path:
    wants_intermediate = pod["metadata"].get("annotations", {}).get("local-cluster/ca") == "intermediate"
    return state.intermediate_certificate if wants_intermediate else state.ca_certificate


def _mount(state: State, api: Api, pod: Object, folder: PodFolder) -> dict[str, Path]:
    """Lay out the container's volumes, and return where each mount path really is."""
    container, namespace = pod["spec"]["containers"][0], pod["metadata"]["namespace"]
    volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
    write_atomically(folder.termination_log, "")
    mounts = {container["terminationMessagePath"]: folder.termination_log}
    for mount in container.get("volumeMounts", []):
        if mount["mountPath"] == SERVICE_ACCOUNT_MOUNT:  # absent with automountServiceAccountToken: false
            write_atomically(folder.token, request_token(api, pod), 0o600)
            write_atomically(folder.service_account / "ca.crt", _authority(state, pod).read_bytes())
            write_atomically(folder.service_account / "namespace", namespace)
            mounts[SERVICE_ACCOUNT_MOUNT] = folder.service_account
        else:
            volume = folder.path / "volumes" / mount["name"]
            fill_volume(api, namespace, volumes[mount["name"]], volume)
            mounts[mount["mountPath"].rstrip("/")] = volume / mount.get("subPath", "")
    return mounts


def _relocate(text: str, mounts: dict[str, Path]) -> str:
    """Rewrite mount paths that stand as a whole path, or as the start of one."""
    longest_first = "|".join(map(re.escape, sorted(mounts, key=len, reverse=True)))
    return re.sub(rf"(?<![\w./-])({longest_first})(?![\w.-])", lambda found: str(mounts[found[1]]), text)


def _working_folder(container: Object, folder: PodFolder, mounts: dict[str, Path]) -> Path:
    wanted = container.get("workingDir", "")
    relocated = _relocate(wanted, mounts)
    path = Path(relocated) if relocated != wanted else folder.path / "work"
    path.mkdir(parents=True, exist_ok=True)
    return path


def _pull_bundle(state: State, api: Api, pod: Object, image: str, target: Path) -> None:
    """Do the work of an unpack Job's init containers. OLM runs that Job beside the CatalogSource."""
    for source in api.list("CatalogSource", pod["metadata"]["namespace"]):
        if content := servers.bundle_image_at(state, source["spec"].get("address", ""), image):
            shutil.copytree(content, target, dirs_exist_ok=True)
            return
    raise NotYet("ImagePullBackOff", f'Back-off pulling image "{image}": no served catalog has its content')
