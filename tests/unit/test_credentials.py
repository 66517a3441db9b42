"""A token is sent however its file ends, and no error of any way to connect shows a credential."""

import json
import sys

import pytest

from tests.unit.connections.servers import ApiServer
from tests.unit.test_cli_requests import kubeconfig
from tests.unit.test_connections import SERVING, client, probe  # noqa: F401 (fixtures)

MARKER = "hunter2"
ODD_TOKENS = [f"{MARKER}\n{MARKER}", f"{MARKER}\r{MARKER}", f"\ufeff{MARKER}", f"{MARKER}\0", f"{MARKER}é"]


def plugin(code, *arguments, **keys):
    return {"exec": {"apiVersion": "v1", "command": sys.executable, "args": ["-c", code, *arguments], **keys}}


def plugin_that_gives(**status):
    return plugin(f"print({json.dumps({'apiVersion': 'v1', 'kind': 'ExecCredential', 'status': status})!r})")


def user_with(token, place, fake):
    if place == "exec":
        return plugin_that_gives(token=token)
    return {place: fake.write("token", token) if place == "tokenFile" else token}


def assert_discreet(result, *phrases):
    result.assert_error(*phrases)
    assert MARKER not in result.err


@pytest.mark.parametrize("place", ["token", "tokenFile", "exec"])
@pytest.mark.parametrize("token", [f"{MARKER}\n", f"{MARKER}\r\n", f"\n {MARKER} \n\n"])
def test_white_space_around_a_token_is_not_sent(fake, place, token):
    fake.write("kubeconfig", kubeconfig(fake.url, user_with(token, place, fake)))
    assert (fake.run("status").code, fake.authorization) == (0, f"Bearer {MARKER}")


@pytest.mark.parametrize("place", ["token", "tokenFile", "exec"])
@pytest.mark.parametrize("token", ODD_TOKENS)
def test_a_token_that_cannot_be_sent_is_not_shown(fake, place, token):
    fake.write("kubeconfig", kubeconfig(fake.url, user_with(token, place, fake)))
    assert_discreet(fake.run("status"), "the token has a line break or another character")
    assert fake.requests == []


@pytest.mark.parametrize("way", ["stdlib", "client"])
def test_nor_does_a_pod_show_its_token(client, tmp_path, way):  # noqa: F811
    with ApiServer(SERVING, tmp_path) as server:
        for token in ODD_TOKENS:
            (tmp_path / "token").write_text(token)
            error = client.connect(way, server)
            assert ("the token has a line break" in error, MARKER in error) == (True, False)
    assert server.heard == []


@pytest.mark.parametrize("token", ["*{}", "!{} x", "!!int {}", "!!bool {}", "!{}!a b", "{}: x", '"{}'])
def test_bad_yaml_is_not_quoted(fake, token):
    fake.write("kubeconfig", f"users:\n- user:\n    token: {token.format(MARKER)}\n")
    assert_discreet(fake.run("status"), "the kubeconfig")


USERS = {
    "Expected key user in": {"token": MARKER},
    "`tokenFile` names no file": {"user": {"tokenFile": MARKER}},
    "`client-key` names no file": {"user": {"client-key": f"-----BEGIN KEY-----\n{MARKER}//x\n"}},
    "token expired": {"user": plugin(f"raise SystemExit('token expired: {MARKER}')")},
    "process returned 1. Bearer": {"user": plugin(f"raise SystemExit('Bearer a.{MARKER}')")},
    "failed to decode": {"user": plugin(f"print('{MARKER}')")},
    "does not match": {"user": plugin(f"print('{json.dumps(dict(apiVersion=MARKER, kind=1, status=1))}')")},
    "login plugin failed": {"user": plugin_that_gives(token="a", expirationTimestamp=MARKER)},
    "Expected key value in": {"user": plugin("", MARKER, env=[{"name": "A"}])},
    "process returned": {
        "user": {"auth-provider": {"name": "gcp", "config": {"cmd-path": "false", "cmd-args": MARKER}}}
    },
}


@pytest.mark.parametrize("phrase", USERS)
def test_a_broken_user_is_not_shown(fake, phrase):
    config = {**kubeconfig("https://127.0.0.1:1"), "users": [{"name": "test", **USERS[phrase]}]}
    fake.write("kubeconfig", config)
    assert_discreet(fake.run("status"), phrase)


def test_a_plugin_that_repeats_its_password_is_not_quoted(fake):
    code = "import os, sys; sys.exit(f'bad {sys.argv[1][11:]} and {os.environ[\"KEY\"]}')"
    user = plugin(code, "--password=swordfish", env=[{"name": "KEY", "value": "open sesame"}])
    fake.write("kubeconfig", kubeconfig(fake.url, user))
    fake.run("status").assert_error("bad *** and ***")


def test_a_plugin_that_fails_only_when_it_is_run_again_is_not_quoted(client, tmp_path):  # noqa: F811
    expired = plugin_that_gives(token="a", expirationTimestamp="2000-01-01T00:00:00Z")["exec"]["args"][1]
    user = plugin(
        f"import os, sys; os.path.exists('ran') and sys.exit('{MARKER}'); open('ran', 'w'); {expired}"
    )
    with ApiServer(SERVING, tmp_path) as server:
        assert client.status(server, user) == ""


@pytest.mark.parametrize(
    ("cluster", "phrase"),
    [
        ({"server": f"http://me:{MARKER}@127.0.0.1:no-port"}, "`server` is no URL"),
        ({"server": f"http://me:{MARKER}/x@127.0.0.1:1"}, "`server` is no URL"),
        ({"server": f"http://me:{MARKER}#x@127.0.0.1:1"}, "`server` is no URL"),
        ({"server": f"http://me:[{MARKER}]@127.0.0.1:no-port"}, "`server` is no URL"),
        ({"server": f"me:{MARKER}@127.0.0.1:no-port"}, "`server` is no URL"),
        ({"proxy-url": f"http://me:{MARKER}@127.0.0.1:1"}, "Expected key server in"),
        ({"server": "http://127.0.0.1:1", "proxy-url": f"me:{MARKER}://@127.0.0.1:no-port"}, "no-port"),
    ],
)
def test_a_password_in_a_url_is_not_shown(fake, cluster, phrase):
    fake.write("kubeconfig", {**kubeconfig(""), "clusters": [{"name": "test", "cluster": cluster}]})
    assert_discreet(fake.run("status"), phrase)


def test_a_password_in_the_servers_url_does_not_go_to_the_proxy(fake):
    fake.write("kubeconfig", kubeconfig(f"http://me:{MARKER}@127.0.0.1:1/prefix", **{"proxy-url": fake.url}))
    assert fake.run("status").code == 0
    assert fake.requests[-1][1].startswith("http://127.0.0.1:1/prefix/api")


@pytest.mark.parametrize("text", [f"users:\n- token: {MARKER}", f'{{"token": "{MARKER}"}}', MARKER * 100])
def test_a_kubeconfigs_text_in_place_of_its_path_is_not_shown(fake, monkeypatch, text):
    monkeypatch.setenv("KUBECONFIG", text)
    fake.kubeconfig = ""
    assert_discreet(fake.run("status"), "must be a path")
