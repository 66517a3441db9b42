"""The commands of docs/start/walk-through.md, with the upgrade served by what `mirror` has listed."""

import yaml
from markdown_it import MarkdownIt

from tests.cluster import Package, write_catalog
from tests.support.mirroring import mirrored
from tests.support.paths import CHART, ROOT
from tests.support.shell import Shell


def words(text):
    return " ".join(text.split())


def test_walk_through(bare_site, tmp_path):
    site, cluster = bare_site, bare_site.cluster
    packages = Package("demo", ["0.9.0", "1.0.0", "1.0.1", "1.1.0"]), Package("unused", ["1.0.0"])
    catalog = write_catalog(tmp_path / "catalog", packages)
    cluster.add_catalog_source("community", site.namespace, cluster.serve_catalog(catalog))
    places = {"CHART": str(CHART), "CATALOG": str(catalog)}
    shell = Shell(
        tmp_path, {**cluster.env, **places, "NAMESPACE": site.namespace, "CATALOG_NAMESPACE": site.namespace}
    )

    for block in MarkdownIt().parse((ROOT / "docs/start/walk-through.md").read_text()):
        if block.info == "sh":
            output = shell.run(block.content).replace(site.namespace, "demo")
        elif block.info == "text":
            assert words(block.content) in words(output)
        if block.info == "sh" and "operators-installer mirror" in block.content:
            (listed,) = yaml.safe_load((tmp_path / "images.yaml").read_text())["mirror"]["operators"]
            copy = mirrored(catalog, listed["packages"], tmp_path / "mirror")
            cluster.add_catalog_source("community", site.namespace, cluster.serve_catalog(copy))

    site.assert_running("demo.v1.1.0")
    assert site.approved_csvs() == {"demo.v1.0.0", "demo.v1.0.1", "demo.v1.1.0"}
    assert "demo.v0.9.0" not in shell.run('operators-installer versions demo -n "$NAMESPACE"')
