"""Reads and sets the one version that the chart, the package and the image share."""

import argparse
import re
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
# What is at once SemVer for Helm, PEP 440 for the wheel, and a valid image tag.
_NUMBER = "(0|[1-9][0-9]*)"
VALID = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-(alpha|beta|rc)\.{_NUMBER})?")


class VersionError(Exception):
    """Its message names the cause and the fix."""


class Place(NamedTuple):
    file: str
    before: str  # what precedes the version on its line

    def find(self, root: Path) -> re.Match[str]:
        text = (root / self.file).read_text(encoding="utf-8")
        if found := re.search(rf"""^{re.escape(self.before)} *["']?([^\s"']+)""", text, re.MULTILINE):
            return found
        raise VersionError(f"{self.file} has no line that starts with `{self.before}`: put it back.")


PLACES = (
    Place("charts/operators-installer/Chart.yaml", "version:"),
    Place("charts/operators-installer/Chart.yaml", "appVersion:"),
    Place("scripts/operators_installer/__init__.py", "__version__ ="),
)


def current_version(root: Path) -> str:
    versions = {place: place.find(root)[1] for place in PLACES}
    if len(set(versions.values())) > 1:
        listing = ", ".join(f"{place.file} has `{place.before} {each}`" for place, each in versions.items())
        raise VersionError(f"the versions differ: {listing}. Run `make set-version VERSION=...`.")
    return versions[PLACES[0]]


def set_version(root: Path, version: str) -> None:
    if not VALID.fullmatch(version):
        raise VersionError(
            f"{version!r} is not a version that Helm, pip and registries all accept: "
            "write 1.2.3, or 1.2.3-rc.1 (also alpha or beta)."
        )
    for place in PLACES:  # all or nothing
        place.find(root)
    for place in PLACES:
        found = place.find(root)
        text = found.string[: found.start(1)] + version + found.string[found.end(1) :]
        (root / place.file).write_text(text, encoding="utf-8")


def version_of_tag(root: Path, tag: str) -> str:
    version = current_version(root)
    if tag.removeprefix("v") != version:
        raise VersionError(
            f"the tag is {tag!r}, but this commit's version is {version}: "
            f"tag it v{version}, or run `make set-version` and tag that commit."
        )
    return version


def release_notes(root: Path) -> str:
    """The changelog's section for this version."""
    version, changelog = current_version(root), (root / "CHANGELOG.md").read_text(encoding="utf-8")
    if found := re.search(
        rf"^## {re.escape(version)}\n(.*?)(?=^## |\Z)", changelog, re.MULTILINE | re.DOTALL
    ):
        return found[1].strip()
    raise VersionError(f"CHANGELOG.md has no heading `## {version}`: add it.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("set", help="write the version everywhere").add_argument("version")
    commands.add_parser("of-tag", help="print the version, if the Git tag names it").add_argument("tag")
    commands.add_parser("notes", help="print the changelog's text for the version")
    arguments = parser.parse_args()
    try:
        if arguments.command == "set":
            set_version(ROOT, arguments.version)
            print(f"The version is now {arguments.version}")
        elif arguments.command == "notes":
            print(release_notes(ROOT))
        else:
            print(version_of_tag(ROOT, arguments.tag))
    except VersionError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
