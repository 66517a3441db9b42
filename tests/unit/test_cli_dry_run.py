"""Changes whose harm only a whole dry run shows, and what keeps a dry run short."""

import json
from unittest.mock import Mock

import pytest

from operators_installer.cli.dry_run import loop
from tests.cluster import Bundle, Package
from tests.support.site import HELD, HOPS, linear
from tests.unit import objects, synced
from tests.unit.repository import pinned
from tests.unit.test_catalog_reading import WIDGET, as_json, blobs
from tests.unit.test_cli_plan import HOLD, operator

GROUP = {"name": "ops", "targetOwnNamespace": True}
MIRROR = {"name": "catalog", "namespace": "olm", "image": "registry.test/index:1"}
KEPT = {"annotations": {"helm.sh/resource-policy": "keep"}}


def plan_after(fake, old, new, *flags):
    synced.sync(fake, old)
    return json.loads(fake.run("plan", "-f", fake.write("new.yaml", new), "-o", "json", *flags).out)


@pytest.fixture
def empty(online):
    online.fake.items.clear()
    online.fake.add_package("demo")
    return online.fake


@pytest.mark.parametrize("has_cluster", [True, False])
@pytest.mark.parametrize(
    ("key", "entry", "reason"),
    [
        ("operatorGroups", GROUP, "NoOperatorGroup"),
        ("catalogSources", MIRROR, "CatalogUnavailable"),
        ("operatorGroups", GROUP | KEPT, None),
        ("catalogSources", MIRROR | KEPT, None),
    ],
)
def test_dropping_what_an_operator_uses_is_refused_unless_it_is_kept(empty, has_cluster, key, entry, reason):
    old = {"operators": [operator("1.3.0")], "operatorGroups": [GROUP], key: [entry]}
    flags = [] if has_cluster else ["--from", empty.write("old.yaml", old), "-n", "ops"]
    (verdict,) = plan_after(empty, old, {**old, key: []}, *flags)["operators"]
    assert (verdict["action"], verdict["reason"]) == ("refused" if reason else "update", reason)
    assert any(each.startswith("let go of") for each in verdict["changes"]) == (not reason)


@pytest.mark.parametrize("key", ["operatorGroups", "catalogSources"])
def test_so_is_dropping_what_another_releases_operator_uses(empty, key):
    empty.install("demo", "1.3.0", namespace="theirs")
    old = {"operatorGroups": [GROUP, {"name": "theirs"}], "catalogSources": [MIRROR]}
    new = {**old, key: old[key][:-1]}
    (verdict,) = [each for each in plan_after(empty, old, new)["others"] if each["reason"]]
    assert "theirs/demo still needs" in verdict["message"]


@pytest.mark.parametrize(
    ("names", "priorities", "chosen"),
    [
        (("community-operators", "redhat-operators"), {}, "two"),
        (("community-operators", "redhat-operators"), {"community-operators": 5}, "one"),
        (("first", "second"), {"first": -1, "second": 0}, "two"),
        (("first", "second"), {}, None),
    ],
)
def test_a_dependency_comes_from_the_catalog_of_the_highest_priority(offline, names, priorities, chosen):
    contents = {
        "catalog": blobs("demo", ("olm.gvk.required", WIDGET)),
        names[0]: blobs("one", ("olm.gvk", WIDGET)),
        names[1]: blobs("two", ("olm.gvk", WIDGET)),
    }
    for name, items in contents.items():
        (offline.folder / name).write_text(as_json(items))
        offline.options.append(f"--catalog={name}={offline.folder / name}")
    sources = [{**MIRROR, "name": name, "priority": each} for name, each in priorities.items()]
    verdict = offline.plan(operator("1.1.0"), catalogSources=sources)
    assert any("`priority`" in each for each in verdict["unknown"]) == (chosen is None)
    assert chosen in (None, verdict["dependencies"][0]["package"])


def test_a_mistyped_channel_alone_is_refused(either):
    either.add_catalog(linear("demo"))
    either.install("1.0.0")
    assert either.plan(operator("1.0.0", channel="stabel"))["reason"] == "ChannelNotFound"


def test_a_target_that_the_running_csv_does_not_support_is_refused_without_a_catalog(empty):
    old = {"operators": [operator("1.3.0")], "operatorGroups": [GROUP]}
    synced.sync(empty, old)
    csv = synced.find(empty, "clusterserviceversions", "demo.v1.3.0")
    csv["spec"]["installModes"] = [{"type": "OwnNamespace", "supported": True}, {"type": "MultiNamespace"}]
    new = {**old, "operatorGroups": [{**GROUP, "otherTargetNamespaces": ["apps"]}]}
    result = empty.run("plan", "-f", empty.write("new.yaml", new))
    assert (result.code, "does not support the install mode MultiNamespace" in result.out) == (1, True)


@pytest.mark.parametrize("has_catalog", [True, False])
def test_the_vendors_package_cannot_join_the_csv_that_the_communitys_leaves(offline, has_catalog):
    if has_catalog:
        offline.add_catalog(Package("vendor", [Bundle("1.1.0", name="demo.v1.1.0")]))
    offline.install("1.0.0", source="community")
    verdict = offline.plan({**operator("1.1.0"), "name": "vendor"})
    assert verdict["reason"] == "ResolutionFailed"
    assert verdict["message"].endswith("kubectl delete csv demo.v1.0.0 -n ops")


def test_nor_one_with_another_name_and_the_same_api(online):
    (online.folder / "apis.json").write_text(as_json(blobs("demo", ("olm.gvk", WIDGET))))
    online.options.append(f"--catalog=catalog={online.folder / 'apis.json'}")
    leftover = online.fake.add("clusterserviceversions", objects.csv("community", "0.1.0"))
    properties = json.loads(objects.properties("community", "0.1.0"))
    properties["properties"].append({"type": "olm.gvk", "value": WIDGET})
    leftover["metadata"]["annotations"]["operatorframework.io/properties"] = json.dumps(properties)
    assert "kubectl delete csv community.v0.1.0" in online.plan(operator("1.1.0"))["message"]


def test_a_pin_whose_name_a_copy_from_another_namespace_has_is_refused(online):
    online.fake.add_package("demo")
    online.install("1.0.0", **HOLD)
    copy = objects.csv("demo", "1.1.0", metadata={"labels": {"olm.copiedFrom": "everywhere"}})
    online.fake.add("clusterserviceversions", copy)
    verdict = online.plan(operator("1.1.0", **HOLD))
    assert (verdict["reason"], "namespace everywhere" in verdict["message"]) == ("CSVNameTaken", True)


@pytest.mark.parametrize(("targets", "reason"), [({}, "CSVNameTaken"), ({"targetOwnNamespace": True}, None)])
def test_the_old_values_show_such_a_copy_too(offline, targets, reason):
    offline.add_catalog(linear("demo"))
    groups = offline.old["operatorGroups"] = [GROUP, {"name": "everywhere", **targets}]
    offline.install("1.0.0", **HOLD)
    offline.install("1.1.0", namespace="everywhere", **HOLD)
    verdict = offline.plan(operator("1.1.0", **HOLD), offline.old["operators"][1], operatorGroups=groups)
    assert verdict["reason"] == reason


def test_with_no_channel_a_pin_outside_the_default_one_is_told_which_to_set(offline):
    bundles = ["1.0.0", Bundle("1.0.1", channels=["5.0"]), Bundle("1.1.0", replaces="1.0.0")]
    offline.add_catalog(Package("demo", bundles, default_channel="stable"))
    offline.install("1.0.0", channel=None)
    message = offline.plan(operator("1.0.1", channel=None))["message"]
    assert 'prefers the upgrades of the default channel, stable. Set `channel` to "5.0".' in message


def test_a_long_route_is_warned_of(repository):
    repository.offer(Package("a", [f"1.0.{patch}" for patch in range(21)]))
    repository.write(pinned("a", "1.0.0", **HOPS), file=repository.old)
    repository.write(pinned("a", "1.0.0", **HOPS))
    for command in ("update",), ("plan", "--from", repository.old):
        output = repository.run(*command, "-f", repository.values).out
        assert ("20 restarts" in output, "--timeout" in output) == (True, True)


@pytest.fixture
def assessments(monkeypatch):
    counted = Mock(wraps=loop.assess_in)
    monkeypatch.setattr(loop, "assess_in", counted)
    return counted


@pytest.mark.parametrize("rules", [HOLD, HELD], ids=["hops off", "hops on"])
def test_update_asks_the_decision_in_proportion_to_the_operators(repository, assessments, rules):
    def count(operators):
        names = [f"p{each}" for each in range(operators)]
        repository.offer(*(linear(each, 6) for each in names))
        repository.write(*(pinned(each, "1.0.0", **rules) for each in names))
        assessments.reset_mock()
        assert f"{operators} raised" in repository.run("update", "-f", repository.values, "--level=major").out
        return assessments.call_count

    assert count(6) == 3 * count(2)


def test_versions_plays_a_chain_once(repository, assessments):
    repository.offer(linear("a", 50))
    assert "49 hops" in repository.run("versions", "a", "--installed", "a.v1.0.0").out
    assert assessments.call_count < 4 * 50


@pytest.mark.parametrize("key", ["source", "sourceNamespace"])
@pytest.mark.parametrize("keys", [{}, {"installPlanApproval": "Automatic"}])
def test_values_without_a_source_are_refused_by_its_key(either, key, keys):
    verdict = either.plan(operator("1.0.0", **{key: None}, **keys))
    assert (verdict["action"], verdict["reason"]) == ("refused", "SourceMissing")
    assert f"no `{key}`." in verdict["message"]


def test_failure_that_is_over_refuses_nothing(online):
    online.add_catalog(linear("demo"), linear("child"))
    over = "clusterserviceversion child.v1.3.0 exists and is not referenced by a subscription"
    condition = {
        "type": "ResolutionFailed",
        "status": "True",
        "message": f"constraints not satisfiable: {over}",
    }
    online.install("1.0.0")
    online.install("1.3.0", "child")
    for plural, item in online.fake.items:
        if plural == "subscriptions":
            item["status"]["conditions"].append(condition)
    assert online.plan(operator("1.1.0"))["action"] == "upgrade"
