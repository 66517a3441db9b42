"""The ports that the local cluster picks."""

import subprocess
import sys

from tests.support.paths import ROOT

# It picks from few ports, listens on none of them yet, and lives until its input ends.
STARTING_CLUSTER = """
from tests.cluster import ports
ports.CANDIDATES = range(18000, 20000)
print(*ports.free_ports(100), *ports.free_ports(100), flush=True)
open(0).read()
"""


def start():
    command = [sys.executable, "-c", STARTING_CLUSTER]
    return subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_clusters_that_start_together_get_different_ports():
    with start() as one, start() as two:
        picked = one.stdout.readline().split() + two.stdout.readline().split()
    assert len(set(picked)) == 400
