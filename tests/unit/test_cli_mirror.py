"""`mirror`: a catalog that is cut down to its list is valid, and still has the routes."""

import json

import yaml

from tests.cluster import Bundle, Package
from tests.support.mirroring import mirrored
from tests.support.paths import CHART
from tests.unit.repository import HELD, pinned

IMAGE_KEY = "installPlanApproverAndVerifyJobsImage"


def mirror(repository, *arguments):
    """The range of each channel, once the copy has passed opm and `plan`."""
    files = "-f", repository.values, "--from", repository.old
    result = repository.run("mirror", *files, "--catalog-image", "catalog=example.test/index:1", *arguments)
    assert (result.code, result.err) == (0, "")
    (catalog,) = yaml.safe_load(result.out)["mirror"]["operators"]
    assert catalog["catalog"] == "example.test/index:1"

    def routes():
        operators = json.loads(repository.run("plan", *files, "-o", "json").out)["operators"]
        return [(each["action"], each["route"]) for each in operators]

    on_the_whole = routes()
    repository.catalog = mirrored(repository.catalog, catalog["packages"], repository.folder / "mirrored")
    assert routes() == on_the_whole
    return {
        f"{package['name']}/{each['name']}": (each["minVersion"], each["maxVersion"])
        for package in catalog["packages"]
        for each in package["channels"]
    }


def upgrade(repository, old, new, **keys):
    repository.write(pinned("a", old, **HELD), file=repository.old)
    repository.write(pinned("a", new, **HELD, **keys))


def test_it_has_the_route_and_what_it_requires_and_nothing_else(repository):
    repository.offer(
        Package("a", ["0.9.0", "1.0.0", Bundle("1.1.0", requires={"b": "<3.0.0"}), "1.2.0", "1.3.0"]),
        Package("b", ["1.0.0", Bundle("2.0.0", requires={"c": ">0.0.1"}), "3.0.0"]),
        Package("c", ["1.0.0"]),
        Package("d", ["1.0.0"]),
    )
    upgrade(repository, "1.0.0", "1.1.0")
    assert mirror(repository) == {
        "a/stable": ("1.0.0", "1.1.0"),
        "b/stable": ("2.0.0", "2.0.0"),
        "c/stable": ("1.0.0", "1.0.0"),
    }


def test_both_channels_stay_and_one_replaces_the_default(repository):
    later = Bundle("1.1.0", channels=["4.10"], replaces="1.0.0")
    repository.offer(Package("a", [Bundle("1.0.0", channels=["stable"]), later, "2.0.0"], "fast"))
    upgrade(repository, "1.0.0", "1.1.0", channel="4.10")
    assert mirror(repository) == {"a/4.10": ("1.1.0", "1.1.0"), "a/stable": ("1.0.0", "1.0.0")}


def test_a_range_is_widened_until_the_channel_has_one_head(repository):
    last = Bundle("1.3.0", skips=["1.1.0"])
    repository.offer(Package("a", ["1.0.0", "1.1.0", Bundle("1.2.0", replaces="1.0.0"), last, "1.4.0"]))
    upgrade(repository, "1.0.0", "1.2.0")
    assert mirror(repository) == {"a/stable": ("1.0.0", "1.3.0")}


def test_a_hop_with_a_suffix_is_kept(repository):
    repository.offer(Package("a", ["1.0.0", "1.1.0-3", "1.2.0", "1.2.1"]))
    upgrade(repository, "1.0.0", "1.2.0")
    assert mirror(repository) == {"a/stable": ("1.0.0-0", "1.2.1-0")}


def test_without_old_values_it_is_a_first_install_with_the_jobs_image(repository):
    repository.offer(Package("a", ["1.0.0", "1.1.0", "1.2.0"]))
    repository.write(pinned("a", "1.1.0"))
    result = repository.run("mirror", "-f", repository.values)
    channel = {"name": "stable", "minVersion": "1.1.0", "maxVersion": "1.1.0"}
    package = {"name": "a", "defaultChannel": "stable", "channels": [channel]}
    assert yaml.safe_load(result.out) == {
        "apiVersion": "mirror.openshift.io/v2alpha1",
        "kind": "ImageSetConfiguration",
        "mirror": {
            "operators": [{"catalog": "catalog", "packages": [package]}],
            "additionalImages": [{"name": yaml.safe_load((CHART / "values.yaml").read_text())[IMAGE_KEY]}],
        },
    }
    assert "--catalog-image catalog=IMAGE" in result.err
    repository.write(pinned("a", "1.1.0"), **{IMAGE_KEY: "example.test/python:3"})
    assert "- name: example.test/python:3\n" in repository.run("mirror", "-f", repository.values).out


def test_a_pin_that_the_catalog_has_dropped_keeps_its_channel(repository):
    repository.offer(Package("a", ["1.1.0", "1.2.0"]))
    upgrade(repository, "1.0.0", "1.0.0")
    result = repository.run("mirror", "-f", repository.values, "--from", repository.old)
    assert "a.v1.0.0 cannot be mirrored" in result.err
    assert "maxVersion: 1.1.0" in result.out


def test_no_list_is_better_than_one_that_cannot_work(repository):
    repository.offer(Package("a", ["1.0.0"]))
    command = "mirror", "-f", repository.values
    repository.write(pinned("a", "9.0.0"))
    repository.run(*command).assert_error("default/a would be refused", "a.v9.0.0")
    repository.write(pinned("a", "1.0.0", source="other"))
    repository.run(*command).assert_error("--catalog other=SOURCE")
    repository.run(*command, "--catalog-image", "typo=a.test/b").assert_error("one of catalog")
