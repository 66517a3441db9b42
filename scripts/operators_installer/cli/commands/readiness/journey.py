"""A cluster's way to a later OpenShift: each operator's steps, tried with its neighbours in the dry run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from operators_installer.cli.commands.readiness.stages import Stage
from operators_installer.cli.commands.readiness.way import Position, Way, is_barred
from operators_installer.cli.dry_run.installed import csv_named, entry_of
from operators_installer.cli.dry_run.old_values import starts_between
from operators_installer.cli.dry_run.routes import Route, dry_runs
from operators_installer.cli.values.chart import RULE_KEYS, Rendered, WantedSubscription
from operators_installer.cli.values.effective import Key
from operators_installer.cli.values.settings import wanted_pin
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.properties import Requirement

_ANNOTATIONS = {value: annotation for annotation, value in RULE_KEYS.items()}
_MAX_ROUNDS = 5


class Step(NamedTuple):
    openshift: str  # that runs while it is taken
    csv: str
    channel: str
    needs: list[str]  # the values to switch on for it
    route: Route | None


class Readiness(NamedTuple):
    namespace: str
    name: str
    pinned: str
    state: str  # fine, raise, blocked or unknown
    message: str
    steps: list[Step]
    warnings: list[str]


class Journey(NamedTuple):
    operators: list[Readiness]
    values: list[Rendered]  # on arriving at each stage, and once more for the end


def plan_journey(rendered: Rendered, stages: Sequence[Stage]) -> Journey:
    found, ways, starts = {}, {}, {}
    for operator in rendered.subscriptions:
        place, pin, catalogs = (operator.namespace, operator.name), wanted_pin(operator), stages[0].catalogs
        source = pin.source or next((each.catalog for each in catalogs.offering(operator.name)), "")
        if source not in catalogs:
            fix = f"Give --catalog {source}=SOURCE." if source else "Give it a `source`."
            state, message = "unknown", f"Its catalog is not given. {fix}"
        elif not pin.manual:
            message = next(_faults_of_an_automatic(operator, stages), "")
            state = "blocked" if message else "fine"
        else:
            entry = csv_named(catalogs, operator.name, pin.csv, pin.version, source)
            ways[place], starts[place] = (
                Way(stages, source, operator.name),
                Position(entry, pin.channel or ""),
            )
            state, message = "fine", ways[place].objection(starts[place])
        found[place] = Readiness(*place, pin.csv if pin.manual else "", state, message, [], [])

    positions = _with_companions(ways, starts)
    for place in ways.keys() - positions.keys():
        why = _why_blocked(ways[place], starts[place], stages[-1].openshift)
        found[place] = found[place]._replace(state="blocked", message=f"{found[place].message} {why}")
    values = [rendered]
    for index, stage in enumerate(stages):
        moves = {place: each[index] for place, each in positions.items() if each[index:] and each[index].stop}
        values.append(_moved(values[-1], moves))
        for place, step in _steps(stage, values[-2], values[-1], moves):
            found[place] = _with_step(found[place], step)
    for place, warning in _unpinned_obstacles(rendered, stages):
        found[place].warnings.append(warning)
    return Journey(list(found.values()), values)


def _steps(
    stage: Stage, old: Rendered, new: Rendered, moves: Mapping[Key, Position]
) -> Iterator[tuple[Key, Step]]:
    rules = {(each.namespace, each.name): each.rules for each in old.subscriptions}
    for namespace, start in starts_between(stage.catalogs, old, new).items() if moves else ():
        routes = {name: route for run in dry_runs(start) for name, route in run.routes.items()}
        for place, position in (each for each in moves.items() if each[0][0] == namespace):
            needs = [each for each in _needs(position) if _ANNOTATIONS[each] not in rules[place]]
            yield (
                place,
                Step(stage.openshift, position.entry.name, position.channel, needs, routes.get(place[1])),
            )


def _with_step(operator: Readiness, step: Step) -> Readiness:
    if operator.state == "blocked":
        return operator
    message = operator.message or "A neighbour's new pin requires it."
    if step.route and step.route.refusal:
        message += f" A sync to {step.csv} would be refused: {step.route.refusal.message}"
        return operator._replace(state="blocked", message=message, steps=[])
    return operator._replace(state="raise", message=message, steps=[*operator.steps, step])


def _with_companions(ways: Mapping[Key, Way], starts: Mapping[Key, Position]) -> dict[Key, list[Position]]:
    """Of those that have a way. A new pin may require more of a pinned neighbour, which then moves too."""
    demands: dict[Key, dict[int, list[Requirement]]] = defaultdict(lambda: defaultdict(list))
    found = {place: positions for place, way in ways.items() if (positions := way.find(starts[place], {}))}
    for _ in range(_MAX_ROUNDS):
        unmet = list(_unmet(found))
        for place, index, requirement in unmet:
            demands[place][index].append(requirement)
        for place in {each[0] for each in unmet}:
            found[place] = ways[place].find(starts[place], demands[place]) or found[place]
    return found


def _unmet(found: Mapping[Key, list[Position]]) -> Iterator[tuple[Key, int, Requirement]]:
    for (namespace, _), positions in found.items():
        for index, position in enumerate(positions):
            for requirement in position.entry.requirements if position.stop else ():
                provider = namespace, requirement.terms[0] if requirement.kind == "package" else ""
                if provider in found and not requirement.is_met_by(found[provider][index].entry):
                    yield provider, index, requirement


def _needs(position: Position) -> list[str]:
    return position.stop.needs if position.stop else []


def _moved(rendered: Rendered, moves: Mapping[Key, Position]) -> Rendered:
    def moved(operator: WantedSubscription) -> WantedSubscription:
        position = moves.get((operator.namespace, operator.name))
        if not position:
            return operator
        rules = {**operator.rules, **{_ANNOTATIONS[each]: "true" for each in _needs(position)}}
        rules.pop(_ANNOTATIONS["version"], None)
        spec = {**operator.spec, "startingCSV": position.entry.name, "channel": position.channel}
        return operator._replace(spec=spec, rules=rules)

    return rendered._replace(subscriptions=list(map(moved, rendered.subscriptions)))


def _why_blocked(way: Way, start: Position, target: str) -> str:
    oldest = way.oldest_on_the_target(start)
    if not oldest:
        return f"No newer version works on OpenShift {target}. Wait for one, or remove the operator."
    return (
        f"The smallest version that works on OpenShift {target} is {oldest.name} in channel "
        f"{oldest.channel}, but no upgrades in these catalogs lead to such a version."
    )


def _faults_of_an_automatic(operator: WantedSubscription, stages: Sequence[Stage]) -> Iterator[str]:
    """It is taken to be at the head of its channel."""
    source, name = operator.spec["source"], operator.spec["channel"]
    heads = []
    for stage in stages:
        package = stage.catalogs.package(source, operator.name)
        channel = package.channels.get(name or package.default_channel) if package else None
        if not channel:
            fix = (
                f"channel {name}. Set `channel` to one of {', '.join(package.channels)}."
                if package
                else "such package."
            )
            yield f"Catalog {source} for OpenShift {stage.openshift} has no {fix}"
            return
        heads.append(channel.head)
        if is_barred(head := heads[-2:][0], stage.openshift):
            limit = head.max_openshift_version
            yield f"Its channel ends at {head.name}, which keeps OpenShift from upgrading past {limit}."


def _unpinned_obstacles(rendered: Rendered, stages: Sequence[Stage]) -> Iterator[tuple[Key, str]]:
    """Dependencies that the values do not list, in the version that OLM would choose today."""
    for name, start in starts_between(stages[0].catalogs, rendered, rendered).items():
        namespace = Namespace(start.snapshot)
        entries = [entry_of(start.catalogs, namespace, each) for each in namespace.csvs]
        for dependency in (each for each in entries if each.package not in namespace.pins):
            for owner in entries if is_barred(dependency, stages[-1].openshift) else ():
                if owner.package in namespace.pins and dependency.package in start.reachable.packages_for(
                    owner
                ):
                    yield (
                        (name, owner.package),
                        (
                            f"Its dependency {dependency.name} keeps OpenShift from upgrading past "
                            f"{dependency.max_openshift_version}. Pin that too, to see its steps."
                        ),
                    )
