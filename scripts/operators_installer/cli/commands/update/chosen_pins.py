"""Pins that the user chooses, by their version or from another cluster. `plan` judges them."""

from __future__ import annotations

from collections.abc import Mapping
from shlex import quote
from typing import NamedTuple

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.plan.between import verdicts_between
from operators_installer.cli.commands.plan.pairs import Pair
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.commands.update.candidates import best_channel_first
from operators_installer.cli.commands.update.proposals import Change, PinUpdate
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.editor import Editor, Operator
from operators_installer.cli.values.chart import WantedSubscription
from operators_installer.cli.values.scalars import as_text


class Target(NamedTuple):
    csv: str
    channel: str  # empty to leave it as it is
    version: str  # the CSV's, if it is known
    states_version: bool = False  # the values must have it, even if they have not so far


def target_at(version: str, operator: WantedSubscription, catalogs: Catalogs) -> Target:
    """By a version, or by a CSV's name. Its channel changes only if that lacks it."""
    source, home = operator.spec["source"], operator.spec["channel"]
    package = (
        catalogs.package(source, operator.name)
        if source
        else next(iter(catalogs.offering(operator.name)), None)
    )
    if not package:
        fix = (
            "Correct `name` or `source`."
            if source in catalogs
            else f"Add --catalog {quote(source or 'NAME')}=SOURCE."
        )
        raise CliError(f"no catalog has {operator.name} from its source. {fix}")
    number = version.removeprefix("v")
    found = [each for each in package.entries() if version == each.name or number == each.full_version]
    found = found or [each for each in package.entries() if number == str(each.semver)]
    csvs = list(dict.fromkeys(each.name for each in found))
    if len(csvs) != 1:
        fix = (
            f"Name one of {', '.join(csvs)}."
            if csvs
            else f"`operators-installer versions {operator.name}` lists them."
        )
        raise CliError(
            f"catalog {package.catalog} has {'several builds of' if csvs else 'no'} "
            f"{operator.name} {version}. {fix}"
        )
    entry = best_channel_first(package, found, home)[0]
    return Target(entry.name, entry.channel if home else "", entry.version)


def update_to(target: Target, wanted: WantedSubscription, operator: Operator, editor: Editor) -> PinUpdate:
    old = {key: as_text(editor.value(operator, key)) for key in ("csv", "channel", "version")}
    new = {"csv": target.csv, "channel": target.channel or old["channel"]}
    if target.version and target.csv != old["csv"] and (old["version"] or target.states_version):
        new["version"] = ("v" if old["version"].startswith("v") else "") + target.version.removeprefix("v")
    changes = [Change(key, old[key], value) for key, value in new.items() if value != old[key]]
    for change in changes:
        if obstacle := editor.obstacle(operator, change.key if change.old else "csv"):
            raise CliError(
                f"{wanted.namespace}/{wanted.name} cannot be changed, so nothing was written. {obstacle}"
            )
    return PinUpdate(
        wanted.namespace, wanted.name, operator, old["csv"], target.csv, changes, None, [], [], []
    )


def judged(updates: list[PinUpdate], old: Cluster, new: Cluster, catalogs: Catalogs) -> list[PinUpdate]:
    """With their routes. Raises CliError if a sync from the old values to the new would be refused."""

    def verdicts(after: Cluster) -> Mapping[tuple[str, str], Verdict]:
        found = verdicts_between(list(map(Pair, old.releases, after.releases)), catalogs)
        return {(each.namespace, each.name): each for each in found if not each.kind}

    changed = {(each.namespace, each.name) for each in updates if each.changes}
    if not changed:
        return updates
    before, after = verdicts(old), verdicts(new)
    for place, each in after.items():
        if each.reason and (place in changed or not before[place].reason):
            where = f" in {old.name}" if old.name else ""
            raise CliError(
                f"{'/'.join(place)} would be refused{where}, so nothing was written. "
                f"{each.reason}: {each.message}"
            )
    return [
        _with_verdict(each, after[each.namespace, each.name]) if each.changes else each for each in updates
    ]


def _with_verdict(update: PinUpdate, verdict: Verdict) -> PinUpdate:
    doubts = [
        f"Unknown until OLM resolves: {each}" for each in (verdict.route.unknown if verdict.route else ())
    ]
    return update._replace(route=verdict.route, warnings=[*update.warnings, *verdict.warnings, *doubts])
