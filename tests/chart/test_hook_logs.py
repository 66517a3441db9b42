"""The helm program prints a hook's log. The chart's hooks_test.yaml covers Helm as a library."""

from tests.chart.rendering import operator


def test_helm_program_is_asked_for_the_logs(helm):
    rendered = helm.render({"operators": [operator(deleteCSVOnUninstall=True)]})
    policies = {
        role: rendered.one("Job", f"demo-{role}")["metadata"]["annotations"]["helm.sh/hook-output-log-policy"]
        for role in ("approver", "verifier", "uninstall")
    }
    assert policies == {
        "approver": "hook-failed",
        "verifier": "hook-failed",
        "uninstall": "hook-failed,hook-succeeded",
    }
