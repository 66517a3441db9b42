"""Values that Helm has not applied, or will not."""

import json
from base64 import b64encode

import pytest
import yaml

from operators_installer.decision.assess.state import assess
from operators_installer.job.sync.report import condition_for
from tests.unit import objects
from tests.unit.synced import add_record
from tests.unit.test_cli_plan import HOLD, add_channel, operator, plan
from tests.unit.test_cli_requests import FakeCluster
from tests.unit.test_cli_status import row

FLAG = "--force under Helm 3"
NOT_APPLIED = "startingCSV demo.v2.0.0 where the values say demo.v1.0.0, and channel fast where"


@pytest.fixture
def fake(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        cluster.add_group()
        cluster.add_package("demo")
        add_channel(cluster, "fast", ["1.0.0", "2.0.0"])
        yield cluster


def rendered(pin="1.0.0", annotations=None, **spec):
    raw = objects.subscription("demo", pin, annotations=annotations)
    header = {"apiVersion": "operators.coreos.com/v1alpha1", "kind": "Subscription"}
    return {**header, "metadata": raw["metadata"], "spec": {**raw["spec"], **spec}}


GOOD, BAD = rendered(), rendered("2.0.0", channel="fast")


def install(fake, manifest, *revisions, server_side=False, outsider_set=""):
    """1.0.0 runs, the Subscription is as in `manifest`, and each revision is a status and its objects."""
    live = fake.install("demo", "1.0.0")
    marks = {"meta.helm.sh/release-name": "pins", "meta.helm.sh/release-namespace": "ops"}
    live["spec"] = dict(manifest["spec"])
    live["metadata"]["annotations"] = {
        **manifest["metadata"]["annotations"],
        **marks,
        "operators-installer/run": "0123456789",
    }
    live["metadata"]["managedFields"] = [
        {"manager": "helm", "operation": "Apply" if server_side else "Update"},
        {"manager": "outsider", "fieldsV1": {"f:spec": {f"f:{outsider_set}": {}}} if outsider_set else {}},
    ]
    for number, (status, *documents) in enumerate(revisions, 9):  # 10 sorts before 9 as text
        record = {"manifest": "".join(f"---\n# Source: x\n{yaml.dump(each)}" for each in documents)}
        record.update({"apply_method": "ssa"} if server_side else {})
        add_record(fake, record, status, number)
    return live


def let_the_jobs_report(live):
    values = objects.pin("1.0.0", channel="stable")
    state = assess(objects.snapshot([live], csvs=[objects.csv("demo", "1.0.0")]), values)
    condition = condition_for(state, values.csv, False)._replace(since="2026-01-01T00:01:00Z")
    live["status"]["conditions"].append(condition.as_json())


def row_without_the_record(fake):
    result = fake.run("status", "-o", "json")
    assert "cannot read Helm's record of release ops/pins" in result.err
    return json.loads(result.out)["subscriptions"][0]


def assert_status_tells(fake, *phrases, read=row):
    found = read(fake)
    assert (found["state"], found["reason"], found["warnings"]) == ("Blocked", "PinChanged", [])
    for phrase in (*phrases, FLAG):
        assert phrase in found["message"]


def assert_plan_promises_nothing(fake):
    verdict = plan(fake, operator("1.0.0"))
    assert (verdict["reason"], verdict["changes"], verdict["warnings"]) == ("PinChanged", [], [])
    assert NOT_APPLIED in verdict["message"]
    assert FLAG in verdict["message"]


def test_just_after_the_failed_upgrade(fake):
    install(fake, BAD, ("deployed", GOOD), ("failed", BAD))
    assert "PinChanged" not in str(row(fake))
    assert_plan_promises_nothing(fake)


@pytest.mark.parametrize(
    "history", [[("failed", BAD), ("deployed", GOOD)], [("deployed", GOOD), ("failed", GOOD)]]
)
def test_after_the_values_went_back(fake, history):
    install(fake, BAD, *history)
    assert_status_tells(fake, NOT_APPLIED)
    assert_plan_promises_nothing(fake)


def test_only_what_goes_back_is_missed(fake):
    install(fake, BAD, ("deployed", GOOD), ("failed", BAD))
    verdict = plan(fake, operator("1.1.0"))
    assert (verdict["reason"], verdict["changes"]) == ("PinChanged", ["csv: demo.v2.0.0 -> demo.v1.1.0"])
    assert "has channel fast where the values say stable." in verdict["message"]


def test_a_subscription_that_only_a_failed_upgrade_had_takes_no_change(fake):
    install(fake, BAD, ("deployed",), ("failed", BAD))
    assert row(fake)["warnings"] == []
    assert_plan_promises_nothing(fake)


def test_a_failed_first_install_takes_every_change(fake):
    install(fake, BAD, ("failed", BAD))
    verdict = plan(fake, operator("1.0.0"))
    assert (verdict["action"], len(verdict["changes"]), verdict["warnings"]) == ("update", 2, [])


def test_status_names_a_subscription_that_its_release_no_longer_has(fake):
    install(fake, GOOD, ("failed", GOOD), ("deployed",))
    (warning,) = row(fake)["warnings"]
    assert warning["reason"] == "LeftBehind"
    assert warning["message"].endswith("kubectl delete subscriptions.operators.coreos.com demo -n ops`.")


@pytest.mark.parametrize(
    ("kept", "phrase"),
    [
        (rendered(channel="fast"), "has channel fast where the values say stable"),
        (rendered(config={"env": [{"name": "A"}]}), "has a `config` whose env is not"),
        (rendered(channel="fast", annotations={"hold-at-pin": "true"}), "upgrade also applies holdAtPin."),
    ],
)
def test_the_right_pin_does_not_excuse_the_rest_of_the_spec(fake, kept, phrase):
    install(fake, kept, ("failed", kept), ("deployed", GOOD))
    assert_status_tells(fake, phrase)
    verdict = plan(fake, operator("1.0.0"))
    assert (verdict["action"], verdict["reason"]) == ("refused", "PinChanged")


def test_a_rule_that_is_missed_is_a_warning_as_the_jobs_go_by_the_values(fake):
    kept = rendered(annotations={"hold-at-pin": "true"})
    install(fake, kept, ("failed", kept), ("deployed", GOOD))
    found, verdict = row(fake), plan(fake, operator("1.0.0"))
    assert (found["state"], verdict["action"]) == ("Ready", "nothing")
    for (warning,) in [each["message"] for each in found["warnings"]], verdict["warnings"]:
        assert "differs from the values in holdAtPin." in warning
        assert FLAG in warning


def test_server_side_apply_takes_the_values_back(fake):
    install(fake, BAD, ("deployed", GOOD), ("failed", BAD), server_side=True)
    verdict = plan(fake, operator("1.0.0"))
    assert (verdict["action"], len(verdict["changes"]), verdict["warnings"]) == ("update", 2, [])


@pytest.mark.parametrize("server_side", [False, True])
def test_somebody_else_made_it_automatic(fake, server_side):
    automatic = rendered(installPlanApproval="Automatic")
    install(fake, automatic, ("deployed", GOOD), server_side=server_side, outsider_set="installPlanApproval")
    assert_status_tells(fake, "The field manager outsider")
    verdict = plan(fake, operator("1.0.0"))
    if server_side:
        assert verdict["action"] == "update"
        assert "outsider set installPlanApproval" in verdict["warnings"][0]
        assert "--force-conflicts" in verdict["warnings"][0]
    else:
        assert (verdict["reason"], verdict["changes"]) == ("PinChanged", [])
    fake.failures["secrets"] = 403
    assert_status_tells(fake, "The field manager outsider", read=row_without_the_record)


def test_nobody_is_told_to_delete_the_guard_that_keeps_the_pin(fake):
    held = {"hold-at-pin": "true"}
    automatic = rendered(annotations=held, installPlanApproval="Automatic")
    install(fake, automatic, ("deployed", rendered(annotations=held)), outsider_set="installPlanApproval")
    fake.add("clusterserviceversions", objects.guard("demo", "1.0.0", "<=1.0.0"))
    found = row(fake)
    assert (found["reason"], "delete" in found["message"]) == ("GuardHoldsAutomatic", False)
    assert FLAG in found["message"]
    assert plan(fake, operator("1.0.0", **HOLD))["reason"] == "PinChanged"


def test_an_upgrade_under_way_has_missed_nothing_yet(fake):
    install(fake, BAD, ("deployed", GOOD), ("pending-upgrade", GOOD))
    assert "PinChanged" not in str(row(fake))


def test_helms_record_does_not_count_once_argo_cd_has_taken_over(fake):
    live = install(fake, BAD, ("deployed", GOOD))
    live["metadata"]["managedFields"].append({"manager": "argocd-controller"})
    assert "PinChanged" not in str(row(fake))
    assert plan(fake, operator("1.0.0"))["action"] == "update"


@pytest.mark.parametrize("obstacle", ["forbidden", "damaged"])
def test_without_the_record_the_condition_tells(fake, obstacle):
    live = install(fake, BAD, ("deployed", GOOD))
    if obstacle == "forbidden":
        fake.failures["secrets"] = 403
    else:
        fake.items[-1][1]["data"]["release"] = b64encode(b64encode(b"no gzip")).decode()
    let_the_jobs_report(live)
    found = row_without_the_record(fake)
    assert (found["drifted"], fake.run("status", "--check").code) == (True, 1)
    assert live["status"]["conditions"][-1]["message"] in found["warnings"][0]["message"]
    assert "may not apply" in plan(fake, operator("1.0.0"))["warnings"][0]

    live["spec"] = GOOD["spec"]  # as the message advises
    patch = {"manager": "helm", "time": "2026-01-01T00:02:00Z", "fieldsV1": {"f:spec": {"f:channel": {}}}}
    live["metadata"]["managedFields"].append(patch)
    found = row_without_the_record(fake)
    assert (found["state"], found["warnings"]) == ("Ready", [])


def test_the_wording_of_the_condition_does_not_matter(fake):
    live = install(fake, GOOD)
    report = {
        "type": "Pinned",
        "status": "False",
        "reason": "PinChanged",
        "message": "demo.v1.0.0: Any words.",
    }
    live["status"]["conditions"].append(report)
    result = fake.run("status", "--check")
    assert (result.code, "Any words." in result.out) == (1, True)


@pytest.mark.parametrize(("server_side", "warnings"), [(False, 1), (True, 0)])
def test_without_the_record_going_back_after_a_failure_is_in_doubt(fake, server_side, warnings):
    failed = {"type": "Pinned", "status": "False", "reason": "NoUpgradePath", "message": "demo.v2.0.0: No."}
    install(fake, BAD, server_side=server_side)["status"]["conditions"].append(failed)
    fake.failures["secrets"] = 403
    verdict = plan(fake, operator("1.0.0"))
    assert (verdict["action"], len(verdict["warnings"])) == ("update", warnings)
    assert all("may not apply" in each and FLAG in each for each in verdict["warnings"])


def test_any_number_of_releases_take_one_request_and_their_jobs_another(fake):
    for index in range(20):
        live = fake.install("demo", "1.0.0", namespace=f"n{index}", annotations={"run": f"{index:010}"})
        marks = {"meta.helm.sh/release-name": f"r{index}", "meta.helm.sh/release-namespace": f"n{index}"}
        live["metadata"]["annotations"].update(marks)
    assert fake.run("status", "-A").code == 0
    assert [path.partition("?")[0] for _, path in fake.requests[6:]] == [
        "/api/v1/secrets",
        "/apis/batch/v1/jobs",
    ]
