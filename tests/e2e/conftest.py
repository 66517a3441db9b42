from contextlib import closing

import pytest

from tests.support.proxy import Proxy

# These files have tests of a minute or more.
SLOW = (
    *("do_no_harm", "handover", "drift", "faults", "hold_at_pin", "model_agreement", "predicted_routes"),
    *("released_chart", "self_repair", "success", "nothing_is_lost", "walk_through"),
)


def pytest_collection_modifyitems(items):
    """The longest tests first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOW)


@pytest.fixture
def proxy(cluster):
    with closing(Proxy(cluster)) as proxy:
        yield proxy
