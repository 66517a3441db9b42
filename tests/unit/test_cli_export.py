"""`export`, and what real Helm renders from it."""

import pytest
import yaml

from tests.support.paths import CHART
from tests.unit import objects
from tests.unit.test_cli_helm import WORDS, helm_template, rendered_by_helm
from tests.unit.test_cli_requests import FakeCluster


@pytest.fixture
def fake(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        yield cluster


def export(fake, *options, helm=3):
    result = fake.run("export", *options)
    assert result.code == 0, result.err
    rendered = helm_template(helm, CHART, [fake.write("exported.yaml", result.out)])
    assert rendered.returncode == 0, rendered.stderr
    return result, rendered_by_helm(rendered)


@pytest.mark.parametrize("helm", [3, 4])
def test_rendering_gives_the_same_subscriptions(fake, helm):
    rules = {
        "version": "1.0.0",
        "intermediate-upgrades": "true",
        "allow-upgrades-of": "a,*",
        "hold-at-pin": "true",
        "self-repair": "false",
        "allow-downgrade": "true",
        "allow-reinstall": "true",
    }
    live = [fake.install("demo", "1.0.0", annotations={**rules, "run": "abc", "wake": "7"})]
    texts = [*WORDS, "two\nlines\n", "---", "é😀", "{{ .Values }}", "it\\'s", " a: b #"]
    live[0]["spec"]["config"] = {
        "env": [{"name": f"V{index}", "value": text} for index, text in enumerate(texts)],
        "nodeSelector": {"y": "n", "1e3": "08"},
        "tolerations": [{"tolerationSeconds": 1000000}],
    }
    for index, channel in enumerate(["4.10", "5", "1e3", "y", "0o17"]):
        live.append(fake.install(f"p{index}", "1.0.0", namespace=f"x{index}"))
        live[-1]["spec"]["channel"] = channel

    result, rendered = export(fake, "-A", helm=helm)
    assert result.err == ""
    identities = [(each["metadata"]["name"], each["metadata"]["namespace"]) for each in live]
    assert [each[:2] for each in rendered.subscriptions] == identities
    assert [each[2] for each in rendered.subscriptions] == [each["spec"] for each in live]
    assert rendered.subscriptions[0][3] == {f"operators-installer/{k}": v for k, v in rules.items()}


def test_pin_is_the_csv_that_exists_while_the_subscriptions_status_lags(fake):
    fake.install("demo", "1.1.0")["status"]["installedCSV"] = "demo.v1.0.0"
    assert yaml.safe_load(export(fake)[0].out)["operators"][0]["csv"] == "demo.v1.1.0"


def test_plan_finds_no_change_in_an_export(fake):
    fake.add_group("ops", targetNamespaces=["b", "ops"], upgradeStrategy="Default")
    fake.add_package("demo")
    fake.install("demo", "1.3.0")
    _, rendered = export(fake)
    assert rendered.groups == {"ops": ("ops", "ops", {"targetNamespaces": ["ops", "b"]}, False)}
    assert fake.run("plan", "-f", str(fake.folder / "exported.yaml")).code == 0


def test_pins_what_is_installed_and_not_the_old_start(fake):
    fake.install("demo", "1.2.0", pin="1.0.0", annotations={"version": "1.0.0"})
    result, rendered = export(fake)
    ((_, _, spec, rules, *_),) = rendered.subscriptions
    assert (spec["startingCSV"], rules) == ("demo.v1.2.0", {})
    assert "gets the installed demo.v1.2.0 as its startingCSV, which was demo.v1.0.0" in result.err


def test_automatic_stays_so_unless_asked(fake):
    live = fake.install("demo", "1.2.0", pin="", manual=False)
    result, rendered = export(fake)
    assert rendered.subscriptions[0][2] == live["spec"]
    assert "--pin-automatic" in result.err
    pinned = {**live["spec"], "installPlanApproval": "Manual", "startingCSV": "demo.v1.2.0"}
    assert export(fake, "--pin-automatic")[1].subscriptions[0][2] == pinned


def test_nothing_installed(fake):
    fake.add("subscriptions", objects.subscription("demo", "1.1.0"), objects.subscription("blank", ""))
    result, rendered = export(fake)
    assert [each[2]["startingCSV"] for each in rendered.subscriptions] == ["demo.v1.1.0"]
    assert "ops/demo has nothing installed" in result.err
    assert "ops/blank is left out" in result.err


def test_other_names_are_kept_and_what_cannot_be_taken_over_is_left_out(fake):
    fake.install("demo", "1.0.0")["metadata"]["name"] = "by-hand"
    fake.add("subscriptions", objects.subscription("demo", "1.1.0"))
    group = fake.add_group("global-operators")
    result, rendered = export(fake)
    assert [(each.subscription_name, each.spec["startingCSV"]) for each in rendered.subscriptions] == [
        ("by-hand", "demo.v1.0.0")
    ]
    assert "Subscription ops/demo is left out" in result.err
    assert "OperatorGroup ops/global-operators is left out" in result.err and not rendered.groups
    group["metadata"]["name"] = "ops-x7k2p"
    assert export(fake)[1].groups["ops"][0] == "ops-x7k2p"


@pytest.mark.parametrize(
    ("metadata", "maker"),
    [
        ({"annotations": {"olm.generated-by": "plan-1"}}, "OLM made it for a dependency"),
        ({"ownerReferences": [{"kind": "Subscription", "name": "odf"}]}, "it belongs to Subscription odf"),
        (
            {"labels": {"multiclusterhubs.operator.open-cluster-management.io/managed-by": "true"}},
            "MultiClusterHub",
        ),
        ({"annotations": {"operators-installer/pin": "child.v1.0.0"}}, "pinned that way already"),
    ],
)
def test_a_subscription_that_somebody_else_makes_is_pinned_where_it_is(fake, metadata, maker):
    fake.install("child", "1.1.0", pin="1.0.0", manual=False)["metadata"].update(name="any-name", **metadata)
    result, rendered = export(fake)
    entry = {"name": "child", "namespace": "ops", "createSubscription": False, "csv": "child.v1.1.0"}
    assert (yaml.safe_load(result.out), rendered.subscriptions) == ({"operators": [entry]}, [])
    assert maker in result.err
    assert "Delete" not in result.err


def test_keeps_an_automatic_operators_upgrades(fake):
    fake.install("demo", "1.0.0", manual=False, annotations={"approves": "upgrades"})
    assert export(fake)[1].subscriptions[0].catches_up


def test_a_group_with_a_selector_is_left_out(fake):
    fake.install("demo", "1.0.0")
    fake.add_group("ops", selector={"matchLabels": {"a": "b"}})
    result, rendered = export(fake)
    assert rendered.groups == {}
    assert "cannot express spec.selector" in result.err


def test_keeps_only_the_users_own_labels_and_annotations(fake):
    metadata = fake.install("demo", "1.0.0")["metadata"]
    metadata["labels"] = {"team": "a", "operators.coreos.com/demo.ops": "", "helm.sh/chart": "x"}
    metadata["annotations"] = {
        "note": "kept",
        "meta.helm.sh/release-name": "old",
        "argocd.argoproj.io/sync-wave": "-50",
    }
    result, _ = export(fake)
    (exported,) = yaml.safe_load(result.out)["operators"]
    assert (exported["labels"], exported["annotations"]) == ({"team": "a"}, {"note": "kept"})
    assert "loses its sync wave -50" in result.err
    assert "release old" not in result.err  # it is of another chart


def test_an_empty_namespace(fake):
    result, rendered = export(fake)
    assert (result.out, rendered[:2]) == ("operators: []\n", ([], {}))
    assert "nothing to export in namespace ops" in result.err
