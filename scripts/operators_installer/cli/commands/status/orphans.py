"""Operators that run on without a Subscription, as after being taken out of the values."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.cli.cluster.findings import command_to_delete_csv
from operators_installer.cli.commands.status.health import Health
from operators_installer.decision.namespace import Namespace

NO_SUBSCRIPTION = "NoSubscription"
_OLMS_OWN = "packageserver"


class Orphan(NamedTuple):
    namespace: str
    csv: str
    package: str
    health: Health

    @property
    def fails_check(self) -> bool:
        return self.health.state != "Ready"


def orphans_in(name: str, namespace: Namespace) -> list[Orphan]:
    replaced = {csv.replaces for csv in namespace.csvs}
    orphans = []
    for csv in namespace.csvs:
        package = namespace.package_of(csv)
        if namespace.subscribers(package) or csv.deleting or csv.name in (*replaced, _OLMS_OWN):
            continue
        message = (
            f"{csv.name} {'runs' if csv.running else 'does not run'}, and has no Subscription, so nothing "
            "pins or upgrades it. List it in the values to take it back, or remove the operator with "
            f"`{command_to_delete_csv(csv.name, name)}`."
        )
        health = Health("Ready" if csv.running else "Blocked", NO_SUBSCRIPTION, message)
        orphans.append(Orphan(name, csv.name, package, health))
    return orphans
