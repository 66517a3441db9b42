"""A Helm repository on loopback, which stands in for the examples' Git repository."""

import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.cluster import tools
from tests.cluster.ports import LOOPBACK


@contextmanager
def serve_charts(folder, *charts):
    """Packages the charts into folder, and gives the repository's URL."""
    subprocess.run([tools.path("helm"), "package", *charts, "--destination", folder], check=True)
    subprocess.run([tools.path("helm"), "repo", "index", folder], check=True)
    with ThreadingHTTPServer((LOOPBACK, 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{LOOPBACK}:{server.server_port}"
        server.shutdown()
