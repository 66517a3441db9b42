"""Background processes that outlive their starter, and are ended only by their recorded identity."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tests.cluster.errors import ClusterError
from tests.cluster.files import write_atomically
from tests.cluster.state import State
from tests.cluster.waiting import wait_until

SYSTEM_PATH = "/usr/bin:/bin"
# Parallel clusters are short of CPU, not of memory: collect less often, and let no idle thread spin.
THRIFTY_GO = {"GOGC": "300", "GOMAXPROCS": "1"}


def favour_throughput() -> None:
    """Let this thread, and every process that it starts, wake a little late, which saves task switches."""
    with suppress(OSError):  # a sandbox may refuse, which costs only time
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        Path("/proc/self/timerslack_ns").write_text("2000000")


def identity(pid: int) -> str | None:
    """A name for a live process that no later one can have, even with the same pid or after a reboot."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    run_state, threads, start_time = fields[0], fields[17], fields[19]
    if run_state in "ZX" and int(threads) <= 1:  # until its last thread ends, it still holds its ports
        return None
    return f"{pid} {start_time} {Path('/proc/sys/kernel/random/boot_id').read_text().strip()}"


def recorded_pid(record: Path) -> int | None:
    """The pid in a file that holds an identity, if that very process still runs."""
    try:
        recorded = record.read_text()
        pid = int(recorded.split()[0])
    except (OSError, ValueError, IndexError):
        return None
    return pid if identity(pid) == recorded else None


class Processes:
    def __init__(self, state: State) -> None:
        self._state = state

    def environment(self) -> dict[str, str]:
        """Leaves out the caller's variables: a proxy or an ETCD_* setting would change these programs."""
        scratch = str(self._state.scratch)
        kubeconfig = str(self._state.kubeconfig)
        return {
            "PATH": SYSTEM_PATH,
            "HOME": scratch,
            "TMPDIR": scratch,
            "KUBECONFIG": kubeconfig,
            **THRIFTY_GO,
        }

    def start(
        self,
        name: str,
        command: Sequence[str | Path],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        log: Path | None = None,
        on_exit: Callable[[int], None] = lambda _code: None,
    ) -> int:
        log = log or self.log(name)
        log.parent.mkdir(exist_ok=True)
        with log.open("ab") as output:
            process = subprocess.Popen(
                command,
                env=self.environment() if env is None else env,
                cwd=cwd or self._state.scratch,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        write_atomically(self._state.processes / name, identity(process.pid) or "")
        threading.Thread(target=lambda: on_exit(process.wait()), daemon=True).start()
        return process.pid

    def log(self, name: str) -> Path:
        return self._state.logs / f"{name}.log"

    def is_running(self, name: str) -> bool:
        return recorded_pid(self._state.processes / name) is not None

    def wait_for(self, name: str, is_ready: Callable[[], object], timeout: float = 120) -> None:
        """Wait until a process is ready. If it ends or takes too long, raise with the end of its log."""

        def check() -> object:
            if not self.is_running(name):
                raise ClusterError(f"{name} stopped")
            return is_ready()

        try:
            wait_until(check, f"{name} to be ready", timeout, interval=0.1)
        except ClusterError as error:
            tail = "\n".join(self.log(name).read_text(errors="replace").splitlines()[-15:])
            raise ClusterError(f"{error}. The end of {self.log(name)}:\n{tail}") from None

    def terminate(self, name: str) -> None:
        if pid := recorded_pid(self._state.processes / name):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    def kill(self, name: str) -> None:
        """End a process and its children at once."""
        if pid := recorded_pid(self._state.processes / name):
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            wait_until(lambda: not self.is_running(name), f"{name} to end", interval=0.02)
        (self._state.processes / name).unlink(missing_ok=True)

    def kill_all(self) -> None:
        self.kill("node")  # first, or it could start another pod meanwhile
        for record in sorted(self._state.processes.glob("*")):
            self.kill(record.name)
