"""The handover. Beside what each test asserts, the oracle sees to it that no Deployment is lost."""

import itertools

import pytest

from operators_installer.job.signals import Terminated
from tests.cluster import Bundle, Package
from tests.model.chart import WAVE
from tests.model.checks import assert_at_rest, assert_gave_up, assert_nothing_is_left, handovers
from tests.model.kube.pod import Killed
from tests.model.kube.store import CONDITIONS, CONFIG_MAPS, CSVS, GROUPS, PLANS, SUBSCRIPTIONS
from tests.model.olm.rate_limit import BUSY
from tests.model.release import Release, at_write
from tests.model.values import CLIMB, DOWNGRADE, HOLD, REINSTALL, never_ready, skipping, slow
from tests.model.world import Site, World
from tests.support.recorder import CONFIG
from tests.support.site import HOPS, LOOP_OFF, deadline, linear

EITHER = pytest.mark.parametrize("rules", [{}, HOLD], ids=["free", "held"])
NO_DEADLINE = {"installPlanApproverActiveDeadlineSeconds": None, "installPlanApproverRetries": 50}


def with_settings(bundle_type, version, **keys):
    settings = {"kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"of": version}}
    return bundle_type(version, manifests=[settings], **keys)


def settings_of(site):
    return site.store.get(CONFIG_MAPS, site.namespace, "settings")["data"]["of"]


def says_it_is_busy(site, csv, is_busy=True):
    stated = {"type": "Upgradeable", "status": str(not is_busy), "message": "a migration is running"}
    if not site.store.find(CONDITIONS, site.namespace, csv):
        site.store.create(
            CONDITIONS, {"metadata": {"namespace": site.namespace, "name": csv}, "spec": {"conditions": []}}
        )
    site.store.patch(CONDITIONS, site.namespace, csv, {"spec": {"conditions": [stated]}})


def without_config(site):
    return [name for name, env in site.world.csvs.deployments.rollouts if not env]


@EITHER
@pytest.mark.parametrize("delivery", ["inline", "image"])
@pytest.mark.parametrize("seed", range(5))
def test_down_and_up_again_with_its_config_and_its_objects(rules, delivery, seed):
    site = Site(World(seed))
    release = Release(site.world)
    versions = "1.0.0", "1.1.0", "1.2.0"
    site.add_catalog(Package("a", [with_settings(Bundle, each) for each in versions], delivery=delivery))
    with site.world.journal_on_failure():
        release.apply(site.operator("a", "1.1.0", **rules, **CONFIG))
        site.world.csvs.deployments.rollouts.clear()
        site.world.rate_limit.jitter = BUSY if seed % 2 else site.world.rate_limit.jitter
        sync = release.apply(site.operator("a", "1.0.0", **rules, **CONFIG, **DOWNGRADE, selfRepair=False))
        assert_nothing_is_left(site, "a.v1.0.0")
        assert (settings_of(site), without_config(site)) == ("1.0.0", [])
        assert [name for name in sync.deleted(CSVS) if "guard" not in name] == []

        release.apply(site.operator("a", "1.1.0", **rules, **CONFIG))
        assert_nothing_is_left(site, "a.v1.1.0")


@EITHER
@pytest.mark.parametrize(
    ("pin", "keys", "phrase"),
    [
        (Bundle("1.0.0", delivery="missing-image"), {}, "may not be pullable"),
        (Bundle("1.0.0", delivery="missing-image"), LOOP_OFF | NO_DEADLINE, "may not be pullable"),
        (Bundle("1.0.0", delivery="missing-image"), NO_DEADLINE, "may not be pullable"),
        (Bundle("1.0.0", delivery="broken-image"), {}, "BackoffLimitExceeded"),
        (Bundle("1.0.0", requires={"absent": ">=1.0.0"}), {}, "requires an operator with package: absent"),
        (Bundle("1.0.0", delivery="image"), deadline(2), ""),
    ],
    ids=["unpullable", "with the loop off", "with no deadline", "broken", "needy", "out of time"],
)
def test_a_pin_that_cannot_be_planned_leaves_the_old_version_running(site, release, rules, pin, keys, phrase):
    site.add_catalog(Package("a", [pin, "1.1.0"]))
    release.apply(site.operator("a", "1.1.0", **rules))
    before = site.csv("a.v1.1.0")
    (approver,) = release.apply_and_fail(site.operator("a", "1.0.0", **rules, **DOWNGRADE) | keys).approvers
    assert_gave_up(site, approver, "a", "DowngradeBlocked", "a.v1.1.0 still runs", phrase)
    assert approver.ended - approver.started < 270
    assert_nothing_is_left(site, "a.v1.1.0")
    after = site.csv("a.v1.1.0")
    assert (after["spec"], after["metadata"]["annotations"]) == (
        before["spec"],
        before["metadata"]["annotations"],
    )
    assert site.guard_range("a") == ("<=1.1.0" if rules else None)


def test_what_the_namespace_lacks_or_a_neighbour_needs_blocks_it(site, release):
    needy = Package("needy", [Bundle("1.0.0", requires={"demo": ">=1.1.0"})])
    site.add_catalog(linear("demo", 2), linear("other", 2), needy)
    site.add_catalog(linear("unrelated"), name="unrelated")
    release.apply(site.operator("demo", "1.1.0"))
    neighbour = Release(site.world)

    def is_blocked(pin, phrase):
        sync = release.apply_and_fail(site.operator("demo", pin, **DOWNGRADE))
        assert_gave_up(site, sync.approvers[-1], "demo", "DowngradeBlocked", phrase)
        site.world.wait()
        assert site.phases()["demo.v1.1.0"] == "Succeeded"
        return sync

    assert not handovers(is_blocked("0.9.0", "has no CSV demo.v0.9.0"))
    site.store.create(GROUPS, {"metadata": {"namespace": site.namespace, "name": "second"}, "spec": {}})
    assert not handovers(is_blocked("1.0.0", "several OperatorGroups"))
    site.store.delete(GROUPS, site.namespace, "second")

    site.catalog("unrelated").reachable = False
    is_blocked("1.0.0", "error using catalogsource")
    site.catalog("unrelated").reachable = True

    neighbour.apply(site.operator("other", "1.0.0"))
    is_blocked("1.0.0", "would also move other (installed other.v1.0.0")
    assert "demo.v1.0.0" not in site.pending_csvs()

    neighbour.apply(site.operator("other", "1.1.0"), site.operator("needy", "1.0.0"))
    is_blocked("1.0.0", "needy.v1.0.0 requires an operator with package: demo")
    assert_nothing_is_left(site, "demo.v1.1.0", "other.v1.1.0", "needy.v1.0.0")


@EITHER
@pytest.mark.parametrize("seed", range(6))
def test_operators_that_require_each_others_exact_version_go_down_in_one_plan(rules, seed):
    site, versions = Site(World(seed)), ("1.0.0", "1.1.0")
    release = Release(site.world)
    site.add_catalog(
        Package("a", [Bundle(each, requires={"b": each}) for each in versions]), *map(linear, "bc", (2, 2))
    )
    with site.world.journal_on_failure():
        for pin in reversed(versions):
            sync = release.apply(*(site.operator(name, pin, **rules, **DOWNGRADE) for name in "abc"))
            assert_nothing_is_left(site, *(f"{name}.v{pin}" for name in "abc"))
        assert len(sync.approvals()) == 1


@pytest.mark.parametrize("bad", "abd")
@pytest.mark.parametrize(
    "fault",
    [{"requires": {"absent": ">=1.0.0"}}, {"delivery": "broken-image"}, {"delivery": "missing-image"}],
    ids=["needy", "broken", "unpullable"],
)
def test_a_bad_pin_holds_back_only_those_that_depend_on_it(site, release, bad, fault):
    """b and c can only go down together."""
    pins = {name: Bundle("1.0.0", **(fault if name == bad else {})) for name in "abd"}
    tied = Package("c", [Bundle(each, requires={"b": each}) for each in ("1.0.0", "1.1.0")])
    site.add_catalog(*(Package(name, [pin, "1.1.0"]) for name, pin in pins.items()), tied)
    release.apply(*(site.operator(name, "1.1.0", **HOLD) for name in "abcd"))
    sync = release.apply_and_fail(
        *(site.operator(name, "1.0.0", **HOLD, **DOWNGRADE, **deadline(400)) for name in "abcd")
    )
    staying = "bc" if bad == "b" else bad
    assert_nothing_is_left(site, *(f"{name}.v1.{int(name in staying)}.0" for name in "abcd"))
    assert {sync.approvers[-1].verdict(name).reason for name in staying} == {"DowngradeBlocked"}


@pytest.mark.parametrize("seed", range(8))
def test_a_neighbours_upgrade_that_never_runs_does_not_keep_it_from_its_pin(seed):
    site = Site(World(seed))
    release, rules = Release(site.world), DOWNGRADE | HOLD
    site.add_catalog(linear("a", 2), Package("b", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.1.0", **rules), site.operator("b", "1.0.0", **rules))
    site.world.wait(60)
    with site.world.journal_on_failure():
        release.apply_and_fail(site.operator("a", "1.0.0", **rules), site.operator("b", "1.1.0", **rules))
        assert site.phases()["a.v1.0.0"] == "Succeeded"


def test_it_waits_for_a_neighbour_that_must_go_up_first(site, release):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"b": ">=1.2.0"}), "1.1.0"]), linear("b"))
    release.apply(site.operator("a", "1.1.0", **CLIMB), site.operator("b", "1.0.0", **CLIMB))
    release.apply(site.operator("a", "1.0.0", **CLIMB, **DOWNGRADE), site.operator("b", "1.2.0", **CLIMB))
    assert_at_rest(site, a="1.0.0", b="1.2.0")


@pytest.mark.parametrize("seed", range(10))
def test_a_hand_approval_of_two_upgrades_is_taken_back(seed):
    site = Site(World(seed))
    release = Release(site.world)
    site.add_catalog(linear("a", 2), linear("b", 2))
    values = [site.operator(name, "1.0.0", **DOWNGRADE) for name in "ab"]
    release.apply(*values)
    site.world.wait(60)
    site.world.rate_limit.jitter = BUSY
    site.approve(max(site.pending_plans(), key=lambda plan: plan["spec"]["generation"]))
    site.world.wait(seed)
    with site.world.journal_on_failure():
        release.apply(*values)
        assert_nothing_is_left(site, "a.v1.0.0", "b.v1.0.0")


@pytest.mark.parametrize("approval", ["Automatic", "Manual"])
def test_a_child_goes_down_wherever_its_subscription_starts(site, release, approval):
    site.add_catalog(linear("a", 3))
    spec = {"name": "a", "channel": "stable", "source": "catalog", "sourceNamespace": site.namespace}
    spec |= {"installPlanApproval": approval, "startingCSV": "a.v1.2.0"}
    site.store.create(SUBSCRIPTIONS, {"metadata": {"namespace": site.namespace, "name": "any"}, "spec": spec})
    release.apply(site.operator("a", "1.2.0", createSubscription=False))
    lower = site.operator("a", "1.0.0", createSubscription=False, **DOWNGRADE)
    if approval == "Automatic":
        sync = release.apply_and_fail(lower)
        assert "would upgrade it again" in sync.approvers[-1].verdict("a").message and not handovers(sync)
    release.apply(lower | HOLD)
    assert_nothing_is_left(site, "a.v1.0.0")


def test_a_dependency_that_olm_subscribed_to_keeps_its_plan_through_an_undo(site, release):
    site.add_catalog(
        Package("a", [Bundle(each, requires={"b": ">=1.0.0"}) for each in ("1.0.0", "1.1.0")]), linear("b", 2)
    )
    parent = site.operator("a", "1.1.0")
    release.apply(parent)
    lower = site.operator("b", "1.0.0", createSubscription=False, **HOLD, **DOWNGRADE)

    def once_it_has_its_edge(sync):
        return (sync.writes[-1].kind, sync.writes[-1].subresource, sync.kills) == (
            PLANS,
            "status",
            0,
        ) and Terminated

    release.apply(parent, lower, kill=once_it_has_its_edge)
    assert_nothing_is_left(site, "a.v1.1.0", "b.v1.0.0")


@pytest.mark.parametrize(("pin", "rules"), [("1.1.0", REINSTALL), ("0.9.0", DOWNGRADE)], ids=["up", "down"])
def test_it_waits_while_the_operator_says_that_it_is_not_upgradeable(site, release, pin, rules):
    site.add_catalog(Package("a", ["0.9.0", *skipping()]))
    release.apply(site.operator("a", "1.0.0", **rules))
    says_it_is_busy(site, "a.v1.0.0")
    sync = release.apply_and_fail(site.operator("a", pin, **rules))
    assert_gave_up(site, sync.approvers[-1], "a", "OperatorNotUpgradeable", "a migration is running")
    assert not handovers(sync)

    site.world.timeline.after(30, lambda: says_it_is_busy(site, "a.v1.0.0", False))
    release.apply(site.operator("a", pin, **rules, rerunToken="again"))
    assert_nothing_is_left(site, f"a.v{pin}")


def a_pod_that_never_starts(site):
    return with_settings(never_ready, "1.1.0")


def a_plan_that_fails(site):
    site.world.plans.failing_steps["a.v1.1.0"] = "error validating existing CRs"
    return with_settings(Bundle, "1.1.0")


def an_operator_that_holds_it_back(site):
    says_it_is_busy(site, "a.v1.0.0")
    return with_settings(Bundle, "1.1.0")


@EITHER
@pytest.mark.parametrize(
    "cause", [a_pod_that_never_starts, a_plan_that_fails, an_operator_that_holds_it_back]
)
def test_going_back_from_an_upgrade_that_hangs_gives_the_old_version_its_objects(site, release, cause, rules):
    site.add_catalog(Package("a", [with_settings(Bundle, "1.0.0"), cause(site), "1.2.0"]))
    release.apply(site.operator("a", "1.0.0", **rules, **CONFIG))
    sync = release.apply_and_fail(site.operator("a", "1.1.0", **rules, **CONFIG))
    assert "delete CSV" not in sync.log  # OLM can crash on the predecessor that this leaves
    site.world.csvs.deployments.rollouts.clear()

    release.apply(site.operator("a", "1.0.0", **rules, **CONFIG, **DOWNGRADE))
    assert_nothing_is_left(site, "a.v1.0.0")
    assert settings_of(site) == "1.0.0" and "a.v1.0.0" not in without_config(site)
    assert "replaces" not in site.csv("a.v1.0.0")["spec"]


@pytest.mark.parametrize("rules", [DOWNGRADE, REINSTALL], ids=["allowDowngrade", "allowReinstall"])
@pytest.mark.parametrize("first", [["1.0.0"], []], ids=["an upgrade", "a first install"])
def test_a_mended_version_is_reached_from_one_that_never_ran(site, release, rules, first):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    for pin in first:
        release.apply(site.operator("a", pin))
    release.apply_and_fail(site.operator("a", "1.1.0"))
    site.add_catalog(Package("a", skipping(never_ready("1.1.0"))[:2] + skipping()[2:]))
    message = release.apply_and_fail(site.operator("a", "1.2.0")).approvers[-1].verdict("a").message
    assert "set `allowDowngrade` or `allowReinstall`" in message

    release.apply(site.operator("a", "1.2.0", **rules))
    assert_nothing_is_left(site, "a.v1.2.0")


def test_a_step_toward_the_pin_is_never_given_up_however_long_it_takes(site, release):
    site.add_catalog(Package("a", ["1.0.0", slow("1.1.0", 200), "1.2.0"]))
    release.apply(site.operator("a", "1.0.0"))
    values = site.operator("a", "1.2.0", **HOPS, **DOWNGRADE)
    syncs = release.apply_and_fail(values), release.apply(values | {"rerunToken": "again"})
    assert not any(map(handovers, syncs))


def test_no_version_is_passed_over_on_the_way_up_from_one_that_has_broken(site, release):
    site.add_catalog(linear("a", 3))
    release.apply(site.operator("a", "1.2.0"))
    release.apply(site.operator("a", "1.0.0", **DOWNGRADE))
    site.world.csvs.crash(site.csv("a.v1.0.0"))
    site.world.csvs.deployments.rollouts.clear()
    release.apply(site.operator("a", "1.2.0", **HOPS, **DOWNGRADE))
    assert_nothing_is_left(site, "a.v1.2.0")
    assert "a.v1.1.0" in dict(site.world.csvs.deployments.rollouts)


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_a_downgrade_that_hangs_is_reported_and_the_newer_pin_restores_it(site, helm):
    release = Release(site.world, helm)
    site.add_catalog(Package("a", [never_ready("1.0.0"), "1.1.0", "1.2.0"]))
    release.apply(site.operator("a", "1.2.0"))
    sync = release.apply_and_fail(site.operator("a", "1.0.0", **DOWNGRADE))
    assert "To go back, pin a.v1.2.0 with `allowDowngrade`" in sync.pods[-1].termination_message

    release.apply(site.operator("a", "1.2.0", **DOWNGRADE), force=helm == "helm3")
    assert_nothing_is_left(site, "a.v1.2.0")


def test_a_running_dependent_goes_down_together_with_the_upgrade_that_hangs(site, release):
    site.add_catalog(
        Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.1.0"})]),
        Package("b", ["1.0.0", never_ready("1.1.0")]),
    )
    lower = [site.operator(name, "1.0.0", **HOLD, **DOWNGRADE) for name in "ab"]
    release.apply(*lower)
    release.apply_and_fail(*(site.operator(name, "1.1.0", **HOLD) for name in "ab"))
    release.apply(*lower, force=True)
    assert_nothing_is_left(site, "a.v1.0.0", "b.v1.0.0")


def test_an_edge_that_no_approver_was_left_to_clear_never_costs_the_next_version(site, release):
    site.add_catalog(Package("a", [slow("1.0.0", 200), "1.1.0"]))
    release.apply(site.operator("a", "1.1.0"))
    release.apply_and_fail(site.operator("a", "1.0.0", **DOWNGRADE))
    site.world.wait(100)
    sync = release.apply_and_fail(site.operator("a", "1.1.0"))
    assert_gave_up(
        site, sync.approvers[-1], "a", "PlanBlocked", "kubectl patch clusterserviceversion a.v1.0.0"
    )
    release.apply(site.operator("a", "1.1.0", **DOWNGRADE))
    assert_nothing_is_left(site, "a.v1.1.0")


def down(site, release, rules):
    site.add_catalog(linear("a", 3, delivery="image"))
    release.apply(site.operator("a", "1.1.0", **rules))
    return "a.v1.1.0", site.operator("a", "1.0.0", **rules, **DOWNGRADE)


def back(site, release, rules):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0", **rules))
    release.apply_and_fail(site.operator("a", "1.1.0", **rules, **deadline(20)))
    return "a.v1.1.0", site.operator("a", "1.0.0", **rules, **DOWNGRADE)


@EITHER
@pytest.mark.parametrize("signal", [Killed, Terminated])
@pytest.mark.parametrize("way", [down, back])
def test_after_a_kill_at_any_write_the_next_pod_finishes(way, signal, rules):
    for write in itertools.count(1):
        site = Site(World(seed=write))
        release = Release(site.world)
        _, values = way(site, release, rules)
        with site.world.journal_on_failure():
            sync = release.apply(values, kill=at_write(write, signal))
            assert_nothing_is_left(site, "a.v1.0.0")
        if not sync.kills:
            break
    assert write > 8


@EITHER
def test_after_a_kill_a_sync_without_the_value_approves_nothing_and_one_with_it_mends(rules):
    for write in range(1, 9):
        site = Site(World(seed=write))
        release = Release(site.world)
        old, values = down(site, release, rules)
        site.add_catalog(linear("b", 1), name="other")
        staying = [
            values | {"csv": old, "allowDowngrade": False},
            site.operator("b", "1.0.0", source="other"),
        ]
        with site.world.journal_on_failure():
            release.sync(values, kill=lambda sync, write=write: len(sync.writes) >= write and Killed)
            if any(each["spec"]["approved"] and "a.v1.0.0" in str(each["spec"]) for each in site.list(PLANS)):
                continue
            sync = release.apply_and_fail(*staying)
            assert {sync.approvers[-1].verdict(name).reason for name in "ab"} == {"HandoverUnfinished"}
            assert not sync.approvals() and site.phases() == {old: "Succeeded"}

            release.apply(staying[0] | DOWNGRADE | HOLD, staying[1])
            assert_nothing_is_left(site, old, "b.v1.0.0")


@EITHER
def test_an_edge_that_goes_down_in_semver_is_forward(site, release, rules):
    site.add_catalog(Package("a", ["2.0.0", "2.0.0-b.1", "2.1.0"]))
    release.apply(site.operator("a", "2.0.0", **rules))
    sync = release.apply(site.operator("a", "2.1.0", **rules, **HOPS))
    site.assert_running("a.v2.1.0")
    assert not handovers(sync)


def test_such_an_edge_never_takes_a_neighbour_past_its_pin(site, release):
    site.add_catalog(Package("a", ["2.0.0", "2.0.0-b.1", "2.1.0"]), linear("b", 2))
    release.apply(site.operator("a", "2.0.0", **HOPS), site.operator("b", "1.0.0"))
    release.apply_and_fail(site.operator("a", "2.0.0", **HOPS), site.operator("b", "1.1.0"))
    site.assert_running("a.v2.0.0", "b.v1.0.0")


@pytest.mark.parametrize("seed", range(4))
def test_a_plan_from_before_the_handover_is_not_approved_after_it(seed):
    """a's upgrade was resolved while b still had the version that it requires."""
    site = Site(World(seed))
    release = Release(site.world)
    site.add_catalog(Package("a", ["1.0.0", Bundle("1.1.0", requires={"b": ">=1.1.0"})]), linear("b", 2))
    release.apply(site.operator("a", "1.0.0"), site.operator("b", "1.1.0"))
    site.world.wait()
    release.apply_and_fail(
        site.operator("a", "1.1.0", selfRepair=False), site.operator("b", "1.0.0", **HOLD, **DOWNGRADE)
    )
    site.assert_running("a.v1.0.0", "b.v1.0.0")


@pytest.mark.parametrize("seed", range(6))
def test_a_guard_that_a_failed_sync_has_raised_in_a_later_wave_does_not_block_it(seed):
    site = Site(World(seed))
    release = Release(site.world)
    site.add_catalog(linear("a"), linear("b", 2))
    later = HOLD | {"annotations": {WAVE: "5"}}
    release.apply(site.operator("a", "1.0.0", **later), site.operator("b", "1.1.0", **HOLD))
    release.apply_and_fail(site.operator("a", "1.2.0", **later), site.operator("b", "1.1.0", **HOLD))
    release.apply(site.operator("a", "1.0.0", **later), site.operator("b", "1.0.0", **HOLD, **DOWNGRADE))
    assert_at_rest(site, a="1.0.0", b="1.0.0")
