"""Builds the chart and the wheel into dist/. Both are built from copies, so the checkout stays as it is."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from maintenance.version import ROOT, VersionError, current_version

IMAGE_KEY = "installPlanApproverAndVerifyJobsImage"
# Where `mirror` learns the chart's default.
DEFAULT_IMAGE_FILE = "scripts/operators_installer/cli/values/default-image.json"
BY_DIGEST = re.compile(
    r"([A-Za-z0-9.-]+(:[0-9]+)?/)?([a-z0-9][a-z0-9._-]*/)*[a-z0-9][a-z0-9._-]*(:\w[\w.-]*)?@sha256:[0-9a-f]{64}",
    re.ASCII,
)


class PackageError(Exception):
    """Its message names the cause and the fix."""


def package(root: Path, helm: str, image: str) -> list[Path]:
    """Returns the new files in dist/. Nothing arrives there unless both were built."""
    if image and not BY_DIGEST.fullmatch(image):
        raise PackageError(
            f"IMAGE is {image!r}, but a packaged chart names its image by digest: "
            "write registry/lower-case-name@sha256: and 64 hex digits."
        )
    current_version(root)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        built = scratch / "built"
        _build_chart(root, scratch / "chart", built, helm, image)
        _build_wheel(root, scratch / "python", built, image)
        (root / "dist").mkdir(exist_ok=True)
        return [shutil.copyfile(file, root / "dist" / file.name) for file in sorted(built.iterdir())]


def _build_chart(root: Path, stage: Path, built: Path, helm: str, image: str) -> None:
    shutil.copytree(root / "charts/operators-installer", stage)
    shutil.copyfile(root / "LICENSE", stage / "LICENSE")
    if image:
        _set_default_image(stage / "values.yaml", image)
    _run("the chart", helm, "package", stage, "--destination", built)


def _set_default_image(values: Path, image: str) -> None:
    """Edits the text, so that `helm show values` keeps its comments."""
    line = f"{IMAGE_KEY}: {json.dumps(image)}"
    text, count = re.subn(rf"^{IMAGE_KEY}: .*$", line, values.read_text(encoding="utf-8"), flags=re.MULTILINE)
    if count != 1:
        raise PackageError(f"the chart's values.yaml must set {IMAGE_KEY} once, on one line.")
    values.write_text(text, encoding="utf-8")


def _build_wheel(root: Path, stage: Path, built: Path, image: str) -> None:
    source = "scripts/operators_installer"
    shutil.copytree(root / source, stage / source, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copyfile(root / name, stage / name)
    if image:
        (stage / DEFAULT_IMAGE_FILE).write_text(json.dumps(image), encoding="utf-8")
    # Without isolation it is built by the setuptools that requirements-dev.txt pins.
    _run("the wheel", sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", built, stage)


def _run(product: str, *command: str | Path) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise PackageError(f"could not build {product}:\n{result.stdout}{result.stderr}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--helm", required=True, help="the path of Helm")
    parser.add_argument("--image", default="", help="the packaged chart's default image, with its digest")
    arguments = parser.parse_args()
    try:
        for file in package(ROOT, arguments.helm, arguments.image):
            print(f"Wrote {file.relative_to(ROOT)}")
    except (PackageError, VersionError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
