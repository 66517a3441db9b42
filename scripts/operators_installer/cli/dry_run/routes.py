"""What the Jobs would do in one namespace: each operator's route to its pin, or their refusal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.causes import OF_THE_GRAPH, refusal_for
from operators_installer.cli.dry_run.children import with_children_placed
from operators_installer.cli.dry_run.installed import entry_of
from operators_installer.cli.dry_run.loop import Outcome, play
from operators_installer.cli.dry_run.offers import Luck
from operators_installer.cli.dry_run.start import Start, split
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Snapshot, Subscription

# At about a minute for each, more do not fit into Helm's default timeout.
_HOPS_WITHOUT_A_WARNING = 5


class Route(NamedTuple):
    start: Entry | None  # what is installed
    hops: tuple[Entry, ...] = ()  # with a refusal, those that come before it
    dependencies: tuple[
        Entry, ...
    ] = ()  # the bundles that come along, of packages that the values do not list
    refusal: Notice | None = None
    unknown: tuple[str, ...] = ()
    warnings: tuple[
        Notice, ...
    ] = ()  # the Jobs' own. Where an Automatic operator stops is only one of these.
    repairs: tuple[Reason, ...] = ()  # what the approver does beside approving
    is_guessed: bool = False  # its catalog is not given, so its hops say nothing
    is_certain: bool = True  # otherwise success rests on chance, or on what is assumed to be installed
    may_vary: bool = False  # chance can give other hops, or another reason

    @property
    def is_afresh(self) -> bool:
        """True if the last hop is no upgrade of OLM's, but a handover."""
        return Reason.HANDOVER_BEGUN in self.repairs and not self.refusal

    @property
    def images(self) -> dict[str, str]:
        """Of each bundle that it installs, by its CSV."""
        return {each.name: each.image for each in (*self.hops, *self.dependencies)}

    @property
    def length_warning(self) -> str:
        if len(self.hops) <= _HOPS_WITHOUT_A_WARNING:
            return ""
        return (
            f"The route has {len(self.hops)} hops, which is {len(self.hops)} restarts of the operator. Raise "
            "Helm's --timeout, and any deadline in the values, to the time that all of them take."
        )

    def __str__(self) -> str:
        stops = [self.start, *self.hops] if self.start else self.hops
        text = " -> ".join(each.full_version or each.name for each in stops)
        return text + (" (by a handover)" if self.is_afresh and self.hops else "")


class DryRun(NamedTuple):
    start: Start
    routes: dict[str, Route]  # by package, for each pin that has a Subscription
    end: Snapshot
    may_block_others: bool  # OLM is left with a failure or an offer, which any neighbour would meet


def dry_runs(start: Start) -> list[DryRun]:
    """One for each group of operators that can be played apart, which keeps the time linear."""
    runs = list(map(dry_run, split(start)))
    return [dry_run(start)] if len(runs) > 1 and any(each.may_block_others for each in runs) else runs


def dry_run(start: Start) -> DryRun:
    """Nothing is refused that may well work: of the outcomes, that with the fewest refusals counts."""
    run = _with_each_luck(start)
    if start.assumed and _refusals(run):
        doubt = "Which versions its dependencies have. If they are OLM's choice for the old values: "
        run = _best_of(run, _with_each_luck(_without_assumed(start)), doubt)._replace(start=start)
    return run


def _with_each_luck(start: Start) -> DryRun:
    outcome = play(start, Luck.AS_INTENDED)
    run, reachable = _report(start, outcome), start.reachable
    if outcome.guesses:
        run = _with_other_guesses(run, outcome)
    seen = [each for each in start.snapshot.subscriptions if each.source in start.catalogs]
    if not (len(seen) > 1 or reachable.has_dependencies or reachable.has_twins):
        return run  # nothing is left to chance
    contrary = _report(start, play(start, Luck.CONTRARY))
    best = _best_of(run, contrary, "Which InstallPlan OLM makes first. With another one: ")
    routes = {
        name: each._replace(may_vary=_gist(run.routes[name]) != _gist(contrary.routes[name]))
        for name, each in best.routes.items()
    }
    return best._replace(routes=routes, may_block_others=run.may_block_others or contrary.may_block_others)


def _with_other_guesses(run: DryRun, first: Outcome) -> DryRun:
    """Adds what is unknown of each guessed route, and the refusals that remain possible."""
    outcomes = [play(run.start, luck) for luck in (Luck.SHORT_STEP, Luck.LONG_STEP)]
    best = min([run, *(_report(run.start, each) for each in outcomes)], key=_refusals)
    routes = dict(best.routes)
    for name in first.guesses.keys() & routes.keys():
        guess, route = first.guesses[name], routes[name]
        doubt = f"Which upgrade OLM offers from {guess.installed}, if any."
        doubt += " The olm.skipRange of the channel's head covers it." if guess.head_skips_to_it else ""
        risks = {
            f"{each.guesses[name].offer} ({each.states[name].reason})": None
            for each in outcomes
            if name in each.guesses and each.states[name].reason in OF_THE_GRAPH and not route.refusal
        }
        doubt += f" The approver would refuse {' or '.join(risks)}." if risks else ""
        routes[name] = route._replace(unknown=(*route.unknown, doubt))
    return best._replace(routes=routes)


def _best_of(one: DryRun, other: DryRun, doubt: str) -> DryRun:
    """The one with fewer refusals. Those of the other become doubts."""
    best, worst = sorted((one, other), key=_refusals)

    def with_doubt(route: Route, risk: Notice | None) -> Route:
        if route.refusal or not risk:
            return route
        return route._replace(unknown=(*route.unknown, doubt + risk.message), is_certain=False)

    risks = {name: each.refusal for name, each in worst.routes.items()}
    return best._replace(
        routes={name: with_doubt(each, risks.get(name)) for name, each in best.routes.items()}
    )


def _refusals(run: DryRun) -> int:
    return sum(bool(each.refusal) for each in run.routes.values())


def _gist(route: Route) -> object:
    return [each.name for each in (*route.hops, *route.dependencies)], route.refusal and route.refusal.reason


def _without_assumed(start: Start) -> Start:
    """As if those operators were not installed yet."""
    snapshot, listed = start.snapshot, {each.subscription for each in start.snapshot.pins}

    def uninstalled(each: Subscription) -> Subscription:
        return (
            each._replace(installed_csv="", current_csv="", state="")
            if each.package in start.assumed
            else each
        )

    kept = (
        each for each in snapshot.subscriptions if each.package not in start.assumed or each.name in listed
    )
    csvs = (each for each in snapshot.csvs if each.package not in start.assumed)
    snapshot = snapshot._replace(subscriptions=tuple(map(uninstalled, kept)), csvs=tuple(csvs))
    return start._replace(snapshot=with_children_placed(start.catalogs, snapshot))


def _report(start: Start, outcome: Outcome) -> DryRun:
    before, after = Namespace(start.snapshot), Namespace(outcome.snapshot)
    listed = (each for each in before.operators.values() if each.is_of_this_release)
    routes = {each.name: _route(start, outcome, each, after.operators[each.name]) for each in listed}
    # An approver takes a held operator that may make no hops out of its neighbours' plans.
    harmless = {name for name, each in outcome.states.items() if each.reason is Reason.HOPS_DISABLED}
    may_block_others = any(
        each.failure.text or (each.subscription.state == "UpgradePending" and each.name not in harmless)
        for each in after.operators.values()
    )
    return DryRun(start, routes, snapshots.unresolved(outcome.snapshot), may_block_others)


def _route(start: Start, outcome: Outcome, before: Operator, after: Operator) -> Route:
    name, pin, state = before.name, before.pin, outcome.states[before.name]
    first = entry_of(start.catalogs, before.namespace, before.installed) if before.installed else None
    is_guessed = before.subscription.source not in start.catalogs
    if first and not first.version and first.name != pin.csv and not is_guessed:
        doubt = f"The route from {first.name}: neither the catalog, `version` nor its name gives its version."
        return Route(first, unknown=(doubt,), is_certain=False)
    hops, refusal, warnings = (
        outcome.hops.get(name, []),
        refusal_for(start, before, after, state),
        state.warnings,
    )
    if refusal and not pin.manual and (first or hops or refusal.reason is Reason.PLAN_BLOCKED):
        warnings = (refusal,)
        refusal = None
    dependencies = _dependencies(start, outcome, hops)
    unknown = dict.fromkeys(_doubts(start, after.namespace, [*hops, *dependencies]))
    repairs = tuple(outcome.repairs.get(name, ()))
    return Route(first, tuple(hops), dependencies, refusal, tuple(unknown), warnings, repairs, is_guessed)


def _dependencies(start: Start, outcome: Outcome, hops: list[Entry]) -> tuple[Entry, ...]:
    found, seen = list(hops), set(outcome.states)
    for entry in found if start.reachable.has_dependencies else ():
        for package in sorted(start.reachable.packages_for(entry) - seen):
            seen.add(package)
            found += outcome.hops.get(package, [])
    return tuple(found[len(hops) :])


def _doubts(start: Start, end: Namespace, installed: list[Entry]) -> Iterator[str]:
    """What the given catalogs cannot tell of these bundles' requirements."""
    catalogs, reachable = start.catalogs, start.reachable
    for planned in installed:
        entry = catalogs.find(planned.package, planned.name, planned.catalog) or planned
        for requirement in reachable.undecidable(entry):
            if not any(requirement.is_met_by(entry_of(catalogs, end, each)) for each in end.csvs):
                yield f"Whether another catalog has what {entry.name} requires: an operator {requirement}."
        for requirement in planned.requirements:
            is_chosen = any(
                requirement.is_met_by(each) and each.package not in end.pins for each in installed
            )
            sources = sorted(
                {each.catalog for each in reachable.bundles.providers(requirement, entry.source)}
            )
            is_open = len(sources) > 1 and entry.catalog not in sources
            if is_chosen and is_open and any(catalogs[each].priority is None for each in sources):
                yield (
                    f"Which of the catalogs {' and '.join(sources)} OLM takes the dependency of {entry.name} "
                    "from. That goes by their `priority`, which `catalogSources` or a cluster would tell."
                )
