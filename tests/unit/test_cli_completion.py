"""The script of `completion`, in a real bash."""

import subprocess

import pytest

from operators_installer.cli.main import main


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ver", ["versions"]), ("update --lev", ["--level"]), ("update --level m", ["minor", "major"])],
)
def test_bash_completes(capsys, typed, offered):
    assert main(["completion", "bash"]) == 0
    script = capsys.readouterr().out + (
        f"\nCOMP_WORDS=(operators-installer {typed}); COMP_CWORD={len(typed.split())}\n"
        '$(complete -p operators-installer | sed "s/.*-F //; s/ .*//"); echo "${COMPREPLY[@]}"'
    )
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.split() == offered
