"""Cuts a catalog down to an ImageSetConfiguration, by the rules of oc-mirror v2's filter."""

import json
import subprocess

from operators_installer.olm.versions import parse_version
from tests.cluster import tools
from tests.cluster.catalogs.reader import read_catalog


def mirrored(source, packages, folder):
    """Writes the copy into `folder`, and has opm validate it. oc-mirror may add entries; this adds none."""
    blobs, wanted = read_catalog(source), {each["name"]: each for each in packages}
    assert len(wanted) == len(packages)
    bundles = {(each["package"], each["name"]): each for each in blobs if each["schema"] == "olm.bundle"}
    kept, kept_bundles = [], {}
    for blob in blobs:
        if blob["schema"] == "olm.package" and blob["name"] in wanted:
            kept.append({**blob, "defaultChannel": wanted[blob["name"]]["defaultChannel"]})
        elif blob["schema"] == "olm.channel" and blob["package"] in wanted:
            for bounds in (
                each for each in wanted[blob["package"]]["channels"] if each["name"] == blob["name"]
            ):
                if bounds["minVersion"] == bounds["maxVersion"]:
                    # oc-mirror then takes any one bundle of the whole package, even of another channel.
                    of_package = (each for key, each in bundles.items() if key[0] == blob["package"])
                    alike = [each["name"] for each in of_package if _is_within(each, bounds)]
                    assert len(alike) == 1, f"oc-mirror would keep only one of {alike}, by chance"
                keys = ((entry, (blob["package"], entry["name"])) for entry in blob["entries"])
                matches = [(entry, key) for entry, key in keys if _is_within(bundles[key], bounds)]
                kept.append({**blob, "entries": [entry for entry, _ in matches]})
                kept_bundles.update((key, bundles[key]) for _, key in matches)
    folder.mkdir()
    (folder / "catalog.json").write_text("\n".join(map(json.dumps, [*kept, *kept_bundles.values()])))
    result = subprocess.run([tools.path("opm"), "validate", folder], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder


def _is_within(bundle, bounds):
    (text,) = (each["value"]["version"] for each in bundle["properties"] if each["type"] == "olm.package")
    version, low, high = map(parse_version, (text, bounds["minVersion"], bounds["maxVersion"]))
    return low <= version <= high and (version.is_release or not (low.is_release or high.is_release))
