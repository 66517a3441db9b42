"""`status` between syncs: drift, `--check`, the metrics, and operators that no Job serves."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.unit import objects
from tests.unit.test_cli_plan import add_channel
from tests.unit.test_cli_status import row

OURS = {"run": "this"}
ARRIVED = {"type": "Pinned", "status": "True", "reason": "Installed", "message": "demo.v1.0.0: It runs."}


def check(fake):
    assert fake.run("status").code == 0
    return fake.run("status", "--check").code


def offer(fake, version, replaces=""):
    fake.add("installplans", objects.plan(objects.csv("demo", version, replaces=replaces)))


@pytest.mark.parametrize(
    ("version", "options", "reason"),
    [
        ("1.1.0", {}, "VersionMismatch"),
        ("1.1.0", {"annotations": {**OURS, "allow-downgrade": "true"}}, "VersionMismatch"),
        ("1.0.0", {"annotations": {**OURS, "hold-at-pin": "true"}}, "WaitingForGuard"),
        ("1.0.0", {"phase": "Installing"}, "Installing"),
    ],
)
def test_drift_is_called_that(fake, version, options, reason):
    live = fake.install("demo", version, pin="1.0.0", **{"annotations": OURS, **options})
    live["status"]["conditions"].append(ARRIVED)
    found = row(fake)
    assert (found["drifted"], found["reason"], check(fake)) == (True, reason, 1)
    assert found["message"].startswith(f"Drift: the pin is demo.v1.0.0, and demo.v{version} is installed.")


def test_an_upgrade_fails_the_check_but_is_no_drift(fake):
    fake.install("demo", "1.0.0", pin="1.1.0", annotations=OURS)["status"]["conditions"].append(ARRIVED)
    assert (row(fake)["state"], row(fake)["drifted"], check(fake)) == ("Progressing", False, 1)


@pytest.mark.parametrize(
    ("version", "channel", "warning", "code"),
    [
        ("1.0.0", "stable", None, 0),
        ("0.9.0", "stable", "CSVNotFound", 0),
        ("1.0.0", "gone", "ChannelNotFound", 1),
    ],
)
def test_a_warning_fails_the_check_only_if_it_stops_olm(fake, version, channel, warning, code):
    fake.install("demo", version)["spec"]["channel"] = channel
    found = row(fake)
    assert [each["reason"] for each in found["warnings"]] == [warning] * bool(warning)
    assert (found["state"], check(fake)) == ("Ready", code)


@pytest.mark.parametrize("first", ["1.0.0", ""])
def test_says_that_nothing_will_approve_somebody_elses_subscription(fake, first):
    fake.add("subscriptions", objects.subscription("demo", first, offered="1.0.0"))
    offer(fake, "1.0.0")
    found = row(fake)
    assert (found["state"], found["reason"]) == ("Blocked", "WaitingForApproval")
    assert "nothing will approve it" in found["message"]
    assert "createSubscription: false" in found["message"]


def test_a_childs_pin_and_guard_count_although_it_is_automatic(fake):
    annotations = {"pin": "demo.v1.1.0", "hold-at-pin": "true"}
    fake.install("demo", "1.1.0", pin="1.0.0", manual=False, annotations=annotations)["metadata"]["name"] = (
        "any"
    )
    fake.add("clusterserviceversions", objects.guard("demo", "1.1.0", "<=1.1.0"))
    found = row(fake)
    assert (found["name"], found["pinned"], found["guard"]) == ("any", "demo.v1.1.0", "demo-pin-guard")
    assert (found["state"], found["reason"]) == ("Ready", "Installed")


@pytest.mark.parametrize(("approves", "warnings"), [("first-install", 1), ("upgrades", 0)])
def test_an_automatic_operator_whose_upgrade_waits_for_a_sync_is_ready(fake, approves, warnings):
    fake.install(
        "demo", "1.0.0", pin="", offered="1.1.0", manual=False, annotations={**OURS, "approves": approves}
    )
    offer(fake, "1.1.0", replaces="1.0.0")
    assert (row(fake)["reason"], len(row(fake)["warnings"]), check(fake)) == ("NotPinned", warnings, 0)


@pytest.mark.parametrize(("phase", "state", "code"), [("Succeeded", "Ready", 0), ("Failed", "Blocked", 1)])
def test_shows_a_csv_without_a_subscription(fake, phase, state, code):
    own = objects.csv("", "0.46.0", name="packageserver")
    fake.add(
        "clusterserviceversions",
        objects.csv("demo", "1.0.0", phase),
        own,
        objects.guard("x", "1.0.0", "<=1.0.0"),
    )
    (orphan,) = json.loads(fake.run("status", "-o", "json").out)["csvsWithoutSubscription"]
    assert (orphan["name"], orphan["state"], check(fake)) == ("demo.v1.0.0", state, code)
    assert fake.run("status").out.splitlines()[1].split() == [
        "-",
        "-",
        "demo.v1.0.0",
        "-",
        state,
        "NoSubscription",
    ]


def test_tells_of_a_newer_version_in_another_channel(fake):
    fake.install("demo", "1.0.0")
    for name, version in ("old", "0.5.0"), ("far", "10.0.0"), ("same", "1.3.0"), ("next", "2.0.0"):
        add_channel(fake, name, [version])
    assert [each["channel"] for each in row(fake)["newerChannels"]] == ["next", "far"]
    assert "newer in other channels: demo.v2.0.0 in next, demo.v10.0.0 in far" in fake.run("status").out


def test_metrics_have_the_same_facts(fake):
    odd = 'a"b\\c\nd'
    fake.install("demo", "1.1.0", pin="1.0.0", annotations=OURS)["spec"]["channel"] = odd
    fake.add_package("fine")
    fake.install("fine", "1.0.0")
    result = fake.run("status", "-o", "prometheus", "--check")
    samples = {
        (each.name.removeprefix("operators_installer_"), each.labels["name"]): each
        for family in text_string_to_metric_families(result.out)
        for each in family.samples
    }
    assert result.code == 1
    for name, values in ("demo", [0, 1, 1]), ("fine", [1, 0, 0]):
        assert [samples[metric, name].value for metric in ("ready", "drifted", "check_failed")] == values
    labels, found = samples["subscription_info", "demo"].labels, row(fake)
    assert labels == {key: found[key] or "" for key in labels}
    assert labels["channel"] == odd
    assert samples["newer_version", "fine"].labels["csv"] == "fine.v1.3.0"
