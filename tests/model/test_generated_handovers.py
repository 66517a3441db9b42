"""Generated histories of handovers, with dependencies, failing bundles and kills. No operator is ever lost.

Each history follows from its number. MODEL_HISTORIES says how many are run, and MODEL_FIRST where to start.
"""

import os
from collections import Counter
from random import Random

import pytest

from operators_installer.job.signals import Terminated
from tests.model import forecast
from tests.model.checks import handovers
from tests.model.histories import History, version
from tests.model.kube.pod import Killed
from tests.model.kube.store import CSVS, DEPLOYMENTS, SUBSCRIPTIONS, name_of
from tests.model.olm.rate_limit import BUSY
from tests.model.release import Release, at_write
from tests.model.routes import csvs_of
from tests.model.values import DOWNGRADE, REINSTALL
from tests.model.world import Site, World
from tests.support.site import HOPS, deadline

FIRST, COUNT = int(os.environ.get("MODEL_FIRST", 0)), int(os.environ.get("MODEL_HISTORIES", 200))
BATCH = 100
AT_LEAST = {"handovers": 50, "undone": 5, "kills": 15, "good values": 20}  # in a batch


def made_up_package(random, name, may_require):
    history = History(name, released=4, delivery=random.choice(["inline", "inline", "image"]))
    if random.random() < 0.3:
        history.withdraw(random.choice([1, 2]), drop=False)
    if may_require and random.random() < 0.7:
        history.requires = {may_require: f">={version(random.randint(0, 2))}"}
        history.requires_since = random.randint(0, 3)
    fault = random.random()
    if fault < 0.25:
        history.images = {random.randint(0, 2): "never-ready"}
    elif fault < 0.4:
        history.unusable = {random.randint(0, 2): random.choice(["broken-image", "missing-image"])}
    return history.package()


def live_through(number, seen):
    random, site = Random(number), Site(World(number))
    world, release = site.world, Release(site.world, random.choice(["helm3", "helm4", "argocd"]))
    names = random.choice(["a", "a", "ab"])
    site.add_catalog(*(made_up_package(random, name, names[1:] if name == "a" else "") for name in names))
    if random.random() < 0.2:
        world.rate_limit.jitter = BUSY
    rules = random.choice([REINSTALL, REINSTALL, HOPS]) | DOWNGRADE | deadline(100)
    with world.journal_on_failure():
        release.apply(*(site.operator(name, version(3), **rules) for name in names))
        deployments = [each["metadata"]["uid"] for each in site.list(DEPLOYMENTS)]
        for _ in range(3):
            values = [site.operator(name, version(random.randint(0, 3)), **rules) for name in names]
            kill = random.choice([None, at_write(random.randint(1, 16), random.choice([Killed, Terminated]))])
            are_good = forecast.are_good(site, values)
            sync = release.sync(*values, force=True, kill=kill)
            assert sync.succeeded or not are_good, f"history {number}: {sync.pods[-1].termination_message}"
            world.wait(random.choice([1, 20]))

            assert [each["metadata"]["uid"] for each in site.list(DEPLOYMENTS)] == deployments, number
            assert all(csvs_of(world, site.namespace, name) for name in names), number
            if sync.succeeded:
                assert [*map(name_of, site.list(SUBSCRIPTIONS))] == list(names), number
            seen.update(
                {"handovers": len(handovers(sync)), "kills": sync.kills, "good values": bool(are_good)}
            )
            seen["undone"] += sync.log.count("HandoverUndone: Deleted Subscription")
            seen["CSVs given up"] += sum("guard" not in name for name in sync.deleted(CSVS))
            if random.random() < (0.85 if sync.succeeded else 0.3):  # most is to be learnt after a failure
                break


@pytest.mark.parametrize("first", range(FIRST, FIRST + COUNT, BATCH))
def test_no_operator_is_lost_and_good_values_are_reached(first):
    seen = Counter()
    for number in range(first, first + BATCH):
        live_through(number, seen)
    print(dict(seen))
    assert all(seen[what] >= least for what, least in AT_LEAST.items()), "these histories prove too little"
