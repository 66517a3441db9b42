"""An HTTPS server with no objects, and a proxy that leads only to it. Both are on loopback."""

import select
import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.heard = []  # each request's headers

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_request(self, *_):
        self.server.heard.append(self.headers)


class ApiServer(_Server):
    def __init__(self, certificate, folder, clients_of=None):
        super().__init__(_EmptyList)
        file = folder / "serving.pem"
        file.write_bytes(certificate.pem + certificate.key_pem)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(file)
        if clients_of:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(cadata=clients_of.pem.decode())
        self.socket = context.wrap_socket(self.socket, server_side=True)


class _EmptyList(_Handler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")


class Proxy(_Server):
    def __init__(self, api_server, authorization):
        super().__init__(_Tunnel)
        self.api_server, self.authorization = api_server, authorization


class _Tunnel(_Handler):
    def do_CONNECT(self):
        is_known = self.headers["Proxy-Authorization"] == self.server.authorization
        self.send_response(200 if is_known else 407)
        self.end_headers()
        if not is_known:
            return
        address = self.server.api_server.server_address
        with socket.create_connection(address) as upstream, suppress(ConnectionError):
            other_end = {self.connection: upstream, upstream: self.connection}
            while True:
                source = select.select(list(other_end), [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                other_end[source].sendall(data)
