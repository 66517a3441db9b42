"""What is wrong although the pin runs. None of it fails a Job."""

from __future__ import annotations

from collections.abc import Mapping

from operators_installer.decision import guard
from operators_installer.decision.assess import diagnose, foreign
from operators_installer.decision.dependencies import dependencies_of
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice, Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import CatalogKey


def warnings_for(ours: Operator, state: State) -> tuple[Notice, ...]:
    """Its warnings, without those that rest on a catalog that has not been read."""
    found = []
    if state.phase is Phase.RUNNING:
        found += [*_obstacles_to_the_next_sync(ours), *_deprecations(ours), *foreign.nothing_holds(ours)]
        found += _failed_dependencies(ours)
    if state.pin_approved and ours.pin.hold and ours.has_catalog and (twins := guard.later_twins(ours)):
        message = (
            f"The guard cannot hold back {', '.join(twins)}, equal to the pin in semver. "
            "OLM may plan it, and the approver will not approve it."
        )
        found.append(Notice(Reason.GUARD_CANNOT_HOLD, message))
    return tuple(found)


def catalogs_for_warnings(namespace: Namespace, states: Mapping[str, State]) -> list[CatalogKey]:
    """The unread catalogs that `warnings_for` would use."""
    arrived = ((namespace.operators[name], state) for name, state in states.items() if state.pin_approved)
    return [
        ours.subscription.catalog_key
        for ours, state in arrived
        if (state.phase is Phase.RUNNING or ours.pin.hold) and not ours.has_catalog
    ]


def _failed_dependencies(ours: Operator) -> list[Notice]:
    """OLM runs an operator whether or not those that it requires do."""
    required = dependencies_of(ours.namespace, ours.installed) if ours.installed else []
    states = ((csv, diagnose.csv_not_running(csv)) for csv in required)
    return [
        Notice(Reason.DEPENDENCY_FAILED, f"It requires {csv.package}, which does not run. {state.message}")
        for csv, state in states
        if state.is_problem
    ]


def _obstacles_to_the_next_sync(ours: Operator) -> list[Notice]:
    """What would stop the next upgrade, or a new install of these values."""
    own = diagnose.catalog_unavailable(ours) or (
        diagnose.not_in_catalog(ours, without_olm=True) if ours.has_catalog else None
    )
    is_named = ours.subscription.name in ours.failure.unsatisfiable
    is_told = own and (own.reason is Reason.CATALOG_UNAVAILABLE or is_named)
    shared = diagnose.namespace_wedged(ours.namespace) or (
        None if is_told else diagnose.resolution_failure(ours)
    )
    return [Notice(each.reason, each.message) for each in (own, shared) if each]


def _deprecations(ours: Operator) -> list[Notice]:
    """A notice for each. The catalog comes first: OLM's conditions lag, or are about the version before."""
    channel = ours.channel() if ours.has_catalog else None
    listed = dict(channel.deprecations) if channel else {}
    of_bundle = ours.subscription.complaint("BundleDeprecated")
    notices = {
        "package": (ours.require_catalog().deprecation if channel else "")
        or ours.subscription.complaint("PackageDeprecated"),
        "channel": listed.get("") or ours.subscription.complaint("ChannelDeprecated"),
        "version": listed.get(ours.pin.csv)
        or (of_bundle if not of_bundle.startswith("olm.bundle/") or f"/{ours.pin.csv}:" in of_bundle else ""),
    }
    return [
        Notice(Reason.DEPRECATED, f'The catalog deprecates this {what}: "{" ".join(words.split())[:500]}".')
        for what, words in notices.items()
        if words
    ]
