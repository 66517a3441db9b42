"""What many tests look for in a namespace once the Jobs have ended."""

from tests.model.kube.pod import GAVE_UP
from tests.model.kube.store import CSVS, PLANS, SUBSCRIPTIONS, name_of


def approved_csvs(site):
    specs = (plan["spec"] for plan in site.list(PLANS))
    return {name for spec in specs if spec["approved"] for name in spec["clusterServiceVersionNames"]}


def event_reasons(site, name):
    return [each["reason"] for each in site.events(name)]


def exit_codes(pods):
    return [pod.exit_code for pod in pods]


def assert_gave_up(site, pod, name, reason, *phrases):
    """One reason in the log, the termination message, the condition and an Event."""
    verdict, condition = pod.verdict(name), site.condition(name)
    assert (pod.exit_code, verdict.reason) == (GAVE_UP, reason), verdict
    assert pod.termination_message.startswith(f"{reason}: ")
    assert (condition.get("status"), condition.get("reason")) == ("False", reason)
    assert reason in event_reasons(site, name)
    for phrase in phrases:
        assert phrase in pod.termination_message
        assert phrase in condition["message"]


def assert_at_rest(site, **pins):
    """Each held operator runs at its pin, and OLM has nothing left to do or to complain of."""
    site.assert_running(*(f"{name}.v{pin}" for name, pin in pins.items()))
    assert not site.pending_plans()
    for name, pin in pins.items():
        assert site.status(name)["state"] == "AtLatestKnown"
        assert not site.condition(name, "ResolutionFailed")
        assert site.guard_range(name) == f"<={pin}"


def handovers(sync):
    """The target of each that began."""
    created = (each for each in sync.writes if (each.verb, each.kind) == ("create", SUBSCRIPTIONS))
    return [each.body["spec"]["startingCSV"] for each in created]


def assert_nothing_is_left(site, *running):
    """Of a handover. These CSVs run, and the namespace resolves."""
    site.world.wait()
    site.assert_running(*running)
    assert "hidden-properties" not in str(site.list(CSVS))
    for name in map(name_of, site.list(SUBSCRIPTIONS)):
        assert not name.endswith("-handover")
        assert not any(site.condition(name, kind) for kind in ("ResolutionFailed", "InstallPlanMissing"))
        assert site.status(name)["installedCSV"] in running
