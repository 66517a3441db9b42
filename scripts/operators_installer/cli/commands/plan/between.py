"""`plan` with no cluster: all the releases of one cluster, from their old values to the new."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.plan.absent import absent_after_old_values, needed_again
from operators_installer.cli.commands.plan.before import from_old_values
from operators_installer.cli.commands.plan.coverage import uncovered_changes
from operators_installer.cli.commands.plan.guards import guards_of_old_values
from operators_installer.cli.commands.plan.neighbours import listed_neighbours
from operators_installer.cli.commands.plan.other_changes import setting_changes
from operators_installer.cli.commands.plan.pairs import Pair
from operators_installer.cli.commands.plan.remarks import Remark, Subject
from operators_installer.cli.commands.plan.review import Draft, reviewed
from operators_installer.cli.commands.plan.verdict import Verdict
from operators_installer.cli.commands.plan.with_old_values import plan_between
from operators_installer.cli.repository.clusters import combined
from operators_installer.cli.repository.release import Release
from operators_installer.cli.values.chart import Rendered
from operators_installer.cli.values.effective import Effective, Key, effective
from operators_installer.decision.phases import Notice

RELEASE_UNREADABLE = "ReleaseUnreadable"


def old_values_of(pairs: Sequence[Pair]) -> Rendered:
    return combined([each.rendered for each in _old_releases(pairs)])


def verdicts_between(
    pairs: Sequence[Pair], given: Catalogs, allow_namespace_deletion: bool = False
) -> list[Verdict]:
    olds = {each: effective(each.values, each.home) for each in _old_releases(pairs)}
    news = {each: effective(each.values, each.home) for _, each in pairs if each and each.is_usable}
    old, new = old_values_of(pairs), combined([each.rendered for each in news])
    old_values, new_values = _together(list(olds.values())), _together(list(news.values()))
    before = from_old_values(old_values, new_values)
    verdicts = plan_between(old.without(new.absent), new, before, given)
    uninstalled = {
        place
        for release, successor in pairs
        if release in olds and not successor
        for place, each in olds[release].operators.items()
        if each.get("deleteCSVOnUninstall")
    }
    warning = "Its release is gone, and with `deleteCSVOnUninstall` an uninstall removes the operator."
    verdicts = [
        e._replace(warnings=[warning]) if (e.namespace, e.name) in uninstalled else e for e in verdicts
    ]
    remarks = [
        *uncovered_changes(old_values, new_values, given),
        *listed_neighbours(old_values, new_values),
        *guards_of_old_values(old_values, new_values),
        *needed_again(new, verdicts),
        *(
            each
            for was, now in pairs
            if was in olds and now in news
            for each in setting_changes(olds[was], news[now])
        ),
        *_moves(pairs, olds, news),
        *(remark for each in pairs for remark in _unread(each)),
    ]
    draft = Draft([*verdicts, *absent_after_old_values(old, new, given)], before, remarks)
    return reviewed(draft, new_values, allow_namespace_deletion)


def doubts_about(release: Release) -> Iterator[Remark]:
    return (_about(release)._replace(unknown=each) for each in release.unknown)


def _old_releases(pairs: Sequence[Pair]) -> list[Release]:
    """Not those that cannot be read now, which would seem to be removed."""
    return [old for old, new in pairs if old and old.is_usable and (not new or new.is_usable)]


def _together(parts: Sequence[Effective]) -> Effective:
    """Each release has its own settings, which are compared apart."""
    return Effective(
        {},
        {key: each for part in parts for key, each in part.operators.items()},
        {key: each for part in parts for key, each in part.groups.items()},
        {key: each for part in parts for key, each in part.catalogs.items()},
    )


def _about(release: Release) -> Remark:
    operators = [(each.namespace, each.name) for each in release.rendered.subscriptions]
    return Remark(operators, Subject("Release", "", release.title))


def _moves(
    pairs: Sequence[Pair], olds: dict[Release, Effective], news: dict[Release, Effective]
) -> Iterator[Remark]:
    owners: dict[Key, Release] = {
        place: release for release, each in olds.items() for place in each.operators
    }
    for predecessor, release in pairs:
        for place in news[release].operators if release in news else ():
            was = owners.get(place)
            if not (was and release):
                continue
            is_renamed = was.name and release.name and (was.name, was.home) != (release.name, release.home)
            if is_renamed or was is not predecessor:
                names = (f"{each.home}/{each.name}" if each.name else each.file for each in (was, release))
                warning = (
                    "The old release deletes the Subscription, and Helm lets the new one make it "
                    "only after that. "
                    "Sync them in that order. The operator keeps running meanwhile."
                )
                yield Remark([place], change="move from release {} to {}".format(*names), warning=warning)


def _unread(pair: Pair) -> Iterator[Remark]:
    """No change passes as none because it could not be read. Errors are told elsewhere."""
    old, new = pair
    if old and old.is_usable and new and new.skipped:
        refusal = Notice(
            RELEASE_UNREADABLE, f"It could be read before this change, and cannot now. {new.skipped}"
        )
        yield _about(new)._replace(refusal=refusal)
    elif new and new.is_usable and old and not old.is_usable:
        warning = f"Its old values cannot be read, so all of it is shown as new: {old.error or old.skipped}"
        yield _about(new)._replace(warning=warning)
    elif _unread_parts(old) != _unread_parts(new) and not (new and new.error):
        release = next(each for each in (new, old) if each and _unread_parts(each))
        why = release.skipped or " ".join(release.unknown)
        yield _about(release)._replace(change="change what `plan` cannot read", warning=why)
    yield from doubts_about(new) if new and new.is_usable else ()


def _unread_parts(release: Release | None) -> list[object]:
    if not release or release.is_doubtful:
        return []
    return [*release.unread_texts, *([release.values] if release.skipped else [])]
