"""Runs a case on a stage, and compares each sync with what was predicted for it."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from operators_installer.cli.dry_run import snapshots
from operators_installer.cli.dry_run.alternatives import alternatives
from operators_installer.cli.dry_run.graph import leads_to, successors
from operators_installer.cli.dry_run.installed import csv_named
from operators_installer.cli.dry_run.start import start_at
from tests.catalog.cases import SOURCE, as_operators, as_pins, routes_from

REACHED, REFUSED, OPEN, WRONG = "reached the pin", "refused", "left to chance", "disagreed"
VERDICTS = REACHED, REFUSED, OPEN, WRONG


class Disagreement(Exception):
    pass


class Observed(NamedTuple):
    """What one sync has done."""

    succeeded: bool
    created: list[str]  # CSVs, in order
    removed: list[str]  # by anybody but OLM
    running: list[str]
    last_words: dict[str, tuple[str, str]]  # the approver's reason and message, by operator
    guards: dict[str, str | None]  # their ranges, by operator


@dataclass
class Result:
    verdict: str = REACHED
    steps: list[str] = field(default_factory=list)  # what was done, and for WRONG what was found
    followed_a_way: bool = False
    log: str = ""


def try_case(stage, case, way=0):
    """After a refusal it follows one of the ways on that `plan` offers. `way` picks it."""
    result = Result()
    try:
        _Trial(stage, case, result).run(way)
    except Disagreement as error:
        result.verdict = WRONG
        result.steps.append(str(error))
    return result


def _require(holds, otherwise):
    if not holds:
        raise Disagreement(otherwise)


class _Trial:
    def __init__(self, stage, case, result):
        self._stage, self._case, self._result = stage, case, result
        self._snapshot, self._dependencies = snapshots.EMPTY, {}
        packages = case.catalogs[SOURCE].packages.values()
        self._packages = {entry.name: package for package in packages for entry in package.entries()}

    def run(self, way):
        self._sync(self._case.before)
        self._result.steps.clear()
        routes = self._sync(self._case.after)
        refused = [name for name, each in routes.items() if each.refusal]
        if any(each.may_vary for each in routes.values()):
            self._result.verdict = OPEN
        elif refused:
            self._result.verdict = REFUSED
            if ways := alternatives(self._start(as_pins(self._case.after)), refused[0]):
                self._follow(ways[way % len(ways)])

    def _follow(self, way):
        self._result.steps.append(way.advice)
        for pins in way.syncs:
            self._sync(as_operators(pins))
        self._result.followed_a_way = True

    def _sync(self, operators):
        pins = as_pins(operators)
        routes = routes_from(self._start(pins))
        observed = self._stage.sync(operators, routes)
        for pin in pins:
            route = routes[pin.subscription]
            self._result.steps.append(f"{route}{f' {route.refusal.reason}' if route.refusal else ''}")
            guard = observed.guards[pin.subscription]
            _require(not guard or ">" not in guard, f"the guard of {pin.subscription} was left as {guard}")
        if not any(each.may_vary for each in routes.values()):
            is_unguarded = any(routes[each.subscription].refusal and not each.hold for each in pins)
            for pin in pins:
                self._compare(pin, routes[pin.subscription], observed, is_unguarded)
                self._check_offers(pin, observed)
            expected = not any(each.refusal for each in routes.values())
            _require(
                observed.succeeded == expected, f"Helm {'succeeded' if observed.succeeded else 'failed'}"
            )
        self._note_what_runs(pins, routes, observed)
        return routes

    def _compare(self, pin, route, observed, is_unguarded):
        name, (reason, message) = pin.subscription, observed.last_words[pin.subscription]
        for package in {name, *(each.package for each in route.dependencies)}:
            predicted = [each.name for each in (*route.hops, *route.dependencies) if each.package == package]
            created = self._of(package, observed.created)
            _require(
                created == predicted, f"OLM installed {created}, and not {predicted}. {reason}: {message}"
            )
        removed = self._of(name, observed.removed)
        _require(not removed, f"the Jobs removed {removed}")
        if route.refusal:
            expected = str(route.refusal.reason)
            # Without a guard's lower bound OLM need not say that it has no upgrade, and the approver waits.
            has_no_bound = is_unguarded or "between builds of one version" in message
            is_silent = expected == "NoUpgradePath" and reason.startswith("WaitingFor") and has_no_bound
            self._result.steps += [f"{name} waited until its deadline"] if is_silent else []
            _require(
                reason == expected or is_silent, f"the approver said {reason}, and not {expected}: {message}"
            )

    def _check_offers(self, pin, observed):
        """The Jobs have no graph, yet what they advise must be within reach, if any later version is."""
        reason, message = observed.last_words[pin.subscription]
        running = self._of(pin.subscription, observed.running)
        if reason == "NoUpgradePath" and running and pin.hold:
            package = self._packages[running[0]]
            channel, stop = package.channels[pin.channel], package.find(running[0])
            if all(each.semver == stop.semver for each in successors(channel.chain, stop)):
                return
            for offer in re.findall(r"You can pin ([\w.-]*\w)", message):
                _require(leads_to(channel, stop, channel.entries[offer]), f"no route leads there: {message}")

    def _start(self, pins):
        return start_at(self._case.catalogs, snapshots.synced(self._snapshot, pins))

    def _note_what_runs(self, pins, routes, observed):
        """With the Subscriptions that OLM has made for dependencies."""
        for entry in (each for route in routes.values() for each in route.dependencies):
            automatic = pins[0]._replace(csv=entry.name, channel=entry.channel, manual=False, hold=False)
            self._dependencies.setdefault(entry.package, automatic._replace(subscription=entry.package))
        running = [
            csv_named(self._case.catalogs, self._packages[name].name, name) for name in observed.running
        ]
        present = [self._dependencies[each.package] for each in running if each.package in self._dependencies]
        snapshot = snapshots.synced(snapshots.EMPTY, [*pins, *present])._replace(pins=tuple(pins))
        self._snapshot = snapshots.with_running(snapshot, running)

    def _of(self, package, csv_names):
        return [name for name in csv_names if self._packages[name].name == package]
