"""Which release an object belongs to, by the marks of the chart, Helm, Flux and Argo CD."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.kube.fields import objects, strings, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names

HELM_POLICY = "helm.sh/resource-policy"
SYNC_OPTIONS = "argocd.argoproj.io/sync-options"


class ReleaseKey(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


class Owner(NamedTuple):
    """One use of the chart. A parent chart can have two, under aliases, and Subscriptions of its own."""

    release: str
    namespace: str  # only Helm records it
    application: str  # Argo CD's
    chart: str

    @property
    def name(self) -> str:
        return self.application or self.release


def operator_of(raw: Json) -> tuple[str, str]:
    """A Subscription's namespace, and its `name` in the values: its package, if the chart has renamed it."""
    namespace, name = place_of(raw)
    return namespace, text(raw, "metadata", "annotations", names.PACKAGE) or name


def place_of(raw: Json) -> tuple[str, str]:
    """Its namespace and its name."""
    return text(raw, "metadata", "namespace"), text(raw, "metadata", "name")


def owner_of(raw: Json) -> Owner:
    labels, annotations = strings(raw, "metadata", "labels"), strings(raw, "metadata", "annotations")
    return Owner(
        annotations.get("meta.helm.sh/release-name") or labels.get("app.kubernetes.io/instance", ""),
        annotations.get("meta.helm.sh/release-namespace", ""),
        annotations.get("argocd.argoproj.io/tracking-id", "").partition(":")[0],
        labels.get("app.kubernetes.io/name", ""),
    )


def is_from_the_chart(raw: Json) -> bool:
    """True if it has the chart's label or, as under an alias the label differs, a run."""
    is_labelled = text(raw, "metadata", "labels", "helm.sh/chart").startswith(names.PRODUCT)
    return is_labelled or names.RUN in strings(raw, "metadata", "annotations")


def is_managed_by_argo(raw: Json) -> bool:
    return any(
        text(each, "manager").startswith("argocd") for each in objects(raw, "metadata", "managedFields")
    )


def release_key(raw: Json) -> ReleaseKey | None:
    """Its Helm release. None also where Argo CD has taken over, and left Helm's marks behind."""
    annotations = strings(raw, "metadata", "annotations")
    key = ReleaseKey(*(annotations.get(f"meta.helm.sh/release-{each}", "") for each in ReleaseKey._fields))
    return key if all(key) and not is_managed_by_argo(raw) else None


def record_namespaces(raw: Json) -> list[str]:
    """Where Helm's record of its release may be. Flux keeps that beside the HelmRelease."""
    key = release_key(raw)
    flux = text(raw, "metadata", "labels", "helm.toolkit.fluxcd.io/namespace")
    return list(filter(None, [flux, key.namespace])) if key else []


def is_kept(raw: Json) -> bool:
    """True if the object stays when its release no longer renders it."""
    annotations = strings(raw, "metadata", "annotations")
    if is_managed_by_argo(raw) or owner_of(raw).application:
        return "Prune=false" in map(str.strip, annotations.get(SYNC_OPTIONS, "").split(","))
    return annotations.get(HELM_POLICY) == "keep"


def asks_to_be_kept(entry: Json) -> bool:
    """True if an entry of the values has the annotation by which Helm, or that by which Argo CD, keeps it."""
    annotations = strings(entry, "annotations")
    return annotations.get(HELM_POLICY) == "keep" or "Prune=false" in annotations.get(SYNC_OPTIONS, "")
