"""Runs a Job's command under its ServiceAccount without the Job controller, whose back-off takes minutes."""

import json
import secrets
import shutil
import subprocess
import sys

from operators_installer import __version__
from tests.cluster import wait_until
from tests.cluster.node.images import bin_folder
from tests.cluster.node.inputs import expand, fill_volume
from tests.support.paths import ROOT
from tests.support.release import NO_HOOKS

# The chart's own pods wait for this image for ever.
IDLE_JOBS = {**NO_HOOKS, "installPlanApproverAndVerifyJobsImage": "registry.test/never-ready:1"}


def served_operators(pod_spec):
    """The names of the Subscriptions that a Job's pod works for."""
    names = []
    for argument in pod_spec["containers"][0]["args"]:
        flag, _, value = argument.partition("=")
        if flag == "--pins":
            names += [pin["subscription"] for pin in json.loads(value) if "other-job" not in pin]
        elif flag == "--subscription":  # of a released chart
            names.append(value)
    return names


def with_deadline(argument, seconds):
    """A `--pins` in which every operator has this deadline. Any other argument stays as it is."""
    flag, _, value = argument.partition("=")
    if flag != "--pins" or seconds is None:
        return argument
    return f"--pins={json.dumps([pin | {'deadline': seconds} for pin in json.loads(value)])}"


class JobProcess:
    """The idle Job of this role that serves the operator `name`, or the only one, in `namespace`."""

    def __init__(
        self, site, role, name="", proxy=None, transport="stdlib", arguments=(), namespace=None, deadline=None
    ):
        self.namespace = namespace or site.namespace
        jobs = site.api.list("Job", self.namespace, labels=f"app.kubernetes.io/component={role}")
        idle = (
            job
            for job in jobs
            if "never-ready" in str(job["spec"]) and "deletionTimestamp" not in job["metadata"]
        )
        (job,) = (
            each for each in idle if not name or name in served_operators(each["spec"]["template"]["spec"])
        )
        pod = job["spec"]["template"]["spec"]
        self.site, self.name, self.account = site, job["metadata"]["name"], pod["serviceAccountName"]
        self.folder = site.folder / secrets.token_hex(4)
        self.folder.mkdir()
        shutil.copy(site.cluster.ca_certificate, self.folder / "ca.crt")
        self.rotate_token()
        self.termination_log = self.folder / "termination-log"
        self.termination_log.touch()
        container = pod["containers"][0]
        self._command = [
            *self._python_command(pod, transport),
            *(with_deadline(expand(each, {}), deadline) for each in container["args"]),
        ]
        if transport == "client":
            self._command += ["--transport=client", f"--chart-version={__version__}"]
        self._command += arguments
        self._env = {
            "PYTHONPATH": str(ROOT / "scripts" if transport == "client" else self.folder),  # 0.1.0 needs it
            "KUBERNETES_SERVICE_HOST": "127.0.0.1",
            "KUBERNETES_SERVICE_PORT": str(proxy.port if proxy else site.cluster.api_port),
            "SERVICE_ACCOUNT_DIR": str(self.folder),
            "TERMINATION_LOG": str(self.termination_log),
            "JOB_NAME": self.name,
        }
        self.process = None
        site.running.append(self)

    def _python_command(self, pod, transport):
        if transport == "client":
            return [sys.executable, "-B", "-m", "operators_installer"]
        fill_volume(self.site.api, self.namespace, pod["volumes"][0], self.folder)
        container = pod["containers"][0]
        mount = container["volumeMounts"][0]["mountPath"]
        words = (each.replace(mount, str(self.folder)) for each in container["command"][1:])
        return [bin_folder(self.site.cluster.state, "default") / "python3", *words]

    def rotate_token(self):
        """Returns the new token."""
        path = self.site.api.path("ServiceAccount", self.namespace, self.account, "token")
        token = self.site.api.request("POST", path, {"spec": {}})["status"]["token"]
        (self.folder / "token.new").write_text(token)
        (self.folder / "token.new").replace(self.folder / "token")
        return token

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)
        return self

    def await_log(self, text):
        wait_until(lambda: text in self.log, f"the Job to log {text!r}", 120, interval=0.05)
        return self

    def finish(self):
        code = self.process.wait(timeout=200)
        assert "Traceback" not in self.log
        return code

    def run(self):
        return self.start().finish()

    def run_killed_at_every_write(self, proxy):
        """Each pod dies as its first change lands, before it hears of it. Returns how many died."""

        def kill_after_a_change(exchange):
            if not exchange.is_write or exchange.resource == "events":
                return exchange.forward()
            with exchange.upstream() as response:
                answer = response.read()
            # A pod that dies at each wake would repeat it, and get nowhere.
            if response.status < 300 and b"operators-installer/wake" not in exchange.body:
                self.process.kill()
            exchange.begin(response.status)
            exchange.chunk(answer)
            exchange.chunk(b"")

        proxy.fault = kill_after_a_change
        for killed in range(60):
            code = self.run()
            if code >= 0:
                assert code == 0
                return killed
        raise AssertionError("the work was never finished")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            print(f"--- {self.account}\n{self.log}")
