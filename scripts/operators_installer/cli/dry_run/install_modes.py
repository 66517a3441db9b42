"""Whether a bundle supports the namespaces that its OperatorGroup targets."""

from __future__ import annotations

from operators_installer.kube import fields
from operators_installer.olm.model import Csv


def modes_needed(namespace: str, group_spec: object) -> frozenset[str]:
    """Empty where a selector decides, which only the cluster can evaluate."""
    targets = fields.field(group_spec, "targetNamespaces")
    if not (isinstance(targets, list) and any(targets)):
        return frozenset(() if fields.field(group_spec, "selector") else ["AllNamespaces"])
    own = ["OwnNamespace"] if namespace in targets else []
    return frozenset([*own, "MultiNamespace"] if len(targets) > 1 else own or ["SingleNamespace"])


def lack_of_support(csv: Csv, needed: frozenset[str]) -> str:
    """A sentence, if the CSV is known to lack one of these modes."""
    if csv.install_modes is None or needed <= csv.install_modes:
        return ""
    lacking = " and ".join(sorted(needed - csv.install_modes))
    return (
        f"{csv.name} does not support the install mode {lacking}, "
        f"which the OperatorGroup calls for. It supports {', '.join(sorted(csv.install_modes)) or 'none'}."
    )
