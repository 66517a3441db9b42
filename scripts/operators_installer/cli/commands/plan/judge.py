"""Judges one operator by what the cluster shows."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from operators_installer.cli.cluster import findings, unapplied
from operators_installer.cli.commands.plan import automatic
from operators_installer.cli.commands.plan.forecast import forecast, operator_in
from operators_installer.cli.commands.plan.projection import Projection
from operators_installer.cli.commands.plan.rehearsal import REPAIRS, Rehearsal
from operators_installer.cli.commands.plan.routing import Routing
from operators_installer.cli.commands.plan.verdict import AWAITED, Verdict
from operators_installer.cli.dry_run.causes import OF_THE_GRAPH
from operators_installer.cli.dry_run.guess import Offers
from operators_installer.decision.assess import diagnose
from operators_installer.decision.assess.state import assess
from operators_installer.decision.namespace import Namespace
from operators_installer.decision.phases import Notice, Phase, State, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm.model import Pin, Subscription

_GROUP_PROBLEMS = (Reason.NO_OPERATOR_GROUP, Reason.TOO_MANY_OPERATOR_GROUPS, Reason.UNSUPPORTED_INSTALL_MODE)
_CATALOG_FIELDS = {"name", "channel", "source", "sourceNamespace"}


class Sync(NamedTuple):
    """One namespace on its way through a sync."""

    projection: Projection
    rehearsal: Rehearsal
    offers: Offers
    lacks_source: Callable[[Subscription], bool]
    routing: Routing


def judge(sync: Sync, namespace: str, pin: Pin) -> Verdict:
    if sync.projection.after.subscription(pin.subscription):
        return _Judge(sync, pin).verdict()
    installed = next((each.name for each in Namespace(sync.projection.after).csvs_of(pin.subscription)), "")
    changes = list(filter(None, [sync.projection.group_change]))
    return Verdict(namespace, pin.subscription, "install", installed, pin.csv, "", "", changes, [AWAITED], [])


class _Judge:
    def __init__(self, sync: Sync, pin: Pin) -> None:
        self._sync, self._pin = sync, pin
        self._snapshot = sync.rehearsal.snapshot
        self._ours = operator_in(self._snapshot, pin)
        self._edit = sync.projection.edits[pin.subscription]
        self._repairs = sync.rehearsal.repairs.get(pin.subscription, [])
        self._unrepaired = operator_in(sync.projection.after, pin)
        self._installed = self._unrepaired.installed.name if self._unrepaired.installed else ""
        self._has_route = pin.subscription in sync.routing.routes
        self._unknown: list[str] = []
        self._notices: list[Notice] = []
        self._warnings: list[str] = []

    def verdict(self) -> Verdict:
        subscription = self._ours.subscription
        target = self._pin.csv if self._pin.manual else self._automatic_target()
        is_moving = target != self._installed or not self._installed
        refusal = diagnose.group_problem(self._ours.namespace.require_groups()) or (
            self._refusal_by_the_jobs(is_moving) if self._pin.manual else self._automatic_failure(is_moving)
        )
        if not refusal:
            self._notices += findings.deprecations(self._ours, target)
            self._notices += [] if is_moving else self._trouble_ahead()
        if not (self._installed or refusal or self._has_route):
            self._unknown.append("Its dependencies, and whether it supports the OperatorGroup's targets.")

        changes = [
            *filter(None, [self._sync.projection.group_change]),
            *self._edit.descriptions,
            *(REPAIRS[each] for each in self._repairs),
        ]
        if refusal:
            action = "refused"
        elif not self._installed:
            action = "install"
        elif is_moving:
            action = "downgrade" if self._goes_down() else "upgrade"
        elif changes:
            action = "update"
        else:
            is_starting = self._pin.manual and assess(self._snapshot, self._pin).phase is not Phase.RUNNING
            action = "install" if is_starting else "nothing"
        return Verdict(
            subscription.namespace,
            self._pin.subscription,
            action,
            self._installed,
            target,
            refusal.reason.value if refusal else "",
            refusal.message if refusal else "",
            changes,
            self._unknown,
            self._all_warnings(refusal),
        )

    def _goes_down(self) -> bool:
        installed = self._unrepaired.installed
        is_removed = Reason.CSV_REMOVED in self._repairs
        return is_removed and installed is not None and self._unrepaired.seems_past_pin(installed)

    def _trouble_ahead(self) -> list[Notice]:
        """For an operator that stays as it is. The Jobs cannot see a missing catalog until OLM says so."""
        is_edited = bool(self._edit.fields & _CATALOG_FIELDS)
        subscription = self._ours.subscription
        if is_edited:
            problem = self._catalog_problem("")
        else:
            is_gone = not self._ours.channel() and self._sync.lacks_source(subscription)
            problem = _no_source(subscription) if is_gone else None
        is_news = problem and all(each.reason is not problem.reason for each in self._notices)
        return [Notice(problem.reason, problem.message)] if problem and is_news else []

    def _all_warnings(self, refusal: State | None) -> list[str]:
        edit, missed = self._edit, ""
        if edit.missed and not (refusal and refusal.reason is Reason.PIN_CHANGED):
            explanation = unapplied.explain_missed(self._ours, edit.missed)
            missed = f"A plain upgrade will not apply these values. {explanation}"
        elif edit.may_be_missed:
            before = operator_in(self._sync.projection.before, self._pin)
            missed = f"A plain upgrade may not apply these values. {diagnose.difference(before)}"
        notices = list(dict.fromkeys(self._notices))
        notices += [Notice(Reason.PIN_CHANGED, missed)] if missed else []
        told = [f"{each.reason}: {each.message}" for each in notices]
        return [*told, *filter(None, [edit.conflict]), *self._warnings]

    def _refusal_by_the_jobs(self, is_moving: bool) -> State | None:
        state = assess(self._snapshot, self._pin)
        self._notices += state.warnings
        if self._awaits_its_channel():
            self._unknown.append("Whether its owner moves the Subscription to a channel that has the pin.")
            return state if state.reason is Reason.VERSION_MISMATCH else None
        if state.is_problem and not (is_moving and self._route_decides(state)):
            if not self._may_be_mended(state):
                return state
            self._unknown.append(f"Whether the change mends this: {state.message}")
            return None
        if not is_moving:
            return None
        # A plan that is there outranks the catalog, as it does for the Jobs.
        has_plan = state.phase is Phase.APPROVABLE or state.pin_approved
        problem = None if has_plan else self._catalog_problem(self._pin.csv)
        if problem:
            return problem
        refusal, unknown = forecast(self._snapshot, self._pin, self._sync.offers)
        if self._has_route:
            return refusal if refusal and not self._route_decides(refusal) else None
        self._unknown += unknown
        if unknown and not refusal and self._pin.allow_reinstall and self._ours.installed:
            self._unknown.append(
                f"Whether the operator is reinstalled. If OLM has no upgrade to {self._pin.csv}, "
                "`allowReinstall` deletes the installed CSV and installs the pin afresh."
            )
        return refusal

    def _awaits_its_channel(self) -> bool:
        ours, pin = self._ours, self._pin
        if not pin.foreign or self._installed == pin.csv or not ours.catalog_lacks(pin.csv):
            return False
        return any(pin.csv in each.versions for each in ours.require_catalog().channels.values())

    def _route_decides(self, state: State) -> bool:
        """The catalog's graph knows better than an InstallPlan that was made from an earlier one."""
        if state.reason is Reason.PLAN_BLOCKED:
            is_foreseen = self._sync.routing.sees_everybody and not any(
                each.differences for each in self._ours.neighbours()
            )
            return self._has_route and is_foreseen
        return self._has_route and state.reason in OF_THE_GRAPH

    def _may_be_mended(self, state: State) -> bool:
        """A CSV's status tells of the settings that it has had so far."""
        if state.reason in _GROUP_PROBLEMS:
            return bool(self._sync.projection.group_change)
        can_recover = state.reason is Reason.CSV_FAILED and state.phase is not Phase.REFUSED
        return can_recover and "config" in self._edit.fields

    def _automatic_target(self) -> str:
        """OLM moves an Automatic operator whenever it can. Only a move that the sync sets off counts."""
        is_set_off = self._edit.fields & {*_CATALOG_FIELDS, "installPlanApproval"}
        will_move = self._pin.catch_up or (is_set_off and automatic.may_upgrade(self._ours))
        if self._installed and (not will_move or self._ours.guard):
            return self._installed
        head = findings.newest(self._ours)
        can_move = not self._installed or self._sync.offers.possible(self._ours)
        return (head or self._pin.csv) if can_move else self._installed

    def _automatic_failure(self, is_moving: bool) -> State | None:
        """No Job fails for it, but an install that cannot work should not pass."""
        ours = self._ours
        self._warnings += filter(None, (findings.guard_on_automatic(ours), automatic.beside_manual(ours)))
        if self._edit.is_new and self._installed:
            return automatic.second_subscription(ours, self._installed)
        if not is_moving:
            return None
        problem = self._catalog_problem("" if self._installed else self._pin.csv) or diagnose.olm_failure(
            ours
        )
        if problem or self._has_route:
            return problem
        self._unknown.append("Where it ends: an Automatic operator follows its channel.")
        if automatic.has_approver(ours) and not ours.namespace.approves_itself:
            pin = self._pin._replace(csv="") if self._installed else self._pin  # `csv` is only its start
            obstacle = forecast(self._snapshot, pin, self._sync.offers).refusal
            self._notices += [Notice(obstacle.reason, obstacle.message)] if obstacle else []
        return None

    def _catalog_problem(self, csv_name: str) -> State | None:
        subscription, channel = self._ours.subscription, self._ours.channel()
        source = f"{subscription.source_namespace}/{subscription.source}"
        problem = findings.missing_from_catalog(self._ours, csv_name)
        if self._has_route and self._sync.lacks_source(subscription):
            return _no_source(subscription)
        if problem or (channel and channel.complete):
            return problem
        if channel:
            if csv_name not in ("", channel.head):
                self._unknown.append(
                    f"Whether the catalog has {csv_name}: OLM lists only the channel's head."
                )
        elif self._sync.lacks_source(subscription):
            return _no_source(subscription)
        else:
            self._unknown.append(
                f"Whether catalog {source} has the package, channel and CSV: it shows no PackageManifests "
                f"in namespace {subscription.namespace}."
            )
        return None


def _no_source(subscription: Subscription) -> State:
    source = f"{subscription.source_namespace}/{subscription.source}"
    message = f"There is no CatalogSource {source}. Correct `source` and `sourceNamespace`."
    return stuck(Reason.CATALOG_UNAVAILABLE, message)
