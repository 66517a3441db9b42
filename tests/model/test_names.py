"""Real CSV names, which may misstate their versions. Each is reached over a hop, and not passed."""

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import approved_csvs, assert_gave_up, event_reasons
from tests.model.values import CLIMB
from tests.support.odd_names import CHAINS, bundles_of
from tests.support.site import HOPS, deadline, linear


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


def test_version_is_asked_for_when_nothing_gives_it(site, release):
    start, _, pin, _ = bundles = bundles_of("anzo-operator")
    site.add_catalog(Package("anzo", bundles))
    for channel in site.catalog().packages[0]["channels"]:
        del channel["entries"]  # as OLM answers before v0.23
    release.apply(site.operator("anzo", start.name))

    sync = release.apply_and_fail(site.operator("anzo", pin.name, **HOPS))
    assert_gave_up(site, sync.approvers[-1], "anzo", "PinVersionUnknown", "`version`")

    release.apply(site.operator("anzo", pin.name, version="2.0.1", **HOPS))
    site.assert_running(pin.name)


def test_version_that_contradicts_the_catalog_approves_nothing(site, release):
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.0.0"))
    sync = release.apply_and_fail(site.operator("demo", "1.2.0", version="1.3.0", **HOPS))
    assert_gave_up(site, sync.approvers[-1], "demo", "PinVersionConflict", "1.3.0", "1.2.0")
    assert approved_csvs(site) == {"demo.v1.0.0"}


@pytest.mark.parametrize("hold", [False, True], ids=["free", "held"])
def test_bundles_of_one_version_are_climbed_by_release(site, release, hold):
    site.add_catalog(Package("demo", [Bundle("1.0.0", release=str(number)) for number in range(1, 5)]))
    for number in 1, 3:
        release.apply(site.operator("demo", f"demo-v1.0.0-{number}", holdAtPin=hold, **HOPS))
        site.assert_running(f"demo-v1.0.0-{number}")
        assert "demo-v1.0.0-4" not in approved_csvs(site)
