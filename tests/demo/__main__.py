"""Sets the stage for the story, and clears it however the story ends."""

import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.cluster import Cluster, ClusterError, wait_until
from tests.cluster.state import CHECKOUT
from tests.demo.story import Story
from tests.demo.terminal import DemoError, Shell, heading, say

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def demonstrate(cleanup: ExitStack) -> None:
    heading("1. Start a cluster")
    say(
        "A real Kubernetes API server and real OLM, as plain processes. The chart's Jobs really run; the "
        "operator's own pod is simulated. The first run takes some minutes to build the tools."
    )
    cluster = Cluster()
    was_up = cluster.is_up()
    if was_up:
        say(
            "The local cluster is already running, so the demo borrows a namespace and leaves the rest alone."
        )
    else:
        cleanup.callback(cluster.down)
    cluster.ensure_up()

    metadata = {"generateName": "demo-"} if was_up else {"name": "demo"}
    namespace = cluster.api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    name = namespace["metadata"]["name"]
    if was_up:
        cleanup.callback(remove_namespace, cluster, name)

    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="operators-installer-demo-")))
    (folder / "charts").symlink_to(CHECKOUT / "charts")  # so that the commands read as in a clone
    Story(cluster, name, Shell(folder, cluster.env)).tell()
    heading("5. Clean up")
    say(
        f"Removing the namespace {name}."
        if was_up
        else "Stopping the cluster. The tools stay in their cache."
    )


def remove_namespace(cluster: Cluster, name: str) -> None:
    cluster.api.delete("Namespace", name)
    wait_until(lambda: not cluster.api.find("Namespace", name), f"the namespace {name} to go", timeout=120)


def ignore_signals() -> None:
    """A second Ctrl-C must not leave half a cluster behind."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def interrupt(_number: int, _frame: object) -> None:
    ignore_signals()
    raise KeyboardInterrupt


def main() -> int:
    for number in STOP_SIGNALS:
        signal.signal(number, interrupt)
    try:
        with ExitStack() as cleanup:
            try:
                demonstrate(cleanup)
            except KeyboardInterrupt:
                print("\nInterrupted. Cleaning up.", file=sys.stderr)
                return 130
            finally:
                ignore_signals()
    except (ClusterError, DemoError) as error:
        print(f"\nerror: {error}", file=sys.stderr)
        return 1
    say("Done. For a cluster that stays, run `make cluster-up`: see CONTRIBUTING.md.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
