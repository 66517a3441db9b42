"""The files that `make generate` writes."""

import shutil
import subprocess
import sys

from maintenance.job_code import without_commentary
from tests.support.paths import ROOT


def test_check_fails_once_the_source_has_changed(tmp_path):
    for folder in "scripts", "charts", "docs":
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def generate(*flags):
        command = [sys.executable, "-m", "maintenance.generate", *flags]
        return subprocess.run(command, cwd=tmp_path / "scripts", capture_output=True, text=True)

    with (tmp_path / "scripts/operators_installer/olm/names.py").open("a") as source:
        source.write("CHANGED = 1\n")
    assert "job-code.yaml is out of date" in generate("--check").stderr
    assert [generate(*flags).returncode for flags in (["--check"], [], ["--check"])] == [1, 0, 0]


def test_stripping_keeps_line_numbers_and_strings():
    source = '"""Module."""\n\n\nclass Empty:\n    """Only\n    this."""\n\n\ntext = "# kept"  # dropped\n'
    assert without_commentary(source) == '\n\n\nclass Empty:\n    pass\n\n\n\ntext = "# kept"\n'
