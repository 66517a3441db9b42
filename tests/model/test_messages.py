"""What a stuck Job says, and that the values which it advises lead to the pin."""

import re

import pytest

from tests.cluster import Bundle, Package
from tests.model.chart import FAILS_FAST
from tests.model.kube.store import SUBSCRIPTIONS
from tests.model.values import CLIMB, HOLD, never_ready, slow
from tests.model.world import Site
from tests.support.site import HOPS, LOOP_OFF, deadline, linear

NO_DEADLINE = deadline(None)
JUMPING = Package("a", ["1.0.0", "1.1.0", "1.2.0", Bundle("2.0.0", skip_range="<2.0.0")])


@pytest.mark.parametrize(
    ("package", "wrong", "reason", "advice", "fix"),
    [
        (linear("a"), {}, "IntermediateUpgradesDisabled", "`preset: recommended`", HOPS),
        (JUMPING, HOPS, "PlanSkipsPin", "`preset: recommended`", CLIMB),
        (linear("a"), {**HOPS, "channel": "stabel"}, "ChannelNotFound", "Nearest: stable", HOPS),
        (linear("a"), {**HOPS, "csv": "a.1.2.0"}, "CSVNotFound", "Nearest: a.v1.2.0", HOPS),
        (linear("a"), {**HOPS, "source": "typo"}, "CatalogUnavailable", "Check `source`", HOPS),
        (linear("a"), {**HOPS, "version": "1.1.0"}, "PinVersionConflict", "Correct or remove it", HOPS),
        (linear("a"), {**HOPS, "source": ""}, "SourceMissing", "no `source`.", HOPS),
        (linear("a"), {**HOPS, "sourceNamespace": ""}, "SourceMissing", "no `sourceNamespace`", HOPS),
    ],
)
def test_advised_values_reach_the_pin(site, release, package, wrong, reason, advice, fix):
    site.add_catalog(package)
    release.apply(site.operator("a", "1.0.0"))
    verdict = release.apply_and_fail(site.operator("a", "1.2.0", **wrong)).pods[-1].verdict("a")
    assert verdict.reason == reason
    assert advice in verdict.message
    release.apply(site.operator("a", "1.2.0", **fix))
    site.assert_running("a.v1.2.0")


@pytest.mark.parametrize("is_running", [False, True])
def test_values_without_a_source_are_refused_at_once(site, release, is_running):
    site.add_catalog(linear("a"))
    if is_running:
        release.apply(site.operator("a", "1.0.0"))
    began = site.world.timeline.now
    sync = release.apply_and_fail(site.operator("a", "1.0.0", sourceNamespace=""))
    assert sync.pods[-1].verdict("a").reason == "SourceMissing"
    assert site.world.timeline.now - began < 5


@pytest.mark.parametrize("loop", [{}, LOOP_OFF], ids=["loop on", "loop off"])
@pytest.mark.parametrize("installed", ["", "1.0.0"])
@pytest.mark.parametrize("wrong", [{"csv": "a.v9.0.0"}, {"channel": "typo"}])
def test_preset_gives_up_a_missing_pin_within_a_minute(site, release, wrong, installed, loop):
    site.add_catalog(linear("a"))
    preset = {**CLIMB, **NO_DEADLINE, FAILS_FAST: True, **loop}
    if installed:
        release.apply(site.operator("a", installed, **preset))
    began = site.world.timeline.now
    sync = release.apply_and_fail(site.operator("a", "1.1.0", **preset, **wrong))
    assert site.world.timeline.now - began < 60
    assert sync.pods[-1].verdict("a").reason in ("CSVNotFound", "ChannelNotFound")


def test_preset_still_waits_for_a_catalog_that_is_on_its_way(site, release):
    site.world.timeline.after(120, lambda: site.add_catalog(linear("a")))
    release.apply(site.operator("a", "1.1.0", **CLIMB, **NO_DEADLINE, **{FAILS_FAST: True}))


def test_log_that_is_cut_off_ends_with_each_operator_that_is_stuck(world, release):
    sites = [Site(world, f"site{index}") for index in range(10)]
    for index, each in enumerate(sites):
        each.add_catalog(Package("a", [slow("1.0.0", index), "1.1.0"]))
    operators = [each.operator("a", "1.0.0", **NO_DEADLINE) for each in sites]
    for operator, wrong in zip(operators, ({"csv": "a.v9"}, {"channel": "x"}, {"source": "x"}), strict=False):
        operator.update(wrong)
    endings = []

    def cut_off():
        endings.append([line for line in world.journal if re.search(r" site\d/a: |Under way", line)][-3:])

    for seconds in range(45, 250, 7):
        world.timeline.after(seconds, cut_off)
    sync = release.apply_and_fail(*operators, job_namespace="site0")

    assert len(endings) == 30
    for lines in endings:
        reasons = [re.search(r"(\w+): Catalog(Source)? ", each)[1] for each in lines]
        assert reasons == ["CSVNotFound", "ChannelNotFound", "CatalogUnavailable"]
    assert len(sync.pods[0].log) < 180


def test_attempt_counter_never_goes_backwards(site, release):
    site.add_catalog(Package("a", [slow(f"1.{minor}.0", 40) for minor in range(4)]))
    release.apply(site.operator("a", "1.0.0"))
    log = "\n".join(release.apply(site.operator("a", "1.3.0", **HOPS, **NO_DEADLINE)).approvers[0].log)
    numbers = [int(each) for each in re.findall(r"Attempt \((\d+)", log)]
    assert len(numbers) > 1
    assert numbers == sorted(set(numbers))


def test_last_line_is_the_cause_and_no_repair(site, release):
    site.add_catalog(Package("a", [Bundle("1.0.0", requires={"absent": ">=1.0.0"})]))
    lines = []
    for seconds in range(10, 140):
        site.world.timeline.after(
            seconds, lambda: lines.append([e for e in site.world.journal if "/a: " in e][-1])
        )
    release.apply_and_fail(site.operator("a", "1.0.0"))
    assert len(lines) == 130
    assert [each for each in lines if "ResolutionFailed" not in each] == []


def test_dependency_that_is_only_slow_is_no_warning(site, release):
    needy = Package("a", [Bundle("1.0.0", requires={"b": ">=1.0.0"})])
    site.add_catalog(needy, Package("b", [never_ready("1.0.0")]))
    assert "DependencyFailed" not in release.apply(site.operator("a", "1.0.0")).log


def test_job_that_cannot_watch_every_kind_in_each_namespace_still_sees_all(world, release):
    sites = [Site(world, f"site{index}") for index in range(41)]
    for each in sites:
        each.add_catalog(linear("a", 2))
    operators = [each.operator("a", "1.0.0", **deadline(900)) for each in sites]
    release.apply(*operators, job_namespace="site0")
    assert [each.phases() for each in sites] == [{"a.v1.0.0": "Succeeded"}] * 41


def test_held_neighbours_are_not_woken_or_reported_on_while_olm_works(site, release):
    names = "abcdef"
    site.add_catalog(*map(linear, names))
    release.apply(*(site.operator(name, "1.0.0", **HOLD) for name in names))
    sync = release.apply(*(site.operator(name, "1.2.0", **CLIMB) for name in names), roles=["approver"])
    assert [each for each in sync.writes if (each.kind, each.subresource) == (SUBSCRIPTIONS, "status")] == []


def test_approver_stays_until_olm_has_read_its_adoption(site, release):
    """A resolution that began before the adoption writes the old status back when it ends."""
    world, pinned = site.world, site.operator("a", "1.3.0")
    site.add_catalog(linear("a"))
    release.apply(pinned)
    site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    world.wait()
    usual_request, overwritten = world.rate_limit.request, []

    def write_back():
        status = {"lastUpdated": world.timeline.stamp()}
        site.store.set_status(SUBSCRIPTIONS, site.store.get(SUBSCRIPTIONS, site.namespace, "a"), status)
        world.rate_limit.request = usual_request

    def once_adopted(sync):
        if site.status("a").get("installedCSV") and not overwritten:
            overwritten.append(world.timeline.after(1.5, write_back))
            world.rate_limit.request = lambda: 3

    sync = release.apply(pinned, kill=once_adopted)
    assert sync.log.count("CSVAdopted") == 2
    assert site.status("a")["installedCSV"] == "a.v1.3.0"
