"""The changes of pin that a catalog allows between nearby versions, and a seeded sample of them."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import product

from tests.catalog.graph import Channel, Csv, Graph

KINDS = ("within", "across", "skipped", "twin", "downward")
NEARBY = 3  # versions apart at most, which keeps the hops few


@dataclass(frozen=True)
class Upgrade:
    graph: Graph
    start_channel: Channel
    start: Csv
    channel: Channel
    pin: Csv

    @property
    def is_downward(self):
        return self.pin.rank < self.start.rank

    @property
    def kind(self):
        if self.is_downward:
            return "downward"
        if any(csv.rank == self.pin.rank and csv is not self.pin for csv in self.channel.entries):
            return "twin"
        if self.channel is not self.start_channel:
            return "across"
        return "within" if self.pin in self.channel.chain else "skipped"

    @property
    def span(self):
        """Every version that it may install."""
        between = [csv for csv in self.channel.chain if self.start.rank <= csv.rank <= self.pin.rank]
        return [self.start, *between, self.pin]

    def __str__(self):
        return f"{self.start.name} ({self.start_channel.name}) to {self.pin.name} ({self.channel.name})"


def nearby_upgrades(graph):
    for start_channel, channel in product(graph.channels.values(), repeat=2):
        ranks = sorted({csv.rank for csv in (*start_channel.entries, *channel.entries)})
        place = {rank: index for index, rank in enumerate(ranks)}
        for start, pin in product(start_channel.entries, channel.entries):
            is_near = abs(place[pin.rank] - place[start.rank]) <= NEARBY
            # Twins have no order, so go the way that their builds were numbered.
            is_change = pin.rank != start.rank or pin.build > start.build
            if is_near and is_change and start.installable and pin.installable:
                yield Upgrade(graph, start_channel, start, channel, pin)


def sample(upgrades, count, seed):
    """Kinds take turns, and within a kind each package is as likely as any other. None comes twice."""
    chance = random.Random(seed)
    left = {kind: defaultdict(list) for kind in KINDS}
    for upgrade in upgrades:
        left[upgrade.kind][upgrade.graph.name].append(upgrade)
    chosen = []
    while len(chosen) < count and any(left.values()):
        for packages in filter(None, left.values()):
            name = chance.choice(sorted(packages))
            chosen.append(packages[name].pop(chance.randrange(len(packages[name]))))
            if not packages[name]:
                del packages[name]
    return chosen[:count]
