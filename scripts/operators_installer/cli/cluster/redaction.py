"""What may be shown of a message from a login plugin or a library, which can hold a credential."""

from __future__ import annotations

import re

from operators_installer.kube import fields

_HIDDEN = "***"
_PLAIN_WORD = re.compile(r"[(\[]?([A-Za-z][a-z]{0,15}|[A-Z]{2,4}|\d{1,3})[.,:;)\]]*")
_PROGRAM_NOT_FOUND = re.compile(r"\[Errno \d+\] [\w ]+: '[\w./-]+'")


def redacted(message: str, user: object) -> str:
    """Only plain words stay, and none that the kubeconfig's `user` hands to its plugin."""
    if _PROGRAM_NOT_FOUND.fullmatch(message):
        return message
    arguments = fields.field(user, "exec", "args")
    given = [str(each).rpartition("=")[2] for each in arguments] if isinstance(arguments, list) else []
    given += (fields.text(each, "value") for each in fields.objects(user, "exec", "env"))
    for secret in sorted(filter(None, given), key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, message)
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _HIDDEN for word in message.split())
