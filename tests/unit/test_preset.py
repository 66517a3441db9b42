"""`preset: recommended`, in the chart and in the command line."""

import pytest
import yaml

from operators_installer.cli.values import chart
from operators_installer.cli.values.preset import RECOMMENDED
from tests.chart.rendering import Helm, pin_entry
from tests.support.site import linear
from tests.unit import synced
from tests.unit.test_cli_plan import operator

DEMO = {
    "name": "demo",
    "channel": "stable",
    "source": "catalog",
    "sourceNamespace": "olm",
    "csv": "demo.v1.0.0",
}
FREE = {**DEMO, "name": "free", "namespace": "away", "installPlanApproval": "Automatic", "csv": ""}
CHILD = {"name": "child", "createSubscription": False, "csv": "child.v1.0.0"}
PRESET = {"preset": "recommended"}


def subscriptions(rendered):
    return [
        (each["spec"], {k: v for k, v in each["metadata"]["annotations"].items() if not k.endswith("/run")})
        for each in rendered.all("Subscription")
    ]


@pytest.mark.parametrize("helm", ["helm", "helm4"])
@pytest.mark.parametrize("own", [{}, {"holdAtPin": False}, {"allowReinstall": True}])
def test_it_is_its_keys_under_the_defaults(helm, own):
    values = {"operators": [{**DEMO, **own}, FREE, CHILD]}
    defaults = {"automaticIntermediateManualUpgrades": False}
    with_preset = {**values, **PRESET, "operatorDefaults": defaults}
    spelled_out = {**values, "operatorDefaults": {**RECOMMENDED, **defaults}}
    assert subscriptions(Helm(helm).render(with_preset)) == subscriptions(Helm(helm).render(spelled_out))
    assert chart.render(with_preset, "home") == chart.render(spelled_out, "home")


def test_its_content_never_changes():
    rendered = Helm("helm").render({**PRESET, "operators": [DEMO, FREE]})
    for role in "approver", "verifier":
        entry = pin_entry(rendered.job(role, "demo"), "demo")
        pin = entry.pin
        assert (pin.manual, pin.hops, pin.hold, entry.limits.wait_loop, entry.limits.fails_fast) == (
            True,
        ) * 5
        assert (pin.allow_downgrade, pin.allow_reinstall) == (False, False)
    assert not pin_entry(rendered.job("approver", "free"), "free").pin.hold  # and it removes a guard


@pytest.mark.parametrize(
    "values", [{}, {**PRESET, "operatorDefaults": {"installPlanApproverActiveDeadlineSeconds": 0}}]
)
def test_only_the_preset_with_no_deadline_gives_up_early(values):
    rendered = Helm("helm").render({**values, "operators": [{**DEMO, "installPlanApproval": "Manual"}]})
    assert not any(
        pin_entry(rendered.job(role, "demo"), "demo").limits.fails_fast for role in ("approver", "verifier")
    )


def exported(fake, values, tool="helm"):
    synced.sync(fake, values, tool)
    return yaml.safe_load(fake.run("export", "-n", "ops").out)


@pytest.mark.parametrize("tool", ["helm", "argocd"])
@pytest.mark.parametrize("values", [PRESET, {"operatorDefaults": RECOMMENDED}])
def test_export_writes_it_in_place_of_its_keys(fake, values, tool):
    export = exported(fake, {**values, "operators": [DEMO]}, tool)
    assert export["preset"] == "recommended"
    assert export["operators"] == [{**DEMO, "namespace": "ops"}]


@pytest.mark.parametrize("key", ["holdAtPin", "installPlanVerifierWaitLoopInsideJob"])
def test_export_leaves_it_out_where_it_would_change_a_rule(fake, key):
    assert "preset" not in exported(
        fake, {"operatorDefaults": {**RECOMMENDED, key: False}, "operators": [DEMO]}
    )


def test_export_keeps_it_with_the_exceptions_of_the_release(fake):
    export = exported(fake, {**PRESET, "operators": [{**DEMO, "holdAtPin": False}]})
    assert (export["preset"], export["operators"][0]["holdAtPin"]) == ("recommended", False)


def test_plan_names_it_where_it_would_cure_a_refusal(offline):
    offline.add_catalog(linear("demo"))
    offline.install("1.0.0")
    assert "`preset: recommended`" in offline.plan(operator("1.2.0"))["message"]
    assert offline.plan(operator("1.2.0"), **PRESET)["action"] == "upgrade"
