"""A Subscription's `config` of every kind, in the spellings that people use."""

FIELD = {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
INFRA = "node-role.kubernetes.io/infra"
TERM = {"matchExpressions": [{"key": INFRA, "operator": "DoesNotExist", "values": []}]}
PREFERENCE = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": TERM}]}

EVERY_KIND = {
    "env": [
        {"name": "MODE", "value": "first"},
        {"name": "EMPTY", "value": ""},
        {"name": "ODD", "value": '<a & "b">\n\u00e9 $(HOME) \U0001f600'},
        {"name": "POD", **FIELD},
        {"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1000m"}}},
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": True}}},
        {"name": "OPERATOR_CONDITION_NAME", "value": "OLM overwrites this"},
    ],
    "envFrom": [{"configMapRef": {"name": "settings", "optional": True}}],
    "volumes": [
        {"name": "scratch", "emptyDir": {}},
        {"name": "limited", "emptyDir": {"sizeLimit": "0.5Gi"}},
        {
            "name": "trust",
            "configMap": {"name": "trust", "optional": True, "items": [{"key": "a", "path": "b"}]},
        },
        {"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}},
    ],
    "volumeMounts": [
        {"name": "scratch", "mountPath": "/scratch", "readOnly": False},
        {"name": "trust", "mountPath": "/trust/a", "subPath": "a"},
        {"name": "trust", "mountPath": "/trust/b", "subPath": "b"},
    ],
    "tolerations": [
        {"key": INFRA, "operator": "Exists", "value": ""},
        {"key": "soon", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 0},
    ],
    "resources": {
        "requests": {"cpu": "0.1", "memory": "0.125Gi"},
        "limits": {"cpu": 1, "memory": 1000000000},
    },
    "nodeSelector": {INFRA: ""},
    "affinity": {"nodeAffinity": PREFERENCE, "podAffinity": {}},
    "annotations": {"example.com/note": "first", "olm.targetNamespaces": "the CSV's own wins"},
    "selector": {"matchLabels": {"unused": "true"}},
}

EVERY_KIND_CHANGED = {
    "env": [{"name": "MODE", "value": "second"}, {"name": "POD", "value": "plain"}],
    "envFrom": [{"secretRef": {"name": "settings", "optional": True}}],
    "volumes": [{"name": "scratch", "emptyDir": {"medium": "Memory"}}],
    "volumeMounts": [{"name": "scratch", "mountPath": "/elsewhere", "readOnly": True}],
    "tolerations": [{"operator": "Exists"}],
    "resources": {"requests": {"cpu": "50m"}},
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "affinity": {"nodeAffinity": PREFERENCE, "podAntiAffinity": {}},
    "annotations": {"example.com/note": "second"},
    "selector": {"matchLabels": {"unused": "false"}},
}
