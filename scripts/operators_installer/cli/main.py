"""The entry point: every failure becomes one line and exit code 1."""

from __future__ import annotations

import io
import os
import sys
import traceback
from argparse import Namespace
from importlib import import_module
from types import ModuleType

from operators_installer.cli.errors import CliError
from operators_installer.cli.options import parse_arguments
from operators_installer.cli.terminal import report_error

_COMMANDS = (
    "pins",
    "status",
    "versions",
    "update",
    "plan",
    "promote",
    "readiness",
    "mirror",
    "export",
    "completion",
)
_INTERRUPTED = 130


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(argv)
        # Only now, so that --help loads next to nothing.
        code: int = _module(arguments.command, "command").run(arguments)
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # As under `| head`. Python would otherwise fail again, loudly, when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except CliError as error:
        message = str(error)
    except Exception as error:
        if os.environ.get("OPERATORS_INSTALLER_DEBUG"):
            raise
        # Its own words could quote anything that was read, secrets too.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
        message = f"unexpected {type(error).__name__} in {where}. OPERATORS_INSTALLER_DEBUG=1 shows more."
    report_error(message)
    return 1


def parse(argv: list[str] | None) -> Namespace:
    return parse_arguments(argv, (_module(each, "arguments").add_to for each in _COMMANDS))


def _module(command: str, name: str) -> ModuleType:
    return import_module(f"operators_installer.cli.commands.{command}.{name}")
