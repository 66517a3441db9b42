"""What a sync does to the operators with `state: absent`. The remover's own decision tells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.cluster.owners import place_of
from operators_installer.cli.cluster.reader import Contents
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.dry_run.installed import entry_of
from operators_installer.cli.dry_run.old_values import starts_between
from operators_installer.cli.dry_run.snapshots import EMPTY, with_each_subscription
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.effective import Key
from operators_installer.cli.values.settings import wanted_pin
from operators_installer.decision.act.removal import Removal, of_the_absent
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv, Pin, Subscription

_WHO_ELSE = "Whether another's Subscription has it, or an operator needs it that no catalog shows."


def absent_in_a_cluster(
    new: Rendered, contents: Mapping[str, Contents], owned: Collection[Key]
) -> tuple[dict[Key, Verdict], dict[str, Contents]]:
    """The verdicts, and the namespaces as the removers leave them. `owned` are the release's objects."""
    verdicts, after = {}, dict(contents)
    for name, pins in _absent_pins(new).items():
        namespace = Namespace(contents[name].snapshot())
        removals = of_the_absent(namespace, pins, lambda each: (each.namespace, each.name) in owned)
        for package, removal in removals.items():
            crds = {crd for each in removal.csvs for crd in each.crds}
            verdicts[name, package] = _verdict((name, package), namespace, removal, crds)
            gone = {(name, each.name) for each in removal.subscriptions}
            csvs = {each.name for each in (removal.guard, *removal.csvs) if each}
            after[name] = after[name]._replace(
                subscriptions=[raw for raw in after[name].subscriptions if place_of(raw) not in gone],
                csvs=[each for each in after[name].csvs if each.name not in csvs],
            )
    return verdicts, after


def absent_after_old_values(old: Rendered, new: Rendered, catalogs: Catalogs) -> Iterator[Verdict]:
    done = {(each.namespace, each.name) for each in old.absent}
    starts = starts_between(catalogs, old, old) if new.absent else {}
    for name, pins in _absent_pins(new).items():
        pins = [each._replace(name="") for each in pins]  # as in every dry run with no cluster
        snapshot, assumed = (starts[name].snapshot, starts[name].assumed) if name in starts else (EMPTY, ())
        namespace = Namespace(with_each_subscription(snapshot, _marked_if_generated))
        describe = partial(_entry, catalogs, namespace, assumed)
        for package, removal in of_the_absent(namespace, pins, lambda _: True, describe).items():
            known = (catalogs.find(package, each.name) for each in removal.csvs if package not in assumed)
            crds = next((each.crds for each in known if each), None)
            verdict = _verdict((name, package), namespace, removal, crds or ())
            if package in assumed:
                verdict = verdict._replace(installed="", changes=[])
            if not (removal.objection or (name, package) in done):
                verdict = verdict._replace(
                    action="remove",
                    changes=verdict.changes or ["delete the operator, if it is there"],
                    unknown=[_WHO_ELSE, *(["Which CRDs it leaves."] if crds is None else [])],
                )
            yield verdict


def needed_again(new: Rendered, verdicts: Iterable[Verdict]) -> Iterator[Remark]:
    """The remover goes by what runs before the sync."""
    absent = {(each.namespace, each.name) for each in new.absent}
    for verdict in verdicts:
        for dependency in verdict.route.dependencies if verdict.route else ():
            if (place := (verdict.namespace, dependency.package)) in absent:
                warning = f"{verdict.target} needs {place[1]}, so OLM installs that again."
                yield Remark([place], warning=f"{warning} Take `state: absent` off.")


def _entry(catalogs: Catalogs, namespace: Namespace, assumed: Collection[str], csv: Csv) -> Entry:
    """What an assumed version requires is no ground for a refusal."""
    entry = entry_of(catalogs, namespace, csv)
    return entry._replace(requires=(), other_requirements=()) if entry.package in assumed else entry


def _marked_if_generated(subscription: Subscription) -> Subscription:
    """In a dry run, only those that OLM makes are not named after their package."""
    is_generated = subscription.name != subscription.package
    return subscription._replace(annotations={names.GENERATED_BY: ""}) if is_generated else subscription


def _absent_pins(values: Rendered) -> dict[str, list[Pin]]:
    pins = defaultdict(list)
    for each in values.absent:
        pins[each.namespace].append(wanted_pin(each))
    return pins


def _verdict(place: Key, namespace: Namespace, removal: Removal, crds: Collection[str]) -> Verdict:
    installed = next((each.name for each in removal.csvs or namespace.csvs_of(place[1])), "")
    changes = [
        *(["remove the guard"] if removal.guard else []),
        *(f"delete Subscription {each.name}" for each in removal.subscriptions),
        *(f"delete {each.name}, which stops the operator" for each in removal.csvs),
    ]
    verdict = Verdict(*place, "remove" if changes else "nothing", installed, "", "", "", changes, [], [])
    if (objection := removal.objection) and objection.reason is Reason.REMOVAL_BLOCKED:
        return verdict._replace(action="refused", reason=str(objection.reason), message=objection.message)
    staying = f"These CRDs stay, with their custom resources: {', '.join(sorted(crds))}."
    return verdict._replace(warnings=[str(objection)] if objection else [staying] if crds else [])
