import pytest

from tests.unit.fleet import Fleet
from tests.unit.planning import Offline, Online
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


@pytest.fixture
def fleet(tmp_path, capsys, monkeypatch):
    return Fleet(tmp_path, capsys, monkeypatch)


@pytest.fixture
def offline(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "absent"))
    return Offline(tmp_path, capsys)


@pytest.fixture
def online(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as fake:
        yield Online(tmp_path, capsys, fake)


@pytest.fixture(params=["offline", "online"])
def either(request):
    return request.getfixturevalue(request.param)
