"""What the owner of a child's Subscription is taken to do, since no values decide that."""

from __future__ import annotations

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run.graph import leads_to
from operators_installer.cli.dry_run.installed import entry_of
from operators_installer.cli.dry_run.snapshots import SYNC_TIME, subscription_for, with_subscription
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.olm.model import Pin, Snapshot


def with_children_placed(catalogs: Catalogs, snapshot: Snapshot) -> Snapshot:
    """Each child in a channel that has its pin, and each awaited one there if its catalog is given."""
    for pin in (each for each in snapshot.pins if each.foreign):
        present = snapshot.subscription(pin.subscription)
        if present is None:
            present = subscription_for(pin._replace(source=source_of(catalogs, pin)))
            if present.source not in catalogs:
                continue
        elif not present.uid:  # no cluster has shown it
            present = present._replace(manual=True, starting_csv=pin.csv)
        snapshot = with_subscription(snapshot, present)
        child = Namespace(snapshot).operators[pin.subscription]
        channel = _channel_of_the_pin(catalogs, child)
        if channel != present.channel:
            for each in child, *_dependencies_in(catalogs, child, channel):
                snapshot = with_subscription(
                    snapshot, each.subscription._replace(channel=channel, spec_changed=SYNC_TIME)
                )
    return snapshot


def source_of(catalogs: Catalogs, pin: Pin) -> str | None:
    """A child's values need not name one."""
    listed = catalogs.find(pin.subscription, pin.csv) if pin.foreign and not pin.source else None
    return listed.catalog if listed else pin.source


def _channel_of_the_pin(catalogs: Catalogs, child: Operator) -> str:
    """The present one, else that of the values, else one with a route."""
    pin, present = child.pin, child.subscription.channel
    package = catalogs.package(child.subscription.source, child.package)
    start = entry_of(catalogs, child.namespace, child.installed) if child.installed else None

    def unlikeliness(name: str) -> tuple[bool, ...]:
        channel = package.channels[name] if package else None
        has_no_route = bool(channel and start and not leads_to(channel, start, channel.entries[pin.csv]))
        return name != present, name != pin.channel, has_no_route

    channels = (name for name, each in child.require_catalog().channels.items() if pin.csv in each.versions)
    return min(channels, key=unlikeliness, default=present)


def _dependencies_in(catalogs: Catalogs, child: Operator, channel: str) -> list[Operator]:
    """Those without a pin that have this channel too. ODF moves them along with its child."""
    entry = catalogs.find(child.package, child.pin.csv, child.subscription.source)
    required = (
        each for name, _ in (entry.requires if entry else ()) for each in child.namespace.subscribers(name)
    )
    return [each for each in required if not each.pin.manual and channel in each.require_catalog().channels]
