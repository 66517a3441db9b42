from pathlib import Path

import pytest
import yaml

pytest.register_assert_rewrite("tests.argocd.application", "tests.argocd.checks")

from tests.argocd.application import EXAMPLES, Application  # noqa: E402
from tests.cluster.argocd import NAMESPACE  # noqa: E402


@pytest.fixture(scope="session")
def argocd(cluster):
    cluster.ensure_argocd()


@pytest.fixture
def app(argocd, bare_site):
    application = Application(bare_site)
    yield application
    if application.exists():
        print(application.describe())  # pytest shows this when the test failed
        application.delete(cascade=False)


@pytest.fixture
def our_health_check(argocd, cluster):
    yield from _health_check(cluster, EXAMPLES / "argocd-cm.yaml")


@pytest.fixture
def released_health_check(argocd, cluster):
    """That of chart 0.1.0, which users have copied into their Argo CD."""
    yield from _health_check(cluster, Path(__file__).with_name("released-argocd-cm.yaml"))


def _health_check(cluster, file):
    """It holds for the whole instance, which is safe because a cluster runs one test at a time."""
    snippet = yaml.safe_load(file.read_text())
    cluster.api.patch("ConfigMap", "argocd-cm", NAMESPACE, snippet)
    yield
    cluster.api.patch("ConfigMap", "argocd-cm", NAMESPACE, {"data": dict.fromkeys(snippet["data"])})


@pytest.fixture(params=[True, False], ids=["hooks-on", "hooks-off"])
def hooks(request):
    return request.param
