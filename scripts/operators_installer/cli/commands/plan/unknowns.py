"""What `plan` cannot know of one operator's sync."""

from __future__ import annotations

from collections.abc import Iterator

from operators_installer.cli.commands.plan.changes import Edit
from operators_installer.cli.dry_run.routes import Route
from operators_installer.cli.dry_run.start import Start
from operators_installer.decision.namespace import Operator
from operators_installer.olm.model import Pin


def of_the_route(route: Route, pin: Pin) -> Iterator[str]:
    yield from route.unknown
    if route.may_vary and route.is_certain and route.hops:
        yield "Whether OLM takes just these hops: it has a choice, and makes it at random."
    if route.is_guessed and route.unknown and pin.allow_reinstall and not route.refusal:
        yield (
            f"Whether the operator is reinstalled. If OLM has no upgrade to {pin.csv}, "
            "`allowReinstall` hands the operator over to it, past the versions between."
        )


def of_the_sync(start: Start, pin: Pin, edit: Edit, action: str, ours: Operator | None) -> Iterator[str]:
    """`ours` is None if the dry run has no Subscription for it."""
    if pin.foreign and edit.is_new:
        yield "When its Subscription appears, and at which version that starts. Somebody else creates it."
    is_seen = ours is not None and ours.subscription.source in start.catalogs
    if start.shown is None:
        yield from _without_a_cluster(start, pin, edit, action, is_seen)
    elif ours and action not in ("update", "nothing"):
        if pin.foreign and not edit.is_new and ours.subscription.channel != edit.old_channel:
            yield "Whether its owner moves the Subscription to a channel that has the pin."
        yield from () if is_seen else _without_a_catalog(ours)


def _without_a_catalog(ours: Operator) -> Iterator[str]:
    subscription, channel = ours.subscription, ours.channel()
    wanted = ours.pin.csv if ours.pin.manual or not ours.installed else ""
    if not channel:
        yield (
            f"Whether catalog {subscription.source_namespace}/{subscription.source} has the package, channel "
            f"and CSV: it shows no PackageManifests in namespace {subscription.namespace}."
        )
    elif not channel.complete and wanted not in ("", channel.head):
        yield f"Whether the catalog has {wanted}: OLM lists only the channel's head."
    if not ours.pin.manual:
        yield "Where it ends: an Automatic operator follows its channel."
    if not ours.installed:
        yield "Its dependencies, and whether it supports the OperatorGroup's targets."


def _without_a_cluster(start: Start, pin: Pin, edit: Edit, action: str, is_seen: bool) -> Iterator[str]:
    if pin.catch_up and action != "install":
        yield "Whether it has an upgrade to catch up with."
    if pin.manual and "installPlanApproval" in edit.fields:
        yield "Which version is installed, and so the way to the pin: the operator was Automatic."
    if action in ("update", "nothing"):
        if edit.fields & {"source", "sourceNamespace"}:
            yield "Whether the cluster has that CatalogSource."
        if edit.changes_group and not is_seen:
            yield "Whether the operator supports the OperatorGroup's targets."
        return
    if not is_seen:
        yield f"Whether the catalog has it, and its route. Give --catalog {pin.source or 'NAME'}=SOURCE."
    if not start.install_modes:
        yield "Whether the namespace has one OperatorGroup, with targets that the operator supports."
    yield "Whether the cluster has that CatalogSource, and what else is in the namespace."
