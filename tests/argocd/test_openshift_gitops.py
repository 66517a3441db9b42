"""Both Applications of examples/argocd, as the default instance of OpenShift GitOps would sync them."""

import pytest

from tests.argocd.checks import OURS
from tests.argocd.openshift_gitops import INSTANCE, MANAGED_BY, DefaultInstance
from tests.cluster import Bundle, Package, wait_until
from tests.support.site import remove_namespace

OWN, SHARED, LABELLED = "cert-manager-operator", "openshift-operators", "cert-manager"


@pytest.fixture(scope="module")
def instance(argocd, cluster):
    instance = DefaultInstance(cluster)
    yield instance
    instance.remove()


@pytest.fixture
def serve_everywhere(bare_site):
    """Takes a catalog's name and its packages. Afterwards it also removes the examples' namespaces."""
    api, catalogs = bare_site.api, []

    def serve(name, *packages):
        catalogs.append(name)
        bare_site.cluster.add_catalog_source(name, "olm", bare_site.serve(*packages))

    yield serve
    for namespace in OWN, SHARED, LABELLED:
        if api.find("Namespace", namespace):
            remove_namespace(api, namespace)
    for name in catalogs:
        api.delete("CatalogSource", name, "olm")


def phase(api, csv, namespace):
    return api.get("ClusterServiceVersion", csv, namespace)["status"]["phase"]


def test_job_namespace_needs_no_label_and_serves_openshift_operators(
    cluster, instance, serve_everywhere, app
):
    api, pins = cluster.api, {OWN: "cert-manager-operator.v1.16.1", SHARED: "devworkspace-operator.v0.35.1"}
    serve_everywhere(
        "redhat-operators",
        Package(
            "openshift-cert-manager-operator", [Bundle("1.16.1", name=pins[OWN])], default_channel="stable-v1"
        ),
        Package("devworkspace-operator", ["0.35.1", "0.36.0"], default_channel="fast"),
    )
    api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SHARED}})
    metadata = {"name": "global-operators", "namespace": SHARED}
    api.create({"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup", "metadata": metadata})

    app.create_from_example("openshift-gitops.yaml", instance.server)
    assert app.await_automated_sync() == "Succeeded"
    app.assert_settled()
    for namespace, csv in pins.items():
        assert phase(api, csv, namespace) == "Succeeded"
        assert api.list("Role", namespace, labels=OURS) == []
    assert {pod.pod()["spec"]["containers"][0]["name"] for pod in cluster.pod_folders(INSTANCE)} == {
        "approver",
        "verifier",
    }


def test_label_on_a_created_namespace_is_enough_although_its_role_is_late(
    cluster, instance, serve_everywhere, app
):
    serve_everywhere("operatorhubio-catalog", Package("cert-manager", ["1.16.5"]))
    app.create_from_example("application.yaml", instance.server)
    wait_until(lambda: "serviceaccounts is forbidden" in str(app.operation()), "a first attempt to fail", 200)
    assert cluster.api.get("Namespace", LABELLED)["metadata"]["labels"][MANAGED_BY] == INSTANCE
    instance.manage(LABELLED)

    assert app.await_automated_sync() == "Succeeded"
    assert phase(cluster.api, "cert-manager.v1.16.5", LABELLED) == "Succeeded"
