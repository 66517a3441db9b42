"""Both transports and the command line trust, log in and impersonate as kubectl does."""

import json
from base64 import b64encode
from contextlib import closing

import pytest
from cryptography.x509 import DNSName

from tests.unit.connections.certificates import LOOPBACK, Certificate
from tests.unit.connections.pythons import Probe
from tests.unit.connections.servers import ApiServer, Proxy
from tests.unit.test_cli_requests import kubeconfig

# Only the proxy is ever told this name. The command line uses no proxy of the environment for 127.0.0.1.
BEHIND_THE_PROXY = "api.localhost"
ROOT = Certificate("root")
INTERMEDIATE = Certificate("intermediate", ROOT)
OLD = Certificate("old", old=True)
SERVING = Certificate("server", ROOT, [LOOPBACK, DNSName(BEHIND_THE_PROXY)])
OF_ANOTHER_NAME = Certificate("127.0.0.1", ROOT, [DNSName("other.localhost")])

# What the CA file holds, and what the server shows.
TRUSTED = {
    "a root": (ROOT, SERVING),
    "only an intermediate": (INTERMEDIATE, Certificate("server", INTERMEDIATE, [LOOPBACK])),
    "an old CA": (OLD, Certificate("server", OLD, [LOOPBACK], old=True)),
}
UNTRUSTED = {
    "another root of that name": (Certificate("root"), SERVING, "certificate verify failed"),
    "an intermediate that did not sign": (INTERMEDIATE, SERVING, "certificate verify failed"),
    "another host's": (ROOT, OF_ANOTHER_NAME, "match"),
    "expired": (INTERMEDIATE, Certificate("server", INTERMEDIATE, [LOOPBACK], days=-1), "has expired"),
}
each_way = pytest.mark.parametrize("way", ["stdlib", "client", "command line"])


class Client:
    def __init__(self, probe, folder):
        self._probe, self._folder = probe, folder
        (folder / "token").write_text("secret")
        self.trust(ROOT.pem)

    def trust(self, pem):
        (self._folder / "ca.crt").write_bytes(pem)

    def connect(self, way, server):
        if way == "command line":
            return self.status(server)
        return self._probe.connect(transport=way, port=server.server_port, folder=str(self._folder))

    def status(self, server, user=None, host="127.0.0.1", environment=None, **cluster):
        cluster = {"certificate-authority": "ca.crt", **cluster}
        settings = {key: value for key, value in cluster.items() if value}
        file = self._folder / "kubeconfig"
        file.write_text(json.dumps(kubeconfig(f"https://{host}:{server.server_port}", user, **settings)))
        return self._probe.connect(kubeconfig=str(file), environment=environment or {})


@pytest.fixture(scope="module", params=["python3.9", "python3.14"])
def probe(request):
    with closing(Probe(request.param)) as probe:
        yield probe


@pytest.fixture
def client(probe, tmp_path):
    return Client(probe, tmp_path)


@pytest.fixture
def server(tmp_path):
    with ApiServer(SERVING, tmp_path) as server:
        yield server


@pytest.fixture
def proxy(server):
    with Proxy(server, f"Basic {b64encode('me@corp:pä:ss/word'.encode()).decode()}") as proxy:
        yield proxy


@each_way
@pytest.mark.parametrize("case", TRUSTED)
def test_trusts(client, tmp_path, way, case):
    authority, serving = TRUSTED[case]
    client.trust(authority.pem)
    with ApiServer(serving, tmp_path) as server:
        assert client.connect(way, server) == ""
    assert {each["Authorization"] for each in server.heard} == {"Bearer secret"}


@each_way
@pytest.mark.parametrize("case", UNTRUSTED)
def test_sends_nothing_to_a_server_that_it_cannot_trust(client, tmp_path, way, case):
    authority, serving, phrase = UNTRUSTED[case]
    client.trust(authority.pem)
    with ApiServer(serving, tmp_path) as server:
        assert phrase in client.connect(way, server)
    assert server.heard == []


@each_way
def test_names_a_ca_file_that_holds_no_certificate(client, server, way):
    client.trust(b"text")
    assert "ca.crt is not a CA certificate" in client.connect(way, server)


def test_the_systems_authorities_count_only_without_a_ca_file(client, server, tmp_path):
    (tmp_path / "system.crt").write_bytes(ROOT.pem)
    system, no_file = {"SSL_CERT_FILE": str(tmp_path / "system.crt")}, {"certificate-authority": None}
    assert client.status(server, environment=system, **no_file) == ""
    assert "certificate verify failed" in client.status(server, **no_file)
    client.trust(OLD.pem)
    assert "certificate verify failed" in client.status(server, environment=system)


def test_a_kubeconfig_may_name_the_server_or_switch_the_checks_off(client, tmp_path):
    with ApiServer(OF_ANOTHER_NAME, tmp_path) as server:
        assert client.status(server, **{"tls-server-name": "other.localhost"}) == ""
        assert (
            client.status(server, **{"certificate-authority": None, "insecure-skip-tls-verify": True}) == ""
        )


def test_logs_in_with_a_certificate(client, tmp_path):
    own = Certificate("user", ROOT, [DNSName("user")])
    (tmp_path / "user.crt").write_bytes(own.pem)
    (tmp_path / "user.key").write_bytes(own.key_pem)
    with ApiServer(SERVING, tmp_path, clients_of=ROOT) as server:
        assert client.status(server, {"client-certificate": "user.crt", "client-key": "user.key"}) == ""


@pytest.mark.parametrize("place", ["proxy-url", "HTTPS_PROXY", "https_proxy"])
def test_gives_the_proxy_its_password_and_nobody_else(client, server, proxy, place):
    scheme = "" if place == "https_proxy" else "http://"
    setting = {place: f"{scheme}me%40corp:p%C3%A4:ss%2Fword@127.0.0.1:{proxy.server_port}"}
    options = setting if place == "proxy-url" else {"environment": setting}
    assert client.status(server, host=BEHIND_THE_PROXY, **options) == ""
    assert {each["Authorization"] for each in proxy.heard} == {None}
    assert {each["Proxy-Authorization"] for each in server.heard} == {None}


def test_checks_the_server_behind_a_proxy_too(client, server):
    client.trust(OLD.pem)
    with Proxy(server, authorization=None) as proxy:
        error = client.status(server, **{"proxy-url": f"http://127.0.0.1:{proxy.server_port}"})
    assert ("certificate verify failed" in error, len(proxy.heard)) == (True, 1)


@pytest.mark.parametrize(
    ("url", "phrase"),
    [
        ("http://me:hunter2@127.0.0.1:{port}", "407 Proxy Authentication Required"),
        ("http://me:hunter2@127.0.0.1:no-port", "cannot use the kubeconfig"),
        ("socks5://me:hunter2@127.0.0.1:{port}", "unsupported scheme socks5"),
    ],
)
def test_an_error_does_not_show_the_proxys_password(client, server, proxy, url, phrase):
    error = client.status(server, **{"proxy-url": url.format(port=proxy.server_port)})
    assert phrase in error
    assert "hunter2" not in error


@pytest.mark.parametrize("through_a_proxy", [False, True])
def test_impersonates(client, server, through_a_proxy):
    user = {
        "token": "secret",
        "as": "zoë",
        "as-uid": "1234",
        "as-groups": ["a, b", "c"],
        "as-user-extra": {"example.com/scopes": ["view", "list"]},
    }
    with Proxy(server, authorization=None) as proxy:
        url = through_a_proxy and f"http://127.0.0.1:{proxy.server_port}"
        assert client.status(server, user, **{"proxy-url": url}) == ""
    heard = server.heard[0]
    assert all(each.items() == heard.items() for each in server.heard)
    assert heard["Authorization"] == "Bearer secret"
    assert [(k, v.encode("latin-1").decode()) for k, v in heard.items() if k.startswith("Impersonate")] == [
        ("Impersonate-User", "zoë"),
        ("Impersonate-Uid", "1234"),
        ("Impersonate-Group", "a, b"),
        ("Impersonate-Group", "c"),
        ("Impersonate-Extra-example.com%2Fscopes", "view"),
        ("Impersonate-Extra-example.com%2Fscopes", "list"),
    ]


@pytest.mark.parametrize(
    ("keys", "phrase"),
    [
        ({"as-groups": ["a"]}, "without `as`"),
        ({"as": "a", "as-groups": "b"}, "as-groups must be"),
        ({"as": "a\nb"}, "as must be"),
        ({"as": "a", "as-user-extra": ["b"]}, "as-user-extra must be"),
        ({"as": "a", "as-user-extra": {"b": "c"}}, "as-user-extra must be"),
    ],
)
def test_an_impersonation_that_cannot_be_sent_is_an_error(client, server, keys, phrase):
    assert phrase in client.status(server, {"token": "secret", **keys})
    assert server.heard == []
