"""A kubeconfig's `as`, `as-uid`, `as-groups` and `as-user-extra`, which the kubernetes client ignores."""

from __future__ import annotations

from urllib.parse import quote

from operators_installer.cli.errors import CliError
from operators_installer.kube.fields import field


def impersonation_headers(user: object) -> list[tuple[str, str]]:
    headers = []
    for key, name in ("as", "User"), ("as-uid", "Uid"):
        if value := field(user, key):
            headers += _headers(name, [value], f"{key} must be one line of text")
    headers += _headers("Group", field(user, "as-groups") or [], "as-groups must be a list of names")
    extra, rule = field(user, "as-user-extra") or {}, "as-user-extra must be a map of lists of text"
    if not isinstance(extra, dict):
        raise _malformed(rule)
    for key, values in extra.items():
        headers += _headers(f"Extra-{quote(str(key), safe='')}", values, rule)
    if headers and not field(user, "as"):
        raise _malformed("as-uid, as-groups and as-user-extra do not work without `as`")
    return headers


def _headers(name: str, values: object, rule: str) -> list[tuple[str, str]]:
    if not (isinstance(values, list) and all(isinstance(v, str) and v.isprintable() for v in values)):
        raise _malformed(rule)
    # Python sends a header as Latin-1, and the API server reads UTF-8.
    return [(f"Impersonate-{name}", each.encode().decode("latin-1")) for each in values]


def _malformed(rule: str) -> CliError:
    return CliError(f"in the kubeconfig's user, {rule}. Mend it.")
