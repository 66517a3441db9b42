"""OLM calls the pin Succeeded. Does it run, and as its Subscription says?"""

from __future__ import annotations

import shlex

from operators_installer.decision import gate
from operators_installer.decision.assess import diagnose
from operators_installer.decision.dependencies import dependencies_of
from operators_installer.decision.namespace import Operator
from operators_installer.decision.phases import Phase, State
from operators_installer.decision.reasons import Reason
from operators_installer.kube.fields import field, objects, text
from operators_installer.kube.resources import Json
from operators_installer.olm import names
from operators_installer.olm.config import CLEARED, normalised
from operators_installer.olm.deployments import Deployment, Place, WantedDeployment, places_in
from operators_installer.olm.model import Csv

_OLMS_VARIABLE = "OPERATOR_CONDITION_NAME"
_ADDED_BY_OLM = {
    *(("env", name) for name in (_OLMS_VARIABLE, "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")),
    *(("volumes", name) for name in ("apiservice-cert", "webhook-cert")),
    ("volumeMounts", "/apiserver.local.config/certificates"),
    ("volumeMounts", "/tmp/k8s-webhook-server/serving-certs"),
}


def why_not_running(ours: Operator, csv: Csv) -> State | None:
    """The state of a CSV that OLM calls Succeeded, or None if it really runs."""
    deployments = ours.namespace.snapshot.deployments
    if (unfinished := _unfinished_plan(ours, csv)) or deployments is None:
        return unfinished
    present = {each.name: each for each in deployments if each.owner == csv.name}
    for wanted in csv.deployments:
        found = present.get(wanted.name)
        if not found:
            return _rolling_out(csv, f"OLM has yet to create Deployment {wanted.name}.")
        if state := _unapplied_config(ours, csv, wanted, found) or _without_pods(ours, csv, wanted, found):
            return state
    for each in dependencies_of(ours.namespace, csv):
        if not each.phase:  # it may be about to fail, which is worth a warning
            return _rolling_out(csv, f"OLM has yet to look at {each.name}, which {csv.name} requires.")
    return _awaiting_certificate(ours, csv)


def _awaiting_certificate(ours: Operator, csv: Csv) -> State | None:
    """The state while it uses the old CSV's webhook certificate, which is collected along with that CSV."""
    is_recent = len(ours.csvs) > 1 or csv.uid in ours.namespace.snapshot.new_csvs
    if not (csv.borrows_certificate and csv.replaces and is_recent):
        return None
    message = f"{csv.name} still has the certificate of {csv.replaces}. OLM will restart it with a new one."
    return _rolling_out(csv, message)


def _unfinished_plan(ours: Operator, csv: Csv) -> State | None:
    """The state if its plan has steps left: the CSV comes first, and may run though a CRD is refused."""
    newest = next((each for each in ours.planned if each[0].approved and each[1].name == csv.name), None)
    if not newest or newest[0].phase == "Complete" or not newest[1].open_step:
        return None
    plan, planned = newest
    message = f"{csv.name} has started, but InstallPlan {plan.name} has not applied its {planned.open_step}."
    message += diagnose.plan_trouble(plan)
    if plan.in_flight:
        return State(Phase.INSTALLING_PIN, diagnose.reason_in_flight(plan), message, plan.name)
    message += f" Once that is mended, {diagnose.advice_to_start_over(ours, csv)}."
    if gate.may_be_deleted(ours.namespace, plan):
        message += " If you have applied the rest by hand, delete the InstallPlan instead."
    return State(Phase.FAILED_PLAN, Reason.PLAN_FAILED, message, plan.name)


def _without_pods(ours: Operator, csv: Csv, wanted: WantedDeployment, found: Deployment) -> State | None:
    if not wanted.replicas:
        return None
    if not found.replicas:
        command = _kubectl(ours, "scale", found, f"--replicas={wanted.replicas}")
        return _changed(
            csv, f"Deployment {found.name} is scaled to 0, which OLM does not undo. Run {command}."
        )
    if found.is_rolled_out and found.has_a_ready_pod:
        return None
    if found.is_paused:
        command = _kubectl(ours, "patch", found, '--patch={"spec":{"paused":false}}')
        return _changed(csv, f"Deployment {found.name} is paused, so it is not rolled out. Run {command}.")
    if found.has_timed_out:
        message = f"The rollout of Deployment {found.name} has timed out. Look at its pods and Events."
        return State(Phase.INSTALLING_PIN, Reason.CSV_FAILED, message, csv.name)
    return _rolling_out(
        csv, f"Deployment {found.name} is not rolled out. If that lasts, look at its pods and Events."
    )


def _unapplied_config(ours: Operator, csv: Csv, wanted: WantedDeployment, found: Deployment) -> State | None:
    config = ours.subscription.config or {}
    settings = [found.settings.get(name, {}) for name in wanted.containers]
    missing = {place for each in settings for place in _missing_from(each, _surely_applied(config))}
    # An admission webhook may have added anything, but then no field manager has set it.
    left_over = found.set_by_olm & {place for each in settings for place in places_in(each)}
    left_over -= {*wanted.places, *places_in(normalised(config) or {}), *_ADDED_BY_OLM}
    if not missing and not left_over:
        return None
    keys = ", ".join(sorted({key for key, _ in {*missing, *left_over}}))
    message = f"Deployment {found.name} does not have the {keys} that its Subscription's `config` gives it."
    rewrite = _kubectl(ours, "label", found, f"{names.SPEC_HASH}-")
    if editor := next((found.editors[place] for place in sorted(missing) if place in found.editors), ""):
        return _changed(csv, f"{message} The field manager {editor} changed that. To undo it, run {rewrite}.")
    return _rolling_out(
        csv,
        f"{message} If that lasts, check that OLM's olm-operator runs, and that no admission policy changes "
        f"the Deployment. Then run {rewrite}.",
    )


def _surely_applied(config: Json) -> Json:
    """What every OLM puts into a Deployment. Some ignore `envFrom` and `annotations`, and all `selector`."""
    applied = {key: config.get(key) for key in ("tolerations", "resources", "nodeSelector")}
    for key in "env", "volumes", "volumeMounts":
        last_of_each_name = {text(each, "name"): each for each in objects(config, key)}
        applied[key] = [each for name, each in last_of_each_name.items() if name != _OLMS_VARIABLE]
    affinity = normalised(config.get("affinity"), "affinity")
    parts = affinity if isinstance(affinity, dict) else {}
    # Clearing podAntiAffinity can make OLM drop the other parts too.
    if parts.get("podAntiAffinity") != CLEARED:
        applied["affinity"] = {name: part for name, part in parts.items() if part != CLEARED} or None
    return normalised(applied) or {}


def _missing_from(settings: Json, config: Json) -> set[Place]:
    missing: set[Place] = set()
    for key, wanted in config.items():
        if isinstance(wanted, list):
            entries = objects(settings, key)
            absent = [one for one in wanted if not any(_is_same_entry(each, one) for each in entries)]
        else:
            absent = [] if _contains(settings.get(key), wanted) else wanted
        missing.update(places_in({key: absent} if absent else {}))
    return missing


def _is_same_entry(actual: Json, wanted: Json) -> bool:
    return actual.keys() == wanted.keys() and _contains(actual, wanted)


def _contains(actual: object, wanted: object) -> bool:
    """True if all that is wanted is there. The API server adds defaults, such as a `defaultMode`."""
    if isinstance(wanted, dict):
        return all(_contains(field(actual, key), each) for key, each in wanted.items())
    if isinstance(wanted, list) and isinstance(actual, list):
        return all(any(_contains(each, one) for each in actual) for one in wanted)
    return actual == wanted


def _kubectl(ours: Operator, verb: str, deployment: Deployment, argument: str) -> str:
    words = ["kubectl", verb, "deployment", deployment.name, "-n", ours.subscription.namespace, argument]
    return f"`{shlex.join(words)}`"


def _rolling_out(csv: Csv, message: str) -> State:
    return State(Phase.INSTALLING_PIN, Reason.ROLLING_OUT, message, csv.name)


def _changed(csv: Csv, message: str) -> State:
    return State(Phase.INSTALLING_PIN, Reason.DEPLOYMENT_CHANGED, message, csv.name)
