"""Where one cluster keeps its files."""

import hashlib
import json
import os
import secrets
import shutil
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

from tests.cluster.errors import ClusterError
from tests.cluster.files import locked, write_atomically
from tests.cluster.ports import LOOPBACK, free_ports
from tests.cluster.tools import cache

CHECKOUT = Path(__file__).resolve().parents[2]
DEFAULT_FOLDER = CHECKOUT / ".cluster"
FOLDER_VARIABLE = "CLUSTER_STATE_DIR"


@dataclass(frozen=True)
class Settings:
    """What is chosen afresh for each cluster."""

    admin_token: str
    api_port: int
    etcd_port: int
    etcd_peer_port: int
    node_port: int

    @property
    def api_url(self) -> str:
        return f"https://{LOOPBACK}:{self.api_port}"


class State:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER).resolve()
        self.settings_file = self.folder / "cluster-settings.json"
        self.env_file = self.folder / "env"  # written last, so it also says that the start finished
        self.kubeconfig = self.folder / "kubeconfig"
        self.audit_log = self.folder / "audit.log"
        self.ca_certificate = self.folder / "pki" / "ca.crt"
        self.intermediate_certificate = self.folder / "pki" / "intermediate.crt"
        self.serving_certificate = self.folder / "pki" / "serving.crt"
        self.serving_key = self.folder / "pki" / "serving.key"
        self.service_account_key = self.folder / "pki" / "service-accounts.key"
        self.bin = self.folder / "bin"
        self.catalogs = self.folder / "catalogs"
        self.images = self.folder / "images"
        self.logs = self.folder / "logs"
        self.pods = self.folder / "pods"
        self.processes = self.folder / "processes"
        self.scratch = self.folder / "scratch"

    @property
    def settings(self) -> Settings:
        try:
            return Settings(**json.loads(self.settings_file.read_text()))
        except FileNotFoundError:
            raise ClusterError(f"no cluster is running in {self.folder}; run `make cluster-up`") from None

    def lock(self) -> AbstractContextManager[None]:
        """Held while starting or stopping. It lives outside the folder, which stopping removes."""
        name = f"cluster-{hashlib.sha256(bytes(self.folder)).hexdigest()[:16]}"
        return locked(cache.root() / "locks" / name)

    def create(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True)
        settings = Settings(secrets.token_hex(24), *free_ports(4))
        write_atomically(self.settings_file, json.dumps(asdict(settings)), 0o600)
        self.scratch.mkdir()

    def require_ours(self) -> None:
        """A mistyped folder name must not cost anybody their files."""
        if self.folder == DEFAULT_FOLDER or self.settings_file.exists() or not self.folder.exists():
            return
        if not self.folder.is_dir() or any(self.folder.iterdir()):
            raise ClusterError(f"{self.folder} is not a cluster's folder; set {FOLDER_VARIABLE} to a new one")

    def discard(self) -> None:
        self.require_ours()
        if self.folder.exists():
            shutil.rmtree(self.folder)
