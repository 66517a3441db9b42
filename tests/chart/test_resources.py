"""A user's `resources`, merged with the defaults, make a valid pod."""

import pytest

from tests.chart.rendering import container, operator

LIMITS = {"cpu": "1", "memory": "256Mi"}


@pytest.mark.parametrize(
    ("resources", "limits"),
    [
        ({"requests": {"cpu": "900m", "memory": "260M"}}, LIMITS),
        ({"requests": {"cpu": "1500m", "memory": "0.5Gi"}}, {"cpu": "1500m", "memory": "0.5Gi"}),
        ({"requests": {"cpu": 2, "memory": 300_000_000}}, {"cpu": 2, "memory": 300_000_000}),
        ({"limits": {"cpu": "200m"}}, {**LIMITS, "cpu": "200m"}),
        ({"requests": {"cpu": 2}, "limits": {"cpu": None}}, {"memory": "256Mi"}),
        ({"requests": None}, LIMITS),
        ({"limits": None}, None),
    ],
)
def test_no_limit_is_below_its_request(helm, resources, limits):
    rendered = helm.render({"operators": [operator()], "resources": resources})
    assert [container(job)["resources"].get("limits") for job in rendered.all("Job")] == [limits] * 2
