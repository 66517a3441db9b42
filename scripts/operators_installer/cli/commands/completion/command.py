"""`completion`: a script for the shell, made from the parser."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import shtab

_PATHS = ("FILE", "NAME=SOURCE")


def run(arguments: Namespace) -> int:
    _complete_paths(arguments.parser)
    print(shtab.complete(arguments.parser, arguments.shell))
    return 0


def _complete_paths(parser: ArgumentParser) -> None:
    for action in parser._actions:  # argparse has no public way to list them, and shtab does the same
        if action.metavar in _PATHS:
            action.complete = shtab.FILE  # type: ignore[attr-defined]
        for command in action.choices.values() if isinstance(action.choices, dict) else ():
            _complete_paths(command)
