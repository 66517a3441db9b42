"""`createSubscription: false` and `catalogSources`."""

import pytest

from tests.chart.rendering import WAVE, operator, pin_entry, run_hash

CHILD = {"name": "child", "csv": "child.v1.0.0", "createSubscription": False}
CATALOG = {"name": "own", "image": "registry.test/index@sha256:01"}


def weight(job):
    return int(job["metadata"]["annotations"]["helm.sh/hook-weight"])


@pytest.mark.parametrize("approval", [None, "Manual", "Automatic"])
def test_child_gets_jobs_and_no_subscription(helm, approval):
    defaults = {
        "installPlanApproval": approval,
        "channel": "x",
        "holdAtPin": True,
        "deleteCSVOnUninstall": True,
    }
    rendered = helm.render({"operators": [CHILD], "operatorDefaults": defaults})
    assert (rendered.all("Subscription"), len(rendered.all("Job"))) == ([], 2)
    pin = pin_entry(rendered.job("approver", "child"), "child").pin
    assert (pin.foreign, pin.hold, pin.channel) == (True, True, None)


def test_only_a_childs_namespace_lets_the_jobs_patch_any_subscription(helm):
    rendered = helm.render({"operators": [operator(), {**CHILD, "namespace": "far"}], "jobNamespace": "jobs"})
    scopes = {
        (role["metadata"]["namespace"], *rule.get("resourceNames", []))
        for role in rendered.all("Role")
        for rule in role["rules"]
        if "subscriptions/status" in rule["resources"]
    }
    assert scopes == {("home", "demo"), ("far",)}


@pytest.mark.parametrize("role", ["approver", "verifier"])
def test_jobs_that_have_only_children_run_last(helm, role):
    rendered = helm.render({"operators": [{**CHILD, "namespace": "a", "holdAtPin": True}, operator()]})
    assert weight(rendered.job(role, "demo")) < weight(rendered.job(role, "child")) < 0


@pytest.mark.parametrize("catalogs", [[None, CATALOG], {"gone": None, "any": CATALOG}], ids=["list", "map"])
def test_catalog_comes_after_its_namespace_and_before_the_subscriptions(helm, catalogs):
    values = {
        "catalogSources": catalogs,
        "operators": [operator()],
        "operatorGroups": [{"createNamespace": True}],
    }
    rendered = helm.render(values)
    catalog = rendered.one("CatalogSource")
    assert (catalog["metadata"]["namespace"], catalog["spec"]) == (
        "home",
        {"image": CATALOG["image"], "sourceType": "grpc"},
    )
    kinds = "Namespace", "CatalogSource", "Subscription"
    first, second, third = (int(rendered.one(kind)["metadata"]["annotations"][WAVE]) for kind in kinds)
    assert first < second < third


def test_catalogs_fields_stay_as_they_are_written(helm):
    fields = {
        "displayName": "no: {{ x }}",
        "description": "a\n---\nb\n",
        "priority": -1000000,
        "secrets": ["08"],
    }
    rendered = helm.render({"catalogSources": [{**CATALOG, **fields, "publisher": None, "labels": {"a": 1}}]})
    catalog = rendered.one("CatalogSource")
    assert catalog["spec"] == {"image": CATALOG["image"], "sourceType": "grpc", **fields}
    assert catalog["metadata"]["labels"]["a"] == "1"


def test_new_image_runs_the_jobs_of_its_operators_again(helm):
    def runs(image):
        operators = [operator(source="own", sourceNamespace="home"), operator("far", namespace="far")]
        rendered = helm.render({"operators": operators, "catalogSources": [{**CATALOG, "image": image}]})
        return [run_hash(each) for each in rendered.all("Subscription")]

    assert [old == new for old, new in zip(runs("a"), runs("b"), strict=True)] == [False, True]


@pytest.mark.parametrize(
    ("entry", "phrase"),
    [({"name": "own"}, "image"), ({"image": "a"}, "name"), ({**CATALOG, "imag": "a"}, "imag")],
)
def test_incomplete_catalog_is_refused(helm, entry, phrase):
    assert phrase in helm.refusal({"catalogSources": [entry]})
