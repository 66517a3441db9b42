"""Every program that the tests use, with its exact version."""

from dataclasses import dataclass

from tests.cluster.tools.conda import CondaPackage
from tests.cluster.tools.golang import UNOPTIMIZED_FLAGS, GoModule

KUBERNETES_VERSION = "1.34.3"
KUBERNETES_SERVER = CondaPackage("kubernetes-server", KUBERNETES_VERSION)
OLM = GoModule("olm", minutes=4, crds=(("github.com/operator-framework/api", "crds"),))
ARGOCD = GoModule("argocd", minutes=7, crds=(("github.com/argoproj/argo-cd/v3", "manifests/crds"),))
FLUX = GoModule(
    "flux",
    minutes=5,
    crds=(
        ("github.com/fluxcd/helm-controller", "config/crd/bases"),
        ("github.com/fluxcd/source-controller", "config/crd/bases"),
    ),
    flags=UNOPTIMIZED_FLAGS,
)


@dataclass(frozen=True)
class Tool:
    origin: CondaPackage | GoModule
    program: str  # its name in the origin's bin/


TOOLS = {
    "actionlint": Tool(CondaPackage("actionlint", "1.7.12"), "actionlint"),
    "argocd": Tool(ARGOCD, "cmd"),
    "catalog": Tool(OLM, "catalog"),
    # ct's dependencies, yamllint and yamale, come from requirements-dev.txt.
    "ct": Tool(CondaPackage("chart-testing", "3.14.0", with_dependencies=False), "ct"),
    "etcd": Tool(CondaPackage("etcd", "3.4.16"), "etcd"),
    "git": Tool(CondaPackage("git", "2.54.0"), "git"),
    "helm": Tool(CondaPackage("kubernetes-helm", "3.19.0"), "helm"),
    "helm-controller": Tool(FLUX, "helm-controller"),
    "helm-unittest": Tool(GoModule("helm-unittest", minutes=2), "helm-unittest"),
    "helm4": Tool(CondaPackage("kubernetes-helm", "4.2.0"), "helm"),
    "kube-apiserver": Tool(KUBERNETES_SERVER, "kube-apiserver"),
    "kube-controller-manager": Tool(KUBERNETES_SERVER, "kube-controller-manager"),
    "kubectl": Tool(CondaPackage("kubernetes-client", KUBERNETES_VERSION), "kubectl"),
    "olm": Tool(OLM, "olm"),
    "opm": Tool(OLM, "opm"),
    "python-old": Tool(CondaPackage("python", "3.6.15"), "python3"),  # RHEL 8 images have 3.6
    "python3.12": Tool(CondaPackage("python", "3.12.12"), "python3"),
    "python3.14": Tool(CondaPackage("python", "3.14.0"), "python3"),
    "python3.9": Tool(CondaPackage("python", "3.9.23"), "python3"),
    "redis-server": Tool(CondaPackage("redis-server", "8.8.0"), "redis-server"),
    "source-controller": Tool(FLUX, "source-controller"),
}

GROUPS = {
    "cluster": (
        *("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm", "helm4", "ct"),
        *("python3.12", "olm", "catalog", "opm"),
    ),
    "quick": (
        *("helm", "helm4", "kubectl", "ct", "git", "actionlint", "python3.9", "python-old"),
        *("python3.14", "helm-unittest"),
    ),
    "gitops": ("helm", "git", "redis-server", "argocd"),
    "flux": ("helm-controller", "source-controller"),
}
DEFAULT_GROUPS = ("cluster", "quick")
