"""Whether a bundle supports the namespaces that its OperatorGroup targets."""

from __future__ import annotations

from operators_installer.cli.catalog.entries import Entry
from operators_installer.kube import fields


def modes_needed(namespace: str, group_spec: object) -> frozenset[str]:
    """Empty where a selector decides, which only the cluster can evaluate."""
    targets = fields.field(group_spec, "targetNamespaces")
    if not (isinstance(targets, list) and any(targets)):
        return frozenset(() if fields.field(group_spec, "selector") else ["AllNamespaces"])
    own = ["OwnNamespace"] if namespace in targets else []
    return frozenset([*own, "MultiNamespace"] if len(targets) > 1 else own or ["SingleNamespace"])


def lack_of_support(entry: Entry, needed: frozenset[str]) -> str:
    if entry.install_modes is None or needed <= entry.install_modes:
        return ""
    lacking = " and ".join(sorted(needed - entry.install_modes))
    return (
        f"{entry.name} does not support the install mode {lacking}, "
        f"which the OperatorGroup calls for. It supports {', '.join(sorted(entry.install_modes)) or 'none'}."
    )
