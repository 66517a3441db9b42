"""A namespace's first Manual Subscription makes the upgrades of its Automatic ones wait for approval too."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.cluster.findings import unlisted_neighbours_wait
from operators_installer.cli.commands.plan.remarks import Remark
from operators_installer.cli.values.chart_checks import is_foreign, is_pinned
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.decision.namespace import Namespace
from operators_installer.olm.model import Snapshot


def unlisted_neighbours(namespace: str, before: Snapshot, after: Snapshot) -> Iterator[Remark]:
    """Those in the cluster that the values do not list."""
    if any(each.manual for each in before.subscriptions):
        return
    operators = Namespace(after).operators.values()
    pinned = [(namespace, each.name) for each in operators if each.subscription.manual]
    waiting = [each.subscription.name for each in operators if not each.is_of_this_release]
    if pinned and waiting:
        yield Remark(pinned, warning=unlisted_neighbours_wait(namespace, waiting))


def listed_neighbours(old: Effective, new: Effective) -> Iterator[Remark]:
    """For `--from`. With a cluster, their own verdicts say so."""
    waiting_already = _waiting(old)
    for place, manual in _waiting(new).items():
        if place not in waiting_already:
            warning = (
                f"Beside the Manual {manual}, its upgrades wait for an approval that no Job gives. "
                "Set `approveAutomaticUpgrades`, pin it, or give it its own namespace."
            )
            yield Remark([place], warning=warning)


def _waiting(values: Effective) -> dict[Key, str]:
    """Each with one of its Manual neighbours."""
    manual = dict(
        place for place, each in values.operators.items() if is_pinned(each) and not is_foreign(each)
    )
    return {
        place: manual[place[0]]
        for place, each in values.operators.items()
        if place[0] in manual and not (is_pinned(each) or each.get("approveAutomaticUpgrades"))
    }
