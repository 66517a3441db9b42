import os
from contextlib import ExitStack

import pytest

from tests.cluster import Cluster
from tests.cluster.processes import favour_throughput
from tests.support.paths import ROOT
from tests.support.release import Release
from tests.support.site import Site


@pytest.fixture(scope="session")
def cluster():
    """Each parallel worker has its own, because one OLM sends only 5 requests a second."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker:
        favour_throughput()
    cluster = Cluster(ROOT / f".cluster-{worker}" if worker else None)
    was_up = cluster.is_up()
    yield cluster.ensure_up()
    if not was_up and not os.environ.get("KEEP_CLUSTERS"):
        cluster.down()


@pytest.fixture
def new_site(cluster, tmp_path):
    """Makes sites. Each is described and removed when the test ends."""

    def new_site(**options):
        site = Site(cluster, tmp_path, **options)
        endings.callback(site.remove)
        endings.callback(lambda: print(site.describe()))  # pytest shows this when the test failed
        return site

    with ExitStack() as endings:
        yield new_site


@pytest.fixture
def bare_site(new_site):
    """A namespace with nothing in it."""
    return new_site()


@pytest.fixture
def elsewhere(new_site):
    """A second namespace with nothing in it."""
    return new_site()


@pytest.fixture
def site(bare_site):
    """A namespace with an OperatorGroup that targets it."""
    bare_site.add_group()
    return bare_site


@pytest.fixture
def release(bare_site):
    return Release(bare_site)
