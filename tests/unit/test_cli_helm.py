"""`plan` against real Helm: the same files must give the same values, Subscriptions and refusals."""

import base64
import json
import re
import shutil
import subprocess
from unittest.mock import ANY

import pytest
import yaml

from operators_installer.cli.errors import CliError
from operators_installer.cli.values import chart
from operators_installer.cli.values.files import (
    documents_for_helm,
    merged,
    read_documents,
    read_file,
    values_under,
)
from operators_installer.olm import names
from tests.cluster import tools
from tests.support.paths import CHART, ROOT

HELMS = {3: "helm", 4: "helm4"}
NAMESPACE = "release-home"


def read_values(paths, helm_version, warn):
    return merged(documents_for_helm(read_file(each), helm_version, warn) for each in paths)


def write(folder, *contents):
    paths = [folder / f"values-{index}.yaml" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(map(str, paths))


def helm_template(version, chart_folder, paths):
    command = [tools.path(HELMS[version]), "template", chart_folder, "--namespace", NAMESPACE, "--skip-tests"]
    return subprocess.run([*command, *(f"--values={each}" for each in paths)], capture_output=True, text=True)


def new_chart(folder, dependencies=()):
    (folder / "templates").mkdir(parents=True)
    metadata = {"apiVersion": "v2", "name": "outer", "version": "1.0.0", "dependencies": list(dependencies)}
    (folder / "Chart.yaml").write_text(json.dumps(metadata))
    return folder


def values_by_helm(version, folder, paths):
    echo = new_chart(folder / "echo")
    (echo / "templates" / "echo.yaml").write_text("echo: {{ toJson .Values | b64enc }}")
    result = helm_template(version, echo, paths)
    return None if result.returncode else json.loads(base64.b64decode(yaml.safe_load(result.stdout)["echo"]))


def assert_same_values(version, folder, *contents):
    paths = write(folder, *contents)
    expected = values_by_helm(version, folder, paths)
    assert expected is not None
    # As JSON, since Python takes True for 1.
    assert json.dumps(read_values(paths, version, pytest.fail), sort_keys=True) == json.dumps(
        expected, sort_keys=True
    )


WORDS = """
    y Y n N yes Yes YES yEs no NO on On off OFF true True TRUE tRUE false ~ null Null NULL nULL = <<
    0 -0 +1 010 -010 08 09.5 0o17 0O17 0b11 -0b11 0x1F 0X1f -0x1 0x 0xG 1_000 1__0 _1 1_ 1:30 190:20:30.15
    4.10 4.14 5.0 1. .5 -.5 +.5 . ._5 .5_0 1e3 1E-7 1e 1e999 1.2.3 7.12.x 2022.4.0 2020-01-01 .infinity
    2001-12-14T21:59:43.10Z 9007199254740993 12345678901234567890123 0x1FFFFFFFFFFFFFFFF -x 1234567.5
""".split()  # noqa: SIM905

READABLE = {
    "words": "".join(f"k{index}: {word}\n" for index, word in enumerate(WORDS)),
    "quoted words": "".join(f"k{index}: ['{word}', \"{word}\"]\n" for index, word in enumerate(WORDS)),
    "keys": "1: a\n1.50: b\ny: c\noff: d\n0x10: e\n2020-01-01: f\n",
    "duplicate keys": "a: {x: 1}\na: {z: 2}\n",
    "merge keys": "a: &a {x: 1, z: 1}\nb: {x: 2, <<: *a, z: 3}\nc: {<<: [{k: 1}, {k: 2}], '<<': {e: 1}}\n",
    "anchors defined again": "a: &a 1\nb: &a [&a 2, *a]\nc: *a\n*a : key\n",
    "tags": "a: !own 12\nb: !!str 1\nc: !!int '3'\nd: !!binary aGk=\nf: !!float 1\ng: !!set {a}\n",
    "escapes": "a: \"it\\'s \\\\' \\u00e9\"\nb: 'ends in \\'\nc: plain\\'s\n",
    "colons inside words": 'a: {b: quay.io/c:1, "d":e, f: [http://g:80/h, 1:30, i::j], k:l: m}\nn:o: p:q\n',
    "blocks": "a: |\n  x\n  ---\n  y\nb: >-\n  x\n  y\n",
    "tabs between tokens": "a:\t1\t# note\n",
    "byte-order mark and CRLF": "\ufeff---\r\na: |\r\n  x\r\n  é😀\r\nb: no\r\n",
    "CR": "a: 1\rb: 2\r",
    "UTF-16 BE": "\ufeffa: é\r\nb: yes\r\n".encode("utf-16-be"),
    "JSON": '{\n\t"a": [1, 2.50, null],\n\t"b":{"c":"d"}\n}',
    "empty": "",
    "only comments": "# nothing\n---\n# here\n",
    "null": "null\n",
    "several documents": "a: {x: 1}\nb: [1]\n--- # next\na: {z: 2}\nb: [2]\n---\n",
    "empty first document": "---\n---\na: 1\n",
    "after the document's end": "a: 1\n...\nb: [\n",
    "many aliases": "a: &a {x: [1, 2, 3]}\nb:\n" + "- *a\n" * 2000,
}


@pytest.mark.parametrize("version", HELMS)
@pytest.mark.parametrize("case", READABLE)
def test_reads_yaml_as_helm_does(tmp_path, case, version):
    assert_same_values(version, tmp_path, READABLE[case])


@pytest.mark.parametrize(
    "content", ["\ufeffa: é\r\nb: yes\r\n".encode("utf-16-le"), "%YAML 1.1\n---\na: 1\n", "--- {a: 1}\n"]
)
def test_reads_what_only_helm_3_reads(tmp_path, content):
    paths = write(tmp_path, content)
    assert read_values(paths, None, pytest.fail) == values_by_helm(3, tmp_path, paths) != {}


@pytest.mark.parametrize("version", HELMS)
def test_merges_files_as_helm_does(tmp_path, version):
    assert_same_values(
        version,
        tmp_path,
        "a: &a {x: 1, deep: {p: 1}}\nshared: *a\nlist: [1, 2]\ngone: {x: 1}\nscalar: 1\nback: {x: 1}\n",
        "a: {x: null, deep: {q: 2}}\nlist: [3]\ngone: null\nscalar: {x: 1}\nback: null\n",
        "back: {z: 1}\na: {}\n",
    )


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(12)
)
UNREADABLE = [
    ("a: 1\nb: c: d\n", "line 2: bad YAML"),
    ("a: 1\n\tb: 2\n", "line 2: bad YAML"),
    ("a: 1\nb: 'open\nc: 2\n", "from line 2"),
    ("- a\n", "line 1: values must be a map"),
    ("a: 1\nb: *nowhere\n", "line 2: a value that starts with * has no anchor"),
    ("a: &a [*a]\n", "line 1: an alias is inside its own anchor"),
    ("a: {<<: 1}\n", "line 1: `<<` takes a map"),
    ("a: 1\nb: {{ .Values.b }}\n", "line 2: a key is null, a list or a map"),
    ("~: a\n", "line 1: a key is null"),
    ("a: .inf\n", "line 1: Helm cannot hold .inf"),
    ("a: !!int x\n", "line 1: a value is no number"),
    ("a: !!binary '*'\n", "line 1: a !!binary value is not base64"),
    (b"a: 1\nb: caf\xe9\n", "line 2: YAML cannot hold #xe9"),
    ("a: 1\n".encode("utf-16-le"), "line 1: YAML cannot hold #x00"),
    (LAUGHS, "line 7: its aliases expand"),
    ("a: " + "[" * 20_000, " nest"),
    ("a: &a 1\n---\n\nb: *a\n", "line 4: a value that starts with * has no anchor"),
]


@pytest.mark.parametrize(("content", "message"), UNREADABLE, ids=[each[1] for each in UNREADABLE])
def test_refuses_the_yaml_that_helm_refuses(tmp_path, content, message):
    paths = write(tmp_path, content)
    assert values_by_helm(4, tmp_path, paths) is None
    with pytest.raises(CliError, match=rf"values-0\.yaml, .*{re.escape(message)}"):
        read_values(paths, None, pytest.fail)


def operator(**keys):
    return {"name": "demo", "installPlanApproval": "Manual", "csv": "demo.v1.0.0", **keys}


def one(**keys):
    return json.dumps({"operators": [operator(**keys)]})


def rendered_by_helm(result):
    # Not with PyYAML, which takes words that Helm leaves unquoted, such as =, for something else than text.
    objects = [each.value for each in read_documents(result.stdout, 4)]
    created = {each["metadata"]["name"] for each in objects if each["kind"] == "Namespace"}
    expected = chart.Rendered([], {}, {})
    for each in objects:
        metadata = each["metadata"]
        if each["kind"] == "Subscription":
            rules = {
                key: value
                for key, value in metadata["annotations"].items()
                if key.startswith(names.PRODUCT) and key not in (names.RUN, names.REFUSED, names.APPROVES)
            }
            catches_up = metadata["annotations"].get(names.APPROVES) == names.UPGRADES
            package = rules.pop(names.PACKAGE, "")
            identity = package or metadata["name"], metadata["namespace"]
            expected.subscriptions.append(
                chart.WantedSubscription(
                    *identity,
                    each["spec"],
                    rules,
                    catches_up=catches_up,
                    entry=ANY,
                    other_name=package and metadata["name"],
                )
            )
        elif each["kind"] == "CatalogSource":
            expected.catalogs[metadata["name"], metadata["namespace"]] = ANY
        elif each["kind"] == "OperatorGroup":
            home = metadata["namespace"]
            expected.groups[home] = (metadata["name"], home, each.get("spec", {}), home in created)
    return expected


ACCEPTED = {
    "nothing": ["operators:\noperatorGroups:\ncommonLabels:\ninstallPlanApproverAndVerifyJobsImage:\n"],
    "other names": [
        "operatorDefaults: {installPlanApproval: Automatic}\n"
        "operators: [{name: a, subscriptionName: b}, {name: b, subscriptionName: c}, "
        "{name: d, subscriptionName: d}]\n"
        "operatorGroups: [{name: og, namespace: x, targetOwnNamespace: true, createNamespace: true}, "
        "{namespace: z}]"
    ],
    "numbers as text": [
        "operatorDefaults: {installPlanApproval: Automatic}\noperators:\n"
        + "".join(
            f"- {{name: p{index}, namespace: {index}, channel: {channel}}}\n"
            for index, channel in enumerate(
                [
                    "4.14",
                    "5",
                    "5.0",
                    "'4.10'",
                    "1000000",
                    "010",
                    "1e30",
                    "2022.4.0",
                    "1:30",
                    "~",
                ]
            )
        )
    ],
    "defaults": [
        """
        operatorDefaults:
          installPlanApproval: Manual
          channel: stable
          namespace: shared
          holdAtPin: yes
          selfRepair: no
          allowUpgradesOf: "*"
          attemptSeconds: 1h30m
          config: {env: [{name: A, value: "1"}]}
        operators:
        - {name: inherits, csv: a.v1, channel: null}
        - {name: overrides, csv: b.v1, holdAtPin: n, selfRepair: y, allowUpgradesOf: [a, c], config: {}}
        - {name: empties, csv: c.v1, namespace: "", channel: "", allowUpgradesOf: ""}
        - {name: e, csv: e.v1, allowReinstall: true}
        - {name: d, csv: d.v1, version: 1.0.0+1, allowDowngrade: on, automaticIntermediateManualUpgrades: Y}
        - {name: automatic, installPlanApproval: Automatic, config: {nodeSelector: {a: b}}}
        - null
        """
    ],
    "maps across files": [
        json.dumps({"operators": {"z": operator(), "b": operator(name="b"), "gone": operator(name="c")}}),
        "operators: {z: {csv: demo.v2.0.0, config: {resources: {limits: {cpu: 2}}}}, gone: null}",
    ],
    "a list replaces": [one(), one(name="other")],
    "groups": [
        """
        operatorGroups:
        - {}
        - {name: own, targetOwnNamespace: true, createNamespace: true, otherTargetNamespaces: [b, own, 7, ""]}
        - {name: 12, upgradeStrategy: TechPreviewUnsafeFailForward, otherTargetNamespaces: null}
        """
    ],
    **{path.name: [path.read_bytes()] for path in sorted(ROOT.glob("ci/*-values.yaml"))},
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_renders_what_the_chart_renders(tmp_path, case):
    paths = write(tmp_path, *ACCEPTED[case])
    result = helm_template(3, CHART, paths)
    assert result.returncode == 0, result.stderr
    rendered = chart.render(read_values(paths, 3, pytest.fail), NAMESPACE)
    own = [each for each in rendered.subscriptions if not each.foreign]
    assert rendered._replace(subscriptions=own, absent=()) == rendered_by_helm(result)


@pytest.mark.parametrize("version", HELMS)
def test_values_key_gives_what_a_parent_chart_hands_down(tmp_path, version):
    parent = new_chart(tmp_path / "parent", [{"name": CHART.name, "version": "*", "alias": "pins"}])
    shutil.copytree(CHART, parent / "charts" / CHART.name)
    values = {
        "own": {"anything": 1},
        "global": {"commonLabels": {"team": "a"}, "more": 1},
        "pins": {"enabled": True, "operators": {"a": operator(), "b": operator(name="b")}},
    }
    (parent / "values.yaml").write_text(json.dumps(values))
    paths = write(tmp_path, "pins: {operators: {a: {channel: fast}, b: null}}")
    result = helm_template(version, parent, paths)
    assert result.returncode == 0, result.stderr

    of_the_parent = read_values([str(parent / "values.yaml"), *paths], version, pytest.fail)
    rendered = chart.render(values_under(of_the_parent, "pins", pytest.fail), NAMESPACE)
    assert rendered == rendered_by_helm(result)
    assert [each.spec["channel"] for each in rendered.subscriptions] == ["fast"]


REFUSED_BY_TEMPLATES = [
    one(allowReinstall=True),
    one(installPlanApproval="Automatic", allowReinstall=True),
    one(channel=4.1),
    "operatorDefaults: {installPlanApproval: Automatic}\n"
    "operators: [{name: a}, {name: b, subscriptionName: a}]",
    "operatorGroups: [{name: a}, {name: b, namespace: a}]",
    "operatorDefaults: {channel: 4.10}",
    '{"operators": {"a": {"csv": "x"}}}',
    one(installPlanApproval=None),
    one(csv=""),
    one(csv="", createSubscription=False, installPlanApproval=None),
    "catalogSources: [{name: a, image: a}, {name: a, image: b}]",
    one(csv="demo.v1.0.0 "),
    one(csv="demo.v1.0.0\u200b"),
    one(installPlanApproval="Automatic", holdAtPin=True),
    one(annotations={"argocd.argoproj.io/sync-wave": -45}),
    one(annotations={"argocd.argoproj.io/sync-wave": None}),
    one(startupGraceSeconds="99999h999999999s"),
    json.dumps({"operators": [operator(), operator(namespace=NAMESPACE)]}),
    f"operatorGroups: {{a: {{}}, b: {{name: {NAMESPACE}}}}}",
    *(
        json.dumps({"operators": [operator(**keys)], "installPlanApproverAndVerifyJobsImage": None})
        for keys in ({}, {"installPlanApproval": "Automatic", "deleteCSVOnUninstall": True})
    ),
]


def refusal(paths):
    with pytest.raises(CliError) as raised:
        chart.render(read_values(paths, 3, pytest.fail), NAMESPACE)
    return str(raised.value)


@pytest.mark.parametrize("content", REFUSED_BY_TEMPLATES)
def test_refuses_in_the_templates_own_words(tmp_path, content):
    paths = write(tmp_path, content)
    assert refusal(paths) in helm_template(3, CHART, paths).stderr


def test_knows_every_refusal_of_the_templates(tmp_path):
    ours = [refusal(write(tmp_path, content)) for content in REFUSED_BY_TEMPLATES]
    templates = "".join(path.read_text() for path in (CHART / "templates").iterdir())
    formats = [json.loads(each) for each in re.findall(r'fail \(printf ("(?:[^"\\]|\\.)*")', templates)]
    assert formats
    for each in formats:
        pattern = ".*".join(map(re.escape, re.split(r"%\+?[a-z]", each)))
        assert any(re.fullmatch(pattern, message) for message in ours), (
            f"add to cli/values/chart_checks.py: {each}"
        )


REFUSED_BY_SCHEMA = [
    (
        one(instalPlanApproval="Manual"),
        "operators[0].instalPlanApproval is not a key",
        "installPlanApproval?",
    ),
    (one(upgradeChain=None), "operators[0].upgradeChain is not a key", ""),
    ("holdAtPin: true", "holdAtPin is not a key", "operatorDefaults"),
    ("pins: {operators: []}", "pins is not a key", "--values-key pins"),
    ("operators: demo", 'operators is "demo"', "a list or a map"),
    ("operators: [{name: demo, channel: no}]", "operators[0].channel is false", "Quote it"),
    (one(holdAtPin="true"), 'operators[0].holdAtPin is "true"', "true or false"),
    (one(installPlanApproval="manual"), 'installPlanApproval is "manual"', "Manual or Automatic"),
    (one(name="demo\n"), 'operators[0].name is "demo\\n"', "of the form"),
    (one(name=None), "operators[0].name is null", "text"),
    (one(namespace="a" * 64), "operators[0].namespace", "at most 63 characters"),
    (one(installPlanApproverRetries=-1), "installPlanApproverRetries is -1", "at least 0"),
    (one(installPlanApproverRetries=10**6), "installPlanApproverRetries is 1000000", "at most 999999"),
    (one(installPlanApproverRetries=1.5), "installPlanApproverRetries is 1.5", "a whole number"),
    (one(annotations={names.RUN: "1"}), f"annotations.{names.RUN} is", "belongs to the chart"),
    (one(attemptSeconds="5s\n"), 'attemptSeconds is "5s\\n"', "a form such as 90s"),
    ("installPlanApproverAndVerifyJobsExtraEnv: [{name: JOB_NAME}]", "ExtraEnv[0].name is", "another name"),
    (one(labels={"a": []}), "operators[0].labels.a is a list", "text"),
    ("installPlanApproverAndVerifyJobsExtraEnv: [{value: a}]", "ExtraEnv[0].name is required", ""),
]


@pytest.mark.parametrize(("content", "cause", "fix"), REFUSED_BY_SCHEMA)
def test_refuses_what_the_schema_refuses(tmp_path, content, cause, fix):
    paths = write(tmp_path, content)
    assert "schema" in helm_template(3, CHART, paths).stderr
    assert cause in refusal(paths)
    assert fix in refusal(paths)
