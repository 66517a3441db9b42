"""examples/fleet through a month on real OLM. Two namespaces stand for its two clusters."""

import json
import shutil

import yaml

from tests.cluster import Bundle, Package, write_catalog
from tests.support.paths import CHART, ROOT
from tests.support.release import Release
from tests.support.shell import Shell

EXAMPLE = ROOT / "examples/fleet"
PACKAGE = "openshift-cert-manager-operator"
GH = 'case "$2" in list) echo 0 ;; comment) cat > ../comment.md ;; esac'


def csv(version):
    return f"cert-manager-operator.v{version}"


def package(*versions):
    return Package(PACKAGE, [Bundle(each, name=csv(each)) for each in versions], default_channel="stable-v1")


def script_of(workflow, steps):
    flow = yaml.safe_load((EXAMPLE / f".github/workflows/{workflow}.yaml").read_text())
    (job,) = flow["jobs"].values()
    settings = "".join(f"{key}={value}\n" for key, value in flow["env"].items())
    return settings + "\n".join(each["run"] for each in job["steps"][-steps:])


def test_a_month(bare_site, elsewhere, tmp_path):
    sites, today = (
        {"dev": bare_site, "prod": elsewhere},
        package("1.15.0", "1.15.1", "1.15.2", "1.17.0", "1.18.0"),
    )
    for openshift, offered in ("4.18", today), ("4.19", today), ("4.20", package("1.17.0", "1.18.0")):
        write_catalog(tmp_path / f"v{openshift}", [offered])
    shell = Shell(
        tmp_path, {**bare_site.cluster.env, "RUNNER_TEMP": str(tmp_path), "BASE": "main", "PULL_REQUEST": "1"}
    )
    shell.add_program("gh", GH)
    shutil.copytree(EXAMPLE, shell.folder, dirs_exist_ok=True)
    shutil.copytree(CHART, shell.folder / "charts/operators-installer")
    shell.run(
        "sed -i 's|registry.redhat.io/.*:v|../v|' operators-installer.yaml; git init -b main; git add .;"
        "git commit -m first; git clone --bare . ../origin; git remote add origin ../origin; git fetch"
    )

    def sync(cluster):
        """With the files of its Application, and then with what moves it into the test's namespace."""
        site, application = sites[cluster], shell.folder / f"clusters/{cluster}/application.yaml"
        source = yaml.safe_load(application.read_text())["spec"]["source"]
        here = {
            "jobNamespace": site.namespace,
            "operatorDefaults": {"sourceNamespace": site.namespace},
            "operatorGroups": {"cert-manager": {"name": site.namespace, "createNamespace": False}},
            "operators": {"cert-manager": {"namespace": site.namespace}},
        }
        (tmp_path / "here.json").write_text(json.dumps(here))
        files = [*(f"{shell.folder}{each}" for each in source["helm"]["valueFiles"]), tmp_path / "here.json"]
        Release(site).helm(
            "upgrade", shell.folder / source["path"], "--install", *(f"--values={each}" for each in files)
        )

    def check_and_merge():
        shell.run(
            f"{script_of('check-pins', 1)}\ngit push origin HEAD:main; git switch main; git pull origin main"
        )
        return (tmp_path / "comment.md").read_text()

    for name, site in sites.items():
        site.add_catalog(today, name="redhat-operators")
        sync(name)
        site.assert_running(csv("1.15.0"))

    shell.run(script_of("update-pins", 2))
    dev, prod = check_and_merge().split("### prod")
    assert "route: 1.15.0 -> 1.15.1 -> 1.15.2" in dev and prod.strip() == "No change."
    for name in sites:
        sync(name)
    sites["dev"].assert_running(csv("1.15.2"))
    assert sites["prod"].approved_csvs() == {csv("1.15.0")}

    shell.run("git switch -c promotion; operators-installer promote dev prod; git commit -am Promote")
    assert "route: 1.15.0 -> 1.15.1 -> 1.15.2" in check_and_merge().split("### prod")[1]
    sync("prod")
    sites["prod"].assert_running(csv("1.15.2"))

    readiness = "operators-installer readiness --openshift 4.20"
    found = json.loads(shell.run(f"{readiness} -o json || [ $? = 2 ]"))["operators"]
    assert [(each["cluster"], each["target"]) for each in found] == [(each, csv("1.17.0")) for each in sites]
    shell.run(f"operators-installer update --cluster dev {PACKAGE}=1.17.0; {readiness} --cluster dev")
    sync("dev")
    sites["dev"].assert_running(csv("1.17.0"))
