"""The command line as a process of its own, measured by its CPU time."""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

from tests.bench.stage import peak_megabytes
from tests.support.paths import ROOT

_MAIN = "import sys; from operators_installer.cli.main import main; sys.exit(main())"


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def measure(*arguments, expect, folder=None):
    """`expect` is a phrase that its output must have. Bytecode is cached, as in an installed package."""
    cache = os.path.join(tempfile.gettempdir(), f"operators-installer-bench-{os.getuid()}")
    variables = {
        "PYTHONPATH": str(ROOT / "scripts"),
        "PYTHONPYCACHEPREFIX": cache,
        "PYTHONDONTWRITEBYTECODE": "",
    }
    before = os.times()
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-c", _MAIN, *map(str, arguments)]
        with subprocess.Popen(
            command, cwd=folder, env={**os.environ, **variables}, stdout=output, stderr=output
        ) as process:
            peak = peak_megabytes(process)
        output.seek(0)
        text = output.read()
    assert expect in text, text[-2000:]
    after = os.times()
    return Usage(sum(after[2:4]) - sum(before[2:4]), peak)
