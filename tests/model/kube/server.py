"""The store behind the Jobs' Transport seam."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.cluster.node.label_selectors import parse_selector
from tests.model.kube.patches import merged
from tests.model.kube.store import Refusal, name_of

ROUTE = re.compile(r"/apis?/.*?/namespaces/([^/]+)/([^/]+)(?:/([^/]+))?(?:/(status))?")
VERBS = {"POST": "create", "PATCH": "patch", "DELETE": "delete"}


class Request(NamedTuple):
    verb: str
    kind: str
    namespace: str
    name: str
    subresource: str
    query: dict
    body: dict | list | None

    @property
    def is_write(self):
        return self.verb in VERBS.values()


@dataclass
class Response:
    status: int
    body: dict
    retry_after: str = ""

    def chunks(self, timeout):
        yield json.dumps(self.body).encode()

    def close(self):
        pass


def parse_request(method, path, body):
    url = urlsplit(path)
    namespace, kind, name, subresource = ROUTE.fullmatch(url.path).groups("")
    content = json.loads(body) if body else None
    verb = VERBS.get(method, "get" if name else "list")
    name = name_of(content) if verb == "create" else name
    return Request(verb, kind, namespace, name, subresource, dict(parse_qsl(url.query)), content)


class Server:
    def __init__(self, store, aggregated):
        """`aggregated` maps each kind that is not stored to a function that lists it in a namespace."""
        self._store, self._aggregated = store, aggregated

    def answer(self, request, manager):
        try:
            return Response(200, self._serve(request, manager))
        except Refusal as refusal:
            return Response(refusal.status, {"kind": "Status", "message": str(refusal)})

    def _serve(self, request, manager):
        target = request.kind, request.namespace, request.name
        match request.verb:
            case "list":
                return {"metadata": {"resourceVersion": "1"}, "items": self._list(request)}
            case "get":
                return self._store.get(*target)
            case "create":
                item = merged(request.body, {"metadata": {"namespace": request.namespace}})
                return self._store.create(request.kind, item, manager)
            case "patch":
                return self._store.patch(*target, request.body, request.subresource, manager)
            case "delete":
                options = request.body or {}
                orphans = options.get("propagationPolicy") == "Orphan"
                return self._store.delete(*target, options.get("preconditions"), orphans)

    def _list(self, request):
        assert "watch" not in request.query, "the model wakes a waiting pod without a watch"
        if request.kind in self._aggregated:
            items = self._aggregated[request.kind](request.namespace)
        else:
            items = self._store.list(request.kind, request.namespace)
        has_labels = parse_selector(request.query.get("labelSelector", ""))
        name = request.query.get("fieldSelector", "").removeprefix("metadata.name=")
        return [
            item
            for item in items
            if has_labels(item["metadata"].get("labels", {})) and name in ("", name_of(item))
        ]
