"""`opm render`, for the images that we cannot read ourselves."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import one_line, show_progress

_CAUSES = {
    "policy.json": "opm needs a containers policy.json: install containers-common, which has one.",
    "image type could not be determined": "The image is no catalog: name the CatalogSource's `image`.",
}


def render(opm: str, image: str, target: Path) -> None:
    show_progress(f"Rendering {image} with opm")
    with target.open("wb") as output:
        ended = subprocess.run(
            [opm, "render", image],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            check=False,
        )
    if ended.returncode:
        # Its last error may have several lines, and follow any number of warnings.
        lines = ended.stderr.decode(errors="replace").splitlines()
        said = one_line(" ".join(each for each in lines if not re.search("level=(debug|info|warn)", each)))
        advice = next((f"{fix} " for sign, fix in _CAUSES.items() if sign in said), "")
        raise CliError(f"{advice}`opm render {image}` failed: {said[:1000] or f'exit {ended.returncode}'}")
