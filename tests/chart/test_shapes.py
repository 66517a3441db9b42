"""The chart renders the same however it is consumed. tests/e2e/test_ways_in.py installs it too."""

import re
import tarfile

import pytest

from tests.chart.rendering import CODE, HELMS, Helm, Manifests, mounted_config_maps, operator
from tests.chart.shapes import copy_chart, kustomize, package_chart, umbrella_values, write_umbrella
from tests.support.paths import CHART

VALUES = {
    "operatorGroups": {"b": {"name": "tools", "createNamespace": True}, "a": {"targetOwnNamespace": True}},
    "operators": {
        "one": operator("one", holdAtPin=True, deleteCSVOnUninstall=True, config={"env": [{"name": "A"}]}),
        "two": operator("two", holdAtPin=True),
        "three": operator("three", namespace="tools"),
    },
}
NO_HOOKS = {**VALUES, "approveManualInstallPlanViaHook": False}


@pytest.fixture(scope="module")
def umbrella(tmp_path_factory):
    return write_umbrella(tmp_path_factory.mktemp("umbrella"))


@pytest.mark.parametrize(
    "values",
    [VALUES, NO_HOOKS, {**VALUES, "jobNamespace": "jobs"}],
    ids=["hooks", "no hooks", "jobNamespace"],
)
def test_rendering_is_the_same_every_time_and_on_both_helms(values):
    first, *others = (Helm(name).render(values, *flags) for name in HELMS for flags in ([], ["--is-upgrade"]))
    assert [each.resources for each in others] == [first.resources] * 3


def test_templates_ask_nothing_of_a_clock_or_chance():
    source = "".join(file.read_text() for file in (CHART / "templates").iterdir())
    assert not re.findall(r"[({|-] ?(?:now|rand\w+|uuidv4)\b", source)


def test_chart_has_no_symlink():
    assert [path for path in (CHART, *CHART.rglob("*")) if path.is_symlink()] == []


def test_copy_of_the_folder_alone(helm, tmp_path):
    assert helm.render(VALUES, chart=copy_chart(tmp_path)).text == helm.render(VALUES).text


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
def test_checkout_with_crlf(helm, job_namespace, tmp_path):
    values = {**VALUES, "jobNamespace": job_namespace}
    chart = copy_chart(tmp_path)
    for file in filter(lambda path: path.is_file(), chart.rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert helm.render(values, chart=chart).resources == helm.render(values).resources


@pytest.mark.parametrize("packager", HELMS)
def test_package(helm, packager, tmp_path):
    archive = package_chart(tmp_path, packager)
    assert helm.render(VALUES, chart=archive).text == helm.render(VALUES).text
    with tarfile.open(archive) as content:
        assert [name for name in content.getnames() if "/tests/" in name] == []


def test_kustomize(tmp_path):
    built, templated = Manifests(kustomize(tmp_path, NO_HOOKS)), Helm("helm").render(NO_HOOKS)
    by_identity = [dict(zip(each.identities(), each.resources, strict=True)) for each in (built, templated)]
    assert by_identity[0] == by_identity[1]


@pytest.mark.parametrize("hooks", [True, False])
def test_four_copies_in_one_namespace_keep_apart(helm, umbrella, hooks):
    names = ("first", "second", "left", "right")
    copies = (
        {"enabled": True, "operators": [operator(name)], "approveManualInstallPlanViaHook": hooks}
        for name in names
    )
    values = {**umbrella_values(*copies), "global": {"commonLabels": {"team": "a"}, "unrelated": 1}}
    rendered = helm.render(values, chart=umbrella)
    assert sorted(each["metadata"]["name"] for each in rendered.all("Subscription")) == sorted(names)
    assert (
        len(set(rendered.identities()))
        == len(rendered.resources)
        == 4 * (len(CODE["parts"]) + (10 if hooks else 11))
    )
    assert {each["metadata"]["labels"]["team"] for each in rendered.resources} == {"a"}
    mounted = {name for job in rendered.all("Job") for name in mounted_config_maps(job)}
    assert mounted == {each["metadata"]["name"] for each in rendered.code()}


@pytest.mark.parametrize("job_namespace", [None, "jobs"])
def test_shared_jobs_of_four_copies_keep_apart(helm, umbrella, job_namespace):
    copies = (
        {
            "enabled": True,
            "operators": [operator(f"a{index}"), operator(f"b{index}")],
            "jobNamespace": job_namespace,
        }
        for index in range(4)
    )
    rendered = helm.render(umbrella_values(*copies), chart=umbrella)
    assert len(rendered.all("Job")) == 8
    assert len(set(rendered.identities())) == len(rendered.resources)


def test_copies_that_are_disabled_or_empty_render_nothing(helm, umbrella):
    off = {"enabled": False, "operators": [operator("off")]}
    nulls = {"operators": None, "operatorGroups": None, "commonLabels": None}
    rendered = helm.render(umbrella_values(off, {"operators": [operator()]}, off, nulls), chart=umbrella)
    assert len(rendered.resources) == 10 + len(CODE["parts"])
    assert rendered.one("Subscription")["metadata"]["name"] == "demo"


def test_typo_under_a_parent_is_refused(helm, umbrella):
    values = umbrella_values({}, {}, {"operators": [operator(chanel="stable")]}, {})
    assert "'chanel'" in helm.refusal(values, chart=umbrella)
