"""`state: absent` removes an operator, unless it is another's or is needed."""

import json

import pytest

from tests.cluster import Bundle, Package
from tests.model import chart
from tests.model.checks import exit_codes
from tests.model.kube.jobs import run_job
from tests.model.kube.pod import Killed
from tests.model.kube.store import CONFIG_MAPS, CSVS, SUBSCRIPTIONS, name_of
from tests.model.olm.catalogs import PROPERTIES
from tests.model.release import Release
from tests.model.values import HOLD, never_ready
from tests.support.site import linear

INSTANCE, TRACKING = "app.kubernetes.io/instance", "argocd.argoproj.io/tracking-id"
WIDGET = {"group": "example.test", "kind": "Widget", "version": "v1"}


def needing(name, other):
    return Package(name, [Bundle("1.0.0", requires={other: ">=1.0.0"})])


def remove(site, release, *names, children=(), after_write=lambda request: None, **marks):
    """Runs the remover, with no Subscription pruned. `after_write` may give a signal for its pod."""
    place = {"namespace": site.namespace, "name": "runs"}
    if not site.store.find(CONFIG_MAPS, *place.values()):
        site.store.create(CONFIG_MAPS, {"metadata": place, "data": {"runs": "1"}})
    pins = [
        {"namespace": site.namespace, "subscription": each, "automatic": True, "foreign": each in children}
        for each in names
    ]
    flags = [f"--release={chart.RELEASE_NAMESPACE}/{release.name}", "--run=1", "--runs=runs"]
    job = chart.Job("remover", site.namespace, ["remove", *flags, f"--pins={json.dumps(pins)}"], 3, 0, "1", 0)

    def on_write(request, send):
        response = send()
        if signal := after_write(request):
            raise signal
        return response

    return run_job(site.world, job, on_write, **marks)


def writes(pods):
    return [request.name for pod in pods for request in pod.requests if request.is_write]


def left(site):
    site.world.wait()
    return sorted(map(name_of, site.list(CSVS) + site.list(SUBSCRIPTIONS)))


def add_property(site, csv, kind, value):
    listed = json.loads(site.csv(csv)["metadata"]["annotations"][PROPERTIES])["properties"]
    text = json.dumps({"properties": [*listed, {"type": kind, "value": value}]})
    site.store.patch(CSVS, site.namespace, csv, {"metadata": {"annotations": {PROPERTIES: text}}})


def subscribe(site, name, **metadata):
    spec = chart.subscription_spec(site.operator("a", "1.0.0", installPlanApproval="Automatic"))
    metadata |= {"namespace": site.namespace, "name": name}
    site.store.create(SUBSCRIPTIONS, {"metadata": metadata, "spec": spec})


@pytest.mark.parametrize("is_pruned", [True, False])
def test_operator_goes_and_a_later_run_finds_nothing_to_do(site, release, is_pruned):
    site.add_catalog(linear("a", 2))
    release.apply(site.operator("a", "1.0.0", **HOLD))
    if is_pruned:
        site.store.delete(SUBSCRIPTIONS, site.namespace, "a")
    (pod,) = remove(site, release, "a")
    assert (pod.exit_code, pod.verdict("a").reason, site.list(CSVS), left(site)) == (0, "Uninstalled", [], [])
    (pod,) = remove(site, release, "a")
    assert (pod.exit_code, writes([pod])) == (0, [])


@pytest.mark.parametrize("victim", ["a-pin-guard", "a", "b", "a.v1.0.0", "b.v1.0.0"])
def test_dependent_goes_first_whichever_write_a_pod_dies_at(site, release, victim):
    site.add_catalog(needing("a", "b"), linear("b", 1), linear("c", 1))
    release.apply(site.operator("a", "1.0.0", **HOLD), *(site.operator(each, "1.0.0") for each in "bc"))

    def kill(request):
        assert request.name != "b.v1.0.0" or not site.csv("a.v1.0.0")
        assert request.name != "a.v1.0.0" or not site.csv("a-pin-guard")
        return request.name == victim and Killed

    assert exit_codes(remove(site, release, "b", "a", after_write=kill)) == [137, 0]
    assert (left(site), site.pending_csvs()) == (["c", "c.v1.0.0"], set())


def test_operators_that_need_each_other_both_go(site, release):
    site.add_catalog(needing("a", "b"), needing("b", "a"))
    release.apply(*(site.operator(each, "1.0.0") for each in "ab"))
    assert (exit_codes(remove(site, release, "a", "b")), left(site)) == ([0], [])


@pytest.mark.parametrize(
    ("kind", "value", "is_needed"),
    [
        ("olm.package.required", {"packageName": "a", "versionRange": ">=1.0.0"}, True),
        ("olm.gvk.required", WIDGET, True),
        ("olm.gvk.required", WIDGET | {"kind": "Gadget"}, False),
        ("olm.constraint", {"all": {"constraints": [{"gvk": WIDGET}]}}, True),
        ("olm.constraint", {"not": {"constraints": [{"gvk": WIDGET}]}}, False),
        ("olm.constraint", {"cel": {"rule": 'properties.exists(p, p.value.packageName == "a")'}}, True),
        ("olm.constraint", {"cel": {"rule": 'properties.exists(a, a.type == "certified")'}}, False),
        (
            "olm.constraint",
            {
                "any": {
                    "constraints": [
                        {"gvk": WIDGET},
                        {"package": {"packageName": "c", "versionRange": "1.0.0"}},
                    ]
                }
            },
            False,
        ),
    ],
)
def test_nothing_is_changed_while_another_operator_needs_it(site, release, kind, value, is_needed):
    site.add_catalog(*(linear(each, 1) for each in "abc"))
    release.apply(*(site.operator(each, "1.0.0") for each in "abc"))
    add_property(site, "a.v1.0.0", "olm.gvk", WIDGET)
    add_property(site, "b.v1.0.0", kind, value)
    (pod,) = remove(site, release, "a")
    assert (pod.exit_code, writes([pod])) == ((3, []) if is_needed else (0, ["a", "a.v1.0.0"]))
    assert pod.termination_message.startswith("RemovalBlocked: a stays, as b.v1.0.0 requires") is is_needed


def test_one_that_stays_keeps_what_it_needs_and_no_other(site, release):
    site.add_catalog(needing("a", "b"), needing("b", "c"), linear("c", 1), linear("d", 1))
    release.apply(*(site.operator(each, "1.0.0") for each in "abcd"))
    (pod,) = remove(site, release, "b", "c", "d")
    assert [pod.verdict(each).reason for each in "bcd"] == ["RemovalBlocked", "RemovalBlocked", "Uninstalled"]
    site.assert_running("a.v1.0.0", "b.v1.0.0", "c.v1.0.0")


def test_dependency_that_olm_subscribed_to_goes_as_a_child(site, release):
    site.add_catalog(needing("a", "b"), linear("b", 1))
    release.apply(site.operator("a", "1.0.0"))
    site.world.wait()
    assert "a.v1.0.0 requires" in remove(site, release, "b", children="b")[-1].termination_message
    assert "`createSubscription: false`" in remove(site, release, "a", "b")[-1].verdict("b").message
    assert (exit_codes(remove(site, release, "a", "b", children="b")), left(site)) == ([0], [])


@pytest.mark.parametrize(
    ("metadata", "marks", "is_ours"),
    [
        ({}, {}, False),
        ({"labels": {INSTANCE: "x"}}, {"labels": {INSTANCE: "x"}}, True),
        ({"labels": {INSTANCE: "y"}}, {"labels": {INSTANCE: "x"}}, False),
        ({"annotations": {TRACKING: "app:Subscription"}}, {"annotations": {TRACKING: "app:Job"}}, True),
        (
            {"labels": {INSTANCE: "x"}, "annotations": {TRACKING: "other:Subscription"}},
            {"labels": {INSTANCE: "x"}, "annotations": {TRACKING: "app:Job"}},
            False,
        ),
    ],
)
def test_without_helm_the_jobs_own_marks_tell_whose_a_subscription_is(
    site, release, metadata, marks, is_ours
):
    site.add_catalog(linear("a", 1))
    subscribe(site, "a", **metadata)
    site.world.wait()
    (pod,) = remove(site, release, "a", **marks)
    assert (pod.exit_code, pod.verdict("a").reason) == (0, "Uninstalled" if is_ours else "UninstallSkipped")
    assert left(site) == ([] if is_ours else ["a", "a.v1.0.0"])


def test_operator_of_another_release_stays_with_its_guard(site, release):
    site.add_catalog(linear("a", 1))
    Release(site.world).apply(site.operator("a", "1.0.0", **HOLD))
    assert writes(remove(site, release, "a")) == []


def test_only_our_subscription_goes_beside_anothers(site, release):
    site.add_catalog(linear("a", 1))
    release.apply(site.operator("a", "1.0.0", **HOLD))
    subscribe(site, "theirs")
    assert (exit_codes(remove(site, release, "a")), left(site)) == ([0], ["a.v1.0.0", "theirs"])


@pytest.mark.parametrize("is_uninstall", [False, True])
def test_subscription_of_a_handover_is_awaited_and_keeps_nothing(site, release, is_uninstall):
    site.add_catalog(linear("a", 1))
    operator = site.operator("a", "1.0.0")
    release.apply(operator)
    subscribe(site, "a-handover", annotations={"operators-installer/handover-from": "a.v1.0.0"})
    second = site.store.get(SUBSCRIPTIONS, site.namespace, "a-handover")
    site.store.set_status(SUBSCRIPTIONS, second, {"installedCSV": "a.v1.0.0"})

    def collect():
        assert site.phases() == {"a.v1.0.0": "Succeeded"}
        if site.store.find(SUBSCRIPTIONS, site.namespace, "a-handover"):
            site.store.delete(SUBSCRIPTIONS, site.namespace, "a-handover")

    site.world.timeline.after(1.2, collect)
    pods = release.uninstall(operator) if is_uninstall else remove(site, release, "a")
    assert (exit_codes(pods), left(site), "a-handover" in writes(pods)) == ([0], [], False)


def test_successor_stays_for_as_long_as_the_csv_that_it_replaces(site, release):
    site.add_catalog(Package("a", ["1.0.0", never_ready("1.1.0")]))
    release.apply(site.operator("a", "1.0.0"))
    release.apply_and_fail(site.operator("a", "1.1.0"))
    site.world.csvs.is_paused = True
    pods = remove(site, release, "a")
    assert (exit_codes(pods), writes(pods)) == ([1] * 4, ["a", "a.v1.0.0"])
    assert pods[-1].termination_message.startswith("WaitingForOLM: a.v1.0.0 must go first")
    site.world.csvs.is_paused = False
    assert (exit_codes(remove(site, release, "a")), left(site)) == ([0], [])


@pytest.mark.parametrize("has_begun", [False, True])
def test_superseded_job_removes_nothing(site, release, has_begun):
    site.add_catalog(linear("a", 1))
    release.apply(site.operator("a", "1.0.0"))
    runs = {"metadata": {"namespace": site.namespace, "name": "runs"}, "data": {"runs": "1" * has_begun}}
    site.store.create(CONFIG_MAPS, runs)

    def supersede(_):
        site.store.patch(CONFIG_MAPS, site.namespace, "runs", {"data": {"runs": "2"}})
        site.world.wait(2)

    (pod,) = remove(site, release, "a", after_write=supersede)
    assert (pod.exit_code, pod.verdict("a").reason, writes([pod])) == (3, "Superseded", ["a"] * has_begun)
    assert exit_codes(remove(site, release, "gone")) == [3]
    site.assert_running("a.v1.0.0")


def test_neighbour_is_upgraded_in_the_same_sync_and_the_operator_does_not_come_back(site, release):
    site.add_catalog(linear("a", 2), linear("b", 2))
    release.apply(*(site.operator(each, "1.0.0") for each in "ab"))
    site.world.wait()
    assert site.pending_csvs() == {"a.v1.1.0", "b.v1.1.0"}
    remove(site, release, "a")
    release.apply(site.operator("b", "1.1.0"))
    site.assert_running("b.v1.1.0")
