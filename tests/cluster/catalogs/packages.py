"""What OLM's package server would say about each package of a catalog."""

import re
from collections.abc import Sequence

from tests.cluster.catalogs.reader import embedded_manifests, property_values
from tests.cluster.connection import Object

Deprecations = dict[tuple[str, str, str], Object]  # the field to add, by package, schema and name


def describe_packages(blobs: Sequence[Object]) -> list[Object]:
    """The part of each PackageManifest's status that does not depend on the CatalogSource."""
    bundles = {(blob["package"], blob["name"]): blob for blob in blobs if blob["schema"] == "olm.bundle"}
    deprecations = _deprecations(blobs)
    channels: dict[str, list[Object]] = {}
    for blob in sorted(
        (blob for blob in blobs if blob["schema"] == "olm.channel"), key=lambda blob: blob["name"]
    ):
        members = [bundles[blob["package"], entry["name"]] for entry in blob["entries"]]
        channels.setdefault(blob["package"], []).append(_describe_channel(blob, members, deprecations))
    return [
        {
            "packageName": blob["name"],
            "defaultChannel": blob["defaultChannel"],
            "channels": channels[blob["name"]],
            **deprecations.get((blob["name"], "olm.package", ""), {}),
        }
        for blob in blobs
        if blob["schema"] == "olm.package"
    ]


def _deprecations(blobs: Sequence[Object]) -> Deprecations:
    return {
        (blob["package"], entry["reference"]["schema"], entry["reference"].get("name", "")): {
            "deprecation": {"message": entry["message"]}
        }
        for blob in blobs
        if blob["schema"] == "olm.deprecations"
        for entry in blob["entries"]
    }


def _describe_channel(channel: Object, bundles: list[Object], deprecations: Deprecations) -> Object:
    superseded = {
        name for entry in channel["entries"] for name in (entry.get("replaces"), *entry.get("skips", []))
    }
    head = next(bundle for bundle in bundles if bundle["name"] not in superseded)
    entries = [
        {"name": bundle["name"], "version": _version(bundle)}
        | deprecations.get((channel["package"], "olm.bundle", bundle["name"]), {})
        for bundle in sorted(bundles, key=lambda bundle: bundle["name"])
        if not property_values(bundle, "olm.deprecated")
    ]
    # Like the real server: newest version first, with no regard for upgrade edges or build metadata.
    entries.sort(key=lambda entry: _precedence(entry["version"]), reverse=True)
    return {
        "name": channel["name"],
        "currentCSV": head["name"],
        "currentCSVDesc": _describe_csv(head),
        "entries": entries,
        **deprecations.get((channel["package"], "olm.channel", channel["name"]), {}),
    }


def _describe_csv(bundle: Object) -> Object:
    details = next(iter(property_values(bundle, "olm.csv.metadata")), {})
    for manifest in embedded_manifests(bundle):
        if manifest.get("kind") == "ClusterServiceVersion":
            details = manifest.get("spec", {}) | {"annotations": manifest["metadata"].get("annotations")}
    shown = ("displayName", "provider", "annotations", "installModes", "minKubeVersion")
    return {"version": _version(bundle)} | {key: details[key] for key in shown if details.get(key)}


def _version(bundle: Object) -> str:
    return str(property_values(bundle, "olm.package")[0]["version"])


def _precedence(version: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    release, _, prerelease = version.partition("+")[0].partition("-")
    identifiers = [
        (False, int(part), "") if part.isdigit() else (True, 0, part) for part in prerelease.split(".")
    ]
    return [int(number) for number in re.findall(r"\d+", release)], not prerelease, identifiers
