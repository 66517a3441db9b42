"""`holdAtPin`: a CSV that runs nothing and requires the package at or below the pin, so OLM stops there."""

from __future__ import annotations

from typing import NamedTuple

from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import GuardRule, Phase
from operators_installer.olm.model import Csv, PlannedCsv
from operators_installer.olm.versions import Version, in_range, parse_version, range_between


class Bounds(NamedTuple):
    ceiling: Version
    version_range: str


def can_be_satisfied(operator: Operator) -> bool:
    """True if a CSV is there or on its way. In a catalog, a skipped bundle satisfies no dependency."""
    return bool(operator.installed or operator.in_flight)


def present_version(operator: Operator) -> Version | None:
    """The highest version installed or installing. A lower ceiling would stop the whole namespace."""
    present: list[Csv | PlannedCsv] = [*operator.csvs, *operator.in_flight]
    # One that is on its way out may be the higher, and OLM would offer it again.
    replaced = {csv.replaces for csv in present} if len({csv.name for csv in present}) > 1 else set()
    staying = [csv for csv in present if csv.name not in replaced] or present
    return max(filter(None, (parse_version(csv.version) for csv in staying)), default=None)


def ceiling(operator: Operator) -> Version | None:
    pin_version = operator.true_pin_version()
    # A guessed version could stop the very plan of a first install, or open the guard for a mistyped pin.
    if pin_version is None and operator.installed and not operator.catalog_lacks(operator.pin.csv):
        pin_version = operator.pin_version()
    return max(filter(None, (pin_version, present_version(operator))), default=None)


def existing_ceiling(operator: Operator) -> Version | None:
    return parse_version(operator.guard_marks.ceiling) if operator.guard_marks else None


def at_rest(highest: Version | None) -> Bounds | None:
    version_range = range_between(None, highest) if highest else None
    return Bounds(highest, version_range) if highest and version_range else None


def lifted_range(operator: Operator) -> str | None:
    """The range that forces an upgrade. None where the pin is equal in semver to what is installed."""
    floor, highest = operator.installed_version, ceiling(operator)
    above = range_between(floor, highest) if floor and highest and floor < highest else None
    if not (floor and highest and above):
        return None
    with_builds = _range_with_builds(floor, highest)
    # Once it is set, OLM's failure goes, and the range itself is all that tells why.
    is_needed = operator.guard_range == with_builds or _offers_only_a_later_build(operator, above)
    if is_needed and operator.later_builds():
        return with_builds
    any_other = _range_without(floor, highest)
    return any_other if operator.guard_range == any_other or _offers_only_lower(operator, above) else above


def leaves_olm_the_choice(operator: Operator) -> bool:
    """True if the installed CSV satisfies the guard too, so that OLM stays or upgrades at random."""
    lifted, installed = lifted_range(operator), operator.installed_version
    return not (lifted and installed) or bool(in_range(installed, lifted))


def _range_with_builds(floor: Version, highest: Version) -> str:
    return f">={floor} {range_between(None, highest)}"


def _range_without(installed: Version, highest: Version) -> str:
    return f">=0.0.0-0 !={installed} {range_between(None, highest)}"


def _offers_outside(operator: Operator, above: str) -> dict[str, Version | None]:
    """OLM's upgrades with their versions, if it has failed on that range as none of them lies in it."""
    failure = operator.failure
    channel = (
        operator.channel() if operator.guard and (operator.guard.name, above) in failure.ranges else None
    )
    if not channel:
        return {}
    listed = failure.offers_for(operator.subscription.name)
    offers = {name: parse_version(channel.versions.get(name, "")) for name in listed}
    return {} if any(each and in_range(each, above) for each in offers.values()) else offers


def _offers_only_a_later_build(operator: Operator, above: str) -> bool:
    offers = _offers_outside(operator, above)
    return bool(offers and offers.keys() & operator.later_builds())


def _offers_only_lower(operator: Operator, above: str) -> bool:
    """True if the way up begins with an edge that goes down in semver, as from 2.0.0 to 2.0.0-b.1."""
    floor = operator.installed_version
    if not floor or "x" in str(floor):  # OLM would read it as a wildcard
        return False
    return any(each and each < floor for each in _offers_outside(operator, above).values())


def wanted_bounds(operator: Operator, phase: Phase) -> Bounds | None:
    if phase.guard is GuardRule.AT_TARGET:
        return at_rest(_target_version(operator))
    highest, existing, installed = ceiling(operator), existing_ceiling(operator), operator.installed
    # Lifted just before OLM can resolve again, so that its first plan has every operator's next hop.
    is_past_a_step = phase in (Phase.INSTALLING_STEP, Phase.UNRECORDED)
    is_between_hops = is_past_a_step and installed and installed.running and not operator.in_flight
    if phase.guard is GuardRule.LIFT or is_between_hops:
        lifted = lifted_range(operator)
        return Bounds(highest, lifted) if highest and lifted else at_rest(highest)
    if highest and existing and phase.guard in (GuardRule.STAY, GuardRule.KEEP_AND_STAY):
        highest = min(highest, max(existing, present_version(operator) or existing))
    if highest and phase.guard in (GuardRule.KEEP, GuardRule.KEEP_AND_STAY):
        floors = filter(None, (parse_version(csv.version) for csv in operator.csvs))
        for floor in (each for each in floors if each < highest):
            spellings = range_between, _range_with_builds, _range_without
            if any(operator.guard_range == spell(floor, highest) for spell in spellings):
                return Bounds(highest, operator.guard_range)
    return at_rest(highest)


def _target_version(operator: Operator) -> Version | None:
    known: list[Csv | PlannedCsv] = [*operator.csvs, *(csv for _, csv in operator.planned)]
    target = operator.handover.target if operator.handover else ""
    return next((parse_version(csv.version) for csv in known if csv.name == target), None)


def later_twins(ours: Operator) -> list[str]:
    """Entries that may follow the pin, and that no range can exclude."""
    channel, pin_version = ours.channel(), ours.pin_version()
    if not channel or channel.head == ours.pin.csv:
        return []
    earlier = {csv.replaces for csv in ours.csvs} | {
        csv.replaces for _, csv in ours.planned if csv.name == ours.pin.csv
    }
    equal = (name for name, version in channel.versions.items() if parse_version(version) == pin_version)
    return sorted(set(equal) - earlier - {ours.pin.csv})
