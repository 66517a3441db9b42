"""Operators with different patience in one Job, and what the Job says and reports of each."""

import re

import pytest

from operators_installer.job.signals import Terminated
from tests.cluster import Package
from tests.model.kube.store import SUBSCRIPTIONS
from tests.model.release import once_lifted
from tests.model.values import CLIMB, HOLD, never_ready, retries, skipping, slow
from tests.support.site import LOOP_OFF, deadline, linear

NO_DEADLINE = deadline(None)


def attempts(pod, name):
    found = (re.match(rf"site/{name}: (Attempt \(.*?\))", line) for line in pod.log)
    return [each[1] for each in found if each]


def never_running(site, *names):
    site.add_catalog(linear("fine"), *(Package(name, [never_ready("1.0.0")]) for name in names))


def test_each_operator_counts_its_own_attempts_against_its_own_deadline(site, release):
    never_running(site, "a", "b")
    sync = release.apply_and_fail(
        site.operator("a", "1.0.0", **retries(2), **deadline(80)),
        site.operator("b", "1.0.0", **retries(3), **deadline(180)),
    )
    (verifier,) = sync.verifiers
    assert attempts(verifier, "a") == ["Attempt (1 of 2)", "Attempt (2 of 2)"]
    assert attempts(verifier, "b") == ["Attempt (1 of 3)", "Attempt (2 of 3)", "Attempt (3 of 3)"]
    assert "80 s" in verifier.verdict("a").message and "180 s" in verifier.verdict("b").message
    assert verifier.exit_code == 3
    assert 180 <= verifier.ended - verifier.started < 195


def test_a_short_deadline_does_not_cut_off_a_patient_neighbour(site, release):
    site.add_catalog(Package("a", [never_ready("1.0.0")]), Package("b", [slow("1.0.0", 100)]))
    sync = release.apply_and_fail(site.operator("a", "1.0.0", **deadline(20)), site.operator("b", "1.0.0"))
    (verifier,) = sync.verifiers
    assert (verifier.exit_code, verifier.verdict("b").reason) == (3, "Installed")
    assert (site.condition("a")["status"], site.condition("b")["status"]) == ("False", "True")


def test_with_the_loop_off_pods_exit_with_1_until_the_most_patient_operator_gives_up(site, release):
    site.add_catalog(linear("a"), linear("b"))
    sync = release.apply_and_fail(
        site.operator("a", "9.0.0", **LOOP_OFF, **NO_DEADLINE, **retries(1)),
        site.operator("b", "9.0.0", **LOOP_OFF, **NO_DEADLINE, **retries(3)),
    )
    assert [pod.exit_code for pod in sync.pods] == [1, 1, 1, 3]
    assert ["Gave up" in pod.verdict("a").message for pod in sync.pods] == [False, True, True, True]
    assert ["Gave up" in pod.verdict("b").message for pod in sync.pods] == [False, False, False, True]


def test_a_later_pod_succeeds_once_the_obstacle_is_gone(site, release):
    site.add_catalog(linear("a", 1))
    site.world.timeline.after(25, lambda: site.add_catalog(linear("a")))
    sync = release.apply(site.operator("a", "1.1.0", **LOOP_OFF, **NO_DEADLINE))
    codes = [pod.exit_code for pod in sync.approvers]
    assert codes[0] == 1 and codes[-1] == 0


def test_an_operator_with_the_loop_on_keeps_its_patience_beside_one_with_the_loop_off(site, release):
    site.add_catalog(linear("a", 1), linear("b", 1))
    site.world.timeline.after(100, lambda: site.add_catalog(linear("a"), linear("b")))
    sync = release.sync(site.operator("a", "1.1.0"), site.operator("b", "1.0.0", **LOOP_OFF, **retries(0)))
    assert sync.approvers[-1].verdict("a").reason in ("PlanApproved", "Installing", "Installed")
    site.world.wait()
    assert site.phases()["a.v1.1.0"] == "Succeeded"


def test_with_the_loop_off_the_last_pod_reports_before_the_jobs_deadline(site, release):
    never_running(site, "a")
    sync = release.apply_and_fail(site.operator("a", "1.0.0", **LOOP_OFF, **deadline(60)))
    (verifier,) = sync.verifiers
    assert verifier.exit_code == 3 and verifier.ended - verifier.started < 59
    assert site.condition("a")["status"] == "False"


@pytest.fixture
def mixed_ending(site, release):
    """The approver of an upgrade in which only b, in the middle, is refused."""
    site.add_catalog(
        Package("a", ["1.0.0", slow("1.1.0", 60), "1.2.0"]), Package("b", skipping()), linear("c")
    )
    release.apply(*(site.operator(name, "1.0.0", **HOLD) for name in "abc"))
    pins = {"a": "1.2.0", "b": "1.1.0", "c": "1.0.0"}
    (approver,) = release.apply_and_fail(*(site.operator(*each, **CLIMB) for each in pins.items())).pods
    return approver


def test_one_refusal_does_not_stop_the_rest(site, mixed_ending):
    assert mixed_ending.exit_code == 3
    site.world.wait()
    site.assert_running("a.v1.2.0", "b.v1.0.0", "c.v1.0.0")


def test_a_refusal_is_reported_while_the_others_go_on(site, mixed_ending):
    writes = [each for each in mixed_ending.requests if each.is_write]
    reported = next(
        n for n, each in enumerate(writes) if each.name == "b" and "NoUpgradePath" in str(each.body)
    )
    last_approval = max(n for n, each in enumerate(writes) if "approved" in each.body.get("spec", {}))
    assert reported < last_approval


def test_the_log_ends_with_one_line_for_each_operator_and_failures_last(mixed_ending):
    assert [line.split(": ")[0] for line in mixed_ending.log[-3:]] == ["site/a", "site/c", "site/b"]
    assert all(re.match(r"site/[abc]: |Under way: site/", line) for line in mixed_ending.log[1:])


def test_the_termination_message_leads_with_the_failures(mixed_ending):
    first, *others = mixed_ending.termination_message.splitlines()
    assert first.startswith("NoUpgradePath: site/b: ")
    assert [line.split(": ")[1] for line in others] == ["site/a", "site/c"]


def test_each_operator_gets_its_own_condition_and_events(site, mixed_ending):
    site.world.wait()
    assert (site.condition("b")["status"], site.condition("b")["reason"]) == ("False", "NoUpgradePath")
    assert site.condition("c")["status"] == "True"
    warnings = {
        name: {each["reason"] for each in site.events(name) if each["type"] == "Warning"} for name in "abc"
    }
    assert warnings == {"a": set(), "b": {"NoUpgradePath"}, "c": set()}


def test_one_operators_termination_message_is_its_reason_and_message(site, release):
    site.add_catalog(linear("a"))
    verifier = release.apply(site.operator("a", "1.0.0")).verifiers[-1]
    assert verifier.termination_message == "Installed: " + verifier.verdict("a").message


def test_sigterm_takes_the_lower_bound_away_and_leaves_a_diagnosis(site, release):
    site.add_catalog(linear("a"))
    release.apply(site.operator("a", "1.0.0", **HOLD))
    values = site.operator("a", "1.1.0", **HOLD, **LOOP_OFF, **retries(0))
    (approver,) = release.apply_and_fail(values, kill=once_lifted(site, "a", Terminated)).pods
    assert (approver.exit_code, site.guard_range("a")) == (1, "<=1.1.0")
    assert approver.termination_message.endswith("Stopped by SIGTERM.")


def test_a_sync_that_changes_nothing_writes_nothing(site, release):
    site.add_catalog(linear("a"), linear("b"))
    values = [site.operator(name, "1.0.0", **HOLD) for name in "ab"]
    release.apply(*values)
    site.world.wait(120)
    release.apply(*values)
    site.world.wait(120)
    assert not [each for pod in release.apply(*values).pods for each in pod.requests if each.is_write]


def test_the_condition_is_written_again_when_olm_overwrites_it(site, release):
    def overwrite_once(subscription):
        if not overwritten and site.condition("a").get("status") == "True":
            overwritten.append(subscription)
            lost = {"status": {"conditions": []}}
            site.world.timeline.after(
                0.5, lambda: site.store.patch(SUBSCRIPTIONS, "site", "a", lost, "status")
            )

    overwritten = []
    site.add_catalog(linear("a"))
    site.store.watch(SUBSCRIPTIONS, overwrite_once)
    release.apply(site.operator("a", "1.0.0", **HOLD))
    site.world.wait()
    assert overwritten and site.condition("a")["status"] == "True"
