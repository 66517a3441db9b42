"""What the command line asks of an API server, and how it takes a bad answer."""

import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest

from operators_installer.cli.main import main
from tests.unit import objects


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def assert_error(self, *phrases):
        assert (self.code, self.out, self.err.count("\n")) == (1, "", 1), self
        assert self.err.startswith("error: ")
        assert "unexpected" not in self.err.split(":")[1]
        for phrase in phrases:
            assert phrase in self.err


def kubeconfig(server, user=None, name="test", **cluster):
    return {
        "clusters": [{"name": name, "cluster": {"server": server, **cluster}}],
        "users": [{"name": name, "user": user or {"token": "secret"}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": "ops"}}],
        "current-context": name,
    }


class FakeCluster:
    """An API server on loopback, and the command line pointed at it. The other test_cli files use it too."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys
        self.items, self.packages, self.requests, self.failures = [], [], [], {}
        self.failure_message = "not now"
        self.existing = {"namespaces/ops", "namespaces/olm", "catalogsources/catalog"}
        cluster = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                cluster.authorization = self.headers["Authorization"]
                status, body = cluster._answer(self.path)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_request(self, *_):
                cluster.requests.append((self.command, self.path))

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.kubeconfig = self.write("kubeconfig", kubeconfig(self.url))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def write(self, name, content):
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return str(self.folder / name)

    def add(self, plural, *items, namespace="ops"):
        for item in items:
            item["metadata"]["namespace"] = namespace
            self.items.append((plural, item))
        return items[0]

    def add_group(self, name="group", namespace="ops", **spec):
        return self.add("operatorgroups", {"metadata": {"name": name}, "spec": spec}, namespace=namespace)

    def add_package(self, name, versions=objects.VERSIONS, **options):
        self.packages.append(objects.package_manifest(name, versions, **options))
        return self.packages[-1]["status"]["channels"]

    def install(self, name, version, namespace="ops", phase="Succeeded", pin=None, **options):
        self.add("clusterserviceversions", objects.csv(name, version, phase), namespace=namespace)
        subscription = objects.subscription(name, version if pin is None else pin, version, **options)
        return self.add("subscriptions", subscription, namespace=namespace)

    def run(self, *arguments):
        code = main(["--kubeconfig", self.kubeconfig, *arguments])
        return Result(code, *self._capsys.readouterr())

    def _get(self, namespace, plural, name):
        if plural in self.failures:
            return self.failures[plural], {"message": self.failure_message}
        for kind, item in self.items:
            if (kind, item["metadata"].get("name")) == (plural, name) and item["metadata"]["namespace"] in (
                "",
                namespace,
            ):
                return 200, item
        if f"{plural}/{name}" in self.existing:
            return 200, {"metadata": {"name": name}}
        return 404, {}

    def _answer(self, target):
        path, query = urlsplit(target).path.split("/"), dict(parse_qsl(urlsplit(target).query))
        if "limit" not in query:
            return self._get(*path[-3:])
        if path[-1] in self.failures:
            return self.failures[path[-1]], {"message": self.failure_message}
        if path[-1] == "packagemanifests":
            name = query.get("fieldSelector", "").removeprefix("metadata.name=")
            catalog = query.get("labelSelector", "").partition(",")[0].removeprefix("catalog=")
            known = [p for p in self.packages if catalog in ("", p["status"].get("catalogSource", "catalog"))]
            return 200, {"items": [each for each in known if name in ("", each["status"]["packageName"])]}
        namespace = path[-2] if path[-3] == "namespaces" else ""
        if (path[-1], namespace) in self.failures:
            return self.failures[path[-1], namespace], {"message": "not here"}
        found = (item for plural, item in self.items if plural == path[-1])
        return 200, {"items": [each for each in found if namespace in ("", each["metadata"]["namespace"])]}


@pytest.fixture
def fake(tmp_path, capsys):
    with FakeCluster(tmp_path, capsys) as cluster:
        cluster.add_group()
        cluster.add_package("demo")
        cluster.install("demo", "1.0.0")
        yield cluster


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def commands(fake):
    demo = {"name": "demo", "channel": "stable", "source": "catalog", "sourceNamespace": "olm"}
    values = {
        "operators": [{**demo, "installPlanApproval": "Manual", "csv": "demo.v1.1.0", "holdAtPin": True}]
    }
    return [("status",), ("export",), ("plan", "-f", fake.write("values.yaml", values))]


def test_all_three_commands_only_read(fake):
    assert [fake.run(*command).code for command in commands(fake)] == [0, 0, 2]
    assert {method for method, _ in fake.requests} == {"GET"}


def test_status_of_many_namespaces_takes_seven_requests(fake):
    for index in range(30):
        fake.add_package(f"p{index}")
        fake.install(f"p{index}", "1.0.0", namespace=f"n{index}")
    rows = json.loads(fake.run("status", "-A", "-o", "json").out)["subscriptions"]
    assert [(row["state"], row["newest"][-6:]) for row in rows] == [("Ready", "v1.3.0")] * 31
    assert len(fake.requests) == 7
    assert any("clusterserviceversions?labelSelector=%21olm.copiedFrom" in path for _, path in fake.requests)


def test_an_unreachable_cluster_gets_one_line(fake, closed_port):
    fake.write("kubeconfig", kubeconfig(f"https://{closed_port}"))
    for command in commands(fake):
        fake.run(*command).assert_error(f"cannot reach the cluster at {closed_port}", "refused")


def test_a_cluster_that_never_answers_gets_one_line(fake):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        fake.write("kubeconfig", kubeconfig(f"http://127.0.0.1:{silent.getsockname()[1]}"))
        fake.run("status").assert_error("cannot reach the cluster", "timed out")


@pytest.mark.parametrize(
    ("status", "phrase"),
    [(401, "Log in again"), (403, "may not list subscriptions.operators.coreos.com"), (404, "Install OLM")],
)
def test_a_refused_list_of_subscriptions_is_not_tried_again(fake, status, phrase):
    fake.failures["subscriptions"] = status
    for command in commands(fake):
        fake.run(*command).assert_error(phrase)
    assert len(fake.requests) == 3


def test_forbidden_in_all_namespaces_suggests_one(fake):
    fake.failures["subscriptions"] = 403
    fake.run("status", "-A").assert_error("in all namespaces", "use -n")


def test_a_forbidden_impersonation_is_not_taken_for_a_missing_permission(fake):
    fake.failures["subscriptions"] = 403
    fake.failure_message = 'users "b" is forbidden: User "a" cannot impersonate resource "users"'
    fake.run("status").assert_error('"a" cannot impersonate', "take `as` out")


@pytest.mark.parametrize(
    ("plural", "state", "newest"),
    [
        ("clusterserviceversions", "Unknown", "demo.v1.3.0"),
        ("installplans", "Ready", "demo.v1.3.0"),
        ("operatorgroups", "Ready", "demo.v1.3.0"),
        ("packagemanifests", "Ready", None),
    ],
)
def test_status_does_without_a_permission_and_plan_does_not(fake, plural, state, newest):
    fake.failures[plural] = 403
    result = fake.run("status", "-o", "json")
    (row,) = json.loads(result.out)["subscriptions"]
    assert (result.code, row["state"], row["installed"], row["newest"]) == (0, state, "demo.v1.0.0", newest)
    assert result.err.startswith(f"warning: you may not list {plural}.")
    fake.run(*commands(fake)[-1]).assert_error(f"may not list {plural}.", "in namespace ops")


def test_an_absent_package_server_gives_a_warning(fake):
    fake.failures["packagemanifests"] = 404
    result = fake.run(*commands(fake)[-1])
    assert result.code == 2
    assert "catalog olm/catalog is left unread" in result.err
    assert "unknown until OLM resolves: Whether catalog olm/catalog has the package" in result.out


def test_the_first_kubeconfig_chooses_the_context_and_options_override_it(fake, closed_port, monkeypatch):
    other = fake.write("other", kubeconfig(f"http://{closed_port}", name="other"))
    monkeypatch.setenv("KUBECONFIG", f"{fake.kubeconfig}:{other}")
    fake.kubeconfig = ""
    assert "demo.v1.0.0" in fake.run("status").out
    assert fake.authorization == "Bearer secret"
    assert fake.run("-n", "empty", "status").out == "No Subscriptions in namespace empty. Try -A.\n"
    fake.run("status", "--context", "other").assert_error(closed_port)
    fake.run("status", "--context", "typo").assert_error("no context typo", "test, other")


@pytest.mark.parametrize(
    ("content", "phrase"),
    [
        ("", "is empty"),
        ("[1]", "cannot use the kubeconfig"),
        ("users:\n- token: secret: x\n", "line 2: bad YAML"),
        ("contexts: []", "no current context"),
    ],
)
def test_a_broken_kubeconfig_gets_one_line(fake, content, phrase):
    fake.write("kubeconfig", content)
    result = fake.run("status")
    result.assert_error(phrase)
    assert "secret" not in result.err


def test_a_missing_kubeconfig_gets_one_line(fake):
    fake.kubeconfig += "-absent"
    fake.run("status").assert_error("there is no kubeconfig at", "--kubeconfig")


def test_a_login_plugin_gives_the_token_or_the_error(fake):
    def use_plugin(code):
        plugin = {"apiVersion": "v1", "command": sys.executable, "args": ["-c", code]}
        fake.write("kubeconfig", kubeconfig(fake.url, {"exec": plugin}))

    credential = {"apiVersion": "v1", "kind": "ExecCredential", "status": {"token": "fresh"}}
    use_plugin(f"print({json.dumps(credential)!r})")
    assert (fake.run("status").code, fake.authorization) == (0, "Bearer fresh")
    use_plugin("raise SystemExit('token expired')")
    fake.run("status").assert_error("login plugin failed", "token expired")


def test_uses_the_kubeconfigs_proxy_and_no_other_for_loopback(fake, closed_port, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{closed_port}")
    monkeypatch.setenv("no_proxy", "")
    assert fake.run("status").code == 0
    fake.write("kubeconfig", kubeconfig(f"http://{closed_port}", **{"proxy-url": fake.url}))
    assert fake.run("status").code == 0
    assert fake.requests[-1][1].startswith(f"http://{closed_port}/api")
