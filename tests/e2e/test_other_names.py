"""A Subscription and an OperatorGroup that were made by hand, under names of their own, from start to end."""

import json

import yaml

from operators_installer.cli.main import main
from tests.cluster import wait_until
from tests.support.site import linear


def test_they_are_exported_taken_over_moved_renamed_and_removed(bare_site, release, capsys):
    site = bare_site
    site.add_group("by-hand")
    site.add_catalog(linear("demo", 3))
    spec = {"name": "demo", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    spec |= {"installPlanApproval": "Manual", "startingCSV": "demo.v1.0.0"}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "old-name", spec=spec)
    plan = site.await_pending("demo.v1.0.0")
    site.api.patch("InstallPlan", plan["metadata"]["name"], site.namespace, {"spec": {"approved": True}})
    wait_until(lambda: site.status("old-name").get("installedCSV"), "the install")
    uids = [each["metadata"]["uid"] for kind in ("Subscription", "OperatorGroup") for each in site.list(kind)]

    def run(*arguments):
        code = main(
            [*map(str, arguments), "-n", site.namespace, "--kubeconfig", site.cluster.env["KUBECONFIG"]]
        )
        return code, capsys.readouterr().out

    exported = yaml.safe_load(run("export")[1])
    (operator,), (group,) = exported.pop("operators"), exported["operatorGroups"]
    assert (operator["subscriptionName"], group["name"], group["namespace"]) == (
        "old-name",
        "by-hand",
        site.namespace,
    )

    def sync(action, flags=(), **keys):
        operator.update(keys)
        _, text = run("plan", "-f", release.values_file([operator], **exported), "-o", "json")
        assert [(each["name"], each["action"]) for each in json.loads(text)["operators"]] == [
            ("demo", action)
        ], text
        release.apply(operator, flags=flags, **exported)

    sync("upgrade", ["--take-ownership"], csv="demo.v1.1.0", holdAtPin=True)
    site.assert_running("demo.v1.1.0")
    assert uids == [
        each["metadata"]["uid"] for kind in ("Subscription", "OperatorGroup") for each in site.list(kind)
    ]
    assert (site.condition("old-name")["status"], site.guard_range("demo")) == ("True", "<=1.1.0")
    for command in ("status", "--check"), ("plan", "-f", release.values_file([operator], **exported)):
        code, text = run(*command)
        assert code == 0, text

    sync("downgrade", csv="demo.v1.0.0", allowDowngrade=True)
    site.assert_running("demo.v1.0.0")

    sync("update", subscriptionName="new-name")
    assert [each["metadata"]["name"] for each in site.list("Subscription")] == ["new-name"]
    assert (site.status("new-name")["installedCSV"], site.guard_range("demo")) == ("demo.v1.0.0", "<=1.0.0")

    sync("remove", state="absent")
    assert (site.list("Subscription"), site.phases()) == ([], {})
