"""Finds what looks like a credential in values that are meant for Git. It names places, and never a value."""

from __future__ import annotations

import re
from collections.abc import Iterator

_SECRET_WORDS = r"passw(or)?d|passphrase|secret|token|credentials?|(api|access|private|license)[-_]?key"
_SECRET_NAME = re.compile(
    rf"({_SECRET_WORDS}|(^|[-_./])(pass|pwd?|key|auth|authorization|dsn))([-_./]|$)", re.IGNORECASE
)
# Such a variable only tells where a secret is, or how long it lasts.
_HARMLESS_NAME = re.compile(r"[-_.](name|namespace|file|path|dir|ttl|timeout|enabled)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(
    r"://[^/\s@]+@"  # a URL with a user, or with a token as its user
    r"|(^|://)[^/\s:@]+:[^\s@]+@(?!sha\d+:)"  # also with no scheme, but not an image's tag and digest
    rf"|({_SECRET_WORDS}|\bpwd|\bsig)[\"']?\s*[=:]\s*\S"
    r"|PRIVATE KEY-----|\bBearer \S|\beyJ[\w-]+\.eyJ"
    r"|\bsha256~|\b(gh[opsu]_|glpat-|xox[abp]-)\w|\bAKIA[0-9A-Z]{16}",
    re.IGNORECASE,
)


def credential_warnings(subject: str, value: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from credential_warnings(subject, item, path)
    elif isinstance(value, dict) and "name" in value and isinstance(value.get("value"), str):
        if _is_secret(str(value["name"]), value["value"]):
            yield (
                f"{subject} seems to have a credential in the variable {value['name']} of {'.'.join(path)}. "
                "Before you commit this file, put it into a Secret, and replace `value` with `valueFrom`."
            )
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from credential_warnings(subject, item, (*path, key))
    elif isinstance(value, str):
        is_named = len(path) > 1 and path[-2].lower().endswith("annotations")
        if _is_secret(path[-1] if is_named else "", value):
            where = ".".join(path)
            yield f"{subject} seems to have a credential in {where}. Take it out before you commit this file."


def _is_secret(name: str, value: str) -> bool:
    is_set = value.lower() not in ("", "true", "false") and not re.fullmatch(r"\$\(\w+\)", value)
    has_secret_name = _SECRET_NAME.search(name) and not _HARMLESS_NAME.search(name)
    return bool(is_set and (has_secret_name or _SECRET_VALUE.search(value)))
