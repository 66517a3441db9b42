"""The oldest and a new Python, each with a kubernetes client that runs on it."""

import hashlib
import json
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.cluster import tools
from tests.cluster.tools import cache
from tests.support.paths import ROOT

# The last client for Python 3.9, on the older of the two majors of urllib3 that it allows.
FOR_PYTHON_3_9 = (
    *("kubernetes==35.0.0", "urllib3==1.26.20", "certifi==2026.10.19.post1", "charset-normalizer==3.5.3"),
    *("durationpy==0.11", "idna==3.20", "oauthlib==4.0.1", "python-dateutil==3.0.0", "pyyaml==6.0.3"),
    *("requests==2.32.5", "requests-oauthlib==2.0.0", "six==1.17.0", "websocket-client==1.9.0"),
)


def _libraries(python):
    if python != "python3.9":
        return sysconfig.get_path("purelib")  # all that the client loads also works without compiled code

    def install(folder):
        pip = [sys.executable, "-m", "pip", "--python", tools.path(python), "install", "--target", folder]
        subprocess.run(
            [*pip, "--no-deps", "--no-compile", "--only-binary=:all:", *FOR_PYTHON_3_9], check=True
        )

    digest = hashlib.sha256(" ".join(FOR_PYTHON_3_9).encode()).hexdigest()[:8]
    return cache.filled(f"client-for-python3.9-{digest}", install)


class Probe:
    """One process for all of a Python's tests, since the client is slow to import."""

    def __init__(self, python):
        self._process = subprocess.Popen(
            [tools.path(python), "-s", Path(__file__).with_name("probe.py")],
            env={"PYTHONPATH": f"{ROOT / 'scripts'}:{_libraries(python)}"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def connect(self, **request):
        """The error, or nothing."""
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self):
        self._process.communicate()
