"""The labels and annotations of an object that a user has set, and no tool."""

from __future__ import annotations

from operators_installer.cli.cluster.owners import HELM_POLICY
from operators_installer.cli.values.chart_checks import SYNC_WAVE
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names

_TOOLS_PREFIXES = (
    *("olm.", "operators.coreos.com/", f"{names.PRODUCT}/", "meta.helm.sh/", "kubectl.kubernetes.io/"),
    *("helm.toolkit.fluxcd.io/", "openshift.io/sa.scc.", "security.openshift.io/MinimallySufficient"),
)
_TOOLS_KEYS = (
    *(f"app.kubernetes.io/{each}" for each in ("name", "instance", "version", "managed-by")),
    *("helm.sh/chart", "argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance"),
    *(
        "kustomize.toolkit.fluxcd.io/name",
        "kustomize.toolkit.fluxcd.io/namespace",
        "kubernetes.io/metadata.name",
    ),
)
_IMAGE_TEMPLATE = "olm.catalogImageTemplate"  # a user's, for all its prefix


def users_labels(raw: Json) -> dict[str, str]:
    return _users_own(fields.strings(raw, "metadata", "labels"))


def users_annotations(raw: Json, default_wave: str) -> dict[str, str]:
    found = fields.strings(raw, "metadata", "annotations")
    if names.FOUND in found:  # the chart keeps what it took over, but only for that revision
        found.pop(HELM_POLICY, None)
    if found.get(SYNC_WAVE) == default_wave:
        del found[SYNC_WAVE]
    return _users_own(found)


def _users_own(found: dict[str, str]) -> dict[str, str]:
    return {
        key: value
        for key, value in found.items()
        if key == _IMAGE_TEMPLATE or not (key.startswith(_TOOLS_PREFIXES) or key in _TOOLS_KEYS)
    }
