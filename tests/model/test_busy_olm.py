"""A busy OLM can report a failure that a resolution begun earlier found, and take long over the next."""

import pytest

from tests.cluster import Package
from tests.model.kube.pod import Killed
from tests.model.kube.store import CSVS, SUBSCRIPTIONS
from tests.model.olm.conditions import with_condition
from tests.model.values import CLIMB, REINSTALL, skipping
from tests.support.site import LOOP_OFF, deadline, linear

NO_PATH = (
    "constraints not satisfiable: bundle a-pin-guard requires an operator with package: a and with version "
    "in range: >1.0.0 <=1.1.0, clusterserviceversion a-pin-guard exists and is not referenced "
    "by a subscription"
)
UNRECORDED = f"{NO_PATH}, clusterserviceversion a.v1.0.0 exists and is not referenced by a subscription"


@pytest.mark.parametrize("keys", [CLIMB, REINSTALL], ids=["held", "may reinstall"])
@pytest.mark.parametrize(
    ("words", "is_unpacking"),
    [(NO_PATH, False), (UNRECORDED, False), (NO_PATH, True)],
    ids=["old channel", "unrecorded hop", "written back while unpacking"],
)
def test_outdated_failure_is_no_verdict(site, release, keys, words, is_unpacking):
    world = site.world
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0", **keys))
    world.wait()
    usual_request, reported = world.rate_limit.request, []

    def report():
        status = with_condition(site.status("a"), "ResolutionFailed", "ConstraintsNotSatisfiable", words)
        status = with_condition(status, "BundleUnpacking", "UnpackingInProgress") if is_unpacking else status
        subscription = site.store.get(SUBSCRIPTIONS, site.namespace, "a")
        site.store.set_status(SUBSCRIPTIONS, subscription, status | {"lastUpdated": world.timeline.stamp()})

    def once_lifted(_):
        if ">" in (site.guard_range("a") or "") and not reported:
            reported.append(True)
            world.rate_limit.request = lambda: 20
            world.timeline.after(15, lambda: setattr(world.rate_limit, "request", usual_request))
            for seconds in (1.5, 6) if is_unpacking else (1.5,):
                world.timeline.after(seconds, report)

    site.store.watch(CSVS, once_lifted)
    sync = release.apply(site.operator("a", "1.1.0", **keys))
    assert reported
    assert not sync.deleted(CSVS)
    site.assert_running("a.v1.1.0")


def test_second_check_is_not_repeated_by_every_new_pod(site, release):
    site.add_catalog(Package("a", skipping()))
    keys = REINSTALL | LOOP_OFF | deadline(0)
    release.apply(site.operator("a", "1.0.0", **keys))

    def at_the_check(sync):
        return "RouteRechecked" in str(sync.writes[-1].body) and not sync.kills and Killed

    sync = release.apply(site.operator("a", "1.1.0", **keys), kill=at_the_check)
    assert (sync.kills, sync.log.count("to be sure of its failure")) == (1, 0)
    site.assert_running("a.v1.1.0")
    assert not site.condition("a", "RouteRechecked")
