"""examples/acm on the local cluster, at its own versions or at later ones."""

from contextlib import ExitStack, contextmanager

from tests.support.parents import Acm, acm_packages
from tests.support.paths import ROOT
from tests.support.site import remove_namespace

HUB, ENGINE = "open-cluster-management", "multicluster-engine"
FIRST = {HUB: "advanced-cluster-management.v2.13.3", ENGINE: "multicluster-engine.v2.8.2"}
UPGRADED = {HUB: "advanced-cluster-management.v2.14.1", ENGINE: "multicluster-engine.v2.9.1"}


def example(file, pins):
    text = (ROOT / "examples" / "acm" / file).read_text().replace("openshift-marketplace", "olm")
    if pins is UPGRADED:
        text = text.replace("release-2.13", "release-2.14").replace("stable-2.8", "stable-2.9")
    return text.replace(FIRST[HUB], pins[HUB]).replace(FIRST[ENGINE], pins[ENGINE])


@contextmanager
def acm_running(site):
    """The catalog is global, and the rest has its real names, so none of it may outlive the test."""
    with ExitStack() as endings:
        endings.callback(site.api.delete, "CatalogSource", "redhat-operators", "olm")
        endings.callback(
            site.api.delete,
            "CustomResourceDefinition",
            "multiclusterhubs.operator.open-cluster-management.io",
        )
        for namespace in HUB, ENGINE:
            endings.callback(remove_namespace, site.api, namespace)
        site.cluster.add_catalog_source("redhat-operators", "olm", site.serve(*acm_packages()))
        endings.callback(Acm(site).stop)
        yield


def assert_at_pins(site, pins):
    for namespace, pin in pins.items():
        csvs = site.api.list(
            "ClusterServiceVersion", namespace, labels="!olm.copiedFrom,!operators-installer/guard"
        )
        running = [each["metadata"]["name"] for each in csvs if each["status"]["phase"] == "Succeeded"]
        assert running == [pin]
