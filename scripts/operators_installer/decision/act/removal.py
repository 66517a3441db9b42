"""What `deleteCSVOnUninstall` may remove: only what its release has asked for, or brought."""

from __future__ import annotations

from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.olm.model import Csv


def csvs_of_the_release(ours: Operator, release: str) -> set[str]:
    """The pin, and both ends of the upgrades that the release began. Some may not exist, or not yet."""
    subscription = ours.subscription
    if ours.pin.csv:
        approved = (
            csv.name
            for plan, csv in ours.planned
            if plan.approved_by == release and subscription.uid in plan.owner_uids
        )
        brought = {ours.pin.csv, *approved}
    else:
        # An Automatic operator has whatever OLM has installed for this Subscription.
        brought = {csv.name for csv in ours.csvs if csv.created >= subscription.created}
        brought |= {csv.name for csv in ours.in_flight}
    return brought | {csv.replaces for csv in ours.csvs if csv.name in brought and csv.replaces}


def removable(namespace: Namespace, csv_names: set[str]) -> list[Csv]:
    """Those that exist, and that no Subscription has."""
    in_use = {each.installed_csv for each in namespace.subscriptions if not each.deleting}
    return [csv for csv in namespace.csvs if csv.name in csv_names - in_use]
