"""Any text arrives as it was given, or is refused by its key. It never becomes YAML or a variable."""

import pytest

from tests.chart.rendering import (
    CODE,
    DNS_LABEL,
    EXTRA_ENV,
    IMAGE,
    container,
    operator,
    pin_entry,
    pins,
    pod_spec,
)

WORDS = ["null", "true", "no", "123", "1e3", "0x1f", "1.10", "2024-01-01"]  # also valid as names
UNSPACED = [
    *WORDS,
    "~",
    "\"'\\",
    "$(JOB_NAME)$$",
    "{{.Release.Name}}",
    "*a&b!c#d",
    "[a]{b}",
    "--flag=x",
    "ünï✓",
]
SPACED = ["a: b # c", " padded ", "one\n---\nkind: Secret", "ends\n", "ends twice\n\n", "\ttab\r\nCRLF"]


@pytest.mark.parametrize("job_namespace", [None, "home"], ids=["documents", "list"])
@pytest.mark.parametrize("text", [*UNSPACED, *SPACED], ids=ascii)
def test_free_text_arrives_unchanged(helm, text, job_namespace):
    entry = {"zz": text}  # last in its map, where a block of text would lose its end
    config = {"env": [{"name": "A", "value": text}]}
    keys = {"channel": text, "source": text, "rerunToken": text, "labels": entry, "annotations": entry}
    rendered = helm.render(
        {
            "operators": [
                operator(config=config, **keys),
                operator("follower", installPlanApproval="Automatic", csv=text),
            ],
            "operatorGroups": [{"createNamespace": True, "namespaceLabels": entry, "annotations": entry}],
            "jobNamespace": job_namespace,
            "commonLabels": {"zzz": text},
            "podLabels": entry,
            "podAnnotations": entry,
            "nodeSelector": entry,
            "priorityClassName": text,
            "fullnameOverride": text,
            "nameOverride": text,
            "installPlanApproverAndVerifyJobsImagePullSecret": text,
            "installPlanApproverAndVerifyJobsTolerations": [{"value": text}],
            EXTRA_ENV: config["env"],
        }
    )
    assert len(rendered.resources) == 13 + len(CODE["parts"])
    subscription, job = rendered.one("Subscription", "demo"), rendered.all("Job")[0]
    pod, pod_metadata = pod_spec(job), job["spec"]["template"]["metadata"]
    arrived = {
        "channel": subscription["spec"]["channel"],
        "source": subscription["spec"]["source"],
        "channel in the pins": pins(job)[0][0]["channel"],
        "config": subscription["spec"]["config"]["env"][0]["value"],
        "csv": rendered.one("Subscription", "follower")["spec"]["startingCSV"],
        "labels": subscription["metadata"]["labels"]["zz"],
        "annotations": subscription["metadata"]["annotations"]["zz"],
        "namespaceLabels": rendered.one("Namespace")["metadata"]["labels"]["zz"],
        "group annotations": rendered.one("OperatorGroup")["metadata"]["annotations"]["zz"],
        "podLabels": pod_metadata["labels"]["zz"],
        "podAnnotations": pod_metadata["annotations"]["zz"],
        "nodeSelector": pod["nodeSelector"]["zz"],
        "priorityClassName": pod["priorityClassName"],
        "pull secret": pod["imagePullSecrets"][0]["name"],
        "tolerations": pod["tolerations"][0]["value"],
        "env": container(job)["env"][1]["value"],
        **{f"label of {each['kind']}": each["metadata"]["labels"]["zzz"] for each in rendered.resources},
    }
    assert arrived == dict.fromkeys(arrived, text)
    assert job["metadata"]["labels"]["app.kubernetes.io/name"] == text.strip("-")
    assert DNS_LABEL.fullmatch(job["metadata"]["name"])


def test_arguments_reach_the_job_unchanged(helm):
    operators = [
        operator(
            f"n{index}x",
            namespace=f"n{index}x",
            csv=text,
            allowUpgradesOf=text,
            channel=SPACED[index % len(SPACED)],
        )
        for index, text in enumerate(UNSPACED)
    ]
    rendered = helm.render({"operators": operators, IMAGE: "\"'#{image}"})
    for each in operators:
        job = rendered.one("Job", each["name"] + "-approver")
        pin = pin_entry(job, each["name"]).pin
        assert (pin.csv, pin.allow_upgrades_of, pin.channel) == (each["csv"], (each["csv"],), each["channel"])
        assert container(job)["image"] == "\"'#{image}"


def test_job_namespace_that_looks_like_a_number_stays_text(helm):
    rendered = helm.render({"operators": [operator(deleteCSVOnUninstall=True)], "jobNamespace": 1000000})
    assert {namespace for _, namespace, _ in rendered.identities()} == {"home", "1000000"}
    assert {each["subjects"][0]["namespace"] for each in rendered.all("RoleBinding")} == {"1000000"}


def test_names_that_look_like_other_types_stay_text(helm):
    names = [word for word in WORDS if "." not in word]
    operators = [
        operator(name, namespace=name, sourceNamespace=name, deleteCSVOnUninstall=True) for name in names
    ]
    groups = [{"name": name, "createNamespace": True, "otherTargetNamespaces": [name]} for name in names]
    rendered = helm.render({"operators": operators, "operatorGroups": groups}, release="123", namespace="456")
    assert [each["metadata"]["name"] for each in rendered.all("Namespace")] == names
    assert [each["spec"]["targetNamespaces"][0] for each in rendered.all("OperatorGroup")] == names
    assert [each["spec"]["sourceNamespace"] for each in rendered.all("Subscription")] == names
    assert {each["subjects"][0]["namespace"] for each in rendered.all("RoleBinding")} == set(names)
    assert {namespace for _, namespace, _ in rendered.identities()} == {*names, None}
    assert {each["metadata"]["labels"]["app.kubernetes.io/instance"] for each in rendered.resources} == {
        "123"
    }


@pytest.mark.parametrize(
    "key",
    [
        *("name", "namespace", "sourceNamespace", "csv", "version", "allowUpgradesOf", "installPlanApproval"),
        *("installPlanApproverRetries", "installPlanApproverActiveDeadlineSeconds"),
    ],
)
def test_key_with_a_fixed_form_refuses_other_text(helm, key):
    message = helm.refusal({"operators": [{**operator(), key: '1\n"$(X)": null'}]})
    assert f"/operators/0/{key}" in message or f"operators[0].{key}" in message
