"""Why an operator stops short of its pin. The Jobs must guess at that; a catalog's graph tells."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.cluster import findings
from operators_installer.cli.dry_run.graph import successors
from operators_installer.cli.dry_run.install_modes import lack_of_support
from operators_installer.cli.dry_run.installed import csv_named, entry_of
from operators_installer.cli.dry_run.olm import UNSUPPORTED_GROUP
from operators_installer.cli.dry_run.start import Start, csv_stem
from operators_installer.decision.assess import diagnose
from operators_installer.decision.assess.olm_reasons import CSV_ADVICE
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice, Phase, Stage, State
from operators_installer.decision.reasons import Reason

OF_THE_GRAPH = (
    Reason.NO_UPGRADE_PATH,
    Reason.PLAN_SKIPS_PIN,
    Reason.HOPS_DISABLED,
    Reason.VERSION_ORDER_UNKNOWN,
)
_OF_THE_NAMESPACE = (Reason.NO_UPGRADE_PATH, Reason.PLAN_BLOCKED, Reason.RESOLUTION_FAILED)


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


def clashes(catalogs: Catalogs, namespace: Namespace, package: str) -> Iterator[Clash]:
    """Between this package's pin and the other pins, either way round."""
    pinned = {
        each.package: csv_named(
            catalogs, each.package, each.pin.csv, each.pin.version, each.subscription.source
        )
        for each in namespace.operators.values()
        if each.pin.manual and each.pin.csv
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


def refusal_for(start: Start, before: Operator, after: Operator, state: State) -> Notice | None:
    """What keeps an operator from its pin, if anything. It is given as the Jobs find it and leave it."""
    if not before.installed and (leftover := _leftover_of_another_package(start.catalogs, before)):
        return leftover
    if state.phase.stage is Stage.DONE:
        return None
    is_seen = before.subscription.source in start.catalogs
    if not is_seen and start.shown is None and state.reason is not Reason.VERSION_MISMATCH:
        return None  # any other state rests on the stand-in for its catalog
    lack = None if state.is_problem else findings.missing_from_catalog(after, before.pin.csv)
    state = lack or state
    if not (state.is_problem or (is_seen and before.pin.manual)):
        return None
    # Without a guard OLM may give no sign that it has no upgrade. The Jobs then wait until their deadline.
    reason = state.reason if state.is_problem else Reason.NO_UPGRADE_PATH
    return Notice(reason, _better_than_the_jobs(start, after, state, reason) or state.message)


def _leftover_of_another_package(catalogs: Catalogs, ours: Operator) -> Notice | None:
    """A CSV outlives its Subscription, and OLM installs no second owner of its APIs or its name."""
    namespace = ours.namespace
    wanted = csv_named(
        catalogs, ours.package, ours.pin.csv or findings.newest(ours), "", ours.subscription.source
    )
    for csv in namespace.csvs:
        other = entry_of(catalogs, namespace, csv)
        is_leftover = other.package and not namespace.subscribers(other.package)
        if is_leftover and (
            csv_stem(other.name) == csv_stem(wanted.name) or other.provides & wanted.provides
        ):
            command = findings.command_to_delete_csv(other.name, ours.subscription.namespace)
            return Notice(
                Reason.RESOLUTION_FAILED,
                f"{other.name}, of package {other.package}, stays without a Subscription, and OLM installs "
                "no second package of the same operator. Delete it first, which leaves its CRDs and custom "
                f"resources: {command}",
            )
    return None


def _better_than_the_jobs(start: Start, ours: Operator, state: State, reason: Reason) -> str:
    """The cause, where the catalogs tell more than the Jobs could see."""
    installed = ours.installed
    if reason is Reason.UNSUPPORTED_INSTALL_MODE and installed:
        lack = lack_of_support(installed, start.install_modes)
        return lack and f"{lack} {CSV_ADVICE[UNSUPPORTED_GROUP].text}"
    if reason in (Reason.DOWNGRADE_BLOCKED, Reason.REINSTALL_BLOCKED):
        return next(
            (f"{state.message} {each}" for each in clashes(start.catalogs, ours.namespace, ours.package)), ""
        )
    if reason in _OF_THE_NAMESPACE:
        for clash in clashes(start.catalogs, ours.namespace, ours.package):
            return str(clash)
    if installed and ours.pin.manual and reason in OF_THE_GRAPH and state.phase is not Phase.CONFLICT:
        return _in_the_graph(
            start.catalogs, ours, entry_of(start.catalogs, ours.namespace, installed), reason
        )
    return ""


def _in_the_graph(catalogs: Catalogs, ours: Operator, stop: Entry, reason: Reason) -> str:
    pin, package = ours.pin, catalogs.package(ours.subscription.source, ours.package)
    if not package:
        return ""
    lead = f"OLM cannot upgrade to {pin.csv}, and would stop at {stop.name}"
    if advice := diagnose.advice_to_name_a_channel(ours):
        return f"{lead}. {advice}"
    channel = package.channels[ours.subscription.channel or package.default_channel]
    offers = successors(channel.chain, stop)
    if pin.csv not in channel.chain.names:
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
    return f"{lead}: {cause}."
