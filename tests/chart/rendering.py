"""`helm template`, and the resources that come out of it."""

import json
import re
import subprocess

import yaml

from operators_installer.job.arguments import parse_arguments
from tests.cluster import tools
from tests.cluster.node.inputs import expand
from tests.support.job_process import served_operators
from tests.support.paths import CHART

HELMS = ("helm", "helm4")
SCHEMA = json.loads((CHART / "values.schema.json").read_text(encoding="utf-8"))
OPERATOR_KEYS = SCHEMA["definitions"]["operator"]["properties"]
GROUP_KEYS = SCHEMA["definitions"]["operatorGroup"]["properties"]
DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
IMAGE = "installPlanApproverAndVerifyJobsImage"
EXTRA_ENV = "installPlanApproverAndVerifyJobsExtraEnv"
CODE = yaml.safe_load((CHART / "files" / "job-code.yaml").read_text(encoding="utf-8"))
WAVE = "argocd.argoproj.io/sync-wave"


def operator(name="demo", **keys):
    return {"name": name, "installPlanApproval": "Manual", "csv": f"{name}.v1.0.0", **keys}


class Manifests:
    def __init__(self, text):
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.text = text
        documents = filter(None, yaml.load_all(text, loader))
        self.resources = [each for document in documents for each in document.get("items", [document])]

    def all(self, kind):
        return [each for each in self.resources if each["kind"] == kind]

    def code(self):
        return [each for each in self.all("ConfigMap") if "binaryData" in each]

    def run_lists(self):
        return [each for each in self.all("ConfigMap") if "binaryData" not in each]

    def one(self, kind, prefix=""):
        (found,) = (each for each in self.all(kind) if each["metadata"]["name"].startswith(prefix))
        return found

    def job(self, role, name):
        """The Job of this role that serves the operator."""
        jobs = (each for each in self.all("Job") if container(each)["name"] == role)
        (found,) = (each for each in jobs if name in served_operators(pod_spec(each)))
        return found

    def identities(self):
        return [
            (each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"])
            for each in self.resources
        ]


class Helm:
    """`values` is a dict, or the bytes of a values file."""

    def __init__(self, name):
        self.program = tools.path(name)

    def render(self, values, *flags, **options):
        result = self._template(values, *flags, **options)
        assert result.returncode == 0, result.stderr.decode()
        return Manifests(result.stdout.decode())

    def refusal(self, values, *flags, **options):
        result = self._template(values, *flags, **options)
        assert result.returncode != 0, "the values were accepted"
        return result.stderr.decode()

    def _template(self, values, *flags, chart=CHART, release="release", namespace="home", tests=False):
        command = [self.program, "template", release, chart, "--namespace", namespace, "--values", "-"]
        command += [] if tests else ["--skip-tests"]
        file = values if isinstance(values, bytes) else json.dumps(values, ensure_ascii=False).encode()
        return subprocess.run([*command, *flags], input=file, capture_output=True, check=False)


def pod_spec(job):
    return job["spec"]["template"]["spec"]


def container(job):
    return pod_spec(job)["containers"][0]


def run_hash(subscription):
    return subscription["metadata"]["annotations"]["operators-installer/run"]


def mounted_config_maps(job):
    return [each["configMap"]["name"] for each in pod_spec(job)["volumes"][0]["projected"]["sources"]]


def expanded_arguments(job):
    """As the Job gets them, after Kubernetes has expanded `$(NAME)` and `$$`."""
    return [expand(each, {"JOB_NAME": "EXPANDED"}) for each in container(job)["args"]]


def pins(job):
    """The content of each `--pins`."""
    given = (each.partition("=") for each in expanded_arguments(job))
    return [json.loads(value) for flag, _, value in given if flag == "--pins"]


def parsed_arguments(job):
    return parse_arguments(expanded_arguments(job))


def pin_entry(job, name):
    """What the Job makes of one operator in its `--pins`."""
    (found,) = (each for each in parsed_arguments(job).pins if each.pin.subscription == name)
    return found
