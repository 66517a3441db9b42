"""Stands in for the pods behind a CSV's APIService, which OLM wants to answer before the CSV succeeds."""

import base64
import json
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.cluster import ApiError


class ExtensionApi:
    def __init__(self, site, deployment):
        self._site, self._service, self.group = site, f"{deployment}-service", f"{site.namespace}.api.test"
        self._stopped, self._tls = threading.Event(), None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.handle_error = lambda *_: None  # the API server hangs up on an outdated certificate
        owned = {"group": self.group, "version": "v1", "kind": "Gadget", "name": "gadgets"}
        owned |= {"deploymentName": deployment, "containerPort": self._server.server_port}
        self.csv_spec = {"apiservicedefinitions": {"owned": [owned]}}
        for target in self._server.serve_forever, self._follow_olm:
            threading.Thread(target=target, daemon=True).start()
        site.running.append(self)

    def stop(self):
        """An APIService that does not answer would keep every namespace from being deleted."""
        self._stopped.set()
        api = self._site.api
        for kind in "Subscription", "ClusterServiceVersion":
            api.request("DELETE", api.path(kind, self._site.namespace))
        api.delete("APIService", f"v1.{self.group}")
        self._server.shutdown()
        self._server.server_close()

    def _follow_olm(self):
        """OLM makes the Service and the certificate anew with each install."""
        api, namespace = self._site.api, self._site.namespace
        while not self._stopped.wait(0.3):
            with suppress(ApiError):
                secret = api.get("Secret", f"{self._service}-cert", namespace)["data"]
                file = self._site.folder / "extension-api.pem"
                file.write_bytes(b"".join(base64.b64decode(secret[key]) for key in ("tls.crt", "tls.key")))
                tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                tls.load_cert_chain(file)
                self._tls = tls
                if api.get("Service", self._service, namespace)["spec"]["type"] != "ExternalName":
                    here = {"type": "ExternalName", "externalName": "localhost"}
                    api.patch("Service", self._service, namespace, {"spec": here})

    def _handler(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def setup(self):
                self.request = owner._tls.wrap_socket(self.request, server_side=True)
                super().setup()

            def do_GET(self):
                gadgets = {"name": "gadgets", "singularName": "", "kind": "Gadget", "namespaced": False}
                listed = {"groupVersion": f"{owner.group}/v1", "resources": [gadgets | {"verbs": ["get"]}]}
                body = json.dumps({"kind": "APIResourceList", "apiVersion": "v1", **listed}).encode()
                self.send_response(200 if self.path.startswith(f"/apis/{owner.group}/v1") else 404)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        return Handler
