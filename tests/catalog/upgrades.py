"""The changes of pin that a catalog allows between nearby versions, and a seeded sample of them."""

import random
from collections import defaultdict
from itertools import product

from tests.catalog.cases import SOURCE, Case, operator_at, random_rules

KINDS = ("within", "across", "skipped", "twin", "downward", "dependent")
NEARBY = 3  # versions apart at most, which keeps the hops few


def kind_of(channel, start, pin):
    if pin.requirements:
        return "dependent"
    if pin.rank < start.rank:
        return "downward"
    if any(each.rank == pin.rank and each is not pin for each in channel.entries.values()):
        return "twin"
    if start.channel != pin.channel:
        return "across"
    return "within" if pin in channel.chain else "skipped"


def nearby_upgrades(package):
    """As their kind, their start and their pin."""
    for first, second in product(package.channels.values(), repeat=2):
        ranks = sorted({each.rank for each in (*first.entries.values(), *second.entries.values())})
        place = {rank: index for index, rank in enumerate(ranks)}
        for start, pin in product(first.entries.values(), second.entries.values()):
            is_near = abs(place[pin.rank] - place[start.rank]) <= NEARBY
            # Twins have no order, so go the way that their builds were numbered.
            if is_near and (pin.rank != start.rank or pin.age > start.age):
                yield kind_of(second, start, pin), start, pin


def sample(catalogs, count, seed):
    """Kinds take turns, and within a kind each package is as likely as any other. None comes twice."""
    chance = random.Random(seed)
    left = {kind: defaultdict(list) for kind in KINDS}
    for package in catalogs[SOURCE].packages.values():
        for kind, start, pin in nearby_upgrades(package):
            left[kind][package.name].append((start, pin))
    chosen = []
    while len(chosen) < count and any(left.values()):
        for kind, packages in left.items():
            if not packages:
                continue
            name = chance.choice(sorted(packages))
            start, pin = packages[name].pop(chance.randrange(len(packages[name])))
            if not packages[name]:
                del packages[name]
            rules = random_rules(chance)
            case = Case(kind, catalogs, [operator_at(start, rules)], [operator_at(pin, rules)])
            chosen += [case] if case.can_be_set_up() else []
    return chosen[:count]
