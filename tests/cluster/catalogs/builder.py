"""File-based catalogs for tests, described by two dataclasses."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tests.cluster.connection import Object

INSTALL_MODES = ("OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces")

# inline: the manifests are in the catalog. image: OLM unpacks them with a Job.
# missing-image: that Job's pod waits for its image for ever. broken-image: its pods run and fail.
Delivery = Literal["inline", "image", "missing-image", "broken-image"]


@dataclass(frozen=True)
class Bundle:
    version: str
    name: str = ""  # of the CSV; by default PACKAGE.vVERSION, or PACKAGE-vVERSION-RELEASE as opm demands
    replaces: str | None = (
        None  # a version or a CSV name; by default the channel's previous bundle; "" for none
    )
    skip_range: str = ""
    skips: Sequence[str] = ()  # versions or CSV names
    channels: Sequence[str] = ()  # by default the package's default channel
    requires: dict[str, str] = field(default_factory=dict)  # package name to version range
    install_modes: Sequence[str] = INSTALL_MODES
    operator_image: str = "registry.test/operator:1"  # may contain never-ready or slow-start
    manifests: Sequence[Object] = ()  # installed along with the CSV
    delivery: Delivery | None = None  # by default the package's
    release: str = ""  # orders the builds of one version; other bundles call this one VERSION-RELEASE
    min_kube_version: str = ""
    deprecated: str = ""  # the catalog's message about this bundle
    deployments: dict[str, int] = field(default_factory=dict)  # further ones, by name, with their replicas
    pod: Object = field(default_factory=dict)  # more fields for each pod's spec
    container: Object = field(default_factory=dict)  # and for its container
    account: bool = False  # the pods run as a ServiceAccount of their own, with permissions
    webhook: bool = False  # a validating one that matches nothing, for which OLM makes a certificate
    spec: Object = field(default_factory=dict)  # more fields for the CSV's spec
    selector: str = ""  # a further label's value, by which each Deployment selects its pods
    properties: Object = field(default_factory=dict)  # more of them, by type


@dataclass(frozen=True)
class Package:
    name: str
    bundles: Sequence[Bundle | str]  # oldest first; a string is a version
    default_channel: str = "stable"
    delivery: Delivery = "inline"
    owned_crd: str = ""  # "Kind.group", such as "Widget.example.test"; its version is v1


def write_catalog(folder: Path, packages: Sequence[Package]) -> Path:
    """Write one file for each package into folder, and return folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for package in packages:
        text = "".join(json.dumps(blob) + "\n" for blob in _blobs(package))
        (folder / f"{package.name}.json").write_text(text)
    return folder


def _blobs(package: Package) -> Iterator[Object]:
    bundles = [Bundle(bundle) if isinstance(bundle, str) else bundle for bundle in package.bundles]
    names = {_full_version(bundle): _csv_name(package, bundle) for bundle in bundles}
    channels: dict[str, list[Object]] = {}
    for bundle in bundles:
        for channel in bundle.channels or [package.default_channel]:
            entries = channels.setdefault(channel, [])
            previous = entries[-1]["name"] if entries else ""
            entry = {
                "name": _csv_name(package, bundle),
                "replaces": previous
                if bundle.replaces is None
                else names.get(bundle.replaces, bundle.replaces),
                "skipRange": bundle.skip_range,
                "skips": [names.get(skipped, skipped) for skipped in bundle.skips],
            }
            entries.append(_those_set(**entry))
    yield {"schema": "olm.package", "name": package.name, "defaultChannel": package.default_channel}
    for channel, entries in channels.items():
        yield {"schema": "olm.channel", "package": package.name, "name": channel, "entries": entries}
    for bundle in bundles:
        yield bundle_blob(package, bundle)
    deprecations = [
        {
            "reference": {"schema": "olm.bundle", "name": _csv_name(package, bundle)},
            "message": bundle.deprecated,
        }
        for bundle in bundles
        if bundle.deprecated
    ]
    if deprecations:
        yield {"schema": "olm.deprecations", "package": package.name, "entries": deprecations}


def bundle_blob(package: Package, bundle: Bundle) -> Object:
    csv = _csv(package, bundle)
    manifests = [csv, *bundle.manifests]
    properties: list[tuple[str, Object]] = [
        (
            "olm.package",
            {"packageName": package.name, "version": bundle.version, **_those_set(release=bundle.release)},
        )
    ]
    for required, versions in bundle.requires.items():
        properties.append(("olm.package.required", {"packageName": required, "versionRange": versions}))
    properties += bundle.properties.items()
    if package.owned_crd:
        kind, _, group = package.owned_crd.partition(".")
        crd = _crd(kind, group)
        manifests.append(crd)
        owned = {"name": crd["metadata"]["name"], "kind": kind, "version": "v1"}
        csv["spec"]["customresourcedefinitions"] = {"owned": [owned]}
        properties.append(("olm.gvk", {"group": group, "kind": kind, "version": "v1"}))

    delivery = bundle.delivery or package.delivery
    if delivery == "missing-image":
        description = {
            "annotations": csv["metadata"]["annotations"],
            "installModes": csv["spec"]["installModes"],
            **_those_set(minKubeVersion=bundle.min_kube_version),
        }
        properties.append(("olm.csv.metadata", description))
    else:
        for manifest in manifests:
            properties.append(
                ("olm.bundle.object", {"data": base64.b64encode(json.dumps(manifest).encode()).decode()})
            )
    # OLM remembers what it unpacked by the image's name, so the name follows the content.
    digest = hashlib.sha256(json.dumps(manifests).encode()).hexdigest()
    return {
        "schema": "olm.bundle",
        "package": package.name,
        "name": csv["metadata"]["name"],
        "image": "" if delivery == "inline" else f"registry.test/{delivery}/{package.name}@sha256:{digest}",
        "properties": [{"type": type_, "value": value} for type_, value in properties],
    }


def _those_set(**fields: object) -> Object:
    return {key: value for key, value in fields.items() if value}


def _full_version(bundle: Bundle) -> str:
    return f"{bundle.version}-{bundle.release}" if bundle.release else bundle.version


def _csv_name(package: Package, bundle: Bundle) -> str:
    if bundle.release:
        return bundle.name or f"{package.name}-v{_full_version(bundle)}"
    return bundle.name or f"{package.name}.v{bundle.version.replace('+', '-').lower()}"


def _deployment(package: Package, bundle: Bundle, name: str, replicas: int | None = None) -> Object:
    labels = {"app": name, **_those_set(selector=bundle.selector)}
    container = {"name": "operator", "image": bundle.operator_image, **bundle.container}
    pod = {
        "containers": [container],
        **bundle.pod,
        **({"serviceAccountName": package.name} if bundle.account else {}),
    }
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return {"name": name, "spec": spec | ({} if replicas is None else {"replicas": replicas})}


def _webhook(package: Package) -> Object:
    rule = {
        "apiGroups": ["nothing.test"],
        "apiVersions": ["v1"],
        "resources": ["nothings"],
        "operations": ["CREATE"],
    }
    return {
        "type": "ValidatingAdmissionWebhook",
        "generateName": f"{package.name}.webhooks.example.test",
        "deploymentName": package.name,
        "containerPort": 443,
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "rules": [rule],
    }


def _csv(package: Package, bundle: Bundle) -> Object:
    deployments = [_deployment(package, bundle, package.name)]
    deployments += [_deployment(package, bundle, *each) for each in bundle.deployments.items()]
    rules = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]
    permissions = [{"serviceAccountName": package.name, "rules": rules}] * bundle.account
    return {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": {
            "name": _csv_name(package, bundle),
            "annotations": {"olm.skipRange": bundle.skip_range} if bundle.skip_range else {},
        },
        "spec": {
            "displayName": package.name,
            "version": bundle.version,
            **_those_set(release=bundle.release, minKubeVersion=bundle.min_kube_version),
            "installModes": [
                {"type": mode, "supported": mode in bundle.install_modes} for mode in INSTALL_MODES
            ],
            "install": {
                "strategy": "deployment",
                "spec": {"deployments": deployments, **_those_set(permissions=permissions)},
            },
            **_those_set(webhookdefinitions=[_webhook(package)] * bundle.webhook),
            **bundle.spec,
        },
    }


def _crd(kind: str, group: str) -> Object:
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
