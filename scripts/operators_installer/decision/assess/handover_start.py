"""Whether a handover is needed, and may begin: to a lower pin, to one with no route, or back."""

from __future__ import annotations

from operators_installer.decision.assess import diagnose, foreign
from operators_installer.decision.namespace import Operator, describe
from operators_installer.decision.phases import Phase, State, refused, stuck
from operators_installer.decision.reasons import Reason
from operators_installer.olm import names
from operators_installer.olm.model import Csv
from operators_installer.olm.versions import Version, parse_version


def assess_way_down(ours: Operator) -> State | None:
    """The state if the installed CSV must give way. None when it can stay, or be upgraded from."""
    installed = ours.installed
    if installed is None or not ours.pin.manual:
        return None
    if fallback := fallback_of(ours):
        message = f"Going back from {installed.name} to {fallback.name}."
        if fallback is installed:
            message = f"Having OLM take up {installed.name} again, whose successor is gone."
        going_back = State(Phase.TO_GO_BACK, Reason.DOWNGRADING, message, installed.name)
        return _blocked_downgrade(ours, fallback.name) or going_back
    if not ours.seems_past_pin(installed):
        return None
    if not ours.pin.allow_downgrade:
        return refused(
            Reason.VERSION_MISMATCH,
            f"{describe(installed)} is installed, which is newer than the pin, and OLM does not downgrade. "
            f"Set `csv` to {installed.name}, or set `allowDowngrade` to go back to the pin. After a failed "
            "`helm rollback`, Helm refuses upgrades until you roll back to the revision that runs.",
        )
    if len(ours.csvs) > 1:
        message = f"{installed.name} runs, and OLM is removing the version before it."
        return State(Phase.INSTALLING_STEP, Reason.INSTALLING, message, installed.name)
    message = f"Going down from {installed.name} to the pin."
    going_down = State(Phase.TO_DOWNGRADE, Reason.DOWNGRADING, message, installed.name)
    return _held_back(ours, installed) or _blocked_downgrade(ours, ours.pin.csv) or going_down


def assess_way_up(ours: Operator, proof: str) -> State:
    """The state when OLM has no upgrade to the pin. `proof` is the empty range, or the twin on offer."""
    name = describe(ours.installed)
    if ours.installed and (held_back := _held_back(ours, ours.installed)):
        return held_back
    if obstacle := _obstacle(ours, ours.pin.csv):
        message = f"OLM cannot upgrade to the pin, but {name} is left in place. {obstacle}"
        return State(Phase.REINSTALL_BLOCKED, Reason.REINSTALL_BLOCKED, message, proof)
    message = f"OLM has no upgrade from {name} to the pin. If that lasts, the approver hands it over."
    return State(Phase.TO_REINSTALL, Reason.REINSTALLING, message, proof)


def still_held_back(ours: Operator) -> State | None:
    """Spares the namespace another failed resolution, as long as the reinstall could not begin anyway."""
    is_known = ours.namespace.snapshot.not_upgradeable is not None
    return (
        _held_back(ours, ours.installed) if is_known and ours.installed and ours.pin.allow_reinstall else None
    )


def fallback_of(ours: Operator) -> Csv | None:
    """The CSV to go back to, if an upgrade hangs that is not the way to the pin, and the values allow it."""
    installed = ours.installed
    if not (installed and ours.may_hand_over):
        return None
    if ours.is_left_behind:
        return installed if installed.name == ours.pin.csv else None
    others = [csv for csv in ours.csvs[1:] if not csv.deleting]
    is_taking_over = installed.running and ours.csv_named(installed.replaces)
    if not others or is_taking_over or installed.name == ours.pin.csv:
        return None
    fallback = next((csv for csv in others if csv.name == ours.pin.csv), others[-1])
    if ours.seems_past_pin(fallback) and not ours.pin.allow_downgrade:
        return None
    is_unwanted = fallback.name == ours.pin.csv or ours.seems_past_pin(installed)
    # Going back from a step toward this very pin would only lead to the same step again.
    return fallback if is_unwanted or not (ours.is_on_its_route or ours.may_be_replaced()) else None


def channel_with(ours: Operator, target: str) -> str | None:
    """The channel to ask for the target in. An upgrade that hangs may have come with a new one."""
    own = ours.channel()
    if own and target in own.versions:
        return ours.subscription.channel
    listing = (name for name, each in ours.require_catalog().channels.items() if target in each.versions)
    return min(listing, default=None)


def listed_between(ours: Operator, low: Version | None, high: Version | None) -> list[str]:
    """The channel's CSVs above `low`, and below `high` if that is given. Oldest first."""
    channel = ours.channel()
    if not (channel and low):
        return []
    listed = ((parse_version(text), name) for name, text in channel.versions.items())
    between = ((each, name) for each, name in listed if each and low < each and not (high and high <= each))
    return [name for _, name in sorted(between)]


def advice_to_leave(ours: Operator, csv: Csv) -> str:
    """A sentence to append when the installed CSV does not come to run."""
    previous = ours.csv_named(csv.replaces)
    if not ours.pin.manual:
        return ""
    if not ours.is_on_its_route and not ours.may_hand_over:
        return " To leave this version for the pin, set `allowDowngrade` or `allowReinstall`."
    if previous:
        return f" To go back, pin {previous.name} with `allowDowngrade`."
    return " To leave this version, pin another one with `allowDowngrade`."


def _held_back(ours: Operator, installed: Csv) -> State | None:
    words = ours.namespace.require_not_upgradeable().get(installed.name)
    if not words:
        return None
    return stuck(
        Reason.NOT_UPGRADEABLE,
        f'{installed.name} stays, as it says Upgradeable=False: "{" ".join(words.split())[:500]}". '
        "Do what it asks, or override its OperatorCondition.",
    )


def _blocked_downgrade(ours: Operator, target: str) -> State | None:
    name = describe(ours.installed)
    if obstacle := _obstacle(ours, target):
        return stuck(Reason.DOWNGRADE_BLOCKED, f"{name} is left in place. {obstacle}")
    # It could get no plan before that one has begun as well.
    returning = (each for each in ours.neighbours() if _goes_back(each) and not each.has_open_handover)
    if not fallback_of(ours) and (first := next(returning, None)):
        message = f"{name} is left in place until {first.name} goes back from {describe(first.installed)}."
        return State(Phase.AWAITING_HANDOVER, Reason.DOWNGRADING, message)
    return None


def _obstacle(ours: Operator, target: str) -> str:
    """What is known to keep OLM from planning the target. All else shows once OLM is asked."""
    namespace = ours.namespace
    problem = (
        diagnose.group_problem(namespace.require_groups())
        or diagnose.namespace_wedged(namespace)
        or diagnose.catalog_unavailable(ours)
        or (None if ours.csv_named(ours.pin.csv) else diagnose.not_in_catalog(ours))
        or (None if ours.csv_named(target) else diagnose.name_is_taken(ours, target))
    )
    if why := foreign.would_not_stay(ours) or (problem.message if problem else ""):
        return why
    if channel_with(ours, target) is None:
        return f"No PackageManifest confirms that the catalog has {target} (that needs OLM 0.23 or newer)."
    if any(each.name == ours.name + names.HANDOVER_SUFFIX for each in namespace.subscriptions):
        return f"The handover needs the name {ours.name}{names.HANDOVER_SUFFIX}, which a Subscription has."
    for other in ours.neighbours():
        if other.has_open_handover and not other.is_of_this_release:
            return f"The handover of {other.name}, of another release, must end first."
        coming = [*(csv.name for csv in other.in_flight), *(csv.name for csv in other.csvs[:-1])]
        if other.installed and coming and not (other.has_open_handover or _goes_back(other)):
            return f"OLM makes no plan in this namespace until {coming[0]} runs."
    return ""


def _goes_back(other: Operator) -> bool:
    return other.is_of_this_release and not other.differences and fallback_of(other) is not None
