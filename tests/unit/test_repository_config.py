"""operators-installer.yaml: what it says of clusters and catalogs, and its mistakes."""

import json

import pytest
import yaml
from jsonschema import Draft7Validator

from operators_installer.cli.catalog import documents
from operators_installer.cli.repository.config import SCHEMA
from tests.support.paths import ROOT
from tests.unit.fleet import helm_release, override, under, values
from tests.unit.test_cli_requests import kubeconfig

DEV = "clusters:\n  dev:\n"


def test_the_schema_serves_editors():
    Draft7Validator.check_schema(SCHEMA)
    example = yaml.safe_load((ROOT / "examples/fleet/operators-installer.yaml").read_text())
    Draft7Validator(SCHEMA).validate(example)


def test_clusters_from_layers_keys_and_folders_whatever_the_current_folder(fleet, monkeypatch):
    fleet.write(
        {
            "common.yaml": values(),
            "dev.yaml": under("apps:", under("operators:", override("1.1.0"))),
            "base/flux.yaml": helm_release(under("values:", values("1.0.1"))),
            "base/kustomization.yaml": "resources: [flux.yaml]\n",
            "apps/prod/kustomization.yaml": "resources: [../../base]\n",
            "clusters/prod/apps.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\n"
            "spec: {path: ./apps/prod}\n",
        }
    )
    dev = ["common.yaml", {"file": "dev.yaml", "key": "apps.operators"}]
    fleet.configure(
        dev=dev, prod={"releases": ["clusters/prod", "base/flux.yaml"]}, lab={"releases": ["common.yaml"]}
    )
    monkeypatch.chdir("clusters/prod")
    assert fleet.run("pins").out.splitlines() == [
        "NAMESPACE   NAME   dev     prod                     lab",
        "default     a      -       -                        1.0.0 (1.1.0 in reach)",
        "ops         a      1.1.0   1.0.1 (1.1.0 in reach)   -",
    ]
    assert fleet.pins("--cluster", "prod") == {("prod", "a"): "1.0.1"}
    assert "| ops | a | 1.1.0 |" in fleet.run("pins", "-o", "markdown").out
    fleet.run("pins", "--cluster", "pord").assert_error("no cluster pord", "dev, prod, lab")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("catalog: {}\n", "line 1: catalog is no key of this file. Did you mean catalogs?"),
        (DEV + "    releases: []\n    openshfit: 4.18\n", "line 4: clusters.dev.openshfit is no key"),
        (DEV + "    context: x\n", "line 2: clusters.dev needs the key `releases`"),
        (DEV + "    releases: a.yaml\n", "line 3: clusters.dev.releases must be a list"),
        (
            DEV + "    releases: []\n    openshift: latest\n",
            "line 4: clusters.dev.openshift must be written like 4.18",
        ),
        (
            DEV + "    releases:\n    - values: [{key: a}]\n",
            "line 4: clusters.dev.releases[0].values[0] needs the key `file`",
        ),
        (
            DEV + "    releases:\n    - values: [a.yaml,\n        b.yaml]\n",
            "line 5: clusters.dev.releases[0].values[1] names b.yaml",
        ),
        (
            DEV + "    releases: [../catalog]\n",
            "line 3: clusters.dev.releases[0] leads outside the repository",
        ),
        (DEV + "    releases: [empty]\n", "line 3: clusters.dev.releases[0] has no release of this chart"),
        (DEV + "    releases: [{values: [{file: a.yaml, key: x}]}]\n", "values[0].key is not in a.yaml"),
        (DEV + "    releases: []\n  dev: {releases: []}\n", "line 4: clusters.dev is there twice"),
        ("catalogs:\n  My Catalog: x\n", "line 2: catalogs.My Catalog must be written like"),
        ("catalogs:\n  c: me:SECRET@r.test/index:1\n", "line 2: catalogs.c has a login"),
        ("[a]\n", "line 1: the file must be a map"),
        ("clusters: {\n", "line 2: bad YAML"),
    ],
)
def test_a_mistake_names_its_line_and_key(fleet, text, told):
    fleet.write({"a.yaml": values(), "empty/a.yaml": "a: 1\n", "operators-installer.yaml": text})
    result = fleet.run("pins")
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert "operators-installer.yaml, line" in result.err and told in result.err
    assert "SECRET" not in result.err


def test_two_releases_of_a_cluster_cannot_have_one_subscription(fleet):
    fleet.write({"a.yaml": values(), "b.yaml": values("1.1.0")})
    fleet.configure(dev={"releases": ["a.yaml", "b.yaml"]})
    result = fleet.run("pins")
    assert result.code == 1 and "default/a is also in a.yaml" in result.err


def test_each_catalog_is_read_once_and_one_that_is_missing_hides_no_cluster(fleet, monkeypatch):
    scanned, scan = [], documents.Documents.scan
    monkeypatch.setattr(
        documents.Documents, "scan", lambda self, quota: scanned.append(self) or scan(self, quota)
    )
    (fleet.outside / "catalog").rename(fleet.outside / "v4.20")
    cluster = "  {}: {{openshift: {}, releases: [a.yaml]}}\n"
    clusters = "".join(cluster.format(*each) for each in (("x", "4.20"), ("y", "4.20"), ("z", "4.2")))
    fleet.write(
        {
            "a.yaml": values(),
            "operators-installer.yaml": "catalogs: {catalog: '../v{openshift}'}\nclusters:\n" + clusters,
        }
    )
    result = fleet.json("pins", code=1)
    assert [each["newest"] for each in result["operators"]] == ["a.v1.1.0", "a.v1.1.0", None]
    assert (len(scanned), [each["cluster"] for each in result["skipped"]]) == (1, ["z"])


def test_auto_takes_an_image_from_the_values_then_the_cluster_then_its_name(fleet, fake, monkeypatch):
    asked = {}
    monkeypatch.setattr(
        "operators_installer.cli.catalog.loading.CatalogStore.load",
        lambda _, sources, __: asked.update(sources),
    )
    sources = "own", "live", "redhat-operators", "nowhere"
    operators = [{"name": each, "source": each, "csv": "x.v1.0.0"} for each in sources]
    stated = {"catalogSources": [{"name": "own", "namespace": "olm", "image": "r.test/own:1"}]}
    common = {"preset": "recommended", "operatorDefaults": {"sourceNamespace": "olm"}}
    fleet.write({"a.json": json.dumps({**common, **stated, "operators": operators})})
    for name in "own", "live":
        fake.add(
            "catalogsources",
            {"metadata": {"name": name}, "spec": {"image": "r.test/live:1"}},
            namespace="olm",
        )

    assert "Give --openshift" in fake.run("pins", "--catalog", "auto").err
    assert "finds no image for nowhere" in fake.run("pins", "--catalog", "auto", "--openshift", "4.18").err
    assert asked == {
        "own": "docker://r.test/own:1",
        "live": "docker://r.test/live:1",
        "redhat-operators": "docker://registry.redhat.io/redhat/redhat-operator-index:v4.18",
    }


def test_a_cluster_that_is_down_hides_no_other(fleet, fake):
    fake.install("demo", "1.0.0")
    up, down = kubeconfig(fake.url, name="up"), kubeconfig("http://127.0.0.1:9", name="down")
    fake.write("kubeconfig", {key: up[key] + down[key] for key in ("clusters", "users", "contexts")})
    fleet.write({"a.yaml": values(name="demo")})
    releases = {"releases": [{"values": ["a.yaml"], "namespace": "ops"}]}
    fleet.configure(
        None, prod={"context": "down", **releases}, dev={"context": "up", **releases}, lab=releases
    )

    for command, rows in (("status", "--cluster"), "subscriptions"), (("plan",), "operators"):
        result = fake.run(*command, "-o", "json")
        found = json.loads(result.out)
        assert (result.code, [(each["cluster"], each["name"]) for each in found[rows]]) == (
            1,
            [("dev", "demo")],
        )
        assert [each["cluster"] for each in found["skipped"]] == ["prod", "lab"]
        assert "error: lab: it has no `context`" in result.err
    assert fake.run("status", "--cluster", "dev").code == 0
