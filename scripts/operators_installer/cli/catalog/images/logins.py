"""The login that Podman or Docker has saved for an image."""

from __future__ import annotations

import json
import os
import re
import subprocess
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple

from operators_installer.cli.errors import CliError
from operators_installer.kube import fields

_HELPER_SECONDS = 20
_DOCKER_HUB = re.compile(r"^(index|registry-1)\.docker\.io")


class Login(NamedTuple):
    user: str
    password: str
    origin: str  # the file that has it, or names its helper


def find_login(host: str, repository: str) -> Login | None:
    """In the first file that has one. A key may be the host, or a part of the repository too."""
    parts = f"{host}/{repository}".split("/")
    scopes = ["/".join(parts[:length]) for length in range(len(parts), 0, -1)]
    for path in filter(Path.is_file, _files()):
        try:
            saved = json.loads(path.read_bytes())
            auths = {_scope(key): each for key, each in (saved.get("auths") or {}).items()}
            encoded = next(filter(None, (fields.text(auths, each, "auth") for each in scopes)), "")
            user, _, password = b64decode(encoded).decode().partition(":")
        except (OSError, ValueError, AttributeError):
            # The error could quote a password.
            raise CliError(f"the logins in {path} cannot be read. Mend the file, or log in again.") from None
        helper = fields.text(saved, "credHelpers", host) or ("" if user else fields.text(saved, "credsStore"))
        if helper:
            user, password = _ask_helper(helper, host)
        if user:
            return Login(user, password, str(path))
    return None


def _files() -> list[Path]:
    """In Podman's order."""
    if chosen := os.environ.get("REGISTRY_AUTH_FILE"):
        return [Path(chosen)]
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return [
        Path(runtime, "containers/auth.json")
        if runtime
        else Path(f"/run/containers/{os.getuid()}/auth.json"),
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "containers/auth.json"),
        Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker", "config.json"),
    ]


def _scope(key: str) -> str:
    """Docker also writes addresses, such as https://index.docker.io/v1/."""
    return _DOCKER_HUB.sub("docker.io", key.split("/")[2] if "://" in key else key)


def _ask_helper(name: str, host: str) -> tuple[str, str]:
    """Empty if it has no login. A public image needs none, so a helper that fails is no error yet."""
    try:
        answer = subprocess.run(
            [f"docker-credential-{name}", "get"],
            input=host.encode(),
            capture_output=True,
            check=True,
            timeout=_HELPER_SECONDS,
        )
        found = json.loads(answer.stdout)
    except (OSError, ValueError, subprocess.SubprocessError):
        return "", ""
    return fields.text(found, "Username"), fields.text(found, "Secret")
