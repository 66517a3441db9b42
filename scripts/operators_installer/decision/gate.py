"""Judges every CSV in a plan, because approving a plan moves all operators that it names."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from operators_installer.decision.namespace import Namespace, Operator, Side, describe
from operators_installer.decision.pacing import HEALTH_REPORT_LAG
from operators_installer.kube import fields
from operators_installer.olm import names
from operators_installer.olm.model import Csv, Pin, Plan, PlannedCsv, Subscription
from operators_installer.olm.versions import parse_version


class Move(Enum):
    """What one planned CSV does to one pinned operator."""

    TO_PIN = "to the pin"
    STEP = "a step toward the pin"
    UNPINNED = "wherever OLM takes an Automatic operator"
    HANDOVER = "to the target of its handover"
    STEP_NOT_PERMITTED = "a step, with intermediate upgrades off"
    PAST_PIN = "past the pin"
    PIN_NOT_IN_CATALOG = "toward a pin that the catalog lacks"
    UNORDERED = "on an unknown side of the pin"


PERMITTED = (Move.TO_PIN, Move.STEP, Move.UNPINNED, Move.HANDOVER)


class Blocker(NamedTuple):
    description: str
    operator: Operator | None = None
    must_run_first: bool = False  # its move is permitted, once its present version runs
    awaited: Pin | None = None  # the pin that has no Subscription yet
    circle: Csv | None = None  # the installed CSV that `replaces` the planned one
    is_handover: bool = False  # the operator's handover must be finished or undone first


class Judgement(NamedTuple):
    plan: Plan
    csv: PlannedCsv  # ours
    stale: str = ""  # why OLM would not make this plan again
    move: Move | None = None
    blockers: tuple[Blocker, ...] = ()
    unconfirmed: bool = False  # a step is allowed without the word of its catalog
    predates: str = ""  # what has changed since, so that OLM might not make it again

    @property
    def approvable(self) -> bool:
        return self.move in PERMITTED and not self.blockers and not self.predates


def judge_pending_plans(ours: Operator) -> list[Judgement]:
    """The pending plans that name our package: the Subscription's own first, then the newest."""
    pending = [(plan, csv) for plan, csv in ours.planned if plan.pending]
    pending.sort(key=lambda pair: pair[0].name != ours.subscription.plan)
    return [_judge(ours, plan, csv) for plan, csv in pending]


def judge_handover_plan(ours: Operator) -> Judgement | None:
    """The newest that is pending: a later one has all who have joined in since."""
    return next((_judge(ours, plan, csv) for plan, csv in ours.handover_plans if plan.pending), None)


def hands_over_in(operator: Operator, plan: Plan) -> bool:
    """True if the plan is for its handover. Only then may its CSV lack an edge, or be no upgrade."""
    return operator.handover_is_wanted and any(each is plan for each, _ in operator.handover_plans)


def moved_by(namespace: Namespace, plan: Plan) -> list[tuple[Operator, PlannedCsv]]:
    return [
        (operator, csv)
        for csv in plan.csvs
        for operator in namespace.subscribers(namespace.package_of(csv))
        if not (operator.installed and operator.installed.name == csv.name)
    ]


def _judge(ours: Operator, plan: Plan, our_csv: PlannedCsv) -> Judgement:
    stale = why_stale(ours.namespace, plan)
    is_handover = hands_over_in(ours, plan)
    if not (stale or is_handover or our_csv.name in (ours.subscription.current_csv, ours.announced_csv)):
        stale = f"OLM no longer offers {our_csv.name}"  # installed anyway, it would have no Subscription
    if stale:
        return Judgement(plan, our_csv, stale)

    handing_over = [each for each in ours.namespace.in_handover if is_handover and hands_over_in(each, plan)]
    moved = [(each, csv) for each, csv in moved_by(ours.namespace, plan) if each not in handing_over]
    moves = {each.name: _move_of_neighbour(each, csv) for each, csv in moved if each is not ours}
    moves[ours.name] = (
        Move.HANDOVER if is_handover else move_of(ours, our_csv) if ours.pin.manual else Move.UNPINNED
    )
    advancing = [each for each, _ in moved if each.is_of_this_release and moves[each.name] in PERMITTED]
    advancing += handing_over
    blockers = _unjudgeable(ours, plan, our_csv) + _circles(moved)
    blockers += (
        Blocker(f"{each.package}, which is in a handover", each, is_handover=True)
        for each in ours.namespace.in_handover
        if each not in handing_over
    )
    blockers += _dependencies_past_their_pins(ours, plan, advancing)
    unconfirmed = moves[ours.name] is Move.STEP and not ours.require_catalog().channels
    for other, csv in moved:
        if other.package == ours.package:
            continue
        description, move = describe_blocker(other, describe(csv)), moves[other.name]
        if other.differences:
            blockers.append(Blocker(description, other))
        elif not other.pin.manual or any(may_move(each, other.package) for each in advancing):
            continue
        elif move not in PERMITTED:
            blockers.append(Blocker(description, other))
        elif not other.may_be_replaced():
            blockers.append(Blocker(description, other, must_run_first=True))
        elif move is Move.STEP:
            unconfirmed = unconfirmed or not other.require_catalog().channels
    predates = next(filter(None, (_what_it_predates(each, plan) for each, _ in moved)), "")
    return Judgement(
        plan, our_csv, "", moves[ours.name], tuple(blockers), unconfirmed, predates if ours.may_replan else ""
    )


def _unjudgeable(ours: Operator, plan: Plan, our_csv: PlannedCsv) -> list[Blocker]:
    blockers = []
    for csv in plan.csvs:
        package = ours.namespace.package_of(csv)
        if not package:
            blockers.append(Blocker(f"{csv.name}, whose package the plan does not state"))
        elif package == ours.package and csv != our_csv:
            blockers.append(Blocker(f"{csv.name}, a second CSV of {package}"))
    return blockers


def _circles(moved: list[tuple[Operator, PlannedCsv]]) -> list[Blocker]:
    """OLM deletes a new CSV that an existing one `replaces`, as the target of a handover does for a while."""
    return [
        Blocker(
            f"{other.package} to {csv.name}, which {present.name} still claims to replace", circle=present
        )
        for other, csv in moved
        for present in other.csvs
        if present.replaces == csv.name and not other.csv_named(csv.name)
    ]


def _dependencies_past_their_pins(ours: Operator, plan: Plan, advancing: list[Operator]) -> list[Blocker]:
    """The packages that the plan would install while their pins still wait for a Subscription."""
    namespace, blockers = ours.namespace, []
    for csv in plan.csvs:
        pin = namespace.pins.get(csv.package)
        if not (pin and pin.manual) or pin.subscription in namespace.operators:
            continue
        source, source_namespace = csv.source
        coming = ours.subscription._replace(
            name=csv.package,
            alias="",
            package=csv.package,
            channel="",
            source=source,
            source_namespace=source_namespace,
        )
        other = Operator(namespace, coming, pin)
        is_installed = other.installed and other.installed.name == csv.name
        # OLM's own Subscription would be Automatic, and a second one beside that of the values.
        is_permitted = pin.foreign and move_of(other, csv) in PERMITTED
        if not (is_installed or is_permitted or any(may_move(each, csv.package) for each in advancing)):
            blockers.append(Blocker(describe_blocker(other, describe(csv)), awaited=pin))
    return blockers


def _move_of_neighbour(other: Operator, csv: PlannedCsv) -> Move:
    """How the CSV moves it, without a request for the catalog where no answer could permit the move."""
    may_be_permitted = (
        other.pin.manual and not other.differences and (_may_stop_short(other) or other.pin.csv == csv.name)
    )
    return move_of(other, csv) if may_be_permitted else Move.PAST_PIN


def _may_stop_short(operator: Operator) -> bool:
    """True if it may take a version before its pin. A child's first version is its owner's choice."""
    return operator.pin.hops or (operator.pin.foreign and not operator.installed)


def may_move(ours: Operator, package: str) -> bool:
    return package != ours.package and bool({package, "*"} & set(ours.pin.allow_upgrades_of))


def describe_blocker(other: Operator, planned: str) -> str:
    pin = other.pin.csv or "none"
    return f"{other.package} (installed {describe(other.installed)}, planned {planned}, pin {pin})"


def move_of(operator: Operator, csv: PlannedCsv) -> Move:
    side = operator.side_of(csv) if operator.pin.csv else Side.PAST
    if side is Side.AT:
        return Move.TO_PIN
    if operator.catalog_lacks(operator.pin.csv):
        return Move.PIN_NOT_IN_CATALOG
    if side is Side.BEFORE and operator.installed and operator.installed.name == operator.pin.csv:
        return Move.PAST_PIN  # by an edge that goes down in semver
    if side is Side.BEFORE:
        return Move.STEP if _may_stop_short(operator) else Move.STEP_NOT_PERMITTED
    return Move.PAST_PIN if side is Side.PAST else Move.UNORDERED


def _what_it_predates(operator: Operator, plan: Plan) -> str:
    """What may have changed since the plan was made. OLM keeps a pending one for months regardless."""
    subscription = operator.subscription
    is_old = plan.uid in operator.namespace.snapshot.old_plans
    if operator.installed and plan.created < subscription.spec_changed:
        return f"Subscription {subscription.name} has changed since"
    # A first install's plan holds the pin itself, so age alone is not enough.
    is_doubtful = operator.installed or _catalog_is_newer(subscription, plan)
    return f"catalog {subscription.source} may have changed since" if is_old and is_doubtful else ""


def _catalog_is_newer(subscription: Subscription, plan: Plan) -> bool:
    """True if the catalog changed after the plan. In an install OLM often notes its health late."""
    is_of_an_earlier_sync = plan.created < subscription.spec_changed
    lead = fields.epoch_seconds(subscription.catalog_changed) - fields.epoch_seconds(plan.created)
    return lead > (0 if is_of_an_earlier_sync else HEALTH_REPORT_LAG)


def may_be_deleted(namespace: Namespace, plan: Plan) -> bool:
    """True if no generated Subscription needs the plan. Without it, OLM goes to the plan that made it.

    If that one is gone, now or once five newer ones exist, OLM never resolves the namespace again.
    """
    packages = {namespace.package_of(csv) for csv in plan.csvs}
    return not any(
        plan.name in (each.plan, each.annotations[names.GENERATED_BY]) or each.package in packages
        for each in namespace.subscriptions
        if names.GENERATED_BY in each.annotations
    ) and not (plan.approved and any(csv.is_new_dependency for csv in plan.csvs))


def why_stale(namespace: Namespace, plan: Plan) -> str:
    """Why the plan is out of date, if it is. Such a plan is never approved, and blocks nothing."""
    for csv in plan.csvs:
        package = namespace.package_of(csv)
        installed = next(iter(namespace.csvs_of(package)), None)
        subscribers = namespace.subscribers(package)
        is_handover = any(hands_over_in(each, plan) for each in subscribers)
        if not package or is_handover or (installed and installed.name == csv.name):
            continue
        if any(each.handed_over_from and each.generation > plan.generation for each in namespace.plans):
            return f"{csv.name} was planned before a handover, which may have taken away what it requires"
        if installed and csv.replaces != installed.name:
            return f"{csv.name} does not follow the installed {installed.name}"
        for other_plan, other in namespace.planned_for(package):
            if other_plan.in_flight and other.name not in (csv.name, csv.replaces):
                return f"{other.name} is being installed, and not {csv.name}"
        if not subscribers and not csv.is_new_dependency:
            return f"the Subscription for {csv.name} is gone"
        for subscriber in subscribers:
            mismatch = _mismatch(subscriber, csv)
            if mismatch:
                return mismatch
    return ""


def _mismatch(operator: Operator, csv: PlannedCsv) -> str:
    """Why the CSV no longer fits the Subscription. OLM goes by that, even where the values differ."""
    subscription = operator.subscription
    if all(csv.source) and csv.source != subscription.catalog_source:
        return f"{csv.name} comes from catalog {csv.source[0]}, which its Subscription no longer names"
    is_foreign = operator.pin.foreign
    pinned = operator.pin.csv if is_foreign and operator.installed else subscription.starting_csv
    off_pin = (subscription.manual or is_foreign) and pinned not in ("", csv.name)
    if off_pin and not operator.installed:
        if is_foreign:
            return f"it installs {csv.name}, and its Subscription now starts at {pinned}"
        return f"it installs {csv.name}, and the pin is now {pinned}"
    if off_pin and operator.catalog_lacks(csv.name) and not operator.catalog_lacks(pinned):
        return f"{csv.name} is not in the channel that its Subscription now names"
    guard = operator.guard_marks if operator.pin.hold else None
    version, ceiling = parse_version(csv.version), parse_version(guard.ceiling if guard else "")
    if version and ceiling and version > ceiling:
        return f"{csv.name} was planned before its guard was set"
    return ""
