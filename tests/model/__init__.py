"""An in-memory API server and OLM on simulated time, and the tests that run the real Jobs against them."""

import pytest

pytest.register_assert_rewrite("tests.model.world")
