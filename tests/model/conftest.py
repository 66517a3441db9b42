import os

import pytest

from tests.model.release import Release
from tests.model.world import Site, World


@pytest.fixture
def world():
    """Set MODEL_SEED to run the same tests with other delays and other choices of the resolver."""
    world = World(int(os.environ.get("MODEL_SEED", 0)))
    yield world
    print("\n".join(world.journal))  # pytest shows this when the test failed


@pytest.fixture
def site(world):
    return Site(world)


@pytest.fixture
def release(world):
    return Release(world)
