"""What a sync does to the Namespaces of `createNamespace`. Losing one loses all that is in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.remarks import Remark, Subject
from operators_installer.cli.values.effective import Effective
from operators_installer.decision.phases import Notice

NAMESPACE_DELETION = "NamespaceDeletion"
_FLAG = "--allow-namespace-deletion"


def namespace_changes(before: Before, new: Effective, allow_deletion: bool) -> Iterator[Remark]:
    residents = defaultdict(list)
    for each in {**before.values.operators, **new.operators}:
        residents[each[0]].append(each)
    was_kept, had_a_group = before.values.namespaces, before.values.grouped_namespaces

    def about(name: str) -> Remark:
        return Remark(residents[name], Subject("Namespace", "", name))

    for name, is_kept in new.namespaces.items():
        if name not in was_kept and name in had_a_group:  # a new group is a change already
            yield about(name)._replace(change=f"render Namespace {name}")
        elif was_kept.get(name, is_kept) != is_kept:
            yield about(name)._replace(change=f"{'keep' if is_kept else 'stop keeping'} Namespace {name}")
        if not is_kept and was_kept.get(name, True):
            warning = (
                f"With `keepNamespace: false`, an uninstall deletes Namespace {name} and all that is in it."
            )
            yield about(name)._replace(warning=warning)
    for name, stays in before.dropped_namespaces.items():
        if stays:
            doubt = (
                f"Whether a sync has marked Namespace {name} as kept. If a chart before 0.2.0 made it, "
                "sync the old values with this chart first."
            )
            change = f"let go of Namespace {name}, which stays"
            yield about(name)._replace(change=change, unknown="" if before.is_from_the_cluster else doubt)
        else:
            yield _lost(about(name), stays is False, allow_deletion)


def _lost(remark: Remark, is_certain: bool, allow_deletion: bool) -> Remark:
    name = remark.subject.name
    if is_certain:
        remark = remark._replace(change=f"delete Namespace {name}")
        loss = f"The sync deletes Namespace {name}, with the operators and all else that is in it."
        way_out = (
            "To keep it, first sync once with `createNamespace: true` and without `keepNamespace: false`"
        )
    else:
        loss = f"If the release made Namespace {name}, the sync may delete it with all that is in it."
        way_out = "To find out, ask for `get` on that Namespace"
    if allow_deletion:
        return remark._replace(warning=loss)
    return remark._replace(
        refusal=Notice(NAMESPACE_DELETION, f"{loss} {way_out}. To go ahead, give {_FLAG}.")
    )
