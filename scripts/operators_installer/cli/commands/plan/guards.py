"""The guard of an operator that is Automatic after the sync. An approver removes it, or it holds on."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.cluster.findings import GUARD_HOLDS_AUTOMATIC
from operators_installer.cli.cluster.owners import operator_of, release_key
from operators_installer.cli.cluster.reader import Contents
from operators_installer.cli.commands.plan.changes import REPAIRS
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.values.chart_checks import is_pinned
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.kube import fields
from operators_installer.olm import names

_REMOVAL = REPAIRS[Reason.GUARD_REMOVED]


def guards_of_old_values(old: Effective, new: Effective) -> Iterator[Remark]:
    """The tool is not known, so this cannot count on Helm to find a guard."""
    for place, has_approver in _automatic_operators(new).items():
        before = old.operators.get(place, {})
        if is_pinned(before) and before.get("holdAtPin"):
            yield Remark([place], change=_REMOVAL) if has_approver else _refusal(place)


def without_freed_guards(
    contents: dict[str, Contents], new: Effective
) -> tuple[dict[str, Contents], list[Remark]]:
    """The namespaces once the approvers have removed what they can."""
    automatic, remarks, freed = _automatic_operators(new), [], set()
    for namespace, found in contents.items():
        guards = {each.name for each in found.csvs if each.guard and not each.deleting}
        for raw in found.subscriptions:
            place = operator_of(raw)
            if place not in automatic or names.guard_name(place[1]) not in guards:
                continue
            # Under Helm the chart's `lookup` finds the guard.
            if automatic[place] or release_key(raw):
                freed.add((namespace, names.guard_name(place[1])))
                remarks.append(Remark([place], change=_REMOVAL))
            elif fields.text(raw, "spec", "installPlanApproval") == "Manual":
                remarks.append(_refusal(place))
    return {
        namespace: found._replace(csvs=[each for each in found.csvs if (namespace, each.name) not in freed])
        for namespace, found in contents.items()
    }, remarks


def _automatic_operators(values: Effective) -> dict[Key, bool]:
    """Each with whether the chart renders an approver for it, even where `lookup` finds nothing."""
    with_pins = {place[0] for place, each in values.operators.items() if is_pinned(each)}
    return {
        place: place[0] in with_pins or "holdAtPin" in each or "approveAutomaticUpgrades" in each
        for place, each in values.operators.items()
        if not is_pinned(each)
    }


def _refusal(place: Key) -> Remark:
    message = (
        f"The guard {names.guard_name(place[1])} would go on holding this Automatic operator: under Argo CD "
        "or kustomize, these values render no Job to remove it. Set `holdAtPin: false` on the operator."
    )
    return Remark([place], refusal=Notice(GUARD_HOLDS_AUTOMATIC, message))
