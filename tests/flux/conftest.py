import pytest

pytest.register_assert_rewrite("tests.flux.helm_release")

from tests.cluster import Package  # noqa: E402
from tests.flux.chart_repository import serve_charts  # noqa: E402
from tests.flux.helm_release import EXAMPLES, SOURCE, HelmRelease  # noqa: E402
from tests.support.paths import CHART  # noqa: E402
from tests.support.site import linear  # noqa: E402

CERT_MANAGER = Package(
    "cert-manager", ["1.15.0", "1.16.5", "1.17.0", "1.18.0", "1.19.0"], owned_crd="Issuer.cert-manager.io"
)


@pytest.fixture(scope="session")
def repository_url(tmp_path_factory):
    with serve_charts(tmp_path_factory.mktemp("charts"), CHART, EXAMPLES / "issuers") as url:
        yield url


@pytest.fixture
def home(cluster, bare_site, repository_url):
    """Stands in for flux-system."""
    cluster.ensure_flux()
    spec = {"url": repository_url, "interval": "30m"}
    bare_site.create("source.toolkit.fluxcd.io/v1", SOURCE["kind"], SOURCE["name"], spec=spec)
    return bare_site


@pytest.fixture
def site(new_site):
    """Stands in for cert-manager's namespace. It does not exist yet, since the example creates it."""
    return new_site(create_namespace=False)


@pytest.fixture
def operators(cluster, home, site):
    """The example's release, not yet applied. Its catalog also has the package `other`."""
    release = HelmRelease(home, "helmrelease.yaml")
    values = release.spec["values"]
    (group,), (operator,) = values["operatorGroups"], values["operators"]
    group["name"] = operator["namespace"] = site.namespace
    operator["source"] = home.namespace
    catalog = operator["source"], operator["sourceNamespace"]
    cluster.add_catalog_source(*catalog, home.serve(CERT_MANAGER, linear("other")))
    yield release
    release.abandon()
    cluster.api.delete("CatalogSource", *catalog)


@pytest.fixture
def issuers(home, site):
    release = HelmRelease(home, "issuers.yaml")
    release.spec["targetNamespace"] = site.namespace
    yield release
    release.abandon()
