"""Runs a script of the docs or the examples, with this checkout's command line on the path."""

import os
import shlex
import subprocess
import sys

from tests.support.paths import ROOT

_MAIN = "import sys; from operators_installer.cli.main import main; sys.exit(main())"


class Shell:
    """It starts in an empty folder, with none of the user's Git settings."""

    def __init__(self, folder, environment):
        self.folder, self._programs = folder / "repository", folder / "bin"
        self.folder.mkdir()
        self._programs.mkdir()
        self.add_program("operators-installer", shlex.join([sys.executable, "-c", _MAIN]) + ' "$@"')
        (folder / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.test\n")
        self._environment = {
            **environment,
            "PATH": f"{self._programs}{os.pathsep}{environment['PATH']}",
            "PYTHONPATH": str(ROOT / "scripts"),
            "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
        }

    def add_program(self, name, script):
        (self._programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self._programs / name).chmod(0o755)

    def run(self, script):
        result = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=self.folder,
            env=self._environment,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, f"{script}\n{result.stdout}{result.stderr}"
        return result.stdout
