"""Turns a dry run into verdicts, with a cluster or without."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from operators_installer.cli.cluster import findings
from operators_installer.cli.commands.plan import automatic, unknowns
from operators_installer.cli.commands.plan.changes import REPAIRS, Edit
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.commands.plan.warnings import route_warnings
from operators_installer.cli.dry_run.alternatives import alternatives, in_words
from operators_installer.cli.dry_run.routes import DryRun, Route, dry_runs
from operators_installer.cli.dry_run.start import Start
from operators_installer.decision.assess import diagnose
from operators_installer.decision.assess.state import assess_in
from operators_installer.decision.namespace import Namespace, Operator
from operators_installer.decision.phases import Notice, Phase
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Pin

_GROUP_PROBLEMS = (Reason.NO_OPERATOR_GROUP, Reason.TOO_MANY_OPERATOR_GROUPS, Reason.UNSUPPORTED_INSTALL_MODE)
_IN_THE_WRONG_CATALOG = (Reason.PACKAGE_NOT_FOUND, Reason.CATALOG_UNAVAILABLE)
_CATALOG_FIELDS = {"name", "channel", "source", "sourceNamespace"}


class Sync(NamedTuple):
    """Of one namespace."""

    namespace: str
    start: Start
    edits: Mapping[str, Edit]  # by package
    catalogs_with: Callable[[str], Iterable[str]]  # that package, each as NAME or NAMESPACE/NAME


def verdicts(sync: Sync) -> Iterator[Verdict]:
    for run in dry_runs(sync.start):
        namespace = Namespace(run.start.snapshot)
        for name, pin in namespace.pins.items():
            ours = namespace.operators.get(name)
            yield _Judge(sync, run, ours).verdict() if ours else _without_a_subscription(sync, namespace, pin)


def _without_a_subscription(sync: Sync, namespace: Namespace, pin: Pin) -> Verdict:
    """For a child that is yet to come, or an Automatic operator of which nothing is known."""
    name, edit = pin.subscription, sync.edits[pin.subscription]
    action = "install" if edit.is_new else "update" if edit.changes else "nothing"
    installed = next((each.name for each in namespace.csvs_of(name)), "")
    unknown = unknowns.of_the_sync(sync.start, pin, edit, action, None)
    target = pin.csv if edit.is_new else ""
    return Verdict(sync.namespace, name, action, installed, target, "", "", edit.changes, list(unknown), [])


class _Judge:
    def __init__(self, sync: Sync, run: DryRun, ours: Operator) -> None:
        self._sync, self._start, self._ours, self._pin = sync, run.start, ours, ours.pin
        self._edit, self._has_cluster = sync.edits[ours.name], run.start.shown is not None
        is_assumed = ours.package in run.start.assumed
        self._installed = ours.installed.name if ours.installed and not is_assumed else ""
        # A route from an assumed version says nothing.
        self._route = Route(None) if is_assumed and not self._edit.is_new else run.routes[ours.name]
        self._target = self._pin.csv if self._pin.manual else self._automatic_target()
        self._changes = [
            *self._edit.changes,
            *(REPAIRS[each] for each in self._route.repairs if each in REPAIRS and self._has_cluster),
        ]
        self._catalog_fault = _catalog_fault(ours)

    def verdict(self) -> Verdict:
        route, action = self._route, self._action()
        is_moving = action not in ("update", "nothing")
        refusal = self._refusal(is_moving)
        unknown = (
            [] if refusal else [*unknowns.of_the_sync(self._start, self._pin, self._edit, action, self._ours)]
        )
        if route.refusal and not refusal:
            unknown.append(f"Whether the change mends this: {route.refusal.message}")
        if is_moving or self._pin.manual:
            unknown += unknowns.of_the_route(route, self._pin)
        return Verdict(
            self._sync.namespace,
            self._ours.name,
            "refused" if refusal else action,
            self._installed,
            self._target,
            str(refusal.reason) if refusal else "",
            self._with_hint(refusal).message if refusal else "",
            self._changes,
            unknown,
            [str(self._with_hint(each)) for each in dict.fromkeys(self._warnings(refusal))],
            route if route.hops and is_moving and not route.is_guessed else None,
        )

    def _action(self) -> str:
        ours = self._ours
        if not self._installed and (self._has_cluster or self._edit.is_new):
            return "install"
        if ours.installed and self._installed and self._target not in ("", self._installed):
            return "downgrade" if self._pin.manual and ours.seems_past_pin(ours.installed) else "upgrade"
        if self._changes:
            return "update"
        is_judged = self._has_cluster and self._pin.manual
        return (
            "install"
            if is_judged and assess_in(ours.namespace, ours.name).phase is not Phase.RUNNING
            else "nothing"
        )

    def _automatic_target(self) -> str:
        """OLM moves an Automatic operator whenever it can. Only a move that the sync sets off counts."""
        ours, hops = self._ours, self._route.hops
        if not (self._has_cluster or self._edit.is_new):
            return ""
        is_set_off = self._edit.fields & {*_CATALOG_FIELDS, "installPlanApproval"} and automatic.may_upgrade(
            ours
        )
        if hops and (not self._installed or self._pin.catch_up or is_set_off):
            return hops[-1].name
        return self._installed or findings.newest(ours) or self._pin.csv

    def _refusal(self, is_moving: bool) -> Notice | None:
        ours, refusal = self._ours, self._route.refusal
        if problem := diagnose.group_problem(ours.namespace.groups_if_read):
            return Notice(problem.reason, problem.message)
        if self._edit.is_new and self._installed and not self._pin.manual:
            return automatic.second_subscription(ours, self._installed)
        if refusal and not self._may_be_mended(refusal):
            is_seen = not self._route.is_guessed
            ways = alternatives(self._start, ours.name) if is_seen else []
            return refusal._replace(message=refusal.message + in_words(ways, self._start.snapshot.pins))
        return self._catalog_fault if not is_moving and self._brings_the_catalog_fault() else None

    def _may_be_mended(self, refusal: Notice) -> bool:
        """True if it may be due to a setting that the sync changes: a CSV's status tells of those so far."""
        installed = self._ours.installed
        if not installed or installed.running or installed.reason == "InstallComponentFailedNoRetry":
            return False
        if refusal.reason in _GROUP_PROBLEMS:
            return self._edit.changes_group and not (installed.install_modes and self._start.install_modes)
        return refusal.reason is Reason.CSV_FAILED and "config" in self._edit.fields

    def _brings_the_catalog_fault(self) -> bool:
        """True if the operator could be upgraded or installed again before this sync, and cannot after it."""
        edit, ours, fault = self._edit, self._ours, self._catalog_fault
        if edit.loses_catalog or edit.fields & (_CATALOG_FIELDS - {"channel"}):
            return True
        if self._pin.manual and not self._installed:
            return True  # it was Automatic, and may well not run this pin
        if not (fault and "channel" in edit.fields):
            return False
        before = Operator(ours.namespace, ours.subscription._replace(channel=edit.old_channel), self._pin)
        return fault.reason is Reason.CHANNEL_NOT_FOUND or not _catalog_fault(before)

    def _warnings(self, refusal: Notice | None) -> Iterator[Notice]:
        ours, route, fault = self._ours, self._route, self._catalog_fault
        if not refusal:
            yield from filter(None, [fault])
            yield from (each for each in route.warnings if not (fault and each.reason == fault.reason))
            yield from findings.deprecations(ours, self._target or findings.newest(ours))
        yield from (each for each in self._edit.warnings if not (refusal and each.reason == refusal.reason))
        if self._has_cluster and not self._pin.manual:
            yield from (Notice("", each) for each in automatic.warnings(ours) if each)
        if not (refusal or route.is_guessed):
            yield from route_warnings(self._start.catalogs, ours, route)

    def _with_hint(self, notice: Notice) -> Notice:
        """Names the catalogs that have the package, where the one in the values does not."""
        pin = self._pin
        found = self._sync.catalogs_with(self._ours.package) if notice.reason in _IN_THE_WRONG_CATALOG else ()
        where = " and in ".join(sorted(set(found) - {pin.source, f"{pin.source_namespace}/{pin.source}"}))
        fix = "name that in `source` and `sourceNamespace`"
        hint = f" Package {pin.subscription} is in catalog {where}: {fix}."
        return notice._replace(message=notice.message + hint) if where else notice


def _catalog_fault(ours: Operator) -> Notice | None:
    """What would keep OLM from upgrading the operator, or from installing it again."""
    wanted = ours.pin.csv if ours.pin.manual or not ours.installed else ""
    problem = diagnose.catalog_unavailable(ours) or findings.missing_from_catalog(ours, wanted)
    return Notice(problem.reason, problem.message) if problem else None
