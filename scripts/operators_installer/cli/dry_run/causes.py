"""Why an operator stops short of its pin. The Jobs must guess at that; a catalog's graph tells."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.dry_run import apply as scene
from operators_installer.cli.dry_run.graph import successors
from operators_installer.cli.dry_run.installed import Resident, csv_named
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Pin

OF_THE_GRAPH = (
    Reason.NO_UPGRADE_PATH,
    Reason.PLAN_SKIPS_PIN,
    Reason.HOPS_DISABLED,
    Reason.VERSION_ORDER_UNKNOWN,
)
_OF_THE_NAMESPACE = (Reason.NO_UPGRADE_PATH, Reason.PLAN_BLOCKED, Reason.RESOLUTION_FAILED)


class Refusal(NamedTuple):
    reason: Reason
    message: str


class Clash(NamedTuple):
    """`dependent` requires a range of a package whose pin lies outside it."""

    dependent: Entry
    version_range: str
    pinned: Entry

    def __str__(self) -> str:
        return (
            f"{self.dependent.name} requires {self.pinned.package} {self.version_range}, "
            f"and {self.pinned.package} is pinned to {self.pinned.name}."
        )


def clashes(catalogs: Catalogs, residents: Mapping[str, Resident], package: str) -> Iterator[Clash]:
    """Between this package's pin and the other pins, either way round."""
    pinned = {
        name: csv_named(catalogs, name, each.pin.csv, each.pin.version, each.pin.source)
        for name, each in residents.items()
        if each.pin and each.pin.manual and each.pin.csv
    }
    for dependent in pinned.values():
        for requirement in dependent.requirements:
            other = pinned.get(requirement.terms[0]) if requirement.kind == "package" else None
            if (
                other
                and other.version
                and package in (dependent.package, other.package)
                and not requirement.is_met_by(other)
            ):
                yield Clash(dependent, requirement.terms[1], other)


def refusal_for(catalogs: Catalogs, residents: Mapping[str, Resident], pin: Pin, state: State) -> Refusal:
    """`residents` are as the sync leaves them."""
    # Without a guard OLM may give no sign that it has no upgrade. The Jobs then wait until their deadline.
    reason = state.reason if state.is_problem else Reason.NO_UPGRADE_PATH
    clash = (
        next(clashes(catalogs, residents, pin.subscription), None) if reason in _OF_THE_NAMESPACE else None
    )
    stop = residents[pin.subscription].csv
    if clash:
        message = str(clash)
    elif stop and pin.manual and reason in OF_THE_GRAPH and state.phase is not Phase.CONFLICT:
        message = _in_the_graph(catalogs, pin, stop, reason)
    else:
        message = state.message.replace(f"InstallPlan {scene.PLAN_NAME}", "The next InstallPlan")
        message = message.replace("OLM says:", "OLM would say:")
    return Refusal(reason, message)


def _in_the_graph(catalogs: Catalogs, pin: Pin, stop: Entry, reason: Reason) -> str:
    package = catalogs[pin.source or ""].packages[pin.subscription]
    channel = package.channels[pin.channel or package.default_channel]
    offers = successors(channel.chain, stop)
    if all(each.name != pin.csv for each in channel.chain):
        cause = f"channel {channel.name} only skips it"
    elif not offers:
        cause = f"channel {channel.name} has no upgrade from there"
    elif reason is Reason.HOPS_DISABLED:
        cause = "it takes more than one hop"
    elif reason is Reason.PLAN_SKIPS_PIN:
        cause = "OLM's next upgrade goes past it"
    elif needy := next((each for each in reversed(offers) if each.requirements), None):
        required = "; ".join(f"an operator {each}" for each in needy.requirements)
        cause = (
            f"no upgrade from there that suits the namespace leads to it ({needy.name} requires {required})"
        )
    else:
        cause = f"the nearest upgrade from there is {offers[-1].name}"
    return f"OLM cannot upgrade to {pin.csv}, and would stop at {stop.name}: {cause}."
