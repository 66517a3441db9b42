"""Every request that the command line makes. All of them read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from operators_installer.cli.errors import CliError
from operators_installer.kube import fields
from operators_installer.kube.api import Api, ApiError
from operators_installer.kube.resources import DEPLOYMENTS, Json, Resource
from operators_installer.kube.transport import ConnectionFailed, Response, Transport
from operators_installer.olm import names, parse
from operators_installer.olm.deployments import Deployment, deployment
from operators_installer.olm.model import Csv, Plan, Snapshot
from operators_installer.olm.resources import CSVS, GROUPS, ORIGINALS_ONLY, PLANS, SUBSCRIPTIONS

T = TypeVar("T")

NAMESPACES = Resource("", "v1", "namespaces")
CATALOG_SOURCES = Resource("operators.coreos.com", "v1alpha1", "catalogsources")

_FIRST_ANSWER_SECONDS = 4
_PATIENCE_SECONDS = 20


class Forbidden(CliError):
    """A list that the user may not read."""


class Contents(NamedTuple):
    """One namespace. Subscriptions and groups are whole, since their specs are compared and exported."""

    subscriptions: list[Json]
    groups: list[Json]
    plans: list[Plan]
    csvs: list[Csv]

    def snapshot(self) -> Snapshot:
        subscriptions = tuple(map(parse.subscription, self.subscriptions))
        groups = tuple(map(parse.group, self.groups))
        # Now, since `plan` goes on to give the Subscriptions another `config`.
        csvs = tuple(each.without_config_of(subscriptions) for each in self.csvs)
        return Snapshot((), tuple(self.plans), csvs, {}, groups).with_subscriptions(subscriptions)


class Reader:
    """Where a method takes a namespace, an empty one means all, in one request."""

    def __init__(self, transport: Transport, server: str) -> None:
        self._transport = _Impatient(transport, server)

    def contents(self, namespace: str) -> Contents:
        return Contents(
            self.subscriptions(namespace)[namespace],
            self.groups(namespace)[namespace],
            self.plans(namespace)[namespace],
            self.csvs(namespace)[namespace],
        )

    def subscriptions(self, namespace: str) -> dict[str, list[Json]]:
        return self._by_namespace(SUBSCRIPTIONS, namespace, dict)

    def groups(self, namespace: str) -> dict[str, list[Json]]:
        return self._by_namespace(GROUPS, namespace, dict)

    def plans(self, namespace: str) -> dict[str, list[Plan]]:
        return self._by_namespace(PLANS, namespace, parse.plan)

    def csvs(self, namespace: str) -> dict[str, list[Csv]]:
        return self._by_namespace(CSVS, namespace, parse.csv, labelSelector=ORIGINALS_ONLY)

    def copies(self, namespace: str) -> dict[str, str]:
        """By the name of each copied CSV, the namespace of its original."""
        return dict(
            self.converted_if_readable(CSVS, namespace, parse.copied_csv, labelSelector=names.COPIED_FROM)
            or ()
        )

    def deployments(self, namespace: str) -> dict[str, list[Deployment]]:
        return self._by_namespace(DEPLOYMENTS, namespace, deployment, labelSelector=names.OWNER)

    def lacks(self, resource: Resource, namespace: str, name: str) -> bool:
        """True only when the cluster says that there is no such object."""
        try:
            self.api(namespace).within(_FIRST_ANSWER_SECONDS).get(resource, name)
        except ApiError as error:
            return error.status == 404
        return False

    def get_if_readable(self, resource: Resource, namespace: str, name: str) -> Json | None:
        """Empty if there is no such object, and None if that is not known."""
        try:
            return self.api(namespace).within(_FIRST_ANSWER_SECONDS).get(resource, name)
        except ApiError as error:
            return {} if error.status == 404 else None

    def if_readable(self, resource: Resource, namespace: str, **selectors: str) -> list[Json] | None:
        """For evidence that the commands can do without."""
        return self.converted_if_readable(resource, namespace, dict, **selectors)

    def in_all_or_these(
        self, resource: Resource, namespaces: Iterable[str], known: Iterable[Json] = ()
    ) -> list[Json]:
        """If the user may not list it in all namespaces: what is `known`, and what can be read in these."""
        found = self.if_readable(resource, "")
        if found is None:
            return [*known, *(raw for each in namespaces for raw in self.if_readable(resource, each) or [])]
        return found

    def converted_if_readable(
        self, resource: Resource, namespace: str, convert: Callable[[Json], T], **selectors: str
    ) -> list[T] | None:
        """Keeps only what `convert` makes of each object."""
        api = self.api(namespace).within(_FIRST_ANSWER_SECONDS)
        try:
            return api.list(resource, convert, **selectors).items
        except ApiError:
            return None

    def api(self, namespace: str) -> Api:
        patience = _PATIENCE_SECONDS if self._transport.has_answered else _FIRST_ANSWER_SECONDS
        return Api(self._transport, namespace, lambda: patience)

    def _by_namespace(
        self, resource: Resource, namespace: str, convert: Callable[[Json], T], **selectors: str
    ) -> dict[str, list[T]]:
        def placed(raw: Json) -> tuple[str, T]:
            return fields.text(raw, "metadata", "namespace"), convert(raw)

        try:
            listing = self.api(namespace).list(resource, placed, **selectors)
        except ApiError as error:
            raise as_cli_error(error, namespace) from error
        found = defaultdict(list)
        for home, item in listing.items:
            found[home].append(item)
        return found


def as_cli_error(error: ApiError, namespace: str) -> CliError:
    if error.status == 403 and "cannot impersonate" in str(error):
        return CliError(f"{error}. Ask for that permission, or take `as` out of the kubeconfig's user.")
    if error.status == 403:
        scope = f"in namespace {namespace}" if namespace else "in all namespaces"
        fix = "Ask for that permission" + ("." if namespace else ", or use -n in place of -A.")
        return Forbidden(f"you may not {error.verb} {error.target} {scope}. {fix}")
    if error.status == 404:
        return CliError(f"the cluster does not serve {error.target}. Install OLM, or check --context.")
    return CliError(f"{error}. Check the kubeconfig's server, and try again.")


class _Impatient:
    """A Job outwaits an API server that is down or rejects its token. A person wants to be told at once."""

    def __init__(self, transport: Transport, server: str) -> None:
        self._transport, self._server = transport, server
        self.has_answered = False

    def send(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response:
        try:
            response = self._transport.send(method, path, headers, body, timeout)
        except ConnectionFailed as error:
            if self.has_answered:
                raise
            raise CliError(
                f"cannot reach the cluster at {self._server}: {error}. "
                "Check the network, --kubeconfig and --context."
            ) from error
        if response.status == 401:
            response.close()
            raise CliError(f"the cluster at {self._server} rejects your credentials. Log in again.")
        self.has_answered = True
        return response
