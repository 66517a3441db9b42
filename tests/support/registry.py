"""Debian's docker-registry on loopback, twice over one store: open, and behind TLS and bearer tokens."""

import base64
import gzip
import hashlib
import io
import json
import shutil
import ssl
import subprocess
import tarfile
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from tests.cluster import wait_until
from tests.cluster.certificates import write_certificates
from tests.cluster.ports import free_ports, is_listening

PROGRAM = shutil.which("docker-registry")
USER, PASSWORD = "reader", "pa55:word"
LOGIN = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
CATALOG_LABELS = {"operators.operatorframework.io.index.configs.v1": "/configs"}
_OCI = "application/vnd.oci.image"


def layer(*entries):
    """Each is a name and its content, or a name, a type of link and its target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, *rest in entries:
            member, content = tarfile.TarInfo(name), rest[0] if len(rest) == 1 else b""
            member.size = len(content)
            if len(rest) == 2:
                member.type, member.linkname = rest
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(data.getvalue(), mtime=0)


@contextmanager
def serving(answer, tls=None):
    """Yields the port of a server that gives each request to `answer`."""
    methods = {"do_GET": answer, "do_CONNECT": answer, "log_message": lambda *_: None}
    with ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (BaseHTTPRequestHandler,), methods)) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


def reply(request, status, body=b"", **headers):
    request.send_response(status)
    for name, value in {"Content-Length": len(body), **headers}.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body)


class Registry(ExitStack):
    """A repository whose name starts with `public` needs a token, but no login."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        names = (
            "ca_certificate",
            "intermediate_certificate",
            "serving_certificate",
            "serving_key",
            "service_account_key",
        )
        self._files = SimpleNamespace(**{each: folder / each for each in names})
        write_certificates(self._files)
        self.ca = self._files.ca_certificate

    def __enter__(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._files.serving_certificate, self._files.serving_key)
        realm = f"https://127.0.0.1:{self.enter_context(serving(lambda each: self._grant(each), tls))}/token"
        token = {"realm": realm, "service": "registry", "issuer": "test", "rootcertbundle": str(self.ca)}
        keys = {"certificate": str(self._files.serving_certificate), "key": str(self._files.serving_key)}
        self.open, self.private = self._start({}), self._start({"tls": keys}, auth={"token": token})
        return self

    def push(self, name, *layers, labels=CATALOG_LABELS):
        """`name` is REPOSITORY:TAG. A layer is its bytes, or a file. Returns the manifest's descriptor."""
        repository = name.partition(":")[0]
        config = json.dumps({"config": {"Labels": labels}}).encode()
        manifest = {
            "config": self._upload(repository, config, f"{_OCI}.config.v1+json"),
            "layers": [self._upload(repository, each, f"{_OCI}.layer.v1.tar+gzip") for each in layers],
        }
        return self._put_manifest(name, manifest, f"{_OCI}.manifest.v1+json")

    def push_list(self, name, by_platform):
        manifests = [
            {**each, "platform": dict(zip(("os", "architecture"), platform.split("/"), strict=True))}
            for platform, each in by_platform.items()
        ]
        return self._put_manifest(name, {"manifests": manifests}, f"{_OCI}.index.v1+json")

    def stored(self, content):
        digest = hashlib.sha256(content).hexdigest()
        return self._folder / "store/docker/registry/v2/blobs/sha256" / digest[:2] / digest / "data"

    def request(self, method, path, data=None, **headers):
        address = path if "://" in path else f"http://{self.open}{path}"
        return build_opener(ProxyHandler({})).open(Request(address, data, headers, method=method))

    def _upload(self, repository, content, kind):
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as data:
            digest = hashlib.sha256()
            while chunk := data.read(1 << 20):
                digest.update(chunk)
            descriptor = {"mediaType": kind, "digest": f"sha256:{digest.hexdigest()}", "size": data.tell()}
            data.seek(0)
            address = self.request("POST", f"/v2/{repository}/blobs/uploads/").headers["Location"]
            headers = {"Content-Type": "application/octet-stream", "Content-Length": descriptor["size"]}
            self.request("PUT", f"{address}&digest={descriptor['digest']}", data, **headers)
        return descriptor

    def _put_manifest(self, name, manifest, kind):
        data = json.dumps({"schemaVersion": 2, "mediaType": kind, **manifest}).encode()
        self.request("PUT", "/v2/{}/manifests/{}".format(*name.split(":")), data, **{"Content-Type": kind})
        return {"mediaType": kind, "digest": f"sha256:{hashlib.sha256(data).hexdigest()}", "size": len(data)}

    def _start(self, http, **more):
        (port,) = free_ports(1)
        storage = {"filesystem": {"rootdirectory": str(self._folder / "store")}}
        config = {"version": "0.1", "storage": storage, "http": {"addr": f"127.0.0.1:{port}", **http}, **more}
        (self._folder / f"{port}.json").write_text(json.dumps(config))
        log = self.enter_context((self._folder / f"{port}.log").open("w"))
        # It would take variables such as REGISTRY_AUTH_FILE for settings.
        process = subprocess.Popen(
            [PROGRAM, "serve", self._folder / f"{port}.json"], stdout=log, stderr=log, env={}
        )
        self.callback(process.wait)
        self.callback(process.terminate)
        wait_until(lambda: is_listening(port), "the registry to listen")
        return f"127.0.0.1:{port}"

    def _grant(self, request):
        repository = parse_qs(urlsplit(request.path).query)["scope"][0].split(":")[1]
        if request.headers["Authorization"] != f"Basic {LOGIN}" and not repository.startswith("public"):
            return reply(request, 401)
        chain = self._files.serving_certificate.read_text().split("-----")[2::4]
        header = {"typ": "JWT", "alg": "ES256", "x5c": ["".join(each.split()) for each in chain]}
        access = [{"type": "repository", "name": repository, "actions": ["pull"]}]
        claims = {"iss": "test", "aud": "registry", "exp": int(time.time()) + 600, "access": access}
        signed = b".".join(_base64(json.dumps(each).encode()) for each in (header, claims))
        key = serialization.load_pem_private_key(self._files.serving_key.read_bytes(), None)
        numbers = utils.decode_dss_signature(key.sign(signed, ec.ECDSA(hashes.SHA256())))
        token = signed + b"." + _base64(b"".join(each.to_bytes(32, "big") for each in numbers))
        reply(request, 200, json.dumps({"token": token.decode()}).encode())


def _base64(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")
