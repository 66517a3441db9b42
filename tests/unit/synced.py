"""A release on the fake API server: what real Helm renders, with its record and its running operators."""

import gzip
import json
import subprocess
from base64 import b64encode

import yaml

from tests.cluster import tools
from tests.support.paths import CHART
from tests.unit import objects

CHART_DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_bytes())


def add_record(fake, record, status="deployed", number=1, name="pins", namespace="ops"):
    data = b64encode(b64encode(gzip.compress(json.dumps(record).encode()))).decode()
    labels = {"name": name, "status": status, "version": str(number)}
    return fake.add(
        "secrets", {"metadata": {"labels": labels}, "data": {"release": data}}, namespace=namespace
    )


def render(values, name="pins"):
    """Hooks too."""
    command = [tools.path("helm"), "template", name, CHART, "--namespace=ops", "--values=-"]
    result = subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return list(filter(None, yaml.load_all(result.stdout, yaml.CSafeLoader)))


def is_hook(raw):
    return "helm.sh/hook" in (raw["metadata"].get("annotations") or {})


def sync(fake, values, tool="helm", name="pins", status="deployed"):
    """As release `name` in namespace ops, by helm, flux or argocd."""
    lasting = [each for each in render(values, name) if not is_hook(each)]
    if tool != "argocd":
        manifest = "".join(f"---\n{yaml.dump(each, Dumper=yaml.CSafeDumper)}" for each in lasting)
        record = {
            "namespace": "ops",
            "manifest": manifest,
            "config": values,
            "chart": {"values": CHART_DEFAULTS},
        }
        add_record(fake, record, status, name=name, namespace="flux-system" if tool == "flux" else "ops")
    for raw in lasting:
        _mark(raw, tool, name)
        namespace = raw["metadata"].get("namespace", "")
        fake.add(f"{raw['kind'].lower()}s", raw, namespace=namespace)
        if raw["kind"] == "Subscription":
            _run_operator(fake, raw, namespace)


def find(fake, plural, name):
    return next(item for kind, item in fake.items if (kind, item["metadata"].get("name")) == (plural, name))


def delete(fake, plural, name):
    fake.items.remove((plural, find(fake, plural, name)))


def _mark(raw, tool, name):
    applied, metadata = json.dumps(raw), raw["metadata"]
    annotations = metadata.setdefault("annotations", {})
    if tool == "argocd":
        annotations["argocd.argoproj.io/tracking-id"] = f"{name}:{raw['kind']}:{metadata['name']}"
        annotations["kubectl.kubernetes.io/last-applied-configuration"] = applied
        metadata["managedFields"] = [{"manager": "argocd-controller"}]
    else:
        annotations.update({"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": "ops"})
    if tool == "flux":
        metadata["labels"]["helm.toolkit.fluxcd.io/namespace"] = "flux-system"


def _run_operator(fake, subscription, namespace):
    package = subscription["spec"]["name"]
    version = subscription["spec"]["startingCSV"].partition(".v")[2] or objects.VERSIONS[-1]
    subscription["status"] = objects.subscription(package, version, version)["status"]
    subscription["metadata"]["uid"] = f"uid-{package}"
    fake.add("clusterserviceversions", objects.csv(package, version), namespace=namespace)
    if "operators-installer/hold-at-pin" in subscription["metadata"]["annotations"]:
        fake.add(
            "clusterserviceversions", objects.guard(package, version, f"<={version}"), namespace=namespace
        )
