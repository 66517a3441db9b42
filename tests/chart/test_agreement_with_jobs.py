"""The chart and the Jobs' code each know names, durations and arguments. They must say the same."""

import itertools

import pytest

from operators_installer import __version__
from operators_installer.cli.values.durations import parse_duration
from operators_installer.olm import names, parse
from operators_installer.olm.config import digests
from operators_installer.olm.model import Pin
from operators_installer.olm.rules import RULES
from tests.chart.rendering import OPERATOR_KEYS, WAVE, operator, parsed_arguments, pin_entry
from tests.support.configs import EVERY_KIND, EVERY_KIND_CHANGED

DEADLINE = "installPlanApproverActiveDeadlineSeconds"
# Each key, and the field of Pin that it sets.
SWITCHES = {rule.value: rule.field for rule in RULES if isinstance(rule.default, bool)}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.value)
def test_a_rule_has_one_default(rule):
    assert Pin._field_defaults[rule.field] == rule.default
    assert rule.as_text(OPERATOR_KEYS[rule.value].get("default")) == ""


def test_guard_names(helm):
    packages = ["a", "b" * 53, "c" * 54, "d" * 42 + "-." + "d" * 20, "e" * 253]
    rendered = helm.render({"operators": [operator(name) for name in packages]})
    rules = rendered.one("Role", "operators-approver")["rules"]
    (rule,) = (each for each in rules if each["resources"] == ["clusterserviceversions"])
    assert rule["resourceNames"] == [names.guard_name(name) for name in packages]


def test_durations(helm):
    durations = [0, 90, 999999999, "0", "0s", "090", "90s", "08m", "2h", "1h30m", "1h5s", "1h2m3s", "99999h"]
    operators = [
        operator(f"n{index}x", namespace=f"n{index}x", **{DEADLINE: each})
        for index, each in enumerate(durations)
    ]
    rendered = helm.render({"operators": operators})
    for each in operators:
        job, seconds = rendered.one("Job", each["name"] + "-approver"), parse_duration(str(each[DEADLINE]))
        assert pin_entry(job, each["name"]).limits.deadline == seconds
        assert job["spec"].get("activeDeadlineSeconds") == (seconds or None)


@pytest.mark.parametrize("text", ["5min", "1d", "30m1h", "1.5h", "-5", "10 s", "h", "90\n"], ids=ascii)
def test_both_refuse_what_is_no_duration(helm, text):
    with pytest.raises(ValueError, match="not a duration"):
        parse_duration(text)
    assert "a duration: whole seconds" in helm.refusal({"operators": [operator(**{DEADLINE: text})]})


@pytest.mark.parametrize(
    ("values", "namespace"),
    [({}, None), ({"codeFromImage": True}, None), ({}, "shared"), ({"jobNamespace": "jobs"}, None)],
    ids=["alone", "from image", "one namespace", "jobNamespace"],
)
def test_every_mix_of_switches_gives_the_same_pin_in_arguments_and_annotations(helm, values, namespace):
    operators, pins = [], []
    for index, (loop, *states) in enumerate(itertools.product((False, True), repeat=len(SWITCHES) + 1)):
        fields = dict(zip(SWITCHES.values(), states, strict=True))
        if fields["allow_reinstall"] and not fields["hold"]:
            continue
        name, version, allowed = (
            f"n{index}x",
            ("", "1.2.3-rc.1+4")[index // 2 % 2],
            ((), ("*",), ("a", "b"))[index % 3],
        )
        keys = {f"installPlan{role}WaitLoopInsideJob": loop for role in ("Approver", "Verifier")}
        keys.update(zip(SWITCHES, states, strict=True), deleteCSVOnUninstall=loop)
        operators.append(
            operator(name, namespace=namespace or name, version=version, allowUpgradesOf=allowed, **keys)
        )
        pins.append(Pin(name, f"{name}.v1.0.0", version, allow_upgrades_of=allowed, **fields))
    catalog = {"channel": "stable", "source": "catalog", "sourceNamespace": "olm"}
    rendered = helm.render({"operators": operators, "operatorDefaults": catalog, **values})

    compared = {"channel": "stable", "source": "catalog", "source_namespace": "olm", "config": ()}
    for pin in pins:
        subscription = rendered.one("Subscription", pin.subscription)
        assert parse.subscription(subscription).declared_pin() == pin
        for role, command in ("approver", "approve"), ("verifier", "verify"):
            job = rendered.job(role, pin.subscription)
            arguments, entry = parsed_arguments(job), pin_entry(job, pin.subscription)
            assert arguments.command == command
            assert entry.namespace == (namespace or pin.subscription)
            assert entry.pin == pin._replace(**compared)
            assert arguments.run == subscription["metadata"]["annotations"][names.RUN]
    everything = [parsed_arguments(job) for job in rendered.all("Job")]
    assert {(each.transport, each.chart_version) for each in everything} == {
        ("client", __version__) if "codeFromImage" in values else ("stdlib", "")
    }
    owners = [each.release for each in everything if each.command == "uninstall"]
    assert owners == ["home/release"] * (len(pins) // 2)


def test_neighbours_of_another_wave_and_automatic_ones_are_understood(helm):
    operators = [
        operator(),
        operator("late", holdAtPin=True, annotations={WAVE: 5}),
        operator("follower", installPlanApproval="Automatic", channel="fast"),
    ]
    job = helm.render({"operators": operators}).job("approver", "demo")
    late, follower = (pin_entry(job, name) for name in ("late", "follower"))
    assert (late.is_served, late.pin.csv, late.pin.hold) == (False, "late.v1.0.0", True)
    assert (follower.pin.manual, follower.pin.channel) == (False, "fast")


@pytest.mark.parametrize("config", [EVERY_KIND, EVERY_KIND_CHANGED], ids=["first", "changed"])
def test_digests_of_a_config(helm, config):
    rendered = helm.render({"operators": [operator(config=config)]})
    pin = pin_entry(rendered.job("verifier", "demo"), "demo").pin
    assert dict(pin.config) == digests(rendered.one("Subscription")["spec"]["config"])
    assert dict(pin.config).keys() == config.keys()


def test_only_the_subscription_has_a_value_from_config(helm):
    config = {"env": [{"name": "PROXY", "value": "marker-of-a-secret"}]}
    rendered = helm.render({"operators": [operator(config=config)], "checkSchedule": "@daily"}, tests=True)
    assert [each["kind"] for each in rendered.resources if "marker-of-a-secret" in str(each)] == [
        "Subscription"
    ]
