"""Real CSV names, which may misstate their versions. tests/model has all the chains."""

import pytest

from tests.cluster import Package
from tests.support.odd_names import bundles_of
from tests.support.site import HOPS


@pytest.mark.parametrize("package", ["aikit-operator", "ansible-automation-platform-operator"])
def test_odd_name(site, release, package):
    start, hop, pin, *_ = bundles = bundles_of(package)
    site.add_catalog(Package(package, bundles))
    release.apply(site.operator(package, start.name))
    release.apply(site.operator(package, pin.name, **HOPS))
    site.assert_running(pin.name)
    assert site.approved_csvs() == {start.name, hop.name, pin.name}


def test_version_is_asked_for_when_nothing_gives_it(site, release):
    start, _, pin, _ = bundles = bundles_of("anzo-operator")
    site.add_catalog(Package("anzo", bundles), package_manifests="no-entries")
    release.apply(site.operator("anzo", start.name))

    release.apply_and_fail(site.operator("anzo", pin.name, **HOPS))
    site.assert_gave_up("anzo", "PinVersionUnknown", "`version`")

    release.apply(site.operator("anzo", pin.name, version="2.0.1", **HOPS))
    site.assert_running(pin.name)


def test_version_that_contradicts_the_catalog_approves_nothing(site, release):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", "1.2.0", "1.3.0"]))
    release.apply(site.operator("demo", "1.0.0"))
    release.apply_and_fail(site.operator("demo", "1.2.0", version="1.3.0", **HOPS))
    site.assert_gave_up("demo", "PinVersionConflict", "1.3.0", "1.2.0")
    assert site.approved_csvs() == {"demo.v1.0.0"}
