import pytest

from tests.unit.repository import Repository
from tests.unit.test_cli_requests import FakeCluster


@pytest.fixture
def fake(tmp_path, capsys):
    """An API server with an OperatorGroup, and the package demo in its catalog."""
    with FakeCluster(tmp_path, capsys) as cluster:
        cluster.add_group()
        cluster.add_package("demo")
        yield cluster


@pytest.fixture
def repository(tmp_path, capsys):
    return Repository(tmp_path, capsys)
