"""What OLM may offer an operator next. A PackageManifest lists versions, but not which replaces which."""

from __future__ import annotations

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.cluster import findings
from operators_installer.decision import guard
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.olm.model import CatalogKey, Snapshot
from operators_installer.olm.properties import covers
from operators_installer.olm.versions import parse_version

_Question = tuple[CatalogKey, str, str]  # with the channel, and the installed CSV
ShownOffers = dict[_Question, str]  # the CSV that OLM has offered, or "" if it has found none


def shown_offers(before: Snapshot) -> ShownOffers:
    """OLM answers the same question in the same way, unless a guard was in the way."""
    shown = {}
    for each in Namespace(before).operators.values():
        subscription, installed = each.subscription, each.installed
        if each.guard or each.pin.hold or not installed:
            continue
        if subscription.state == "AtLatestKnown":
            shown[_question(each)] = ""
        for plan, csv in each.planned:
            is_from_there = not all(csv.source) or csv.source == subscription.catalog_source
            is_current = (csv.name, csv.replaces) == (subscription.current_csv, installed.name)
            if plan.pending and is_from_there and is_current:
                shown[_question(each)] = csv.name
    return shown


def possible_offers(operator: Operator, shown: ShownOffers) -> list[Entry]:
    """Oldest first. With evidence of the upgrade graph there are one or two, otherwise all newer ones."""
    channel, installed, pin = operator.channel(), operator.installed, operator.pin
    versions, head = (dict(channel.versions), channel.head) if channel else ({}, "")
    if pin.csv and not (channel and channel.complete):
        versions.setdefault(pin.csv, str(operator.pin_version() or ""))

    def offer(name: str) -> Entry:
        return Entry(
            name, operator.package, versions.get(name, ""), replaces=installed.name if installed else ""
        )

    if findings.missing_from_catalog(operator, ""):
        return []
    if installed is None:
        first = operator.subscription.starting_csv or (pin.csv if operator.guard else "") or head
        return [offer(first)] if first and not operator.catalog_lacks(first) else []
    known = shown.get(_question(operator))
    if known == "" and not (pin.catch_up or (pin.manual and pin.csv != installed.name)):
        return []
    evident = {known} if known and not operator.catalog_lacks(known) else set()
    evident |= {head} if head_skips_to(operator) else set()
    newer = [each for each in map(offer, {*versions, *evident}) if _can_follow(operator, each, head)]
    return sorted([each for each in newer if each.name in evident] or newer, key=lambda each: each.age)


def target_of(operator: Operator, target: str) -> Entry:
    """What OLM plans for a handover, which begins only where the catalog lists its target."""
    listed = (each.versions.get(target) for each in operator.require_catalog().channels.values())
    return Entry(target, operator.package, next(filter(None, listed), ""))


def is_certain(operator: Operator, possible: list[Entry], shown: ShownOffers) -> bool:
    """True if OLM has shown this very offer, or has no choice."""
    return not operator.installed or [each.name for each in possible] == [shown.get(_question(operator))]


def head_skips_to(operator: Operator) -> bool:
    channel, installed = operator.channel(), operator.installed
    return bool(channel and installed and covers(channel.head_skip_range, installed.version))


def _question(operator: Operator) -> _Question:
    subscription = operator.subscription
    return (
        subscription.catalog_key,
        subscription.channel,
        operator.installed.name if operator.installed else "",
    )


def _can_follow(operator: Operator, offer: Entry, head: str) -> bool:
    if operator.installed is None or operator.installed.name in (offer.name, head):
        return False
    version, floor = parse_version(offer.version), operator.installed_version
    ceiling = guard.existing_ceiling(operator)
    if version and ceiling and version > ceiling:
        return False
    return (
        version > floor if version and floor and version != floor else offer.name in (operator.pin.csv, head)
    )
