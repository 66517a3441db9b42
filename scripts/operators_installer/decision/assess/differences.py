"""Says where the cluster lacks what the values say, and how to get them applied."""

from __future__ import annotations

import json
import shlex

from operators_installer.decision.namespace import Operator
from operators_installer.olm.model import Group

# Those who write a Subscription on behalf of the values.
_DEPLOYERS = ("helm", "argocd", "kubectl-client-side-apply", "kustomize")


def of_the_subscription(operator: Operator) -> str:
    """How a Subscription of this release differs from the values, and how to get them applied."""
    plain = [each for each in operator.differences if not each.key]
    keys = ", ".join(each.key for each in operator.differences if each.key)
    found = [
        f"{each.field} {each.actual or '(empty)'} where the values say {each.wanted or '(empty)'}"
        for each in plain
    ]
    found += [f"a `config` whose {keys} is not that of the values"] if keys else []
    managers = (operator.subscription.managers.get(each.field, "") for each in operator.differences)
    outsider = next((each for each in managers if each and not each.startswith(_DEPLOYERS)), "")
    message = f"Subscription {operator.name} has {', and '.join(found)}."
    if outsider:
        message += f" The field manager {outsider} set that: stop it from doing so."
    if operator.subscription.managed_by_argo:
        return f"{message} Argo CD applies the values in its wave, unless `ignoreDifferences` covers them."
    if not outsider:
        message += " Helm 3 keeps what a failed upgrade wrote."
    message += (
        " To apply the values, upgrade with --force under Helm 3 "
        "or with --server-side=true --force-conflicts under Helm 4."
    )
    if keys:
        return (
            f"{message} Or copy `config` from the values into the Subscription, and run the Jobs again. "
            "If it still differs, the values have a field that the API server drops: correct its spelling."
        )
    # Gentler than --force, which drops others' annotations and fails on a Job that keeps its name.
    patch = shlex.quote(json.dumps({"spec": {each.field: each.wanted for each in plain}}))
    return (
        f"{message} Or, less drastically, run "
        f"`kubectl patch subscriptions.operators.coreos.com {operator.name} "
        f"-n {operator.subscription.namespace} --field-manager helm --type merge -p {patch}` "
        "and then run the Jobs again."
    )


def of_the_group(group: Group, namespace: str, targets: tuple[str, ...]) -> str:
    """Empty if it has these targets."""
    if set(group.targets) == set(targets):
        return ""
    actual, wanted = (", ".join(each) or "all namespaces" for each in (group.targets, targets))
    patch = shlex.quote(json.dumps({"spec": {"targetNamespaces": targets or None}}))
    return (
        f"OperatorGroup {group.name} targets {actual} where the values say {wanted}. Helm 3 keeps what a "
        f"failed upgrade wrote. To apply the values, run `kubectl patch operatorgroups {group.name} "
        f"-n {namespace} --field-manager helm --type merge -p {patch}` and then run the Jobs again."
    )
