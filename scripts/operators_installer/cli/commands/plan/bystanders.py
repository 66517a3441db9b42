"""Operators that the values do not list, and that would lose their OperatorGroup or their CatalogSource."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from operators_installer.cli.cluster.owners import operator_of, place_of
from operators_installer.cli.cluster.reader import Reader
from operators_installer.cli.commands.plan.before import Before
from operators_installer.cli.commands.plan.remarks import Remark, Subject
from operators_installer.cli.values.effective import Effective, Key
from operators_installer.decision.phases import Notice
from operators_installer.decision.reasons import Reason
from operators_installer.olm import parse
from operators_installer.olm.resources import GROUPS, SUBSCRIPTIONS


def harm_to_bystanders(
    reader: Reader, before: Before, new: Effective, judged: Collection[Key]
) -> Iterator[Remark]:
    """`judged` are the operators that have verdicts of their own."""
    namespaces = sorted({place[0] for place in (*before.deleted_groups, *before.deleted_catalogs)})
    raws = reader.in_all_or_these(SUBSCRIPTIONS, namespaces) if namespaces else []
    others = [parse.subscription(raw) for raw in raws if operator_of(raw) not in judged]
    others = [each for each in others if not each.is_handover]
    for place in sorted(each for each in before.deleted_groups if each[0] not in new.grouped_namespaces):
        users = [f"{each.namespace}/{each.name}" for each in others if each.namespace == place[0]]
        if users and all(place_of(raw) == place for raw in reader.if_readable(GROUPS, place[0]) or []):
            yield _refusal(Subject("OperatorGroup", *place), Reason.NO_OPERATOR_GROUP, users)
    for place in sorted(before.deleted_catalogs):
        users = [
            f"{each.namespace}/{each.name}"
            for each in others
            if (each.source_namespace, each.source) == place
        ]
        if users:
            yield _refusal(Subject("CatalogSource", *place), Reason.CATALOG_UNAVAILABLE, users)


def _refusal(subject: Subject, reason: Reason, users: list[str]) -> Remark:
    message = (
        f"The sync deletes {subject.kind} {subject.name}, which Subscription {', '.join(users)} still needs. "
        "Keep it in the values. To leave it behind, first sync once with the annotation "
        "`helm.sh/resource-policy: keep` on it, or under Argo CD with `Prune=false`."
    )
    return Remark([], subject, refusal=Notice(reason, message))
