"""`ct install` for each values file in ci/, and a look at what it brought up."""

from functools import partial

import pytest
import yaml

from tests.chart.chart_testing import VALUES_FILES, run_ct
from tests.cluster import wait_until
from tests.support.release import Release
from tests.support.site import linear, remove_namespace


@pytest.fixture
def global_catalog(bare_site):
    """The one that the files name. Every namespace resolves against it, so it must not outlive the test."""
    try:
        bare_site.cluster.add_catalog_source("ci-catalog", "olm", bare_site.serve(linear("demo", 3)))
        yield
    finally:
        bare_site.api.delete("CatalogSource", "ci-catalog", "olm")


def subscribe(site, csv):
    spec = {"name": "demo", "source": "ci-catalog", "sourceNamespace": "olm", "channel": "stable"}
    spec |= {"installPlanApproval": "Manual", "startingCSV": csv}
    site.create("operators.coreos.com/v1alpha1", "Subscription", "theirs", spec=spec)


@pytest.mark.usefixtures("global_catalog")
@pytest.mark.parametrize("file", VALUES_FILES, ids=lambda file: file.name.removesuffix("-values.yaml"))
def test_ct_install(bare_site, file, request):
    site = bare_site
    values = yaml.safe_load(file.read_text())
    (operator,) = values["operators"]
    namespace = operator.get("namespace", site.namespace)
    job_namespace = values.get("jobNamespace", namespace)
    for created in {namespace, job_namespace} - {site.namespace}:
        request.addfinalizer(partial(remove_namespace, site.api, created))

    if not operator.get("createSubscription", True):
        subscribe(site, operator["csv"])

    # ct's own clean-up would remove the evidence.
    flags = ["--namespace", site.namespace, "--skip-clean-up"]
    run_ct("install", [file], site.folder, *flags, env=site.cluster.env)

    def phase(name):
        return (site.api.find("ClusterServiceVersion", name, namespace) or {}).get("status", {}).get("phase")

    if operator.get("state") == "absent":
        assert (site.list("Subscription"), site.await_job("remover")) == ([], "Complete")
        return
    if operator.get("installPlanApproval") == "Automatic":
        wait_until(lambda: phase("demo.v1.2.0") == "Succeeded", "the channel's head to run", timeout=150)
        return
    assert (phase(operator["csv"]), phase("demo.v1.2.0")) == ("Succeeded", None)
    has_test = values.get("helmTest", values.get("approveManualInstallPlanViaHook", True))
    jobs = site.api.list("Job", job_namespace, labels="app.kubernetes.io/component!=check")
    assert [job["status"].get("succeeded") for job in jobs] == [1] * (3 if has_test else 2)
    schedules = [(each["spec"]["schedule"], each["spec"].get("timeZone")) for each in site.list("CronJob")]
    wanted = values.get("checkSchedule"), values.get("checkTimeZone")
    assert schedules == ([wanted] if "checkSchedule" in values else [])
    for source in values.get("catalogSources", []):
        assert (
            site.api.get("CatalogSource", source["name"], source["namespace"])["spec"]["image"]
            == source["image"]
        )
    has_guard = site.api.find("ClusterServiceVersion", "demo-pin-guard", namespace) is not None
    assert has_guard is operator.get("holdAtPin", "preset" in values)

    if namespace == site.namespace:
        name = site.list("OperatorGroup")[0]["metadata"]["annotations"]["meta.helm.sh/release-name"]
        Release(site, name).helm("uninstall")
        # Not its phase: the OperatorGroup has gone too, which OLM may notice at any time.
        assert list(site.phases()) == ([] if operator.get("deleteCSVOnUninstall") else [operator["csv"]])
