"""Releases as people write them: each is found, read as its tool would, and edited in place."""

import json
import shutil

import pytest
import yaml

from tests.support.paths import ROOT
from tests.unit.fleet import application, helm_release, indented, override, under, values, with_helm

# The pin is 1.0.0. A value that loses to another is 0.9.0.
PINNED, LOSING, WINNING = values(), values("0.9.0"), override("1.0.0")
COPY = {
    "charts/operators-installer/Chart.yaml": "name: operators-installer\n",
    "charts/operators-installer/values.yaml": "operators: []\n",
    "charts/operators-installer/ci/test-values.yaml": LOSING,
}
IN_THE_COPY = "path: charts/operators-installer"


def parent(dependency="{name: operators-installer}"):
    return f"name: parent\ndependencies:\n- {dependency}\n"


def kustomization(entry, name="operators-installer"):
    return f"namespace: ops\nhelmCharts:\n- name: {name}\n  releaseName: ops\n{indented(entry, 2)}"


LAYOUTS = {
    "a plain file, beside a copy of the chart": {"ops.yaml": PINNED, **COPY},
    "valuesObject, which hides values": {
        "app.yaml": with_helm(under("values: |", LOSING) + under("valuesObject:", PINNED))
    },
    "values as text": {
        "app.yaml": with_helm(under("values: |-  # pins", "# é\n\n" + PINNED) + "skipCrds: true\n")
    },
    "text that starts with ---": {"app.yaml": with_helm(under("values: |", "---\n" + PINNED))},
    "valueFiles beside the chart, and from the root": {
        "app.yaml": with_helm("valueFiles: [values.yaml, ../../common.yaml, /dev.yaml]\n", IN_THE_COPY),
        "common.yaml": LOSING,
        "dev.yaml": WINNING,
        **COPY,
    },
    "a missing file that may be missing": {
        "app.yaml": with_helm(
            "ignoreMissingValueFiles: true\nvalueFiles: [/dev.yaml, /no.yaml]\n", IN_THE_COPY
        ),
        "dev.yaml": PINNED,
        **COPY,
    },
    "several sources": {
        "app.yaml": application(
            "sources:\n- {chart: other, helm: {valuesObject: {operators: 3}}}\n- {ref: git}\n"
            "- {chart: operators-installer, helm: {valueFiles: [$git/env/dev.yaml]}}\n"
        ),
        "env/dev.yaml": PINNED,
    },
    "a parameter for a list": {
        "app.yaml": with_helm(
            "valuesObject:\n  preset: recommended\n"
            "  operators: [{name: a, source: catalog, sourceNamespace: olm, csv: a.v0.9.0}]\n"
            "parameters:\n- {name: 'operators[0].csv', value: a.v1.0.0}\n"
            "- {name: 'operators[0].holdAtPin', value: 'false'}\n"
        )
    },
    "an OCI source": {
        "app.yaml": with_helm(
            under("valuesObject:", PINNED), "repoURL: oci://r.test/charts/operators-installer"
        )
    },
    "a List": {
        "app.json": json.dumps(
            {"kind": "List", "items": [yaml.safe_load(with_helm(under("valuesObject:", PINNED)))]}
        )
    },
    "an Application of a parent chart": {
        "app.yaml": with_helm("valueFiles: [dev.yaml]\n", "path: parent"),
        "parent/Chart.yaml": parent("{name: operators-installer, alias: pins}"),
        "parent/values.yaml": under("pins:", LOSING),
        "parent/dev.yaml": under("pins:", WINNING),
    },
    "a parent chart alone": {
        "parent/Chart.yaml": parent(),
        "parent/values.yaml": under("operators-installer:", PINNED),
        "parent/charts/operators-installer/Chart.yaml": "name: operators-installer\n",
        "parent/charts/operators-installer/ci/values.yaml": LOSING,
    },
    "a parent's parent": {
        "top/Chart.yaml": "name: top\ndependencies: [{name: parent, repository: 'file://../parent'}]\n",
        "top/values.yaml": under("parent:", under("operators-installer:", WINNING)),
        "parent/Chart.yaml": parent(),
        "parent/values.yaml": under("operators-installer:", LOSING),
    },
    "a HelmRelease among other documents": {
        "flux.yaml": "---\n".join(
            [
                "",
                "kind: Namespace\n",
                helm_release("values: {operators: 2}\n", "db", "db"),
                helm_release(under("values:", PINNED)),
            ]
        )
    },
    "a chartRef": {
        "source.yaml": "kind: OCIRepository\nmetadata: {name: c}\nspec: {url: 'oci://r.test/operators-installer'}\n",
        "flux.yaml": "kind: HelmRelease\nmetadata: {name: ops}\n"
        + under("spec:", "chartRef: {kind: OCIRepository, name: c}\n" + under("values:", PINNED)),
    },
    "valuesFrom a ConfigMap": {
        "flux.yaml": helm_release("valuesFrom: [{kind: ConfigMap, name: pins}]\n"),
        "map.yaml": "kind: ConfigMap\nmetadata: {name: pins}\n"
        + under("data:", under("values.yaml: |", PINNED)),
    },
    "valuesFrom a generator": {
        "flux.yaml": helm_release("valuesFrom: [{kind: ConfigMap, name: pins}]\n"),
        "kustomization.yaml": "resources: [flux.yaml]\n"
        "configMapGenerator: [{name: pins, files: [values.yaml=x.yaml]}]\n",
        "x.yaml": PINNED,
    },
    "valuesInline over valuesFile": {
        "kustomization.yaml": kustomization("valuesFile: x.yaml\n" + under("valuesInline:", WINNING)),
        "x.yaml": LOSING,
    },
    "valuesMerge: merge": {
        "kustomization.yml": kustomization(
            "valuesMerge: merge\nvaluesFile: x.yaml\n" + under("valuesInline:", LOSING)
        ),
        "x.yaml": WINNING,
    },
    "additionalValuesFiles": {
        "dev/kustomization.yaml": kustomization(
            "additionalValuesFiles: [../x.yaml]\n" + under("valuesInline:", LOSING)
        ),
        "x.yaml": WINNING,
    },
}
SAVED_AS = {
    "LF": str.encode,
    "CRLF with a byte-order mark": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "no last line break": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_it_is_found_raised_in_place_and_planned(fleet, files, save):
    fleet.write({name: save(text) for name, text in files.items()})
    fleet.commit()
    before, result = fleet.files(), fleet.json("pins")
    assert ([each["pinned"] for each in result["operators"]], result["skipped"]) == (["a.v1.0.0"], [])

    fleet.json("update", "--catalog", "catalog=../catalog")
    assert fleet.files() == {name: text.replace(b"a.v1.0.0", b"a.v1.0.1") for name, text in before.items()}
    (planned,) = fleet.json("plan", "--from-ref", "main", code=2)["operators"]
    assert (planned["action"], planned["installed"], planned["target"]) == ("upgrade", "a.v1.0.0", "a.v1.0.1")


def test_our_own_examples_are_read(fleet):
    for name in (
        "argocd/application.yaml",
        "flux/helmrelease.yaml",
        "kustomize/kustomization.yaml",
        "parent-chart/Chart.yaml",
    ):
        assert fleet.pins("-f", ROOT / "examples" / name) == {(None, "cert-manager"): "1.16.5"}, name


def test_a_release_has_the_name_and_namespace_that_its_tool_gives_it(fleet):
    fleet.write(
        {
            "argo.yaml": with_helm("releaseName: named\n" + under("valuesObject:", PINNED)),
            "flux.yaml": helm_release("targetNamespace: there\n" + under("values:", PINNED)),
            "moved/flux.yaml": helm_release(under("values:", PINNED), "moved"),
            "moved/kustomization.yaml": "namespace: elsewhere\nresources: [flux.yaml]\n",
        }
    )
    found = [(each["release"], each["namespace"]) for each in fleet.json("pins")["operators"]]
    assert found == [("named", "ops"), ("there-ops", "there"), ("moved", "elsewhere")]


@pytest.mark.parametrize("key", [(), ("--values-key", "spec.values")])
def test_each_helm_release_of_one_file_is_raised(fleet, key):
    documents = [helm_release(under("values:", PINNED), name) for name in ("one", "two")]
    fleet.write(
        {"flux.yaml": "---\n".join([*documents, helm_release("values: {replicas: 1}\n", "db", "db")])}
    )
    result = fleet.json("update", "-f", "flux.yaml", *key, "--catalog", "catalog=../catalog")
    assert [each["cluster"] for each in result["operators"]] == ["one", "two"]
    assert fleet.read("flux.yaml").count("csv: a.v1.0.1") == 2


def test_a_values_key_may_lead_to_text_and_a_later_file_wins_over_a_wrapper(fleet):
    fleet.write({"app.yaml": with_helm(under("values: |", PINNED)), "more.yaml": override("1.1.0")})
    assert fleet.pins("-f", "app.yaml", "--values-key", "spec.source.helm.values") == {(None, "a"): "1.0.0"}
    assert fleet.pins("-f", "app.yaml", "-f", "more.yaml") == {(None, "a"): "1.1.0"}


def test_what_is_no_release_is_passed_over_in_silence(fleet):
    fleet.write(
        {
            "ops.yaml": PINNED,
            "calculator.yaml": "operators: ['+', '-']\n",
            "playbook.yaml": "- hosts: all\n  vars: {operators: []}\n",
            "other/templates/app.yaml": "kind: Application\n{{- if .Values.on }}\n",
            "binary.json": b"\xff\x00",
            ".gitignore": "build/\n",
            "build/ops.yaml": PINNED,
            "attic/ops.yaml": PINNED,
            "operators-installer.yaml": "exclude: [attic/]\n",
            "off/Chart.yaml": parent("{name: operators-installer, condition: wanted}"),
            "off/values.yaml": "wanted: false\n" + under("operators-installer:", PINNED),
        }
    )
    result = fleet.run("pins")
    assert (result.code, result.err) == (0, "")
    assert result.out.split() == ["NAMESPACE", "NAME", "ops.yaml", "default", "a", "1.0.0"]


SKIPPED = {
    "ApplicationSet": "kind: ApplicationSet\n"
    "spec: {template: {spec: {source: {chart: operators-installer}}}}\n",
    "template engine": helm_release(under("values:", values("${VERSION}"))),
    "is a template": "{{- range .Values.apps }}\n" + with_helm("values: {}\n"),
    "not in this repository": with_helm("valueFiles: [values-dev.yaml]\n"),
    "Secret pins": helm_release("valuesFrom: [{kind: Secret, name: pins}]\n"),
    "no release by itself": override("1.0.0"),
    "under apps.pins": under("apps:", under("pins:", PINNED)),
    "under data.values.yaml": "kind: ConfigMap\n" + under("data:", under("values.yaml: |", PINNED)),
    "file https://***@r.test/a.yaml is": with_helm("valueFiles: ['https://me:pw@r.test/a.yaml?token=pw']\n"),
    "chanel is not a key": PINNED.replace("channel", "chanel"),
}


@pytest.mark.parametrize("reason", SKIPPED)
def test_what_the_files_cannot_tell_is_listed_with_the_reason(fleet, reason):
    fleet.write({"good.yaml": PINNED, "other.yaml": SKIPPED[reason]})
    result = fleet.json("pins")
    (skipped,) = result["skipped"]
    assert (len(result["operators"]), skipped["file"], skipped["failed"]) == (1, "other.yaml", False)
    assert reason in skipped["reason"]


def test_a_patched_release_is_marked_as_unknown_and_not_edited(fleet):
    patch = "kind: HelmRelease\nmetadata: {name: ops}\n" + under("spec:", under("values:", override("1.1.0")))
    fleet.write(
        {
            "base/flux.yaml": helm_release(under("values:", PINNED)),
            "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n",
            "prod/patch.yaml": patch,
        }
    )
    before, shown = fleet.files(), fleet.run("pins")
    assert "1.0.0?" in shown.out and "patch in prod/patch.yaml may change its values" in shown.out
    assert "not taken: a.v1.0.1: A kustomize patch" in fleet.run("update", "--catalog=catalog=../catalog").out
    assert fleet.files() == before

    fleet.write({"prod/patch.yaml": "kind: HelmRelease\nmetadata: {name: ops}\nspec: {interval: 1m}\n"})
    assert "?" not in fleet.run("pins").out


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (with_helm(under("values: |", PINNED + "\t- [\n")), "bad.yaml, line 17: bad YAML"),
        (with_helm(under("valuesObject:", PINNED + "presett: x\n")), "Did you mean preset?"),
        (with_helm("valueFiles: [$git/absent.yaml]\n"), "cannot read absent.yaml"),
        (with_helm("valuesObject: [}\n"), "bad YAML"),
        (with_helm("valueFiles: [$git/../secret.yaml]\n"), "outside the repository"),
        (with_helm("valueFiles: [$git/link.yaml]\n"), "outside the repository"),
        (with_helm("valueFiles: [$git/.git/config]\n"), "outside the repository"),
        (kustomization("valuesFile: /etc/hostname\n"), "outside the repository"),
    ],
)
def test_a_bad_release_fails_the_command_and_hides_no_other(fleet, bad, cause):
    (fleet.outside / "secret.yaml").write_text(values(name="secret"))
    (fleet.folder / "link.yaml").symlink_to(fleet.outside / "secret.yaml")
    fleet.write({"good.yaml": PINNED, "bad.yaml": bad})
    result = fleet.run("pins")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert cause in result.err and "bad.yaml" in result.err
    assert "1.0.0" in result.out and "secret" not in result.out


def test_folded_text_is_read_and_the_way_to_edit_it_is_told(fleet):
    fleet.write({"app.yaml": with_helm(f"values: {json.dumps(PINNED)}\n")})
    before, result = fleet.files(), fleet.run("update", "--catalog=catalog=../catalog")
    assert "Write them as a block" in result.out and fleet.files() == before


def test_an_empty_repository_is_an_error(fleet):
    fleet.commit()
    for command in ("pins",), ("plan", "--from-ref", "main"):
        fleet.run(*command).assert_error("no release of this chart is found")


def test_the_fleet_example_is_read_where_it_stands_and_in_a_clone_with_no_chart(fleet, monkeypatch):
    shutil.copytree(ROOT / "examples/fleet", fleet.folder / "inner")
    assert list(fleet.pins().values()) == ["1.15.0"] * 2
    monkeypatch.chdir("inner")
    assert [each[0] for each in fleet.pins("--catalog=redhat-operators=../../catalog")] == ["dev", "prod"]


def test_many_releases_get_a_row_each(fleet):
    fleet.write({f"{each}.yaml": values(name=each) for each in "abcdefg"})
    assert fleet.run("pins").out.split()[:8] == [
        "NAMESPACE",
        "NAME",
        "PINNED",
        "RELEASE",
        "default",
        "a",
        "1.0.0",
        "a.yaml",
    ]


@pytest.mark.parametrize("command", [("readiness", "--openshift=4.20"), ("mirror",)])
def test_only_skipped_releases_are_no_good_answer(fleet, command):
    fleet.write({"set.yaml": SKIPPED["ApplicationSet"]})
    result = fleet.run(*command)
    assert (result.code, result.out) == (1, "") and "every release is skipped" in result.err
