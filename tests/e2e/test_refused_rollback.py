"""The way out of the state in which Helm leaves a release whose rollback was refused."""

import re

import pytest

from operators_installer.cli.main import main
from tests.support.release import Release
from tests.support.site import linear


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_rolling_back_to_the_revision_that_status_and_plan_name_unlocks_the_release(site, helm, capsys):
    site.add_catalog(linear("demo", 2))
    release, operator = Release(site, helm=helm), site.operator("demo", "1.1.0")

    def command_line(*arguments):
        code = main([*arguments, "--kubeconfig", site.cluster.env["KUBECONFIG"], "-n", site.namespace])
        return code, capsys.readouterr().out

    release.apply(site.operator("demo", "1.0.0"))
    release.apply(operator)
    release.helm("rollback", 1, succeeds=False)
    assert "another operation" in release.apply_and_fail(operator)

    commands = ("status", "--check"), ("plan", "-f", str(release.values_file([operator])))
    for code, output in (command_line(*each) for each in commands):
        named = re.findall(rf"`helm rollback release (\d+) -n {site.namespace}`", output)
        assert (code, named, "--force" in output) == (1, ["2"], False), output

    release.helm("rollback", 2)
    assert [command_line(*each)[0] for each in commands] == [0, 0]
    release.apply(operator)
    site.assert_running("demo.v1.1.0")
