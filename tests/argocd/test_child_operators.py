"""examples/acm in one Application, where the engine's Subscription appears in a later wave."""

import pytest
import yaml

from tests.argocd.repository import PARENT_CHART_PATH
from tests.support.acm_example import FIRST, UPGRADED, acm_running, assert_at_pins, example


@pytest.mark.usefixtures("released_health_check")
def test_acm_and_its_engine_end_at_their_pins(bare_site, app):
    with acm_running(bare_site):
        for pins in FIRST, UPGRADED:
            values = yaml.safe_load(example("hub-values.yaml", pins))
            values["operators"] |= yaml.safe_load(example("engine-values.yaml", pins))["operators"]
            app.write(f"{PARENT_CHART_PATH}/values.yaml", "")
            app.write(f"{PARENT_CHART_PATH}/templates/issuer.yaml", example("hub.yaml", pins))
            app.commit_to_parent(**values, checkSchedule="@daily")
            if not app.exists():
                app.create(PARENT_CHART_PATH)
            assert app.sync() == "Succeeded"
            assert_at_pins(bare_site, pins)
            app.assert_settled()
