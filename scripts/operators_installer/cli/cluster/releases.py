"""Finds Helm's records of releases. They lie in Secrets, which few users may read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from operators_installer.cli.cluster.owners import (
    ReleaseKey,
    is_managed_by_argo,
    place_of,
    record_namespaces,
    release_key,
)
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.cluster.revisions import Revision, read_revision
from operators_installer.kube.resources import Json, Resource

SECRETS = Resource("", "v1", "secrets")
HOW_TO_READ = "That takes `list` on Secrets in the release's namespace, or under Flux in the HelmRelease's."


class Release(NamedTuple):
    newest: Revision
    base: Revision  # the last that succeeded, which is what Helm compares the next one with
    history: list[Revision]  # newest first, without the superseded ones


class Releases(NamedTuple):
    found: dict[ReleaseKey, Release]
    is_complete: bool  # all namespaces were searched

    def of(self, raw: Json) -> Release | None:
        key = release_key(raw)
        return self.found.get(key) if key else None

    def of_the_chart(self, subscriptions: Iterable[Json]) -> dict[ReleaseKey, Release]:
        """Without those that are being uninstalled, or whose Subscriptions Argo CD has taken over."""
        argos = {place_of(raw) for raw in subscriptions if is_managed_by_argo(raw)}
        return {
            key: release
            for key, release in sorted(self.found.items())
            if release.newest.is_of_the_chart
            and not release.newest.status.startswith("uninstall")
            and argos.isdisjoint(release.newest.subscriptions)
        }


def read_releases(
    reader: Reader, namespace: str, marked: Iterable[Json], names: Collection[str] = ()
) -> Releases:
    """All, or those with these names. One request, if the user may list Secrets in all namespaces.

    Otherwise it looks in `namespace`, and where the marks of these objects point.
    """
    selector = "owner=helm,status!=superseded" + (f",name in ({','.join(sorted(names))})" if names else "")

    def read(place: str) -> list[Revision | None] | None:
        return reader.converted_if_readable(SECRETS, place, read_revision, labelSelector=selector)

    revisions = everywhere = read("")
    if revisions is None:
        places = {namespace, *(each for raw in marked for each in record_namespaces(raw))} - {""}
        revisions = [each for place in sorted(places) for each in read(place) or []]
    histories = defaultdict(list)
    for revision in sorted(filter(None, revisions), key=lambda each: -each.number):
        histories[revision.release].append(revision)
    releases = {
        key: Release(found[0], next((each for each in found if each.status == "deployed"), found[0]), found)
        for key, found in histories.items()
    }
    return Releases(releases, is_complete=everywhere is not None)
