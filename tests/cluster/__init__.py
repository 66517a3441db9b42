"""A real Kubernetes API server with real OLM, without containers. See CONTRIBUTING.md."""

from tests.cluster.api import Api
from tests.cluster.catalogs.builder import Bundle, Package, write_catalog
from tests.cluster.cluster import Cluster
from tests.cluster.connection import ApiError, Object
from tests.cluster.errors import ClusterError
from tests.cluster.pod_folder import PodFolder
from tests.cluster.waiting import wait_until

__all__ = [
    "Api",
    "ApiError",
    "Bundle",
    "Cluster",
    "ClusterError",
    "Object",
    "Package",
    "PodFolder",
    "wait_until",
    "write_catalog",
]
