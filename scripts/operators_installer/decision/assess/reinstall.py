"""Removing an operator so that the pin is installed afresh: the only way down, and the last resort up."""

from __future__ import annotations

from operators_installer.decision import gate, guard
from operators_installer.decision.assess import diagnose, foreign
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import Phase, State, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv
from operators_installer.olm.versions import Version, in_range, parse_version


def assess_way_down(ours: Operator) -> State | None:
    """The state if the installed CSV must go. None when it can stay, or be upgraded from."""
    installed = ours.installed
    if installed is None or not ours.pin.manual:
        return None
    if ours.seems_past_pin(installed):
        if not ours.pin.allow_downgrade:
            needs = ", once its owner makes that the `startingCSV`" if foreign.starts_elsewhere(ours) else ""
            return refused(
                Reason.VERSION_MISMATCH,
                f"{describe(installed)} is installed, which is newer than the pin, and OLM does not "
                f"downgrade. Set `csv` to {installed.name}, or set `allowDowngrade` to reinstall at the "
                f"pin{needs}.",
            )
        phase = Phase.TO_DOWNGRADE
    elif ours.pin.allow_downgrade and _must_be_restored(ours, installed):
        phase = Phase.TO_RESTORE
    else:
        return None
    if obstacle := _obstacle(ours):
        return stuck(Reason.DOWNGRADE_BLOCKED, f"{installed.name} is left in place. {obstacle}")
    message = f"Reinstalling the operator at the pin, in place of {installed.name}."
    return State(phase, Reason.DOWNGRADING, message, installed.name)


def assess_way_up(ours: Operator, proof: str) -> State:
    """The state when OLM has no upgrade to the pin. `proof` is the empty range, or the twin on offer."""
    name = describe(ours.installed)
    if obstacle := _obstacle(ours) or _dependent_of_a_skipped_pin(ours):
        message = f"OLM cannot upgrade to the pin, but {name} is left in place. {obstacle}"
        return State(Phase.REINSTALL_BLOCKED, Reason.REINSTALL_BLOCKED, message, proof)
    message = f"OLM has no upgrade from {name} to the pin. If that lasts, the pin is installed afresh."
    return State(Phase.TO_REINSTALL, Reason.REINSTALLING, message, proof)


def listed_between(ours: Operator, low: Version | None, high: Version | None) -> list[str]:
    """The channel's CSVs above `low`, and below `high` if that is given. Oldest first."""
    channel = ours.channel()
    if not (channel and low):
        return []
    listed = ((parse_version(text), name) for name, text in channel.versions.items())
    between = ((each, name) for each, name in listed if each and low < each and not (high and high <= each))
    return [name for _, name in sorted(between)]


def advice_to_go_back(ours: Operator) -> str:
    """A sentence to append when the pin does not come up after its predecessor was removed."""
    if ours.downgraded_from not in ("", ours.pin.csv):
        return f" To undo the downgrade, pin {ours.downgraded_from} again and keep `allowDowngrade` on."
    removed = ours.subscription.annotations.get(names.REINSTALLED_FROM, "")
    if removed in ("", ours.pin.csv):
        return ""
    needs = ", with `allowDowngrade`" if ours.installed else ""
    return f" {removed} was removed for a reinstall. To get it back, pin it again{needs}."


def _must_be_restored(ours: Operator, installed: Csv) -> bool:
    if installed.name == ours.pin.csv:
        return ours.is_left_behind
    # A downgrade that never ran has written nothing, so going straight back up skips no migration.
    if len(ours.csvs) > 1 or installed.running or installed.has_run or ours.is_left_behind:
        return False
    # The plans tell it too, which matters because `helm upgrade --force` drops our annotation.
    last_two = [csv.name for plan, csv in ours.planned if plan.approved][:2]
    return ours.downgraded_from == ours.pin.csv or last_two == [installed.name, ours.pin.csv]


def _obstacle(ours: Operator) -> str:
    """What would keep the pin from installing once the operator is gone."""
    if why := foreign.would_not_come_back(ours):
        return why
    problem = (
        diagnose.group_problem(ours.namespace.require_groups())
        or diagnose.namespace_wedged(ours.namespace)
        or diagnose.catalog_unavailable(ours)
        or diagnose.not_in_catalog(ours)
        or (None if _is_own_resolution_failure(ours) else diagnose.olm_failure(ours))
    )
    if problem:
        return problem.message
    channel = ours.channel()
    if not channel or ours.pin.csv not in channel.versions:
        return "No PackageManifest confirms that the catalog has the pin (that needs OLM 0.23 or newer)."
    return _unmet_dependency(ours) or _neighbour_in_the_way(ours)


def _is_own_resolution_failure(ours: Operator) -> bool:
    """True if removing the operator ends the failure: it is due to its two CSVs, or its guard's bound."""
    is_unfinished = len(ours.csvs) > 1 or bool(ours.downgraded_from)
    is_named = any(csv.name in ours.failure.text for csv in ours.csvs)
    is_awaited = any(_needs_our_pin(ours, other) for other in ours.neighbours())
    return (is_unfinished and is_named) or is_awaited or diagnose.blamed_guards(ours) == [ours]


def _needs_our_pin(ours: Operator, other: Operator) -> bool:
    """True if this neighbour was removed for a downgrade, and can return only once we have gone down."""
    version = ours.pin_version()
    clause = f"bundle {other.pin.csv} requires an operator with package: {ours.package} "
    if other.installed or not (other.downgraded_from and version and clause in ours.failure.text):
        return False
    return any(in_range(version, wanted) for bundle, wanted in ours.failure.ranges if bundle == other.pin.csv)


def _unmet_dependency(ours: Operator) -> str:
    version = ours.pin_version()
    for csv in ours.namespace.csvs:
        for package, wanted in csv.requires:
            if package == ours.package and not (version and in_range(version, wanted)):
                return f"{csv.name} requires {package} {wanted}. Change that operator's version first."
    return ""


def _dependent_of_a_skipped_pin(ours: Operator) -> str:
    """The obstacle if a CSV requires us: OLM takes no dependency from a bundle that its channel skips."""
    channel = ours.channel()
    # A failure names the Subscription only if a bundle that is not skipped lies in the guard's range.
    is_only_one = not listed_between(ours, ours.installed_version, ours.pin_version())
    if (channel and channel.head == ours.pin.csv) or (
        is_only_one and ours.subscription.name in ours.failure.subscriptions
    ):
        return ""
    for csv in ours.namespace.csvs:
        if ours.package in dict(csv.requires):
            return (
                f"{csv.name} requires {ours.package}, so OLM could not install a pin that its channel only "
                "skips. Pin a version that OLM upgrades to, or the channel's head."
            )
    return ""


def _unresolvable(ours: Operator, other: Operator) -> str:
    """Why this neighbour would stop resolution. OLM may not have resolved since its values changed."""
    subscription = other.subscription
    # Two upgrades that both hang would otherwise wait for each other, and neither operator runs.
    if other.installed and len(other.csvs) > 1 and not (_is_between_versions(ours) and _goes_back(other)):
        return f"OLM makes no plan in this namespace until {other.installed.name} runs."
    approved = [csv.name for csv in other.in_flight if csv.name not in (each.name for each in other.csvs)]
    if other.installed and approved:
        return f"OLM makes no plan in this namespace until {approved[0]} runs."
    problem = diagnose.not_in_catalog(other, without_olm=True)
    needs_its_csv = subscription.starting_csv and not other.installed
    if problem and (needs_its_csv or problem.reason is not Reason.CSV_NOT_FOUND):
        return f"Subscription {other.name} would keep OLM from resolving. {problem.message}"
    if (subscription.source, subscription.source_namespace) not in subscription.healthy_catalogs:
        return f"OLM has found no healthy catalog {subscription.source} for Subscription {other.name}."
    # While we are between versions, nobody gets a plan that can be approved.
    stays = other.installed and not (other.pin.hold and other.installed.deleting)
    if not (stays or _is_between_versions(ours) or _needs_our_pin(ours, other)):
        return f"{other.name} must be installed first, as only that shows what it requires."
    return ""


def _goes_back(other: Operator) -> bool:
    wants_to = other.pin.allow_downgrade and other.installed and other.seems_past_pin(other.installed)
    staying = (each for each in other.neighbours() if not _is_half_removed(each))
    return bool(wants_to) and not any(_future_blocker(other, each) for each in staying)


def _is_half_removed(operator: Operator) -> bool:
    """True if a pod was stopped after it had deleted the newer of two CSVs."""
    if not (operator.downgraded_from and operator.is_left_behind):
        return False
    return operator.csvs[0].name == operator.pin.csv or operator.seems_past_pin(operator.csvs[0])


def _is_between_versions(operator: Operator) -> bool:
    return len(operator.csvs) > 1 or _is_half_removed(operator)


def _returns_only_with_us(ours: Operator, other: Operator) -> bool:
    """True if this neighbour was removed and can return only in our InstallPlan."""
    is_gone = other.downgraded_from and not (other.installed or other.in_flight or other.differences)
    our_plans = {plan.name for plan, _ in ours.planned}
    has_own_plan = any(
        plan.pending and csv.name == other.pin.csv and plan.name not in our_plans
        for plan, csv in other.planned
    )
    return bool(is_gone) and _is_between_versions(ours) and not has_own_plan


def _neighbour_in_the_way(ours: Operator) -> str:
    for other in ours.neighbours():
        if why := _unresolvable(ours, other):
            return why
    blockers = [(other, why) for other in ours.neighbours() if (why := _future_blocker(ours, other))]
    if not blockers:
        return ""
    way_out = "Raise the pin of" if all(other.pin.hold for other, _ in blockers) else "Set `holdAtPin` on"
    return (
        f"The new plan would also move {'; '.join(why for _, why in blockers)}. "
        f"{way_out} that operator, or list it in `allowUpgradesOf`."
    )


def _future_blocker(ours: Operator, other: Operator) -> str:
    subscription = other.subscription
    is_free = not other.pin.manual or gate.may_move(ours, other.package)
    if (is_free and not other.differences) or _returns_only_with_us(ours, other):
        return ""
    installed = other.installed.name if other.installed else ""
    offered = next(
        (csv for _, csv in other.planned if csv.name == subscription.current_csv != installed), None
    )
    # A held operator that is not installed yet gets its guard before its plan is approved.
    is_held = other.pin.hold and bool(other.guard or not installed)
    if offered and (other.differences or not (is_held and other.guard)):
        is_permitted = not other.differences and gate.move_of(other, offered) in gate.PERMITTED
        if not (is_permitted and other.may_be_replaced()):
            return gate.describe_blocker(other, describe(offered))
    if is_held and (builds := _builds_past_its_guard(other)):
        return gate.describe_blocker(other, f"another build such as {max(builds)}")
    # No plan shows it yet, but OLM offers an upgrade to anything that comes to rest below its channel's head.
    rests_at = other.pin.csv if offered or not installed or _falls_back_on_its_pin(other) else installed
    channel = None if is_held else other.channel()
    if channel and channel.head != rests_at:
        return gate.describe_blocker(other, f"an upgrade toward {channel.head}")
    return ""


def _falls_back_on_its_pin(other: Operator) -> bool:
    """True if its pin still runs, so that undoing its upgrade removes the new CSV alone."""
    kept = (csv for csv in other.csvs if csv.name == other.pin.csv and not csv.deleting)
    return any(csv.running or other.csvs[0].deleting for csv in kept)


def _builds_past_its_guard(other: Operator) -> set[str]:
    """The CSVs that it must not move to, and that no range tells from its version."""
    if not other.installed or other.installed.name == other.pin.csv:
        return other.later_builds()
    forbidden_hops = set() if other.pin.hops else other.later_builds() - {other.pin.csv}
    return forbidden_hops | set(guard.later_twins(other))
