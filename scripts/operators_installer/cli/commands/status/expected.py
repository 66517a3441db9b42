"""What the releases pin, by Helm's records. A Subscription that is gone leaves no other trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from operators_installer.cli.cluster.owners import (
    ReleaseKey,
    is_from_the_chart,
    place_of,
    release_key,
)
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.cluster.releases import HOW_TO_READ, Release, Releases, read_releases
from operators_installer.cli.cluster.revisions import Revision
from operators_installer.cli.commands.status.health import Health
from operators_installer.cli.values.chart_checks import is_foreign
from operators_installer.cli.values.effective import Key
from operators_installer.cli.values.settings import subscription_with
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.kube.resources import Json
from operators_installer.olm import names, parse
from operators_installer.olm.model import Subscription

SUBSCRIPTION_MISSING = "SubscriptionMissing"
_UNNOTICED = "a deleted Subscription, or one that differs from the values, can go unnoticed"


class Missing(NamedTuple):
    subscription: Subscription  # as the release has it
    health: Health


class Expected:
    """Of one namespace, or of all if that is empty."""

    def __init__(
        self, namespace: str, releases: Releases, subscriptions: list[Json], groups: list[Json]
    ) -> None:
        self._releases = releases
        self._marked = {release_key(raw) for raw in (*subscriptions, *groups) if is_from_the_chart(raw)}
        self._listed_by: dict[Key, Release] = {}
        self.childrens_pins: dict[Key, str] = {}  # by namespace and package, once the sync is over
        self.missing: dict[str, list[Missing]] = defaultdict(list)  # by namespace

        present = set(map(place_of, subscriptions))
        subscribed = {(place_of(raw)[0], fields.text(raw, "spec", "name")) for raw in subscriptions}
        for release in releases.of_the_chart(subscriptions).values():
            for subscription in _subscriptions_of(release.newest):
                key, pin = (subscription.namespace, subscription.name), subscription.declared_pin()
                if namespace not in ("", subscription.namespace):
                    continue
                if key not in (subscribed if pin.foreign else present) and key not in self._listed_by:
                    self.missing[key[0]].append(
                        Missing(subscription, _health_of_missing(release.newest, subscription))
                    )
                if pin.foreign and not _is_pending(release.newest):
                    self.childrens_pins[key] = pin.csv
                self._listed_by[key] = release

    def release_of(self, subscription: Json) -> Release | None:
        """Also of one that somebody has made anew, without Helm's marks."""
        if not release_key(subscription):
            return self._listed_by.get(place_of(subscription))
        release = self._releases.of(subscription)
        is_ours = is_from_the_chart(subscription) or (release and release.newest.is_of_the_chart)
        return release if is_ours else None

    def read_warnings(self, is_check: bool) -> Iterator[str]:
        """What could not be read."""
        unread: list[ReleaseKey] = sorted(
            each for each in self._marked if each and each not in self._releases.found
        )
        if unread:
            listed = ", ".join(map(str, unread))
            yield f"cannot read Helm's record of release {listed}, so {_UNNOTICED}. {HOW_TO_READ}"
        elif is_check and None in self._marked:
            yield (
                "a release here has no record of Helm's, as under Argo CD, so a deleted Subscription can go "
                "unnoticed. `checkSchedule` notices that."
            )
        elif is_check and not (self._releases.is_complete or self._listed_by):
            yield f"cannot read Helm's records in all namespaces, so {_UNNOTICED}. {HOW_TO_READ}"


def read_expected(
    reader: Reader, namespace: str, subscriptions: Mapping[str, list[Json]], groups: Mapping[str, list[Json]]
) -> Expected:
    all_subscriptions, all_groups = (
        [raw for found in each.values() for raw in found] for each in (subscriptions, groups)
    )
    releases = read_releases(reader, namespace, [*all_subscriptions, *all_groups])
    return Expected(namespace, releases, all_subscriptions, all_groups)


def _subscriptions_of(revision: Revision) -> Iterator[Subscription]:
    """A child's is named after its package."""
    for (namespace, name), settings in revision.subscriptions.items():
        yield subscription_with(settings, name, namespace)
    for values in revision.values.values():
        for (namespace, name), operator in values.operators.items():
            if is_foreign(operator):
                metadata = {
                    "name": name,
                    "namespace": namespace,
                    "annotations": {names.PIN: operator.get("csv")},
                }
                yield parse.subscription({"metadata": metadata, "spec": {"name": name}})


def _is_pending(revision: Revision) -> bool:
    return revision.status.startswith("pending")


def _health_of_missing(revision: Revision, subscription: Subscription) -> Health:
    lead = f"Helm release {revision.release} lists this operator, and it has no Subscription."
    if _is_pending(revision):
        message = f"{lead} The release is {revision.status}."
        return Health("Progressing", Reason.WAITING_FOR_SUBSCRIPTION.value, message)
    if subscription.declared_pin().foreign:
        fix = "Somebody else creates that: look at its parent operator, or take it out of the values."
    else:
        fix = "Upgrade the release to bring that back, or take the operator out of the values."
    return Health("Blocked", SUBSCRIPTION_MISSING, f"{lead} {fix}")
