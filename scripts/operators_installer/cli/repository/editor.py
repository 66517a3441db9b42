"""Changes pins where they are written, and never what another operator or cluster gets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.clusters import Cluster
from operators_installer.cli.repository.reading import Repository
from operators_installer.cli.repository.release import Release
from operators_installer.cli.values import edits
from operators_installer.cli.values.documents import Node
from operators_installer.cli.values.files import ValuesFile, merge_into
from operators_installer.cli.values.layers import KeyPath, Layer, Step
from operators_installer.cli.values.places import PIN_KEYS, Place, Places, is_in_step
from operators_installer.cli.values.preset import with_defaults
from operators_installer.kube import fields
from operators_installer.kube.resources import Json


class Operator(NamedTuple):
    release: Release
    entry: Step  # its key or index in `operators`


Wishes = Mapping[Operator, Mapping[str, str]]  # the new value of each key


class Edited(NamedTuple):
    texts: dict[ValuesFile, str]
    files: dict[tuple[Operator, str], str]  # that each key is written to
    clusters: dict[Cluster, Cluster]  # each as it would be


class _Room(NamedTuple):
    """A map that keys can be added to."""

    layer: Layer
    node: Node | None  # None in a file that is empty
    missing: KeyPath = ()  # the maps to make in it, down to the operator's entry


class Editor:
    def __init__(self, repository: Repository, chosen: Collection[Cluster]) -> None:
        """Only the `chosen` clusters may change."""
        self._repository = repository
        self._clusters = {each: cluster for cluster in repository.clusters for each in cluster.releases}
        self._others = {
            each for each, cluster in self._clusters.items() if cluster not in chosen or not each.is_usable
        }
        self._places = {
            each: Places(each.layers, each.values) for each in self._clusters if not each.is_doubtful
        }
        self._readers: dict[object, list[Release]] = defaultdict(list)  # by layer
        self._users: dict[object, list[Operator]] = defaultdict(list)  # by place
        for release, places in self._places.items():
            for layer in release.layers:
                self._readers[layer.identity].append(release)
            for entry, key in ((entry, key) for entry in places.entries for key in PIN_KEYS):
                if places.value(entry, key):
                    self._users[places.place(entry, key).identity].append(Operator(release, entry))

    def value(self, operator: Operator, key: str) -> object:
        return self._places[operator.release].value(operator.entry, key)

    def obstacle(self, operator: Operator, key: str) -> str:
        """Why this value, which is set, cannot be changed, if it cannot."""
        release, places = operator.release, self._places[operator.release]
        sharers = (each.release for each in self._users[places.place(operator.entry, key).identity])
        other = next((each for each in sharers if each in self._others and each is not release), None)
        if other and not release.obstacle:
            return "" if self._own_room(operator, key) else self._how_to_mend(operator, key, other)
        return release.obstacle or places.obstacle(operator.entry, key)

    def edited(self, wishes: Wishes) -> Edited:
        """Nothing is written yet. The result has been read back."""
        replacements: dict[ValuesFile, list[edits.Edit]] = defaultdict(list)
        additions: dict[tuple[ValuesFile, Node | None], Json] = defaultdict(dict)
        files = {}
        for operator, wish in wishes.items():
            for key, target in self._targets(operator, wishes).items():
                file = target.layer.file
                files[operator, key] = file.path
                if isinstance(target, Place):
                    if target.is_also_a_key:
                        raise _misread([file], wishes)
                    replacements[file].append(edits.replacement(file.text, target.node, wish[key]))
                    continue
                pairs: Json = {key: wish[key]}
                for step in reversed(target.missing):
                    pairs = {str(step): pairs}
                merge_into(additions[file, target.node], pairs)
        for (file, node), pairs in additions.items():
            replacements[file].append(edits.addition(file.text, node, pairs))
        texts = {file: edits.applied(file.text, each) for file, each in replacements.items()}
        after = self._read_back(texts, wishes) if texts else self._repository
        return Edited(texts, files, dict(zip(self._repository.clusters, after.clusters)))

    def _targets(self, operator: Operator, wishes: Wishes) -> dict[str, Place | _Room]:
        """In the last file that sets a part of the pin, unless one that wants otherwise reads that too."""
        places, wish = self._places[operator.release], wishes[operator]
        present = {key: places.place(operator.entry, key) for key in wish if self.value(operator, key)}
        last = places.last_place(operator.entry, wish)
        targets: dict[str, Place | _Room] = {}
        for key in wish:
            if key in present and is_in_step(present[key], last):
                targets[key] = present[key]
            elif last.entry:
                targets[key] = _Room(last.layer, last.entry)
        reached = (other for each in targets.values() for other in self._reached(each, operator))
        other = next((each for each in reached if wishes.get(each) != wish), None)
        is_possible = not other and len(targets) == len(wish)
        readers = (release for each in targets.values() for release in self._readers[each.layer.identity])
        if is_possible and all(wishes.get(Operator(each, operator.entry)) == wish for each in readers):
            return targets
        apart = {key: found for key in wish if (found := self._own_target(operator, key))}
        for key in (each for each in wish if each not in apart and not is_possible):
            fix = self._how_to_mend(operator, key, other.release) if other else f"Give its entry a `{key}`."
            name = self.value(operator, "name")
            raise CliError(f"{operator.release.title}: {name} is not changed, nor is anything else. {fix}")
        return apart if len(apart) == len(wish) else targets

    def _own_target(self, operator: Operator, key: str) -> Place | _Room | None:
        places = self._places[operator.release]
        if self.value(operator, key) and not places.obstacle(operator.entry, key):
            place = places.place(operator.entry, key)
            if self._readers[place.layer.identity] == [operator.release]:
                return place
        return self._own_room(operator, key)

    def _reached(self, target: Place | _Room, operator: Operator) -> list[Operator]:
        if isinstance(target, Place):
            return self._users[target.identity]
        return [Operator(each, operator.entry) for each in self._readers[target.layer.identity]]

    def _own_room(self, operator: Operator, key: str) -> _Room | None:
        """In values that only this release reads, and that win over the present one."""
        places = self._places[operator.release]
        first = (
            places.place(operator.entry, key).rank
            if places.entries[operator.entry].get(key) is not None
            else 0
        )
        rooms = (
            room
            for layer in reversed(places.layers[first:])
            if self._readers[layer.identity] == [operator.release]
            for room in _room_in(layer, operator.entry, key)
        )
        # Where the entry or `operators` is already, and else in a values file.
        return min(rooms, key=lambda each: (min(len(each.missing), 2), bool(each.layer.path)), default=None)

    def _how_to_mend(self, operator: Operator, key: str, other: Release) -> str:
        places = self._places[operator.release]
        file = places.place(operator.entry, key if self.value(operator, key) else "csv").layer.file.path
        who = self._clusters[other].name or other.title
        fix = (
            f"Give {self._clusters[operator.release].name or 'each'} a values file of its own after that one"
        )
        if isinstance(operator.entry, int):
            fix = "An item of a list cannot be overridden: write `operators` as a map, with a key for each"
        return f"Its `{key}` is in {file}, which {who} uses too. {fix}."

    def _read_back(self, texts: Mapping[ValuesFile, str], wishes: Wishes) -> Repository:
        meant = {each: _meaning(each.values) for each in self._clusters}
        for operator, wish in wishes.items():
            meant[operator.release]["operators"][operator.entry].update(wish)
        try:
            repository = self._repository.with_texts(texts)
            found = [each for cluster in repository.clusters for each in cluster.releases]
            if [(e.is_usable, _meaning(e.values)) for e in found] == [(e.is_usable, meant[e]) for e in meant]:
                return repository
        except CliError:
            pass
        raise _misread(texts, wishes)


def _misread(files: Iterable[ValuesFile], wishes: Wishes) -> CliError:
    wanted = dict.fromkeys(f"{key}: {new}" for wish in wishes.values() for key, new in wish.items())
    return CliError(
        f"{', '.join(each.path for each in files)} would not read back as meant after the edit, so nothing "
        f"was written. Write its pins without aliases, or set these yourself: {', '.join(wanted)}"
    )


def _room_in(layer: Layer, entry: Step, key: str) -> Iterator[_Room]:
    """One, unless a list, a null or an alias is in the way, or the key is there."""
    if layer.setting or not layer.is_editable:
        return
    node, missing = (
        layer.documents[-1] if layer.documents else None,
        [*layer.path, *layer.subchart, "operators", entry],
    )
    while node and missing and missing[0] in node.members:
        node = node.members[missing.pop(0)]
        if node.anchor:
            return
    is_a_map = not node or isinstance(node.value, dict)
    if (
        is_a_map
        and all(isinstance(each, str) for each in missing)
        and (missing or not node or key not in node.members)
    ):
        yield _Room(layer, node, tuple(missing))


def _meaning(values: Json) -> Json:
    """With the defaults in each operator, since a pin's part may be written in either."""
    places = Places([], values)
    is_readable = isinstance(values.get("operatorDefaults") or {}, dict)
    operators = {
        key: with_defaults(values if is_readable else {}, own) for key, own in places.entries.items()
    }
    labels = fields.field(values, "global", "commonLabels")  # the rest of `global` may hold an anchor
    return {**values, "operators": operators, "operatorDefaults": None, "global": labels}
