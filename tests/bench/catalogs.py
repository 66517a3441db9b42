"""How the command line copes with a catalog as large as Red Hat's."""

import base64
import json
import tempfile
from pathlib import Path
from random import Random

from tests.bench.command_line import measure

BUNDLES = 25
# About 1 MB a package. Most of a real index is CSV metadata: text in many small fields, and an icon.
FIELDS, ICON_BYTES = 150, 12_000


def large_catalogs():
    (few_megabytes, few_seconds, _), (megabytes, seconds, memory) = _plan_with(50), _plan_with(500)
    return {
        "Size of the JSON catalog (MB)": megabytes,
        "plan --from with it (s)": seconds,
        "Its peak memory (MB)": memory,
        "Size with a tenth of the packages (MB)": few_megabytes,
        "Time with ten times the packages (ratio)": seconds / few_seconds,
    }


def write_large_catalog(path, packages):
    with path.open("w") as file:
        for number in range(packages):
            file.writelines(json.dumps(blob) + "\n" for blob in _package(number))


def _plan_with(packages):
    with tempfile.TemporaryDirectory() as folder:
        catalog, old, new = (Path(folder, name) for name in ("catalog.json", "old.json", "new.json"))
        write_large_catalog(catalog, packages)
        name = f"package-{packages // 2}"
        for file, minor in (old, 0), (new, 3):
            operator = {
                "name": name,
                "source": "big",
                "sourceNamespace": "olm",
                "channel": "stable",
                "csv": f"{name}.v1.{minor}.0",
            }
            rules = {"installPlanApproval": "Manual", "automaticIntermediateManualUpgrades": True}
            file.write_text(json.dumps({"operators": [operator | rules]}))
        route = "1.0.0 -> 1.1.0 -> 1.2.0 -> 1.3.0\n  dependency: package-0"
        usage = measure("plan", "-f", new, "--from", old, f"--catalog=big={catalog}", expect=route)
        return catalog.stat().st_size / 1e6, *usage


def _package(number):
    """Later versions need an API of the first package, so the whole catalog is searched for its provider."""
    name, chance = f"package-{number}", Random(number)
    csvs = [f"{name}.v1.{minor}.0" for minor in range(BUNDLES)]
    entries = [{"name": csv, "replaces": before} for csv, before in zip(csvs, ["", *csvs], strict=False)]
    yield {"schema": "olm.package", "name": name, "defaultChannel": "stable"}
    yield {"schema": "olm.channel", "package": name, "name": "stable", "entries": entries}
    descriptors = [
        {
            "path": f"spec.field{each}",
            "displayName": f"Field {each}",
            "description": chance.randbytes(45).hex(),
        }
        for each in range(FIELDS)
    ]
    metadata = {
        "icon": [{"base64data": base64.b64encode(chance.randbytes(ICON_BYTES)).decode()}],
        "crdDescriptions": {"owned": [{"specDescriptors": descriptors}]},
    }
    for minor, csv in enumerate(csvs):
        properties = {
            "olm.package": {"packageName": name, "version": f"1.{minor}.0"},
            "olm.gvk": {"group": f"{name}.test", "version": "v1", "kind": "Thing"},
            "olm.csv.metadata": metadata,
        }
        if number and minor:
            properties["olm.gvk.required"] = {"group": "package-0.test", "version": "v1", "kind": "Thing"}
        listed = [{"type": kind, "value": value} for kind, value in properties.items()]
        yield {
            "schema": "olm.bundle",
            "package": name,
            "name": csv,
            "image": f"registry.test/{csv}",
            "properties": listed,
        }
