"""Real CSV names, which may misstate their versions. Each is reached over a hop, and not passed."""

import pytest

from tests.cluster import Package
from tests.model.checks import approved_csvs, assert_gave_up, event_reasons
from tests.model.values import CLIMB
from tests.support.odd_names import CHAINS, bundles_of
from tests.support.site import HOPS, deadline


@pytest.mark.parametrize("package", CHAINS)
def test_odd_name(site, release, package):
    start, hop, pin, *_ = bundles = bundles_of(package)
    site.add_catalog(Package(package, bundles))
    release.apply(site.operator(package, start.name))
    release.apply(site.operator(package, pin.name, **HOPS))
    site.assert_running(pin.name)
    assert approved_csvs(site) == {start.name, hop.name, pin.name}


def test_builds_of_one_version_are_not_put_in_a_guessed_order(site, release):
    site.add_catalog(Package("demo", ["2.4.0+1", "2.4.0+2", "2.4.0+3", "2.4.0+4"]))
    release.apply(site.operator("demo", "2.4.0-1"))
    sync = release.apply_and_fail(site.operator("demo", "2.4.0-3", **HOPS, **deadline(60)))
    assert_gave_up(site, sync.approvers[-1], "demo", "VersionOrderUnknown", "pin demo.v2.4.0-2 first")

    release.apply(site.operator("demo", "2.4.0-2"))
    site.assert_running("demo.v2.4.0-2")


def test_later_build_of_the_same_version_cannot_be_held_and_is_not_approved(site, release):
    site.add_catalog(Package("demo", ["2.4.0+1", "2.4.0+2", "2.4.0+3"]))
    for pin in "2.4.0-1", "2.4.0-2":
        sync = release.apply(site.operator("demo", pin, **CLIMB))
        assert "GuardCannotHold: The guard cannot hold back" in "".join(sync.approvers[-1].log)
    assert "GuardCannotHold" in event_reasons(site, "demo")
    site.assert_running("demo.v2.4.0-2")
    assert "demo.v2.4.0-3" not in approved_csvs(site)
