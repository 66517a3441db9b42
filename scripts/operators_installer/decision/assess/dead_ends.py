"""Tells when OLM has shown that it has no upgrade, and what the ways on are."""

from __future__ import annotations

from operators_installer.decision import guard
from operators_installer.decision.assess import diagnose, handover_start
from operators_installer.decision.gate import why_stale
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm.versions import in_range, parse_version


def assess_dead_end(ours: Operator) -> State | None:
    """The state of an installed operator with no plan, if OLM has no upgrade for it."""
    # One resolution blames only some of the guards, at random. So the others drop their bounds and wait.
    blamed = next((each for each in diagnose.blamed_guards(ours) if each.is_of_this_release), ours)
    if blamed is not ours:
        message = f"OLM cannot resolve while the guard of {blamed.name} requires {blamed.guard_range}."
        return State(Phase.AWAITING_GUARD, Reason.WAITING_FOR_GUARD, message, blamed.name)
    # OLM leaves an earlier failure in place while it unpacks the bundle that it has since found.
    if not olm_has_seen_the_values(ours) or ours.subscription.complaint("BundleUnpacking"):
        return None
    if is_blamed(ours):
        return _under_a_guard(ours)
    if finds_nothing_newer(ours):
        cause = _held_by_a_neighbour(ours) or f"channel {ours.subscription.channel} has no upgrade from there"
        return State(Phase.NO_OFFER, Reason.NO_UPGRADE_PATH, cannot_upgrade(ours, cause, offer=""))
    return None


def olm_has_seen_the_values(ours: Operator) -> bool:
    """True if the status is newer than the spec. Else it may be about an earlier channel or catalog."""
    subscription = ours.subscription
    return subscription.last_updated > subscription.spec_changed


def is_blamed(ours: Operator) -> bool:
    """True if the lower bound that this hop needs is set, and OLM cannot satisfy it."""
    is_named = ours in diagnose.blamed_guards(ours) and not diagnose.failure_will_pass(ours)
    return is_named and ours.pin.hold and ours.guard_range == guard.lifted_range(ours)


def finds_nothing_newer(ours: Operator) -> bool:
    subscription = ours.subscription
    is_busy = any(map(subscription.complaint, ("ResolutionFailed", "BundleUnpacking", "BundleUnpackFailed")))
    is_at_rest = subscription.state == "AtLatestKnown" and not is_busy and bool(subscription.spec_changed)
    if not (is_at_rest and ours.installed and ours.pin.manual) or ours.pin.hold or ours.guard:
        return False
    # A busy OLM rests for a while before each plan. So there must also be a likely cause.
    was_offered = any(plan.pending and not why_stale(ours.namespace, plan) for plan, _ in ours.planned)
    return not was_offered and (ours.catalog_lacks(ours.installed.name) or bool(_held_by_a_neighbour(ours)))


def cannot_upgrade(ours: Operator, cause: str, offer: str) -> str:
    stopped_at = ours.installed.name if ours.installed else "nothing"
    other_way = f"pin {offer}, which OLM offers" if offer else _advice_without_an_offer(ours)
    return (
        f"OLM cannot upgrade to {ours.pin.csv}, and has stopped at {stopped_at}: {cause}. "
        f"You can {other_way}, or {reinstall_advice(ours)}."
    )


def _advice_without_an_offer(ours: Operator) -> str:
    """What to do when OLM names no offer, as no bundle that it could upgrade to is in the guard's range."""
    channel, later = ours.channel(), handover_start.listed_between(ours, ours.pin_version(), None)
    elsewhere = "go through a channel or catalog that has an upgrade from there"
    if ours.subscription.name in ours.failure.subscriptions or not (channel and later and ours.pin.hold):
        return elsewhere
    if not ours.installed or ours.catalog_lacks(ours.installed.name):
        return f"try {channel.head}, the channel's head, or else {elsewhere}"
    nearer = (
        f" (those from {later[0]} on will do too, unless it skips them)" if later[0] != channel.head else ""
    )
    return f"pin {channel.head}, the channel's head{nearer}"


def reinstall_advice(ours: Operator) -> str:
    keys = "`allowReinstall`" if ours.pin.hold else "`holdAtPin` and `allowReinstall`"
    return f"set {keys} to go there by a handover"


def _under_a_guard(ours: Operator) -> State:
    failure, version_range = ours.failure, ours.guard_range
    own = {ours.guard.name if ours.guard else ""}
    if failure.subscriptions - {ours.subscription.name} or (failure.bundles | failure.unreferenced) - own:
        message = (
            f"OLM finds no upgrade in the range {version_range} that suits the rest of the namespace."
            f"{diagnose.quoted_failure(ours)} Change the pin that is in the way, or provide what is required."
        )
        return State(Phase.CONFLICT, Reason.NO_UPGRADE_PATH, message, version_range)
    if ours.pin.allow_reinstall:
        return handover_start.assess_way_up(ours, version_range)
    cause = f"no upgrade from there lies in the range {version_range}"
    message = cannot_upgrade(ours, cause, _nearest_offer(ours))
    return State(Phase.NO_PATH, Reason.NO_UPGRADE_PATH, message, version_range)


def _nearest_offer(ours: Operator) -> str:
    """Of several builds of that version, the one that OLM would take."""
    offers, channel = ours.failure.offers_for(ours.subscription.name), ours.channel()
    versions = [parse_version(channel.versions.get(each, "")) if channel else None for each in offers]
    if not (offers and versions[-1]):
        return "".join(offers[-1:])
    return offers[versions.index(versions[-1])]


def _held_by_a_neighbour(ours: Operator) -> str:
    version = ours.pin_version()
    for csv in ours.namespace.csvs:
        for package, wanted in csv.requires:
            if package == ours.package and version and in_range(version, wanted) is False:
                return f"{csv.name} requires {package} {wanted}, so upgrade that operator too"
    return ""
