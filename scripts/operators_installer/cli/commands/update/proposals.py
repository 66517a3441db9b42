"""For each pinned operator of the values: its new pin, if it has one, and what is left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from shlex import quote
from typing import NamedTuple

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Catalogs
from operators_installer.cli.commands.update.candidates import Limits, newer_than
from operators_installer.cli.commands.update.search import Choice, LeftOut, Pinned, Search
from operators_installer.cli.dry_run.installed import csv_named
from operators_installer.cli.dry_run.old_values import starts_between
from operators_installer.cli.dry_run.routes import Route
from operators_installer.cli.dry_run.start import Start, split
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.editor import Editor, Operator
from operators_installer.cli.values.chart import Rendered, WantedSubscription
from operators_installer.cli.values.effective import Key
from operators_installer.olm.model import Pin

_OF_THE_OWNER = "Only the Subscription's owner can change that."


class Change(NamedTuple):
    key: str
    old: str
    new: str
    file: str = ""  # known once all the changes are


class PinUpdate(NamedTuple):
    namespace: str
    name: str
    operator: Operator
    pinned: str
    target: str  # the same as `pinned`, if it stays
    changes: list[Change]
    route: Route | None  # of one that moves
    required_by: list[str]
    left_out: list[LeftOut]
    warnings: list[str]


def propose(
    cluster: Cluster,
    editor: Editor,
    catalogs: Catalogs,
    named: Sequence[WantedSubscription],
    level: str,
    warn: Callable[[str], None],
) -> list[PinUpdate]:
    """In the order of the values."""
    updates, rendered, keys = {}, cluster.rendered, operators_of(cluster)
    places = {(each.namespace, each.name) for each in named}
    for namespace, start in starts_between(catalogs, rendered, rendered).items():
        pinned, limits = {}, {}
        for pin in (each for each in start.snapshot.pins if each.manual):
            name = pin.subscription
            limits[name] = _limits(editor, keys[namespace, name])
            found = _pinned(pin, catalogs, limits[name])
            if isinstance(found, Pinned):
                pinned[name] = found
            elif (namespace, name) in places:
                warn(f"{namespace}/{name} is left as it is: {found}")
        wanted = {each for each in pinned if (namespace, each) in places}
        for search, choice in _searches(start, pinned, limits, wanted, level) if wanted else ():
            for name in {*(wanted & search.pinned.keys()), *choice}:
                operator, old, new = keys[namespace, name], search.pinned[name], choice.get(name)
                route = search.routes(choice).get(name)
                updates[namespace, name] = PinUpdate(
                    namespace,
                    name,
                    operator,
                    old.entry.name,
                    (new or old.entry).name,
                    _changes(editor, operator, old, new) if new else [],
                    route if new else None,
                    _required_by(choice, old.entry, new) if new else [],
                    search.left_out(choice, name) if name in wanted else [],
                    [*_warnings(old, new, route), *_assumptions(editor, operator, old, new)],
                )
    ordered = [updates[each] for each in keys if each in updates]
    _warn_of_children(rendered, ordered)
    return ordered


def newest_in_reach(rendered: Rendered, catalogs: Catalogs) -> dict[Key, Entry]:
    """What `--level major` would give each pin whose catalog is there, if all could be edited."""
    newest = {}
    for namespace, start in starts_between(catalogs, rendered, rendered).items():
        pins = [each for each in start.snapshot.pins if each.manual]
        limits = {each.subscription: Limits(channel=_OF_THE_OWNER if each.foreign else "") for each in pins}
        found = {each.subscription: _pinned(each, catalogs, limits[each.subscription]) for each in pins}
        pinned = {name: each for name, each in found.items() if isinstance(each, Pinned)}
        for search, choice in _searches(start, pinned, limits, set(pinned), "major") if pinned else ():
            newest.update(
                {(namespace, name): choice.get(name, each.entry) for name, each in search.pinned.items()}
            )
    return newest


def operators_of(cluster: Cluster) -> dict[Key, Operator]:
    places = ((each.namespace, each.name, each.entry) for each in cluster.rendered.subscriptions)
    return {
        (namespace, name): Operator(cluster.owners[namespace, name], entry)
        for namespace, name, entry in places
    }


def _searches(
    start: Start, pinned: dict[str, Pinned], limits: dict[str, Limits], wanted: set[str], level: str
) -> list[tuple[Search, Choice]]:
    """One for each group of operators that can be raised apart, which keeps the time linear."""

    def search(part: Start) -> tuple[Search, Choice]:
        own = {
            each.subscription: pinned[each.subscription]
            for each in part.snapshot.pins
            if each.subscription in pinned
        }
        named = [each for each in own if each in wanted]
        first = Search(part, own, named, level)
        choice = first.best()
        followers = _followers(part.snapshot.pins, own, choice)
        for name in followers:
            old = own[name]
            candidates = newer_than(old.package, old.entry, old.channel, Limits(limits[name].pin))
            own[name] = old._replace(candidates=candidates, follows_owner=True)
        second = Search(part, own, named, level) if followers else first
        return second, second.best()

    # A child follows an owner that no catalog ties it to.
    parts = [start] if any(each.foreign for each in start.snapshot.pins) else split(start)
    found = list(map(search, parts))
    may_meet = len(parts) > 1 and any(each.dry_run(choice).may_block_others for each, choice in found)
    return [search(start)] if may_meet else found


def _followers(pins: Sequence[Pin], pinned: dict[str, Pinned], choice: Choice) -> list[str]:
    """The children whose owner may be a neighbour that changes channel. OLM never changes a dependency's."""
    movers = (each.subscription for each in pins if not each.foreign and each.subscription in choice)
    if all(pinned[name].channel_for(choice[name]) == pinned[name].channel for name in movers):
        return []
    requirements = [each for other in pinned.values() for each in other.entry.requirements]
    children = (each.subscription for each in pins if each.foreign and each.subscription in pinned)
    return [name for name in children if not any(each.is_met_by(pinned[name].entry) for each in requirements)]


def _warn_of_children(rendered: Rendered, updates: list[PinUpdate]) -> None:
    """No values say which operator creates which Subscription."""
    children = {(each.namespace, each.name) for each in rendered.subscriptions if each.foreign}
    names = ", ".join(sorted(name for _, name in children))
    advice = f"It changes channel. If it creates the Subscription of {names}, check that the pins match."
    for parent in updates:
        changes_channel = any(each.key == "channel" for each in parent.changes)
        if children and changes_channel and (parent.namespace, parent.name) not in children:
            parent.warnings.append(advice)


def _limits(editor: Editor, operator: Operator) -> Limits:
    pin = editor.obstacle(operator, "csv")
    if editor.value(operator, "version"):
        pin = pin or editor.obstacle(operator, "version")
    if editor.value(operator, "createSubscription") is False:
        return Limits(pin, _OF_THE_OWNER)
    return Limits(pin, editor.obstacle(operator, "channel") if editor.value(operator, "channel") else "")


def _pinned(pin: Pin, catalogs: Catalogs, limits: Limits) -> Pinned | str:
    """Or else why nothing can be said of it."""
    name, listed = pin.subscription, catalogs.find(pin.subscription, pin.csv, pin.source)
    source = pin.source or (listed.catalog if listed else "")
    package = catalogs.package(source, name)
    if not package:
        if source in catalogs:
            return f"catalog {source} has no such package. Correct `name` or `source`."
        return f"add --catalog {quote(source)}=SOURCE." if source else "give it a `source`."
    entry = csv_named(catalogs, name, pin.csv, pin.version, source)
    if not entry.version:
        return (
            f"the catalog has no {pin.csv}, and that name shows no version. Correct `csv`, or set `version`."
        )
    channel = pin.channel or ""
    if pin.foreign and not channel:
        channel = listed.channel if listed else package.default_channel
    return Pinned(package, entry, channel, newer_than(package, entry, channel, limits))


def _changes(editor: Editor, operator: Operator, old: Pinned, new: Entry) -> list[Change]:
    version = str(editor.value(operator, "version") or "")
    # A child's `channel` is only a hint, so it need not be there, nor be ours to change.
    sets_channel = editor.value(operator, "channel") and not editor.obstacle(operator, "channel")
    values = {
        "csv": (old.entry.name, new.name),
        "channel": (old.channel, old.channel_for(new) if sets_channel else old.channel),
        "version": (version, version and ("v" if version.startswith("v") else "") + new.version),
    }
    return [Change(key, before, after) for key, (before, after) in values.items() if before != after]


def _required_by(choice: Choice, old: Entry, new: Entry) -> list[str]:
    return [
        other.name
        for other in choice.values()
        if any(each.is_met_by(new) and not each.is_met_by(old) for each in other.requirements)
    ]


def _assumptions(editor: Editor, operator: Operator, old: Pinned, new: Entry | None) -> Iterator[str]:
    if new and editor.value(operator, "createSubscription") is False and old.channel_for(new) != old.channel:
        yield f"Its owner is taken to move its Subscription to channel {new.channel}."
    elif new and old.channel and not editor.value(operator, "channel"):
        yield f"Its Subscription is taken to be on channel {old.channel}. Set `channel` if it is on another."


def _warnings(old: Pinned, new: Entry | None, route: Route | None) -> Iterator[str]:
    if route and route.refusal:
        yield f"The values are refused as they are. {route.refusal.message}"
    if not (new and route):
        return
    notices = old.package.deprecation, old.package.channels[new.channel].deprecation, new.deprecation
    yield from (f"Deprecated: {each}" for each in notices if each)
    if new.max_openshift_version:
        yield f"{new.name} keeps OpenShift from upgrading past {new.max_openshift_version}."
    yield from filter(None, [route.length_warning])
    yield from (f"Unknown until OLM resolves: {each}" for each in route.unknown)
