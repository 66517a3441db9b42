"""`status --check` answers for what the release pins."""

import json

import pytest

from tests.unit import objects
from tests.unit.synced import add_record, delete, find, sync
from tests.unit.test_cli_plan import AUTOMATIC, operator
from tests.unit.test_cli_routes import child

DEMO = {"operators": [operator("1.0.0")]}


def check(fake, *scope):
    """The exit code, each row's name and reason, and the warnings."""
    result = fake.run("status", "--check", "-o", "json", *scope)
    rows = json.loads(result.out)["subscriptions"]
    return result.code, {each["name"]: each["reason"] for each in rows}, result.err


@pytest.mark.parametrize("scope", [(), ("-A",)], ids=["namespace", "all"])
@pytest.mark.parametrize("tool", ["helm", "flux"])
def test_fails_once_the_subscription_is_gone_and_then_its_csv(fake, tool, scope):
    sync(fake, DEMO, tool)
    assert check(fake, *scope) == (0, {"demo": "Installed"}, "")
    for plural, name in ("subscriptions", "demo"), ("clusterserviceversions", "demo.v1.0.0"):
        delete(fake, plural, name)
        assert check(fake, *scope) == (1, {"demo": "SubscriptionMissing"}, "")
    assert "Helm release ops/pins lists this operator" in fake.run("status").out
    assert 'check_failed{name="demo",namespace="ops"} 1' in fake.run("status", "-o", "prometheus").out


def test_a_namespace_answers_for_a_release_elsewhere_and_for_no_other_namespace(fake):
    sync(fake, {"operators": [operator("1.0.0", namespace="far", **AUTOMATIC)]})
    delete(fake, "subscriptions", "demo")
    assert check(fake, "-n", "far") == (1, {"demo": "SubscriptionMissing"}, "")
    assert check(fake) == (0, {}, "")


def test_the_marks_of_flux_lead_to_the_record_without_rights_in_all_namespaces(fake):
    sync(fake, {"operators": [operator("1.0.0"), operator("1.0.0", "other")]}, "flux")
    fake.add_package("other")
    fake.failures["secrets", ""] = 403
    delete(fake, "subscriptions", "other")
    assert check(fake) == (1, {"demo": "Installed", "other": "SubscriptionMissing"}, "")


def test_says_when_the_record_cannot_be_read(fake):
    sync(fake, DEMO)
    fake.failures["secrets"] = 403
    assert "cannot read Helm's record of release ops/pins" in check(fake)[2]
    delete(fake, "subscriptions", "demo")
    assert "a deleted Subscription" in check(fake)[2]


def test_the_check_says_when_a_release_has_no_record(fake):
    sync(fake, {**DEMO, "operatorGroups": [{}]}, "argocd")
    delete(fake, "subscriptions", "demo")
    assert "a deleted Subscription can go unnoticed" in check(fake)[2]
    assert fake.run("status").err == ""


@pytest.mark.parametrize(("status", "code"), [("uninstalled", 0), ("pending-install", 1), ("failed", 1)])
def test_the_releases_state_counts(fake, status, code):
    sync(fake, DEMO, status=status)
    delete(fake, "subscriptions", "demo")
    assert check(fake)[0] == code


def test_other_charts_and_damaged_records_are_left_alone(fake):
    theirs = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\nmetadata: {name: theirs}\n"
    add_record(fake, {"manifest": theirs}, name="theirs")
    add_record(fake, {"config": {"approveManualInstallPlanViaHook": True, "operators": [1]}}, name="odd")
    add_record(fake, [], name="list")
    assert check(fake) == (0, {}, "")


def test_a_child_must_be_there_and_have_its_pin(fake):
    sync(fake, {"operators": [child("1.0.0")]})
    assert check(fake) == (1, {"demo": "SubscriptionMissing"}, "")
    live = fake.install("demo", "1.0.0", manual=False)
    live["metadata"]["name"] = "any"
    assert check(fake)[:2] == (1, {"any": "PinChanged"})
    live["metadata"]["annotations"]["operators-installer/pin"] = "demo.v1.0.0"
    assert check(fake) == (0, {"any": "Installed"}, "")


def test_a_subscription_that_was_made_anew_by_hand_is_compared_with_the_release(fake):
    sync(fake, DEMO)
    delete(fake, "subscriptions", "demo")
    fake.add("subscriptions", objects.subscription("demo", "1.0.0", "1.0.0", manual=False))
    assert check(fake)[:2] == (1, {"demo": "PinChanged"})


@pytest.mark.parametrize(
    ("tool", "keys"), [("helm", {}), ("helm", AUTOMATIC), ("flux", {}), ("argocd", {})], ids=str
)
@pytest.mark.parametrize(
    "change",
    [{"env": [{"name": "MODE", "value": "bad"}]}, {"nodeSelector": {"infra": ""}}, {"affinity": {}}],
    ids=str,
)
def test_a_config_that_is_not_the_releases_fails(fake, tool, keys, change):
    sync(
        fake,
        {"operators": [operator("1.0.0", config={"env": [{"name": "MODE", "value": "good"}]}, **keys)]},
        tool,
    )
    assert check(fake)[0] == 0
    find(fake, "subscriptions", "demo")["spec"]["config"].update(change)
    result = fake.run("status", "--check")
    assert (result.code, "config" in result.out) == (1, True)


def test_a_config_that_olm_has_written_back_in_its_own_way_passes(fake):
    def config(cpu, memory, **mount):
        return {
            "resources": {"limits": {"cpu": cpu, "memory": memory}},
            "volumeMounts": [{"name": "a", "mountPath": "/a", **mount}],
        }

    sync(fake, {"operators": [operator("1.0.0", config=config(0.5, "1024Mi", readOnly=False))]})
    find(fake, "subscriptions", "demo")["spec"]["config"] = config("500m", "1Gi")
    assert check(fake)[0] == 0
    find(fake, "subscriptions", "demo")["spec"]["config"] = config("500m", "1G")
    assert check(fake)[0] == 1
