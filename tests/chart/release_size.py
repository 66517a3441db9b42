"""How much of Helm's release Secret the chart takes."""

import base64
import hashlib
import json
import secrets
import subprocess

from tests.support.paths import CHART

SECRET_LIMIT = 1024 * 1024


def spread(count, **values):
    """Values for this many operators, each in a namespace of its own."""
    # Names that gzip cannot guess from each other.
    names = [f"{hashlib.sha256(b'%d' % index).hexdigest()[:12]}-operator" for index in range(count)]
    catalog = {"channel": "stable", "source": "redhat-operators", "sourceNamespace": "openshift-marketplace"}
    values["operatorGroups"] = [{"name": name, "targetOwnNamespace": True} for name in names]
    values["operators"] = [
        {
            "name": name,
            "namespace": name,
            "installPlanApproval": "Manual",
            "csv": f"{name}.v1.{index}.0",
            **catalog,
        }
        for index, name in enumerate(names)
    ]
    return values


def stored_size(cluster, helm, count, **values):
    """The bytes stored for this many operators in as many namespaces, or None if the API server refused.

    Helm stores a release before it creates anything. The namespaces are absent, so it stops there, and OLM is
    spared the Subscriptions.
    """
    release = f"size-{secrets.token_hex(4)}"
    values = spread(count, **values)
    command = [helm, "install", release, CHART, "--namespace", "default", "--values", "-", "--qps", "1000"]
    result = subprocess.run(
        command, input=json.dumps(values), env=cluster.env, capture_output=True, text=True, check=False
    )
    secret = cluster.api.find("Secret", f"sh.helm.release.v1.{release}.v1", "default")
    if secret is None:
        assert str(SECRET_LIMIT) in result.stderr or "too large" in result.stderr, result.stderr
        return None
    cluster.api.delete("Secret", secret["metadata"]["name"], "default")
    assert '-operator" not found' in result.stderr, result.stderr
    return len(base64.b64decode(secret["data"]["release"]))
