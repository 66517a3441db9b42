"""`plan --from`: the old values stand for what is installed, and no cluster is asked."""

from __future__ import annotations

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.cluster import findings
from operators_installer.cli.commands.plan.changes import (
    describe_catalog_change,
    describe_catching_up,
    describe_changes,
    describe_group_change,
    of_the_pin,
)
from operators_installer.cli.commands.plan.other_catalogs import with_other_catalogs
from operators_installer.cli.commands.plan.routing import Routing
from operators_installer.cli.commands.plan.verdict import AWAITED, Verdict, removal
from operators_installer.cli.dry_run import apply as scene
from operators_installer.cli.dry_run.installed import Resident, residents_at
from operators_installer.cli.dry_run.routes import placed
from operators_installer.cli.dry_run.start import pins_of, start_from
from operators_installer.cli.values.chart import Rendered, WantedSubscription
from operators_installer.cli.values.settings import wanted_settings
from operators_installer.decision.assess import reinstall
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice, State
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Pin


def plan_between(old: Rendered, new: Rendered, catalogs: Catalogs) -> list[Verdict]:
    """In the order of the new values, and then those that they drop."""
    comparison = _Comparison(old, new, catalogs)
    listed = {(each.namespace, each.name) for each in new.subscriptions}
    return [
        *map(comparison.verdict, new.subscriptions),
        *(
            removal(each.namespace, each.name, comparison.installed(each), each.foreign)
            for each in old.subscriptions
            if (each.namespace, each.name) not in listed
        ),
    ]


class _Comparison:
    def __init__(self, old: Rendered, new: Rendered, catalogs: Catalogs) -> None:
        self._old, self._new, self._catalogs = old, new, catalogs
        self._before = {(each.namespace, each.name): each for each in old.subscriptions}
        self._old_pins, self._new_pins = _by_operator(old), _by_operator(new)
        self._routings = {
            namespace: Routing(start_from(catalogs, old, new, namespace), pins)
            for namespace, pins in pins_of(new).items()
        }

    def installed(self, operator: WantedSubscription) -> str:
        """Only a cluster knows it of an Automatic operator."""
        pin = self._old_pins.get((operator.namespace, operator.name))
        return pin.csv if pin and pin.manual else ""

    def verdict(self, wanted: WantedSubscription) -> Verdict:
        key, routing = (wanted.namespace, wanted.name), self._routings[wanted.namespace]
        before, pin, installed = self._before.get(key), self._new_pins[key], self.installed(wanted)
        pin = placed(self._catalogs, pin)
        ours = self._operator(pin, self._old_pins[key] if installed else None)
        changes = self._changes(before, wanted)
        way_down = reinstall.assess_way_down(ours) if pin.manual else None
        if before is None:
            action = "install"
        elif installed and pin.manual and installed != pin.csv:
            action = "downgrade" if way_down else "upgrade"
        else:
            action = "update" if changes else "nothing"

        is_moving = action not in ("update", "nothing")
        target = pin.csv if pin.manual or is_moving else ""
        lack = findings.missing_from_catalog(ours, target)
        refusal = way_down if way_down and way_down.reason is Reason.VERSION_MISMATCH else None
        is_newly_pinned = pin.manual and not installed
        refusal = (lack or refusal) if is_moving or is_newly_pinned else None
        notices = [Notice(lack.reason, lack.message)] if lack else []
        notices += findings.deprecations(ours, target or findings.newest(ours))
        verdict = Verdict(
            *key,
            "refused" if refusal else action,
            installed,
            target,
            *_words(refusal),
            changes,
            [] if refusal else self._unknowns(wanted, pin, action),
            [] if refusal else [f"{each.reason}: {each.message}" for each in notices],
        )
        if before is None or installed:
            verdict = routing.added_to(verdict, pin)
        return with_other_catalogs(
            verdict, pin, lambda: [each.catalog for each in self._catalogs.offering(wanted.name)]
        )

    def _operator(self, pin: Pin, old_pin: Pin | None) -> Operator:
        """Alone in its namespace, just after the sync."""
        package = pin.subscription
        csv = residents_at(self._catalogs, [old_pin])[0].csv if old_pin else None
        manifests = (
            {package: self._catalogs.manifest(pin.source, package)}
            if pin.source and pin.source in self._catalogs
            else {}
        )
        return Namespace(scene.at_rest([Resident(package, csv, pin)], [pin], manifests, {})).operators[
            package
        ]

    def _changes(self, before: WantedSubscription | None, wanted: WantedSubscription) -> list[str]:
        old, new = (each.groups.get(wanted.namespace) for each in (self._old, self._new))
        if new:
            group_change = describe_group_change(new, old.spec if old else None)
        else:
            group_change = f"delete OperatorGroup {old.name}" if old else ""
        source = wanted.spec["source"], wanted.spec["sourceNamespace"]
        catalog = self._new.catalogs.get(source)
        catalog_change = (
            describe_catalog_change(source[0], catalog, self._old.catalogs.get(source)) if catalog else ""
        )
        return [*filter(None, [group_change, catalog_change]), *_own_changes(before, wanted)]

    def _unknowns(self, wanted: WantedSubscription, pin: Pin, action: str) -> list[str]:
        found = [AWAITED] if pin.foreign and action == "install" else []
        if pin.catch_up and action != "install":
            found.append("Whether it has an upgrade to catch up with.")
        if action == "update" and pin.manual and not self.installed(wanted):
            found.append("Which version is installed, and so the way to the pin: the operator was Automatic.")
        before = self._before.get((wanted.namespace, wanted.name))
        if before and any(before.spec[key] != wanted.spec[key] for key in ("source", "sourceNamespace")):
            found += ["Whether the cluster has that CatalogSource."] if action == "update" else []
        if action in ("update", "nothing"):
            return found
        if wanted.name not in self._routings[wanted.namespace].routes:
            found.append(
                f"Whether the catalog has it, and its route. Give --catalog {pin.source or 'NAME'}=SOURCE."
            )
        if wanted.namespace not in self._new.groups:
            found.append(
                "Whether the namespace has one OperatorGroup, with targets that the operator supports."
            )
        return [*found, "Whether the cluster has that CatalogSource, and what else is in the namespace."]


def _own_changes(before: WantedSubscription | None, wanted: WantedSubscription) -> list[str]:
    if before is None:
        return [] if wanted.foreign else ["create the Subscription"]
    old, new = wanted_settings(before), wanted_settings(wanted)
    changes = describe_changes(old, of_the_pin(new) if before.foreign or wanted.foreign else new)
    if before.foreign != wanted.foreign:
        changes.insert(0, f"{'delete' if wanted.foreign else 'create'} the Subscription")
    return changes + describe_catching_up(before.catches_up, wanted.catches_up)


def _by_operator(values: Rendered) -> dict[tuple[str, str], Pin]:
    return {(namespace, pin.subscription): pin for namespace, pins in pins_of(values).items() for pin in pins}


def _words(refusal: State | None) -> tuple[str, str]:
    return (refusal.reason.value, refusal.message) if refusal else ("", "")
