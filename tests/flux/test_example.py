"""examples/flux on real Flux. An install takes long, so each test goes on from its own with more steps."""

from operators_installer.cli.main import main
from tests.cluster import wait_until
from tests.support.recorder import Recorder

FIRST, BETWEEN, RAISED = (f"cert-manager.v{version}" for version in ("1.16.5", "1.17.0", "1.18.0"))
OF_THE_JOBS = "app.kubernetes.io/name=operators-installer,app.kubernetes.io/component"


def other_operator(values, **keys):
    """A second operator from the first one's catalog."""
    return {**values["operators"][0], "name": "other", "csv": "other.v1.0.0", **keys}


def assert_no_permission_is_left(*sites):
    def left():
        kinds = "ServiceAccount", "Role", "RoleBinding"
        return [each for site in sites for kind in kinds for each in site.list(kind, labels=OF_THE_JOBS)]

    wait_until(lambda: not left(), "the Jobs' permissions to be deleted")


def test_install_comes_before_its_custom_resource_and_drift_is_corrected(site, operators, issuers):
    issuers.apply()
    operators.apply()
    issuers.await_reason("Ready", "DependencyNotReady")
    operators.assert_becomes_ready()
    site.assert_running(FIRST)
    assert site.guard_range("cert-manager") == "<=1.16.5"
    assert_no_permission_is_left(site)

    issuers.assert_becomes_ready()
    issuer = site.api.get("cert-manager.io/v1/Issuer", "self-signed", site.namespace)
    history = site.csv(FIRST)["status"]["conditions"]
    running_since = next(each["lastTransitionTime"] for each in history if each["phase"] == "Succeeded")
    assert issuer["metadata"]["creationTimestamp"] >= running_since

    # What the Jobs and OLM have written is no drift.
    installed = site.subscription("cert-manager")
    operators.reconcile()
    assert operators.condition("Drifted")["status"] == "False"

    site.api.patch(
        "Subscription", "cert-manager", site.namespace, {"spec": {"installPlanApproval": "Automatic"}}
    )
    operators.reconcile()
    corrected = site.subscription("cert-manager")
    assert corrected["spec"] == installed["spec"]
    assert corrected["metadata"]["annotations"] == installed["metadata"]["annotations"]
    assert site.guard_range("cert-manager") == "<=1.16.5"
    site.assert_running(FIRST)
    assert operators.revisions() == [1]


def test_a_lower_pin_needs_its_value_and_a_higher_one_is_reached_over_two_hops(site, operators, capsys):
    (operator,) = operators.spec["values"]["operators"]
    operators.spec["targetNamespace"] = site.namespace  # which is not where Flux keeps Helm's record
    operators.apply()
    operators.assert_becomes_ready()

    operator["csv"] = "cert-manager.v1.15.0"
    operators.apply()
    ready = operators.await_outcome()
    assert (ready["status"], ready["reason"]) == ("False", "UpgradeFailed")
    (job,) = site.list("Job", labels="app.kubernetes.io/component=approver")
    assert job["metadata"]["name"] in ready["message"]
    site.assert_gave_up("cert-manager", "VersionMismatch", FIRST)
    site.assert_running(FIRST)

    operator["csv"] = RAISED
    operators.apply()
    operators.assert_becomes_ready()
    site.assert_running(RAISED)
    assert site.approved_csvs() == {FIRST, BETWEEN, RAISED}
    assert site.guard_range("cert-manager") == "<=1.18.0"
    assert_no_permission_is_left(site)

    deployment = Recorder(site, "Deployment", "cert-manager")
    operator.update(csv=BETWEEN, allowDowngrade=True)
    operators.apply()
    operators.assert_becomes_ready()
    site.assert_running(BETWEEN)
    assert deployment.catch_up() and len(site.list("Subscription")) == 1

    check = ["--kubeconfig", site.cluster.env["KUBECONFIG"], "status", "-n", site.namespace, "--check"]
    assert main(check) == 0
    site.api.delete("Subscription", "cert-manager", site.namespace)
    assert main(check) == 1
    assert "SubscriptionMissing" in capsys.readouterr().out


def test_install_retry_uninstalls_first_and_adopts_the_running_operator(home, site, operators):
    values = operators.spec["values"]
    operators.spec["install"] = {"remediation": {"retries": 1}}
    # Flux takes this group over, and its uninstall must leave it.
    home.add_group(home.namespace)
    (found,) = home.list("OperatorGroup")
    values["operatorGroups"].append({"name": home.namespace, "targetOwnNamespace": True})
    # Each attempt fails on this one, in a wave that starts once cert-manager runs.
    late_wave = {"argocd.argoproj.io/sync-wave": "-5"}
    mistyped = {"csv": "other.v1.0.9", "installPlanApproverActiveDeadlineSeconds": 2}
    values["operators"].append(
        other_operator(values, namespace=home.namespace, annotations=late_wave, **mistyped)
    )
    operators.apply()
    first_csv = wait_until(lambda: site.csv(FIRST), "the first attempt's CSV", timeout=200)["metadata"]["uid"]

    assert operators.await_outcome()["reason"] == "InstallFailed"
    assert operators.condition("Stalled")["reason"] == "RetriesExceeded"
    assert "UninstallSucceeded" in operators.event_reasons()
    assert operators.status()["installFailures"] == 2
    assert [each["metadata"]["uid"] for each in home.list("OperatorGroup")] == [found["metadata"]["uid"]]
    assert "CSVAdopted" in site.event_reasons("cert-manager")
    assert site.status("cert-manager")["installedCSV"] == FIRST
    assert site.guard_range("cert-manager") == "<=1.16.5"
    assert site.csv(FIRST)["metadata"]["uid"] == first_csv
    site.assert_running(FIRST)


def test_shared_jobs_in_a_job_namespace_install_and_uninstall_two_operators(home, site, operators):
    values = operators.spec["values"]
    values["jobNamespace"] = home.namespace
    values["operators"][0]["deleteCSVOnUninstall"] = True
    values["operators"].append(other_operator(values, deleteCSVOnUninstall=False))
    operators.apply()
    operators.assert_becomes_ready()
    site.assert_running(FIRST, "other.v1.0.0")
    assert [len(home.pods(role)) for role in ("approver", "verifier")] == [1, 1]
    assert site.list("Job") == []
    assert_no_permission_is_left(home, site)

    operators.uninstall()
    assert "Uninstalled: " in home.log("uninstall")
    assert site.list("Subscription") == []
    assert "deletionTimestamp" not in site.api.get("Namespace", site.namespace)["metadata"]
    assert list(site.phases()) == ["other.v1.0.0"]
    wait_until(lambda: not site.csv("other-pin-guard"), "the guard to go with its Subscription")
    assert site.guard_range("cert-manager") is None
    assert_no_permission_is_left(home, site)
