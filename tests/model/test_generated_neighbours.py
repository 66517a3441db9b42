"""Generated lives of a namespace with a pinned operator, a child and an Automatic operator."""

import os

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.model.histories import histories, version
from tests.model.kube.store import SUBSCRIPTIONS
from tests.model.release import Release
from tests.model.test_generated import EXAMPLES, KILLS, RULES
from tests.model.world import Site, World

MINORS = st.integers(0, 3)
SYNCS = st.lists(st.tuples(MINORS, MINORS, st.booleans(), KILLS), min_size=1, max_size=3)


def valid(rules):
    return rules | {"allowReinstall": rules.get("allowReinstall") and rules.get("holdAtPin")}


@seed(int(os.environ.get("MODEL_SEED", 0)))
@settings(
    max_examples=EXAMPLES // 2,
    phases=[Phase.generate],
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
@given(
    world_seed=st.integers(0, 999),
    packages=st.tuples(histories("a"), histories("child"), histories("free", may_require=[("a", 0)])),
    rules=st.tuples(RULES, RULES),
    approval=st.sampled_from(["Manual", "Automatic"]),
    first=st.sampled_from(["child.v1.0.0", "child.v1.1.0", ""]),
    appears_after=st.sampled_from([1, 6, 60]),
    syncs=SYNCS,
)
def test_promises_hold_and_a_sync_that_passes_leaves_no_drift(
    world_seed, packages, rules, approval, first, appears_after, syncs
):
    world = World(world_seed)
    site, release = Site(world), Release(world)
    site.add_catalog(*(each.package() for each in packages))
    spec = {"name": "child", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    owned = {
        "metadata": {"namespace": site.namespace, "name": "any-name"},
        "spec": spec | {"installPlanApproval": approval, "startingCSV": first},
    }
    world.timeline.after(appears_after, lambda: site.store.create(SUBSCRIPTIONS, owned, manager="owner"))

    with world.journal_on_failure():
        for own_minor, child_minor, catches_up, kill in syncs:
            sync = release.sync(
                site.operator("a", version(own_minor), **valid(rules[0])),
                site.operator("child", version(child_minor), createSubscription=False, **valid(rules[1])),
                site.operator(
                    "free", "", installPlanApproval="Automatic", approveAutomaticUpgrades=catches_up
                ),
                kill=kill,
                checked=True,
            )
            world.wait(60)
            if sync.succeeded:
                check = release.check()
                assert check.succeeded, check.log
