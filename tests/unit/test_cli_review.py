"""`plan` as a pull request's check: it passes no change that it did not look at, and leaves none untold."""

import json
import os
import re

import pytest

from operators_installer.cli.values.schema import SCHEMA
from tests.cluster import write_catalog
from tests.support.paths import ROOT
from tests.support.shell import Shell
from tests.support.site import linear
from tests.unit.synced import CHART_DEFAULTS, find, render, sync
from tests.unit.test_cli_plan import AUTOMATIC, HOLD, operator
from tests.unit.test_cli_routes import child

IMAGE = "installPlanApproverAndVerifyJobsImage"
CATALOG = {"name": "catalog", "namespace": "olm", "image": "registry.test/index:1"}
DEMO = operator("1.0.0")


def run(fake, values, *flags):
    return fake.run("plan", "-f", fake.write("new.yaml", values), "-n", "ops", *flags)


def between(fake, old, new, *flags):
    return run(fake, new, "--from", fake.write("old.yaml", old), *flags)


def verdicts(result):
    found = json.loads(result.out)
    return [*found["operators"], *found.get("others", ())]


@pytest.fixture
def bare(fake):
    fake.items.clear()
    return fake


@pytest.fixture(params=["from", "helm", "flux"])
def compare(request, bare):
    """Plans new values against old ones that are known."""

    def compare(old, new, *flags):
        if request.param == "from":
            return between(bare, old, new, *flags)
        bare.items.clear()
        sync(bare, old, request.param)
        return run(bare, new, *flags)

    return compare


# Every key of the schema

WITHOUT_EFFECT = {"enabled", "installRequiredPythonLibraries", "pythonIndexURL", "pythonExtraIndexURL"}
LISTS = {"operator": "operators", "operatorGroup": "operatorGroups", "catalogSource": "catalogSources"}
BASE = {
    "operators": [operator("1.0.0", **HOLD)],
    "operatorGroups": [{"name": "ops", "createNamespace": True}],
    "catalogSources": [CATALOG],
}
# For the keys whose type alone gives no valid value that differs.
SAMPLES = {
    "preset": "recommended",
    "operatorDefaults": {"rerunToken": "x"},
    "global": {"commonLabels": {"a": "b"}},
    "checkSchedule": "@daily",
    "approveManualInstallPlanViaHook": False,
    "installPlanApproverAndVerifyJobsTolerations": [{"operator": "Exists"}],
    "installPlanApproverAndVerifyJobsExtraEnv": [{"name": "A"}],
    "imagePullPolicy": "Always",
    "installPlanApproval": "Automatic",
    "state": "absent",
    "csv": "demo.v1.1.0",
    "version": "1.0.0",
    "config": {"env": [{"name": "A"}]},
    "holdAtPin": False,
    "createNamespace": False,
    "upgradeStrategy": "TechPreviewUnsafeFailForward",
    "sourceType": "internal",
    **{key: [] for key in LISTS.values()},
}
KEYS = [
    *(("", key) for key in SCHEMA["properties"]),
    *((kind, key) for kind in LISTS for key in SCHEMA["definitions"][kind]["properties"]),
]


def changed(kind, key):
    rule = (SCHEMA["definitions"][kind] if kind else SCHEMA)["properties"][key]
    rule = {**SCHEMA["definitions"].get(rule.get("$ref", "").rpartition("/")[2], {}), **rule}
    by_type = {
        "boolean": not rule.get("default"),
        "integer": 7,
        "string": "x",
        "array": ["x"],
        "object": {"x": ""},
    }
    value = SAMPLES[key] if key in SAMPLES else by_type[rule["type"][0]]
    if not kind:
        return {**BASE, key: value}
    entry = {**BASE[LISTS[kind]][0], key: value}
    if key in ("installPlanApproval", "approveAutomaticUpgrades"):
        entry.update(AUTOMATIC, holdAtPin=False)
    return {**BASE, LISTS[kind]: [entry]}


@pytest.mark.parametrize(("kind", "key"), KEYS)
def test_a_change_of_any_key_that_has_an_effect_is_told(bare, kind, key):
    result = between(bare, BASE, changed(kind, key), "-o", "json")
    assert result.err == ""
    is_told = any(each["changes"] for each in verdicts(result))
    assert (is_told, result.code != 0) == (key not in WITHOUT_EFFECT,) * 2


def test_with_helms_record_the_same_changes_are_told(bare):
    sync(bare, BASE)
    assert run(bare, BASE).code == 0
    assert {key for kind, key in KEYS if run(bare, changed(kind, key)).code == 0} == WITHOUT_EFFECT


def test_a_default_that_is_spelled_out_is_no_change(bare):
    defaults = {
        key: rule["default"]
        for key, rule in SCHEMA["definitions"]["operator"]["properties"].items()
        if "default" in rule
    }
    spelled_out = {**CHART_DEFAULTS, "operators": {"any": DEMO}, "operatorDefaults": defaults}
    assert between(bare, {"operators": [DEMO]}, spelled_out).code == 0


def test_the_jobs_image_is_a_change_with_a_warning(compare):
    old = {"operators": [DEMO], "operatorGroups": [{}]}
    result = compare(old, {**old, IMAGE: "registry.test/other:1"}, "-o", "json")
    (verdict,) = verdicts(result)
    assert (result.code, verdict["action"]) == (2, "update")
    assert verdict["changes"] == [f"{IMAGE}: {CHART_DEFAULTS[IMAGE]} -> registry.test/other:1"]
    assert "the Jobs' rights" in verdict["warnings"][0]


def test_going_automatic_has_a_warning(compare):
    old = {"operators": [operator("1.3.0")], "operatorGroups": [{}]}
    result = compare(old, {**old, "operators": [operator("1.3.0", **AUTOMATIC)]})
    assert (result.code, "warning: NotPinned: As Automatic it follows" in result.out) == (2, True)


def test_what_concerns_no_operator_has_a_row_of_its_own(compare):
    old = {"operatorGroups": [{"name": "far"}], "catalogSources": [CATALOG]}
    result = compare(old, {"operatorGroups": [{"name": "far", "targetOwnNamespace": True}]})
    assert result.code == 2
    assert [line.split()[:4] for line in result.out.splitlines()[1:3]] == [
        ["far", "OperatorGroup", "far", "update"],
        ["olm", "CatalogSource", "catalog", "update"],
    ]


def test_a_dropped_subscription_that_is_marked_as_kept_stays(bare):
    sync(bare, {"operators": [{**DEMO, "annotations": {"helm.sh/resource-policy": "keep"}}]})
    (verdict,) = verdicts(run(bare, {}, "-o", "json"))
    assert (verdict["action"], verdict["changes"]) == ("remove", ["let go of the Subscription, which stays"])


def test_a_dropped_child_is_told(compare):
    result = compare({"operators": [child("1.0.0")], "operatorGroups": [{}]}, {"operatorGroups": [{}]})
    assert (result.code, "stop verifying the pin" in result.out) == (2, True)


@pytest.mark.parametrize(
    ("new", "change"),
    [
        ({"operatorGroups": []}, "delete OperatorGroup ops"),
        ({"catalogSources": []}, "delete CatalogSource catalog"),
        ({"catalogSources": [{**CATALOG, "priority": 5}]}, "CatalogSource catalog: priority: (unset) -> 5"),
        ({"operators": [{**DEMO, "labels": {"a": "b"}}]}, "change labels"),
    ],
)
def test_without_a_record_the_live_objects_tell_and_the_rest_is_unknown(bare, new, change):
    old = {"operators": [DEMO], "operatorGroups": [{}], "catalogSources": [CATALOG]}
    sync(bare, old, "argocd")
    same = run(bare, old)
    assert (same.code, "unknown: Whether the Jobs' settings change" in same.out) == (0, True)
    assert verdicts(run(bare, {**old, **new}, "-o", "json"))[0]["changes"] == [change]


# Catalogs that cover nothing


@pytest.mark.parametrize(
    "new",
    [
        operator("9.0.0", source="catalgo"),
        operator("1.0.0", source="catalgo"),
        operator("1.0.0", "other", source="catalgo"),
        {**child("1.0.0"), "name": "unheard-of"},
    ],
)
def test_a_changed_pin_that_no_given_catalog_covers_is_refused(offline, new):
    offline.add_catalog(linear("demo"))
    offline.install("1.0.0")
    result = offline.run(new, flags=("-o", "json"))
    assert (result.code, verdicts(result)[0]["reason"]) == (1, "CatalogNotGiven")


def test_only_the_changed_pins_need_their_catalog(offline):
    offline.add_catalog(linear("demo"))
    offline.install("1.0.0")
    offline.install("1.0.0", "other", source="elsewhere")
    assert offline.run(operator("1.1.0"), operator("1.0.0", "other", source="elsewhere", **HOLD)).code == 2


def test_the_first_pin_of_an_automatic_operator_must_exist(offline):
    offline.add_catalog(linear("demo"))
    offline.install("1.0.0", **AUTOMATIC)
    assert offline.plan(operator("9.0.0"))["reason"] == "CSVNotFound"


def test_with_a_cluster_its_catalogs_cover_a_pin_too(fake, repository):
    repository.offer(linear("other"))
    flags = "--catalog", f"catalgo={repository.catalog}", "-o", "json"
    assert verdicts(run(fake, {"operators": [DEMO]}, *flags))[0]["action"] == "install"
    fake.packages.clear()
    assert verdicts(run(fake, {"operators": [DEMO]}, *flags))[0]["reason"] == "CatalogNotGiven"


@pytest.mark.parametrize(
    ("keys", "passes"),
    [({}, True), ({"csv": "demo.v9.0.0"}, False), ({"csv": "demo.v9.0.0", "source": "comunity"}, False)],
)
def test_the_documented_check(tmp_path, keys, passes):
    (script,) = re.findall(r"```sh\n([^`]*-eq 2[^`]*)```", (ROOT / "docs/guides/repository.md").read_text())
    shell, old = Shell(tmp_path, os.environ), operator("1.0.0", source="community")
    write_catalog(tmp_path / "catalog", [linear("demo")])
    (shell.folder / "operators-installer.yaml").write_text("catalogs: {community: ../catalog}")
    (shell.folder / "values.json").write_text(json.dumps({"operators": [old]}))
    shell.run("git init; git add .; git commit -m first; git branch origin/main")
    (shell.folder / "values.json").write_text(
        json.dumps({"operators": [{**old, "csv": "demo.v1.1.0", **keys}]})
    )
    assert shell.run(f"{script.strip()} || echo refused") == ("" if passes else "refused\n")
    assert ("1 refused" in (shell.folder / "comment.md").read_text()) is not passes


# Namespaces


def with_namespace(**group):
    return {
        "operators": [operator("1.0.0", namespace="data")],
        "operatorGroups": [{"name": "data", "createNamespace": True, **group}],
    }


LOSSES = {
    "createNamespace goes": with_namespace(createNamespace=False),
    "the operator goes with its group": {},
}


@pytest.mark.parametrize("case", LOSSES)
def test_losing_a_namespace_is_refused_unless_it_is_allowed(compare, case):
    old = with_namespace(keepNamespace=False)
    result = compare(old, LOSSES[case], "-o", "json")
    assert (result.code, verdicts(result)[0]["reason"]) == (1, "NamespaceDeletion")
    assert "--allow-namespace-deletion" in verdicts(result)[0]["message"]
    allowed = compare(old, LOSSES[case], "--allow-namespace-deletion")
    assert (allowed.code, "warning: The sync deletes Namespace data" in allowed.out) == (2, True)
    assert "keeps running" not in allowed.out


@pytest.mark.parametrize("case", LOSSES)
def test_letting_go_of_a_kept_namespace_is_a_change(compare, case):
    result = compare(with_namespace(), LOSSES[case])
    assert (result.code, "let go of Namespace data, which stays" in result.out) == (2, True)


def test_a_namespace_with_no_operator_is_not_lost_either(compare):
    result = compare(
        {"operatorGroups": with_namespace(keepNamespace=False)["operatorGroups"]}, {}, "-o", "json"
    )
    first = verdicts(result)[0]
    assert (result.code, first["kind"], first["name"], first["reason"]) == (
        1,
        "Namespace",
        "data",
        "NamespaceDeletion",
    )


@pytest.mark.parametrize("case", LOSSES)
@pytest.mark.parametrize("tool", ["helm", "argocd", "helm with no record"])
def test_a_namespace_of_an_older_release_is_safe_only_once_it_is_marked(bare, tool, case):
    sync(bare, with_namespace(), tool.split()[0])
    bare.failures.update({"secrets": 403} if "no record" in tool else {})
    assert "NamespaceDeletion" not in run(bare, LOSSES[case], "--release", "pins").out
    annotations = find(bare, "namespaces", "data")["metadata"]["annotations"]
    del annotations["helm.sh/resource-policy"], annotations["argocd.argoproj.io/sync-options"]
    result = run(bare, LOSSES[case], "--release", "pins")
    assert (result.code, "NamespaceDeletion" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("is_kept", "failures", "code"), [(True, {}, 2), (False, {}, 1), (True, {"secrets": 403}, 1)]
)
def test_an_unreadable_namespace_is_judged_by_the_record_or_else_refused(bare, is_kept, failures, code):
    sync(bare, with_namespace(keepNamespace=is_kept))
    bare.failures.update(failures, namespaces=403)
    assert run(bare, {}).code == code


def test_values_that_may_replace_a_release_say_so(bare):
    sync(bare, with_namespace(keepNamespace=False))
    new = {"operators": [DEMO], "operatorGroups": [{}]}
    assert "Whether these values replace those of pins" in run(bare, new).out
    assert run(bare, new, "--release", "pins").code == 1


# Guards

HELD = {"operators": [operator("1.0.0", **HOLD)], "operatorGroups": [{}]}
FREED = operator("1.0.0", **AUTOMATIC)


@pytest.mark.parametrize(
    "new",
    [
        {"operators": [FREED]},
        {"operators": [FREED], "operatorDefaults": HOLD},
        {"operators": [FREED], "operatorDefaults": {"holdAtPin": False}},
        {"operators": [{**FREED, "holdAtPin": False}]},
        {"operators": [{**FREED, "approveAutomaticUpgrades": True}]},
        {"operators": [FREED, {**child("1.0.0"), "name": "other"}]},
        {"operators": [FREED, {**child("1.0.0"), "name": "other", "namespace": "far"}]},
    ],
)
def test_going_automatic_is_refused_just_where_no_job_can_remove_the_guard(bare, new):
    new = {**HELD, **new}
    (subscription,) = (each for each in render(new) if each["kind"] == "Subscription")
    has_approver = "operators-installer/approves" in subscription["metadata"]["annotations"]
    sync(bare, HELD, "argocd")
    for result in between(bare, HELD, new, "-o", "json"), run(bare, new, "-o", "json"):
        verdict = verdicts(result)[0]
        assert verdict["reason"] == (None if has_approver else "GuardHoldsAutomatic")
        assert ("remove the guard" in verdict["changes"]) == has_approver
        assert ("Set `holdAtPin: false`" in result.out) != has_approver


@pytest.mark.parametrize("tool", ["helm", "flux"])
def test_helm_finds_the_guard_so_the_operator_upgrades(bare, tool):
    sync(bare, HELD, tool)
    verdict = verdicts(run(bare, {**HELD, "operators": [FREED]}, "-o", "json"))[0]
    assert (verdict["action"], verdict["target"]) == ("upgrade", "demo.v1.3.0")
    assert "remove the guard" in verdict["changes"]


def test_a_guard_that_was_left_earlier_is_named_with_the_way_out(bare):
    sync(bare, HELD, "argocd")
    find(bare, "subscriptions", "demo")["spec"]["installPlanApproval"] = "Automatic"
    del find(bare, "subscriptions", "demo")["metadata"]["annotations"]["operators-installer/run"]
    for result in run(bare, {**HELD, "operators": [FREED]}), bare.run("status"):
        assert "The guard demo-pin-guard holds this Automatic Subscription" in result.out
        assert "sync with `holdAtPin: false`" in result.out


# Automatic neighbours


def test_warns_of_an_automatic_neighbour_that_the_values_leave_out(fake):
    fake.add_package("other")
    fake.install("demo", "1.3.0", manual=False)
    fake.install("other", "1.3.0", manual=False)["metadata"]["name"] = "by-hand"
    out = run(fake, {"operators": [operator("1.3.0")]}).out
    assert ("do not list the Automatic by-hand" in out, "`createSubscription: false`" in out) == (True, True)
    as_advised = [operator("1.3.0"), {"name": "other", "csv": "other.v1.3.0", "createSubscription": False}]
    assert "by-hand" not in run(fake, {"operators": as_advised}).out


@pytest.mark.parametrize("catches_up", [False, True])
def test_old_values_show_that_an_automatic_neighbour_will_wait(bare, catches_up):
    other = operator("1.0.0", "other", **AUTOMATIC, approveAutomaticUpgrades=catches_up)
    result = between(bare, {"operators": [other]}, {"operators": [other, DEMO]})
    assert ("Beside the Manual demo" in result.out) != catches_up
