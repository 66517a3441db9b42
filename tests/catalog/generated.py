"""Small upgrade graphs with the shapes of real catalogs, and a change of values in each."""

import random
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from operators_installer.cli.catalog.loading import load_catalogs
from tests.catalog.cases import SOURCE, Case, operator_at, random_rules
from tests.cluster import Bundle, Package, write_catalog

KINDS = ("alone", "dependency", "both pinned", "neighbours")


def generate(number, seed):
    cases = (_case(KINDS[index % len(KINDS)], random.Random(f"{seed}-{index}")) for index in count())
    return list(islice(filter(Case.can_be_set_up, cases), number))


def catalogs_of(packages):
    with TemporaryDirectory() as folder:
        return load_catalogs([f"{SOURCE}={write_catalog(Path(folder), packages)}"], None)


def _case(kind, chance):
    packages = [_package("a", chance)]
    if kind != "alone":
        packages.append(_package("b", chance))
    if kind in ("dependency", "both pinned"):
        packages[0] = _requiring(packages[0], "b", chance)
    catalogs, before, after = catalogs_of(packages), [], []
    for package in packages[: 1 if kind == "dependency" else 2]:
        entries = list(catalogs[SOURCE].packages[package.name].entries())
        start, pin = sorted(
            chance.sample(entries, 2), key=lambda each: each.age, reverse=chance.random() < 0.1
        )
        rules = random_rules(chance)
        before.append(operator_at(start, rules))
        after.append(operator_at(start if package.name == "b" and chance.random() < 0.3 else pin, rules))
    return Case(kind, catalogs, before, after, tuple(packages))


def _package(name, chance):
    """A chain of minor versions. Those from `split` on are in a second channel, with or without an edge."""
    size = chance.randint(3, 5)
    split = chance.choice([size, size, chance.randrange(1, size)])
    bundles, previous = [], ""
    for minor in range(size):
        channels = ["stable"] if minor < split else ["next"]
        if minor == split - 1 < size - 1 and chance.random() < 0.3:
            channels.append("next")
        elif minor == split and "next" not in bundles[-1].channels and chance.random() < 0.4:
            previous = ""
        skip_range = (
            f">=1.{chance.randrange(minor)}.0 <1.{minor}.0" if minor and chance.random() < 0.35 else ""
        )
        group = _versions_of(minor, previous, chance)
        bundles += (replace(each, channels=channels, skip_range=skip_range) for each in group)
        previous = group[-1].version + (f"-{group[-1].release}" if group[-1].release else "")
    return Package(name, bundles)


def _versions_of(minor, previous, chance):
    """The last is on the chain."""
    first, shape = f"1.{minor}.0", chance.random()
    if shape < 0.2:  # withdrawn by its first patch
        return [Bundle(first, replaces=previous), Bundle(f"1.{minor}.1", replaces=previous, skips=[first])]
    if shape < 0.27:  # rebuilt
        return [Bundle(first, replaces=previous), Bundle(f"{first}+2", replaces=previous, skips=[first])]
    if shape < 0.32:
        return [
            Bundle(first, replaces=previous, release="1"),
            Bundle(first, replaces=f"{first}-1", release="2"),
        ]
    return [Bundle(first, replaces=previous)]


def _requiring(package, dependency, chance):
    """Later bundles want later versions."""
    form = chance.choice([">=1.{}.0", ">=1.{}.0", "1.{}.x", "<=1.{}.x"])
    minor, bundles = 0, []
    for bundle in package.bundles:
        is_free = not minor and chance.random() < 0.2
        bundles.append(replace(bundle, requires={} if is_free else {dependency: form.format(minor)}))
        minor = min(minor + (chance.random() < 0.5), 2)
    return replace(package, bundles=bundles)
