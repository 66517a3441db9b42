"""The result of `status` in Prometheus's text format."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from operators_installer.cli.commands.status.rows import Status

_IDENTITY = ("namespace", "name")
_FACTS = ("package", "channel", "approval", "pinned", "installed", "newest", "state", "reason")


def status_metrics(status: Status) -> str:
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(name, meaning, (*_IDENTITY, *labels), namespace="operators_installer", registry=registry)

    info = gauge("subscription_info", "A Subscription's versions and state, as labels.", *_FACTS)
    ready = gauge("ready", "Whether its state is Ready.")
    drifted = gauge("drifted", "Whether it has drifted from the values.")
    failed = gauge("check_failed", "Whether `status --check` fails on it.")
    warning = gauge("warning", "A warning that it has.", "reason")
    newer = gauge("newer_version", "A channel whose head is newer than what is installed.", "channel", "csv")
    orphan = gauge("csv_without_subscription", "A CSV that has no Subscription.", "package", "state")

    for row in status.rows:
        subscription, (state, reason, _) = row.subscription, row.health
        identity = subscription.namespace, subscription.name
        versions = row.pinned, row.installed, row.newest
        info.labels(
            *identity, subscription.package, subscription.channel, row.approval, *versions, state, reason
        ).set(1)
        ready.labels(*identity).set(state == "Ready")
        drifted.labels(*identity).set(row.drifted)
        failed.labels(*identity).set(row.fails_check)
        for note in row.warnings:
            warning.labels(*identity, note.reason).set(1)
        if row.newest not in ("", row.installed):
            newer.labels(*identity, subscription.channel, row.newest).set(1)
        for head in row.newer_channels:
            newer.labels(*identity, *head).set(1)
    for each in status.orphans:
        orphan.labels(each.namespace, each.csv, each.package, each.health.state).set(1)
        failed.labels(each.namespace, each.csv).set(each.fails_check)
    return generate_latest(registry).decode()
