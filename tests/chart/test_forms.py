"""Values as people really write and save them, where only Helm's own reading of a file or a flag will do."""

import pytest

from tests.chart.rendering import EXTRA_ENV, IMAGE, container, operator, pod_spec

CLEAN = b"""\
operatorGroups:
  - name: tools
    createNamespace: true
operators:
  - name: demo
    namespace: tools
    channel: "4.10"
    installPlanApproval: Manual
    csv: demo.v1.0.0
    annotations:
      note: |-
        two
        lines
"""
BOM = b"\xef\xbb\xbf"
SAVED = {
    "byte-order mark": BOM + CLEAN,
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "leading ---": b"---\n" + CLEAN,
    "trailing blank lines": CLEAN + b"\n\n  \n",
    "no final newline": CLEAN.rstrip(),
    "all at once": BOM + (b"---\n" + CLEAN + b"\n\n").replace(b"\n", b"\r\n"),
}


def with_channel(text):
    return b"operators: [{name: demo, installPlanApproval: Automatic, channel: %s}]" % text.encode()


def test_saved_forms_render_like_a_clean_file(helm):
    clean = helm.render(CLEAN)
    assert clean.one("Subscription")["metadata"]["annotations"]["note"] == "two\nlines"
    assert [form for form, file in SAVED.items() if helm.render(file).text != clean.text] == []


@pytest.mark.parametrize("written", ["2022.4.0", "7.12.x", '"4.10"', "4.14", "5", "1000000"])
def test_channel_is_rendered_as_written(helm, written):
    assert helm.render(with_channel(written)).one("Subscription")["spec"]["channel"] == written.strip('"')


def test_channel_that_yaml_has_shortened_is_refused(helm):
    message = helm.refusal(with_channel("4.10"))
    assert "operators[0].channel" in message
    assert 'Quote it: channel: "4.1" or "4.10"' in message


def test_null_counts_as_not_set(helm):
    nulls = b"""
operatorDefaults:
approveManualInstallPlanViaHook:
jobNamespace:
codeFromImage:
commonLabels:
global:
nameOverride:
fullnameOverride:
nodeSelector:
affinity:
podLabels:
podAnnotations:
priorityClassName:
installPlanApproverAndVerifyJobsImagePullSecret:
installPlanApproverAndVerifyJobsTolerations:
installPlanApproverAndVerifyJobsExtraEnv:
operatorGroups:
  - {name: null, createNamespace: null, otherTargetNamespaces: null, namespaceLabels: null}
operators:
  - null
  - {name: demo, installPlanApproval: Manual, csv: demo.v1.0.0, selfRepair: null, config: null,
     namespace: null, installPlanApproverRetries: null, attemptSeconds: null, allowUpgradesOf: null,
     annotations: null}
"""
    assert helm.render(nulls).text == helm.render({"operators": [operator()], "operatorGroups": [{}]}).text
    assert helm.render(b"operators:\noperatorGroups:\n").resources == []


def test_label_set_twice_is_rendered_once(helm):
    values = b"""
commonLabels: {team: own, empty: "", blank: null}
global: {commonLabels: {team: shared}, unrelated: true}
operatorGroups: [{}]
"""
    rendered = helm.render(values)
    labels = rendered.one("OperatorGroup")["metadata"]["labels"]
    assert (labels["team"], labels["empty"], labels["blank"]) == ("shared", "", "")
    assert rendered.text.count("team:") == 1


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ({"operators": [operator(upgradeChain=[])]}, "upgradeChain"),
        ({"operators": {"demo": operator(instalPlanApproval="Manual")}}, "instalPlanApproval"),
        ({"installPlanApproverRetries": 3}, "installPlanApproverRetries"),
        ({"operatorDefaults": {"codeFromImage": True}}, "codeFromImage"),
        ({"operatorGroups": [{"targetNamespaces": []}]}, "targetNamespaces"),
        ({"operators": [operator(installPlanApproval="manual")]}, "installPlanApproval"),
        ({"operators": [operator(holdAtPin="false")]}, "holdAtPin"),
        ({"operators": [operator(installPlanVerifierRetries=-1)]}, "installPlanVerifierRetries"),
        ({"operators": [operator(attemptSeconds=1.5)]}, "attemptSeconds"),
        ({"operators": [operator(version="1.2")]}, "version"),
        ({"operators": [operator(allowUpgradesOf="one,two")]}, "allowUpgradesOf"),
        ({"operators": [operator(namespace="Tools")]}, "namespace"),
        ({"jobNamespace": "Jobs"}, "jobNamespace"),
        ({"operators": [operator("Demo")]}, "name"),
        ({"commonLabels": {"nested": {"too": "deep"}}}, "nested"),
        ({IMAGE: {"repository": "python"}}, IMAGE),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_schema_refusal_names_the_key(helm, values, key):
    assert f"{key}'" in helm.refusal(values)


def test_keys_of_run_time_installs_change_nothing(helm):
    values = {"operators": [operator()]}
    pip = {"installRequiredPythonLibraries": True, "pythonIndexURL": "a", "pythonExtraIndexURL": "b"}
    assert helm.render({**values, **pip, "enabled": True}).text == helm.render(values).text


def test_list_map_and_set_render_the_same(helm):
    keys = {
        "channel": "4.10",
        "installPlanApproverRetries": 0,
        "installPlanVerifierActiveDeadlineSeconds": 1000000,
        "rerunToken": 20240101120000,
        "selfRepair": False,
    }
    listed = helm.render({"operators": [operator(**keys)]})
    assert listed.one("Job", "demo-verifier")["spec"]["activeDeadlineSeconds"] == 1000000
    assert helm.render({"operators": {"free key": operator(**keys), "gone": None}}).text == listed.text
    for path in "operators[0]", "operators.any":
        flags = [
            f"--set={path}.{key}={str(value).replace('False', 'false')}"
            for key, value in operator(**keys).items()
        ]
        assert helm.render({}, *flags).text == listed.text


def test_set_changes_or_removes_one_entry_of_a_map(helm):
    values = {"operators": {"kept": operator("kept"), "gone": operator("gone")}}
    flags = ["--set=operators.gone=null", "--set=operators.kept.csv=kept.v2.0.0"]
    flags += ["--set-string=operators.kept.installPlanApproverRetries=08"]  # no octal number
    rendered = helm.render(values, *flags)
    assert rendered.one("Subscription")["spec"]["startingCSV"] == "kept.v2.0.0"
    assert rendered.one("Job", "kept-approver")["spec"]["backoffLimit"] == 8


def test_large_numbers_stay_whole(helm):
    number = 1000660000
    values = {
        "operators": [operator(config={"resources": {"limits": {"memory": number}}})],
        "podSecurityContext": {"runAsUser": number},
        "commonLabels": {"build": number},
        EXTRA_ENV: [{"name": "BUILD", "value": number}],
    }
    rendered = helm.render(values)
    job, subscription = rendered.one("Job", "demo-approver"), rendered.one("Subscription")
    assert repr(pod_spec(job)["securityContext"]["runAsUser"]) == str(number)
    assert repr(subscription["spec"]["config"]["resources"]["limits"]["memory"]) == str(number)
    assert container(job)["env"][1]["value"] == subscription["metadata"]["labels"]["build"] == str(number)
