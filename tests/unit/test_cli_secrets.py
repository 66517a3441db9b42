"""No output of `status` or `plan`, and no warning of `export`, has a secret or an unquoted name."""

import re
import shlex

import pytest

from operators_installer.cli.commands.status import command as status_command
from tests.unit import objects
from tests.unit.synced import find, sync
from tests.unit.test_cli_plan import operator

MARKER = "hunter2-marker"
PROXY = f"http://user:{MARKER}@proxy.test:3128"
EXTRA_ENV = "installPlanApproverAndVerifyJobsExtraEnv"


def values(suffix):
    config = {
        "env": [{"name": "HTTPS_PROXY", "value": PROXY + suffix}],
        "nodeSelector": {"a": MARKER + suffix},
    }
    return {
        "operators": [operator("1.0.0", config=config)],
        EXTRA_ENV: [{"name": "TOKEN", "value": MARKER + suffix}],
        "pythonIndexURL": PROXY + suffix,
    }


@pytest.mark.parametrize("tool", ["helm", "argocd"])
@pytest.mark.parametrize("phase", ["Succeeded", "Failed"])
def test_a_marker_goes_through_every_output(fake, tool, phase):
    sync(fake, values("-old"), tool)
    live = find(fake, "subscriptions", "demo")
    live["spec"]["config"] = values("-live")["operators"][0]["config"]
    words = f'nodeSelector: Invalid value: "{MARKER}-live": too long, and no route to {PROXY}-live'
    status = {"phase": phase, "reason": "InstallComponentFailed", "message": words}
    find(fake, "clusterserviceversions", "demo.v1.0.0")["status"] = status
    report = {"type": "Pinned", "status": "False", "reason": "PlanFailed", "message": f"demo.v1.0.0: {words}"}
    live["status"]["conditions"].append(report)
    old, new, same = (fake.write(f"{each}.yaml", values(each)) for each in ("-old", "-new", "-live"))

    plans = [("-f", new), ("-f", old), ("-f", same), ("-f", new, "--from", old)]
    results = [
        *(fake.run("status", "--check", "-o", form) for form in ("table", "json", "prometheus")),
        *(fake.run("plan", *each, "-o", form) for each in plans for form in ("table", "json")),
    ]
    said = "".join(each.out + each.err for each in results) + fake.run("export").err
    assert MARKER not in said
    for phrase in "change config", f"change {EXTRA_ENV}", "a `config` whose", "variable HTTPS_PROXY":
        assert phrase in said
    assert ("Invalid value: (hidden): too long" in said) == (phase == "Failed")


def test_an_unexpected_error_quotes_nothing(fake, monkeypatch):
    monkeypatch.setattr(status_command, "read_status", lambda *_: int(MARKER))
    result = fake.run("status")
    assert (result.code, "unexpected ValueError" in result.err, MARKER in result.err) == (1, True, False)


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("HTTPS_PROXY", PROXY, True),
        ("http_proxy", f"user:{MARKER}@proxy.test", True),
        ("REPOSITORY", f"https://{MARKER}@git.test/a", True),
        ("DB_PASSWORD", MARKER, True),
        ("apiKey", MARKER, True),
        ("SIGNING_KEY", MARKER, True),
        ("JAVA_OPTS", f"-Dtrust.password={MARKER}", True),
        ("PEM", f"-----BEGIN RSA PRIVATE KEY-----\n{MARKER}", True),
        ("HTTPS_PROXY", "http://proxy.test:3128", False),
        ("RELATED_IMAGE", "registry.test:5000/a:1@sha256:0123", False),
        ("RELATED_IMAGE", "a:1@sha256:0123", False),
        ("TLS_SECRET_NAME", "serving", False),
        ("DB_PASSWORD", "$(FROM_A_SECRET)", False),
        ("KEYCLOAK_URL", "https://sso.test", False),
    ],
)
def test_export_warns_of_a_credential_by_its_variable(fake, name, value, is_secret):
    reference = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "secret", "key": "token"}}}
    fake.install("demo", "1.0.0")["spec"]["config"] = {"env": [{"name": name, "value": value}, reference]}
    warnings = [each for each in fake.run("export").err.splitlines() if "credential" in each]
    assert len(warnings) == is_secret
    assert all(
        f"variable {name} " in each and "`valueFrom`" in each and MARKER not in each for each in warnings
    )


def test_export_warns_of_credentials_elsewhere_too(fake):
    entry = operator(
        "1.0.0", annotations={"example.test/token": MARKER}, config={"annotations": {"a": PROXY}}
    )
    sync(fake, {**values(""), "operators": [entry]})
    warnings = fake.run("export").err
    for place in (
        "in annotations.example.test/token",
        "in config.annotations.a",
        f"variable TOKEN of {EXTRA_ENV}",
    ):
        assert place in warnings
    assert MARKER not in warnings


def test_names_in_printed_commands_are_quoted(fake):
    name = "demo.v1;echo$(id)'"
    fake.add("clusterserviceversions", objects.csv("demo", "1.0.0", name=name))
    old, new = (
        fake.write("old.yaml", {"operators": [{**operator("1"), "csv": name}]}),
        fake.write("new.yaml", {}),
    )
    for result in fake.run("status"), fake.run("plan", "-f", new, "--from", old, "-n", "ops"):
        command = re.search(r"kubectl delete .* -n ops", result.out)[0]
        assert shlex.split(command)[3:] == [name, "-n", "ops"]
