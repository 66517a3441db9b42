"""Index images from a real registry, with no opm."""

import json
import os
import select
import socket
import sys
import tarfile
from contextlib import suppress

import pytest

from operators_installer.cli.main import main
from tests.cluster import Package, write_catalog
from tests.support import registry as docker
from tests.support.registry import LOGIN, PASSWORD, USER, layer, reply, serving
from tests.unit.test_cli_requests import Result


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    if not docker.PROGRAM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install the package docker-registry.")
    with docker.Registry(tmp_path_factory.mktemp("registry")) as started:
        yield started


class User:
    """With no login, no proxy, no opm and an empty cache."""

    def __init__(self, folder, capsys, monkeypatch):
        self.home, self._capsys, self.set = folder, capsys, monkeypatch.setenv
        self.cache = folder / ".cache/operators-installer/catalogs"
        for name in list(os.environ):
            if name.upper().endswith("_PROXY") or name.startswith(("XDG_", "REGISTRY_", "DOCKER_")):
                monkeypatch.delenv(name)
        for name in "HOME", "PATH", "XDG_RUNTIME_DIR":
            self.set(name, str(folder))

    def save(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return self.home / name

    def catalog(self, *versions):
        return (write_catalog(self.home / "made", [Package("a", versions)]) / "a.json").read_bytes()

    def run(self, image):
        code = main(["versions", "a", "--installed", "a.v1.0.0", f"--catalog=c={image}"])
        return Result(code, *self._capsys.readouterr())

    def newest(self, image):
        result = self.run(image)
        assert result.code == 0, result
        return max(each for each in result.out.split() if each.startswith("a.v"))

    def assert_fails(self, image, *phrases):
        result = self.run(image)
        result.assert_error(image, *phrases)
        assert PASSWORD not in result.err and LOGIN not in result.err
        assert list(self.cache.glob("*")) == []


@pytest.fixture
def user(tmp_path, capsys, monkeypatch):
    return User(tmp_path, capsys, monkeypatch)


@pytest.fixture
def simple(user):
    return layer(("configs/a/catalog.json", user.catalog("1.0.0", "1.1.0")))


def test_a_list_leads_to_the_image_for_linux_on_amd64(registry, user, simple):
    other = registry.push("list:other", layer(("configs/a.json", user.catalog("1.0.0"))))
    platforms = {
        "unknown/unknown": other,
        "linux/s390x": other,
        "linux/amd64": registry.push("list:ours", simple),
    }
    registry.push_list("list:v1", platforms)
    assert user.newest(f"{registry.open}/list:v1") == "a.v1.1.0"


@pytest.mark.parametrize(
    "hiding",
    [
        [("configs/old/.wh.a.json", b"")],
        [("configs/.wh.old", b"")],
        [("./configs/.wh..wh..opq", b"")],
        [(".wh.configs", b"")],
        [("configs/old", b"")],
    ],
)
def test_a_later_layer_hides_only_what_lies_below_it(registry, user, hiding):
    below = layer(("configs/old/a.json", user.catalog("9.0.0")), ("bin/opm", b"no catalog"))
    above = layer(("configs/new/a.json", user.catalog("1.0.0", "1.2.0")), *hiding)
    registry.push("hidden:v1", below, above, layer(("tmp/cache/a.json", b"no catalog")))
    assert user.newest(f"{registry.open}/hidden:v1") == "a.v1.2.0"


def test_no_layer_writes_or_reads_outside_the_cache(registry, user):
    outside = user.save("outside/kept", "kept").parent
    hostile = layer(
        ("configs/.indexignore", b"*\n!a.json\n"),
        ("configs/real", user.catalog("1.0.0", "1.3.0")),
        ("configs/a.json", tarfile.SYMTYPE, "../configs/real"),
        (f"configs/{'../' * 20}{outside}/climbed", b"x"),
        (f"{outside}/absolute", b"x"),
        ("configs/link", tarfile.SYMTYPE, str(outside)),
        ("configs/link/through", b"x"),
        ("configs/hard", tarfile.LNKTYPE, f"{outside}/kept"),
        ("configs/loop", tarfile.SYMTYPE, "loop"),
    )
    registry.push(
        "hostile:v1", hostile, layer(("configs/hard", b"x"), (f"configs/{'../' * 20}{outside}/.wh.kept", b""))
    )
    assert user.newest(f"{registry.open}/hostile:v1") == "a.v1.3.0"
    assert {each.name: each.read_text() for each in outside.iterdir()} == {"kept": "kept"}
    assert not any(each.is_symlink() for each in user.cache.rglob("*"))


def test_the_cache_goes_by_digest_and_drops_what_is_long_unused(registry, user):
    first = layer(("configs/a.json", user.catalog("1.0.0", "1.4.0")))
    digest = registry.push("cached:v1", first)["digest"]
    assert user.newest(f"{registry.open}/cached:v1") == "a.v1.4.0"
    registry.stored(first).unlink()
    assert user.newest(f"{registry.open}/cached:v1") == user.newest(f"127.0.0.1:9/any@{digest}") == "a.v1.4.0"

    (old,) = user.cache.iterdir()
    os.utime(old, (0, 0))
    registry.push("cached:v1", layer(("configs/a.json", user.catalog("1.0.0", "1.5.0"))))
    assert user.newest(f"{registry.open}/cached:v1") == "a.v1.5.0"
    assert not old.exists()


def test_a_private_ca_from_the_environment_or_from_podmans_folder(registry, user, simple, monkeypatch):
    registry.push("public:v1", simple)
    image = f"{registry.private}/public:v1"
    user.assert_fails(image, "is not trusted", "SSL_CERT_FILE")
    with monkeypatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(registry.ca))
        assert user.newest(image) == "a.v1.1.0"
    user.save(f".config/containers/certs.d/{registry.private}/ca.crt", registry.ca.read_text())
    assert user.newest(image) == "a.v1.1.0"


@pytest.mark.parametrize(
    "place", ["containers/auth.json", ".config/containers/auth.json", ".docker/config.json", "named"]
)
@pytest.mark.parametrize("key", ["{}", "{}/team", "https://{}/v1/"])
def test_a_saved_login_gets_a_token(registry, user, simple, place, key):
    registry.push("team/index:v1", simple)
    user.set("SSL_CERT_FILE", str(registry.ca))
    user.save(".netrc", "default login other password other\n")
    saved = user.save(place, {"auths": {key.format(registry.private): {"auth": LOGIN}}})
    if place == "named":
        user.set("REGISTRY_AUTH_FILE", str(saved))
    assert user.newest(f"{registry.private}/team/index:v1") == "a.v1.1.0"


def test_credentials_that_are_missing_wrong_or_in_a_helper(registry, user, simple):
    registry.push("team/index:v1", simple)
    user.set("SSL_CERT_FILE", str(registry.ca))
    image = f"{registry.private}/team/index:v1"
    user.assert_fails(image, "wants credentials", f"podman login {registry.private}")
    user.save(".docker/config.json", {"auths": {registry.private: {"auth": "YTpi"}}})
    user.assert_fails(image, "refuses the login in", "config.json")
    user.save(".docker/config.json", f'{{"auths": {LOGIN}')
    user.assert_fails(image, "cannot be read")

    answer = json.dumps({"Username": USER, "Secret": PASSWORD})
    user.save("docker-credential-test", f"#!/bin/sh\necho '{answer}'\n").chmod(0o755)
    user.save(".docker/config.json", {"auths": {registry.private: {}}, "credsStore": "test"})
    assert user.newest(image) == "a.v1.1.0"


def test_a_proxy_is_used_unless_no_proxy_says_otherwise(registry, user, simple):
    def tunnel(request):
        tunnelled.append(request.path)
        with (
            socket.create_connection(("127.0.0.1", int(request.path.rpartition(":")[2]))) as far,
            suppress(OSError),
        ):
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            peers = {far: request.connection, request.connection: far}
            while data := (ready := select.select(list(peers), [], [])[0][0]).recv(65536):
                peers[ready].sendall(data)

    registry.push("public:v1", simple)
    user.set("SSL_CERT_FILE", str(registry.ca))
    image, tunnelled = f"{registry.private}/public:v1", []
    user.set("HTTPS_PROXY", f"http://me:{PASSWORD}@127.0.0.1:9")
    user.assert_fails(image, "the proxy does not connect")
    with serving(tunnel) as port:
        user.set("HTTPS_PROXY", f"http://127.0.0.1:{port}")
        assert user.newest(image) == "a.v1.1.0" and registry.private in tunnelled
    user.set("NO_PROXY", "127.0.0.1")
    assert user.newest(image) == "a.v1.1.0"


def test_what_is_no_catalog_is_named(registry, user, simple):
    registry.push("odd:plain", simple, labels={})
    registry.push(
        "odd:sqlite", simple, labels={"operators.operatorframework.io.index.database.v1": "/index.db"}
    )
    registry.push("odd:empty", layer(("elsewhere/a.json", b"{}")))
    registry.push("odd:junk", b"no archive")
    causes = {
        "plain": "it is no catalog",
        "sqlite": "only opm reads",
        "empty": "no file in /configs",
        "junk": "no tar",
        "absent": "no such image",
    }
    for tag, cause in causes.items():
        user.assert_fails(f"{registry.open}/odd:{tag}", cause)
    user.assert_fails(f"{registry.open}/odd@sha256:{'0' * 64}", "no such image")
    user.assert_fails(f"{registry.open}/odd@sha256:0f", "is no digest")
    user.assert_fails("127.0.0.1:9/index:v1", "cannot be reached")


def test_a_wrong_digest_leaves_the_cache_sound(registry, user):
    good = layer(("configs/a.json", user.catalog("1.0.0", "1.6.0")))
    registry.push("spoilt:v1", good)
    for bad in layer(("configs/a.json", user.catalog("1.0.0", "6.6.6"))), good[:-40]:
        registry.stored(good).write_bytes(bad)
        user.assert_fails(f"{registry.open}/spoilt:v1", "has another digest")
    registry.stored(good).write_bytes(good)
    accept = {"Accept": "application/vnd.oci.image.manifest.v1+json"}
    manifest = registry.request("GET", "/v2/spoilt/manifests/v1", **accept).read()
    registry.stored(manifest).write_bytes(manifest + b" ")
    user.assert_fails(f"{registry.open}/spoilt:v1", "has another digest")
    registry.stored(manifest).write_bytes(manifest)
    assert user.newest(f"{registry.open}/spoilt:v1") == "a.v1.6.0"


def test_a_broken_download_leaves_the_cache_sound_and_a_basic_login_serves(registry, user, simple):
    def relay(request):
        if request.headers["Authorization"] != f"Basic {LOGIN}":
            return reply(request, 401, **{"WWW-Authenticate": 'Basic realm="registry"'})
        body = registry.request("GET", request.path, Accept=request.headers["Accept"]).read()
        reply(
            request,
            200,
            body[: cuts.pop()] if body == simple and cuts else body,
            **{"Content-Length": len(body)},
        )

    registry.push("cut:v1", simple)
    cuts = [100]
    with serving(relay) as port:
        user.save(".docker/config.json", {"auths": {f"127.0.0.1:{port}": {"auth": LOGIN}}})
        user.assert_fails(f"127.0.0.1:{port}/cut:v1", "the download broke off")
        assert user.newest(f"127.0.0.1:{port}/cut:v1") == "a.v1.1.0"


def test_a_terminal_gets_a_progress_bar(registry, user, simple, monkeypatch):
    registry.push("shown:v1", simple)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    user.set("TERM", "xterm")
    assert f"[{'#' * 20}] 100% of 0 MB Pulling" in user.run(f"{registry.open}/shown:v1").err
