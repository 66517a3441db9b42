"""Changes of every key that is not in a Subscription's spec or its pin's rules, so that none goes untold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator

from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.changes import CONTENT_KEYS, describe_catalog_change
from operators_installer.cli.commands.plan.remarks import Remark, Subject
from operators_installer.cli.values.chart import GROUP_SPEC_KEYS, RULES_OF_AN_AUTOMATIC
from operators_installer.cli.values.chart_checks import is_pinned
from operators_installer.cli.values.effective import DEFAULTS, Effective, Key
from operators_installer.cli.values.image import IMAGE_KEY
from operators_installer.cli.values.scalars import as_text
from operators_installer.cli.values.settings import VALUE_KEYS
from operators_installer.kube.resources import Json

# An operator's own verdict tells of these.
_JUDGED = frozenset({*VALUE_KEYS.values(), "namespace", "createSubscription", "approveAutomaticUpgrades"})
_OF_THE_NAMESPACE = ("createNamespace", "keepNamespace")  # see namespaces.py
_WHAT_RUNS_IN_THE_JOBS = (
    IMAGE_KEY,
    "codeFromImage",
    "installPlanApproverAndVerifyJobsExtraEnv",
    "jobNamespace",
    "podSecurityContext",
    "securityContext",
)


def other_changes(before: Before, new: Effective) -> Iterator[Remark]:
    old = before.values
    yield from _of_operators(old, new)
    yield from _of_groups(old, new, before.deleted_groups)
    yield from _of_catalogs(old, new, before.deleted_catalogs)
    yield from setting_changes(old, new)


def setting_changes(old: Effective, new: Effective) -> Iterator[Remark]:
    """Of one release."""
    for key, change in _differences({**DEFAULTS, **old.release}, {**DEFAULTS, **new.release}):
        warning = (
            f"`{key}` decides what runs with the Jobs' rights, or where. They may approve any InstallPlan "
            "in the operators' namespaces: make sure that you trust this change."
        )
        is_risky = key in _WHAT_RUNS_IN_THE_JOBS
        yield Remark(list(new.operators), change=change, warning=warning if is_risky else "")


def _of_operators(old: Effective, new: Effective) -> Iterator[Remark]:
    for place, after in new.operators.items():
        before = old.operators.get(place)
        if after.get("deleteCSVOnUninstall") and not (before or {}).get("deleteCSVOnUninstall"):
            yield Remark([place], warning="With `deleteCSVOnUninstall`, an uninstall removes the operator.")
        if before is None:
            continue
        is_automatic = not (is_pinned(before) or is_pinned(after))
        for _, change in _differences(
            before, after, _JUDGED - RULES_OF_AN_AUTOMATIC if is_automatic else _JUDGED
        ):
            yield Remark([place], change=change)
        if is_pinned(before) and not is_pinned(after):
            warning = (
                "NotPinned: As Automatic it follows its channel, with no change in Git. "
                "To keep the pin, keep `installPlanApproval: Manual`."
            )
            yield Remark([place], warning=warning)


def _of_groups(old: Effective, new: Effective, deleted: Collection[Key]) -> Iterator[Remark]:
    residents = defaultdict(list)
    for each in {**old.operators, **new.operators}:
        residents[each[0]].append(each)
    for place in {**old.groups, **new.groups}:
        before, after, (namespace, name) = old.groups.get(place), new.groups.get(place), place
        remark = Remark(residents[namespace], Subject("OperatorGroup", *place))
        if after is None and place not in deleted:
            yield remark._replace(change=f"let go of OperatorGroup {name}, which stays")
        elif after is None:
            warning = f"Unless another OperatorGroup takes its place, every operator in {namespace} fails."
            is_replaced = namespace in new.grouped_namespaces
            yield remark._replace(
                change=f"delete OperatorGroup {name}", warning="" if is_replaced else warning
            )
        elif before is None:
            # An operator's verdict knows whether the group is there already.
            if not any(each in new.operators for each in remark.operators):
                yield remark._replace(change=f"create OperatorGroup {name}")
        else:
            for key, change in _differences(before, after, ("name", "namespace", *_OF_THE_NAMESPACE)):
                told = (
                    f"change OperatorGroup {name}"
                    if key in GROUP_SPEC_KEYS
                    else f"OperatorGroup {name}: {change}"
                )
                yield remark._replace(change=told)


def _of_catalogs(old: Effective, new: Effective, deleted: Collection[Key]) -> Iterator[Remark]:
    users = defaultdict(list)
    for place, operator in new.operators.items():
        users[as_text(operator.get("sourceNamespace")), operator.get("source")].append(place)
    for place in {**old.catalogs, **new.catalogs}:
        before, after, name = old.catalogs.get(place), new.catalogs.get(place), place[1]
        remark = Remark(users[place], Subject("CatalogSource", *place))
        if after is None:
            warning = f"OLM resolves nothing in a namespace where a Subscription still names {name}."
            if place in deleted:
                yield remark._replace(change=f"delete CatalogSource {name}", warning=warning)
            else:
                yield remark._replace(change=f"let go of CatalogSource {name}, which stays")
            continue
        if change := describe_catalog_change(name, after, before):
            yield remark._replace(change=change)
        for _, change in _differences(before or after, after, ("name", "namespace", *CONTENT_KEYS)):
            yield remark._replace(change=f"CatalogSource {name}: {change}")


def _differences(old: Json, new: Json, ignored: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each key that differs, with its change in words. Those have no list or map, which may hold secrets."""
    for key in {**old, **new}:
        pair = old.get(key), new.get(key)
        if key in ignored:
            continue
        if not any(isinstance(each, (dict, list)) for each in pair):
            before, after = (as_text(each) or "(unset)" for each in pair)
            if before != after:
                yield key, f"{key}: {before} -> {after}"
        elif pair[0] != pair[1]:
            yield key, f"change {key}"
