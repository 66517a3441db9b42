"""What the commands make of `state: absent`."""

import json

import pytest
import yaml

from tests.cluster import Bundle, Package
from tests.support.site import linear
from tests.unit import objects
from tests.unit.synced import find, sync
from tests.unit.test_cli_plan import HOLD, operator
from tests.unit.test_cli_review import between, run, verdicts

ABSENT = {"name": "demo", "state": "absent"}
CRD = "widgets.example.test"
NEEDY = Package("other", [Bundle("1.0.0", requires={"demo": ">=1.0.0"})])


def plan(fake, *operators, flags=()):
    result = run(fake, {"operators": operators}, "-o", "json", *flags)
    assert result.err == ""
    return result.code, {each["name"]: each for each in verdicts(result)}


@pytest.mark.parametrize("tool", ["helm", "flux", "argocd"])
@pytest.mark.parametrize("entry", [ABSENT, operator("1.0.0", **HOLD, **ABSENT)], ids=["bare", "all keys"])
def test_plan_shows_what_goes_and_the_crds_that_stay(fake, tool, entry):
    sync(fake, {"operators": [operator("1.0.0", **HOLD)]}, tool)
    csv = find(fake, "clusterserviceversions", "demo.v1.0.0")
    csv["spec"]["customresourcedefinitions"] = {"owned": [{"name": CRD}]}
    code, found = plan(fake, entry)
    assert (code, found["demo"]["action"], found["demo"]["installed"]) == (2, "remove", "demo.v1.0.0")
    assert found["demo"]["changes"] == [
        "remove the guard",
        "delete Subscription demo",
        "delete demo.v1.0.0, which stops the operator",
    ]
    assert found["demo"]["warnings"] == [f"These CRDs stay, with their custom resources: {CRD}."]


def test_once_it_is_gone_no_command_misses_it(fake):
    values = {"operators": [{**ABSENT, "createSubscription": False, "csv": "demo.v1.0.0"}]}
    sync(fake, values)
    assert (run(fake, values).code, between(fake, values, values).code) == (0, 0)
    assert fake.run("status", "--check").code == 0
    assert yaml.safe_load(fake.run("export").out)["operators"] == []


def test_plan_warns_of_an_entry_that_has_outlived_its_namespace(fake):
    assert "does not exist" in plan(fake, {**ABSENT, "namespace": "gone"})[1]["demo"]["warnings"][0]


def test_export_of_an_operator_that_is_back_does_not_remove_it(fake):
    sync(fake, {"operators": [operator("1.0.0")], "operatorDefaults": {"state": "absent"}})
    fake.install("demo", "1.0.0")
    exported = fake.run("export").out
    assert ("demo.v1.0.0" in exported, "absent" in exported) == (True, False)


def test_plan_refuses_while_a_neighbour_needs_it_and_not_once_that_goes_too(fake):
    fake.add_package("other")
    sync(fake, {"operators": [operator("1.0.0"), operator("1.0.0", "other")]})
    needy = objects.csv("other", "1.0.0", requires={"demo": ">=1.0.0"})["metadata"]["annotations"]
    find(fake, "clusterserviceversions", "other.v1.0.0")["metadata"]["annotations"] = needy
    code, found = plan(fake, ABSENT, operator("1.0.0", "other"))
    assert (code, found["demo"]["reason"]) == (1, "RemovalBlocked")
    assert "other.v1.0.0 requires" in found["demo"]["message"]
    assert plan(fake, ABSENT, {**ABSENT, "name": "other"})[0] == 2


def test_plan_leaves_anothers_operator_and_removes_one_with_no_subscription(fake):
    subscription = fake.install("demo", "1.0.0")
    code, found = plan(fake, ABSENT)
    assert (code, found["demo"]["warnings"][0][:16]) == (0, "UninstallSkipped")
    fake.items.remove(("subscriptions", subscription))
    assert plan(fake, ABSENT)[1]["demo"]["changes"] == ["delete demo.v1.0.0, which stops the operator"]


@pytest.mark.parametrize("has_catalog", [True, False])
def test_with_old_values_only_a_catalog_tells_the_crds(offline, has_catalog):
    if has_catalog:
        offline.add_catalog(linear("demo", owned_crd="Widget.example.test"))
    offline.install("1.0.0")
    (verdict,) = offline.verdicts(ABSENT)
    assert (verdict["action"], verdict["installed"]) == ("remove", "demo.v1.0.0")
    assert (CRD in str(verdict["warnings"]), "CRDs" in str(verdict["unknown"])) == (
        has_catalog,
        not has_catalog,
    )


@pytest.mark.parametrize("is_listed", [True, False])
def test_with_old_values_a_catalog_tells_who_needs_it(offline, is_listed):
    offline.add_catalog(linear("demo", 1), NEEDY)
    offline.install("1.0.0", "other")
    if is_listed:
        offline.install("1.0.0")
    assert offline.verdicts(operator("1.0.0", "other"), ABSENT)[1]["reason"] == "RemovalBlocked"
    both = offline.verdicts({**ABSENT, "name": "other"}, {**ABSENT, "createSubscription": is_listed})
    assert [each["action"] for each in both] == ["remove", "remove"]


def test_another_package_can_take_its_place_in_the_same_sync(offline):
    offline.add_catalog(*(linear(each, 1, owned_crd="Widget.example.test") for each in ("demo", "other")))
    offline.install("1.0.0")
    found = offline.verdicts(operator("1.0.0", "other"), ABSENT)
    assert [each["action"] for each in found] == ["install", "remove"]


def test_plan_warns_where_a_new_operator_brings_it_back(offline):
    offline.add_catalog(linear("demo", 1), NEEDY)
    offline.install("1.0.0")
    assert "OLM installs that again" in offline.verdicts(operator("1.0.0", "other"), ABSENT)[1]["warnings"][0]


def test_update_and_mirror_pass_it_over(repository):
    repository.offer(linear("demo"), Package("other", ["1.0.0", "1.0.1"]))
    repository.write(operator("1.0.0"), operator("1.0.0", "other"), file=repository.old)
    repository.write(operator("1.0.0", **ABSENT), operator("1.0.0", "other"))
    result = repository.run("update", "-f", repository.values)
    assert (result.code, result.err) == (0, "")
    csvs = [each["csv"] for each in json.loads(repository.values.read_text())["operators"]]
    assert csvs == ["demo.v1.0.0", "other.v1.0.1"]
    assert "demo is absent" in repository.run("update", "-f", repository.values, "demo").err
    listed = repository.run("mirror", "-f", repository.values, "--from", repository.old).out
    assert ("name: other" in listed, "demo" in listed) == (True, False)
