"""An `olm.bundle` as an entry that belongs to no channel yet."""

from __future__ import annotations

import io
from base64 import b64decode
from collections import defaultdict

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.splitting import json_documents
from operators_installer.cli.errors import CliError
from operators_installer.cli.values.documents import Source
from operators_installer.cli.values.limits import SizeQuota, UnreadableDocument
from operators_installer.kube.fields import field, objects, text
from operators_installer.kube.resources import Json
from operators_installer.olm.properties import apis_in, labels_in, other_requirements_in, package_ranges_in
from operators_installer.olm.versions import parse_version


def read_bundle(blob: Json, quota: SizeQuota) -> Entry:
    """Raises ValueError, with the cause."""
    name, values = text(blob, "name"), defaultdict(list)
    for each in objects(blob, "properties"):
        values[text(each, "type")].append(each.get("value"))
    if len(values["olm.package"]) != 1:
        raise ValueError(f"bundle {name} needs exactly one olm.package property")
    version = text(values["olm.package"][0], "version")
    if not parse_version(version):
        raise ValueError(f"bundle {name} has the version {version!r}, which is no semantic version")
    description = next(iter(values["olm.csv.metadata"]), None) or _csv_among(
        values["olm.bundle.object"], name, quota
    )
    modes = objects(description, "installModes")
    crds = field(description, "crdDescriptions") or field(description, "customresourcedefinitions")
    return Entry(
        name,
        text(blob, "package"),
        version,
        requires=package_ranges_in(blob),
        release=text(values["olm.package"][0], "release"),
        other_requirements=other_requirements_in(blob),
        provides=apis_in(blob),
        labels=labels_in(blob),
        is_forbidden=bool(values["olm.deprecated"]),
        image=text(blob, "image"),
        install_modes=frozenset(text(each, "type") for each in modes if _is_supported(each))
        if modes
        else None,
        max_openshift_version=str(next(iter(values["olm.maxOpenShiftVersion"]), None) or "").strip('"'),
        crds=tuple(text(each, "name") for each in objects(crds, "owned")) if description else None,
    )


def _is_supported(mode: Json) -> bool:
    return str(mode.get("supported")).lower() in ("true", "yes", "on", "y")


def _csv_among(bundle_objects: list[object], name: str, quota: SizeQuota) -> object:
    """The CSV's `spec`. Catalogs from before olm.csv.metadata hold whole manifests."""
    for each in bundle_objects:
        try:
            data = b64decode(text(each, "data"))
            if b"ClusterServiceVersion" not in data:
                continue
            manifest = _manifest(data.decode("utf-8-sig"), quota)
        except (ValueError, CliError, UnreadableDocument) as error:
            fault = f"bundle {name} has an olm.bundle.object that is no manifest in base64"
            raise ValueError(f"{fault}: {str(error).rstrip('.')}") from None
        if text(manifest, "kind") == "ClusterServiceVersion":
            return field(manifest, "spec")
    return None


def _manifest(content: str, quota: SizeQuota) -> object:
    if content.lstrip().startswith("{"):
        return next(json_documents(io.StringIO(content)))[2]
    source = Source("the object", content)
    source.measure(quota.for_next_document())
    return source.read_as_text()
