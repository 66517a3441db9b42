"""A Helm release of the chart in a test's namespace."""

import json
import signal
import subprocess

from tests.support.paths import CHART

NO_HOOKS = {"approveManualInstallPlanViaHook": False}
CLIENT_TRANSPORT = {
    "codeFromImage": True,
    "installPlanApproverAndVerifyJobsImage": "registry.test/operators-installer:1",
}


class Release:
    def __init__(self, site, name="release", helm="helm", chart=CHART):
        self.site, self.name, self._helm, self._chart = site, name, helm, chart
        self._process = None
        site.running.append(self)
        # What the two Helms spell differently.
        self.force_conflicts = ["--force-conflicts"] if helm == "helm4" else []
        self.atomic = "--rollback-on-failure" if helm == "helm4" else "--atomic"

    def values_file(self, operators, **values):
        file = self.site.folder / f"{self.name}.json"
        file.write_text(json.dumps({"operators": list(operators), **values}, ensure_ascii=False))
        return file

    def start(self, *operators, flags=(), **values):
        """Begins an install or upgrade, for `finish` to await."""
        file = self.values_file(operators, **values)
        self._run("upgrade", "--install", self.name, self._chart, "--values", file, *flags)
        return self

    def finish(self, succeeds=True, timeout=400):
        output, _ = self._process.communicate(timeout=timeout)
        assert (self._process.returncode == 0) is succeeds, output
        return output

    def interrupt(self):
        """Ctrl-C."""
        self._process.send_signal(signal.SIGINT)
        self.finish(succeeds=False)

    def apply(self, *operators, **values):
        return self.start(*operators, **values).finish()

    def apply_and_fail(self, *operators, **values):
        return self.start(*operators, **values).finish(succeeds=False)

    def helm(self, command, *arguments, succeeds=True):
        self._run(command, self.name, *arguments)
        return self.finish(succeeds)

    def render(self, *operators, **values):
        return self.helm("template", self._chart, "--values", self.values_file(operators, **values))

    def stop(self):
        if self._process and self._process.returncode is None:
            self._process.kill()
            self._process.communicate()

    def _run(self, *arguments):
        command = [self._helm, *map(str, arguments), "--namespace", self.site.namespace]
        self._process = subprocess.Popen(
            command, env=self.site.cluster.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
