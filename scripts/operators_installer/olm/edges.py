"""The edge of an InstallPlan: the `replaces` that its steps give a CSV."""

from __future__ import annotations

import json

from operators_installer.kube.fields import embedded, objects, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names


def edge_places(plan: Json, csv_name: str) -> tuple[tuple[str, str], ...]:
    """Nothing unless a handover's Subscription owns the plan, as an inline CSV is large."""
    owners = objects(plan, "metadata", "ownerReferences")
    if not any(text(each, "name").endswith(names.HANDOVER_SUFFIX) for each in owners):
        return ()
    places = [
        (f"/status/bundleLookups/{index}/replaces", text(lookup, "replaces"))
        for index, lookup in enumerate(objects(plan, "status", "bundleLookups"))
        if lookup.get("identifier") == csv_name
    ]
    for index, step in enumerate(objects(plan, "status", "plan")):
        manifest = text(step, "resource", "manifest")
        is_csv = text(step, "resource", "kind") == "ClusterServiceVersion"
        if step.get("resolving") == csv_name and (is_csv or _is_reference(embedded(manifest))):
            places.append((f"/status/plan/{index}/resource/manifest", manifest))
    return tuple(places)


def edge_patch(places: tuple[tuple[str, str], ...], replaces: str) -> list[Json]:
    """The JSON patch that has every place name this CSV. Empty if all of them do."""
    patch: list[Json] = []
    for path, stated in places:
        if path.endswith("/replaces"):
            patch += [] if stated == replaces else [{"op": "add", "path": path, "value": replaces}]
            continue
        manifest = json.loads(stated)
        holder = manifest if _is_reference(manifest) else manifest["spec"]
        if text(holder, "replaces") != replaces:
            holder["replaces"] = replaces
            patch.append({"op": "add", "path": path, "value": json.dumps(manifest)})
    return patch


def _is_reference(manifest: object) -> bool:
    """For a bundle image, each step only points at the unpacked bundle."""
    return bool(text(manifest, "catalogSourceName"))
