"""What may be approved when a plan covers a whole namespace."""

from unittest.mock import Mock

import pytest

from tests.cluster import Bundle, Package
from tests.model.checks import approved_csvs, assert_gave_up, exit_codes
from tests.model.release import Release
from tests.support.site import HOPS, deadline, linear


@pytest.mark.parametrize("delivery", ["inline", "image"])
def test_pinned_neighbour_holds_the_plan_until_its_upgrade_is_allowed(site, release, delivery):
    site.add_catalog(linear("other", 2, delivery=delivery), linear("demo", 1, delivery=delivery))
    Release(site.world).apply(site.operator("other", "1.0.0"))

    sync = release.apply_and_fail(site.operator("demo", "1.0.0"))
    blocker = "other (installed other.v1.0.0, planned other.v1.1.0, pin other.v1.0.0)"
    advice = "holdAtPin", "allowUpgradesOf: [other]"
    assert_gave_up(site, sync.approvers[-1], "demo", "PlanBlocked", blocker, *advice)
    assert approved_csvs(site) == {"other.v1.0.0"}

    release.apply(site.operator("demo", "1.0.0", allowUpgradesOf=["other"]))
    site.world.wait()
    site.assert_running("demo.v1.0.0", "other.v1.1.0")


def test_held_plan_goes_ahead_when_the_neighbour_raises_its_pin(site, release):
    site.add_catalog(linear("other", 2), linear("demo", 1))
    neighbour = Release(site.world)
    neighbour.apply(site.operator("other", "1.0.0"))

    # Its own Jobs never start, so it is our approver that reads the new pin and approves.
    neighbour.apply(site.operator("other", "1.1.0"), roles=[], helm_lag=60)
    (approver,) = release.apply(site.operator("demo", "1.0.0")).approvers
    assert "PlanBlocked" in "".join(approver.log)
    assert {"demo.v1.0.0", "other.v1.1.0"} <= approved_csvs(site)


def test_dependencies_and_automatic_neighbours_block_nothing(site, release):
    needs_library = Package("demo", [Bundle("1.0.0", requires={"library": ">=1.0.0"})])
    site.add_catalog(needs_library, linear("library", 1), linear("free", 1))

    free = site.operator("free", "", installPlanApproval="Automatic")
    sync = release.apply(free, site.operator("demo", "1.0.0"))
    assert site.phases()["demo.v1.0.0"] == "Succeeded"
    assert "library.v1.0.0" in approved_csvs(site)
    assert "PlanBlocked" not in sync.log


def test_two_operators_without_guards_step_to_their_pins(site, release):
    names = "left", "right"
    site.add_catalog(*(linear(name, 3) for name in names))
    # In the shorter channel the two start at their heads, where they cannot block each other.
    site.add_catalog(*(linear(name, 1) for name in names), name="old")
    first = release.apply(*(site.operator(name, "1.0.0", source="old") for name in names), hooks=False)

    second = release.apply(*(site.operator(name, "1.2.0", **HOPS) for name in names), hooks=False)
    site.assert_running("left.v1.2.0", "right.v1.2.0")
    assert exit_codes(first.approvers + second.approvers) == [0, 0]


def test_refusals_of_an_upgrade(site):
    release = Release(site.world, "helm3")
    site.add_catalog(linear("demo"))
    release.apply(site.operator("demo", "1.1.0"))

    def is_refused(values, *verdict):
        sync = release.apply_and_fail(values)
        assert_gave_up(site, sync.approvers[-1], "demo", *verdict)
        return sync.log

    lower = site.operator("demo", "1.0.0")
    assert "Attempt" not in is_refused(lower, "VersionMismatch", "demo.v1.1.0 is installed", "allowDowngrade")
    too_far = site.operator("demo", "1.3.0")
    is_refused(too_far, "IntermediateUpgradesDisabled", "demo.v1.2.0", "automaticIntermediateManualUpgrades")
    is_refused(site.operator("demo", "1.30.0", **HOPS), "CSVNotFound", "Nearest: demo.v1.3.0")
    assert approved_csvs(site) == {"demo.v1.1.0"}
    site.assert_running("demo.v1.1.0")

    # Helm 3 compares with the last good revision, sees no change, and leaves the failed one's Subscription.
    sync = release.apply_and_fail(site.operator("demo", "1.1.0"))
    assert "PinChanged: Subscription demo has startingCSV demo.v1.30.0" in "".join(sync.approvers[-1].log)
    sync = release.apply(site.operator("demo", "1.1.0"), force=True)
    assert "PinChanged" not in sync.log
    assert site.condition("demo")["status"] == "True"


def test_plan_that_jumps_past_the_pin_is_refused(site, release):
    site.add_catalog(Package("demo", ["1.0.0", "1.1.0", Bundle("1.2.0", skip_range="<1.2.0")]))
    release.apply(site.operator("demo", "1.0.0"))
    sync = release.apply_and_fail(site.operator("demo", "1.1.0", allowUpgradesOf=["*"], **HOPS))
    assert_gave_up(site, sync.approvers[-1], "demo", "PlanSkipsPin", "demo.v1.2.0, past the pin", "holdAtPin")
    assert approved_csvs(site) == {"demo.v1.0.0"}


def test_job_of_an_earlier_revision_changes_nothing(site, release, monkeypatch):
    after, writes_before_the_change = site.world.timeline.after, []
    server = Mock(wraps=site.world.server)
    monkeypatch.setattr(site.world, "server", server)

    def writes():
        return [call.args[0] for call in server.answer.call_args_list if call.args[0].is_write]

    Release(site.world).apply(site.operator("demo", "1.0.0", **HOPS), hooks=False, roles=[], helm_lag=20)
    after(20, lambda: writes_before_the_change.append(writes()))
    after(30, lambda: site.add_catalog(linear("demo")))
    after(50, lambda: site.approve(*site.pending_plans()))

    earlier = site.operator("demo", "1.1.0", **HOPS, **deadline(120))
    (approver,) = release.apply_and_fail(earlier, hooks=False, roles=["approver"]).approvers
    assert site.pending_csvs() == {"demo.v1.1.0"}  # just what it was waiting for
    assert (approver.exit_code, approver.termination_message.partition(": ")[0]) == (3, "PinChanged")
    assert writes_before_the_change == [writes()]
    assert approved_csvs(site) == {"demo.v1.0.0"}
