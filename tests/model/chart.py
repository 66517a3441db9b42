"""What the chart renders for a list of operators, without the time that Helm takes."""

import hashlib
import json
from collections import defaultdict
from typing import NamedTuple

from operators_installer.olm.config import digests
from operators_installer.olm.rules import RULES

WAVE = "argocd.argoproj.io/sync-wave"
STARTUP_GRACE, DAY = 300, 86400
CRON_JOB, RELEASE_NAMESPACE = "check", "home"
FAILS_FAST = "failsFast"  # no key of the chart: it stands for the preset with no deadline
HOPS = "automaticIntermediateManualUpgrades"


class Job(NamedTuple):
    name: str
    namespace: str
    arguments: list[str]
    backoff_limit: int
    deadline: int  # 0 for none
    run: str
    wave: int


def is_foreign(operator):
    return operator.get("createSubscription") is False


def is_manual(operator):
    return is_foreign(operator) or operator["installPlanApproval"] == "Manual"


def approves(operator, operators):
    """What the approver approves of an Automatic operator."""
    if operator.get("approveAutomaticUpgrades"):
        return "upgrades"
    has_pins = any(is_manual(each) and each["namespace"] == operator["namespace"] for each in operators)
    return "first-install" if has_pins or "holdAtPin" in operator else ""


def subscription_spec(operator):
    keys = "name", "channel", "source", "sourceNamespace", "installPlanApproval"
    config = {"config": operator["config"]} if operator.get("config") else {}
    return {key: operator[key] for key in keys} | {"startingCSV": operator["csv"]} | config


def rules(operator):
    return {rule.name: text for rule in RULES if (text := rule.as_text(operator.get(rule.value)))}


def subscription(operator, operators, hooks):
    ours = rules(operator) | {"run": run_of(operators)} | ({"refused": ""} if hooks else {})
    if not is_manual(operator):
        marks = {key: ours[key] for key in ours.keys() & {"run", "refused"}}
        ours = {"approves": approves(operator, operators), **marks} if approves(operator, operators) else {}
    annotations = {f"operators-installer/{key}": text for key, text in ours.items()}
    metadata = {"name": operator["name"], "namespace": operator["namespace"]}
    metadata["annotations"] = {WAVE: str(wave_of(operator)), **annotations}
    return {"metadata": metadata, "spec": subscription_spec(operator)}


def run_lists(release, operators):
    namespaces = sorted({each["namespace"] for each in operators})
    return [
        {"metadata": {"namespace": each, "name": release}, "data": {"runs": run_of(operators)}}
        for each in namespaces
    ]


def jobs(release, operators, job_namespace="", checked=False):
    """Each Job with its role and the operators that it serves, in the order of Helm's hooks."""
    flags = [f"--runs={release}", *["--mark-synced"] * checked]
    of_role = {"approver": [*flags, _release_flag(release)], "verifier": flags}
    return [
        (role, served, _job(role, served, operators, job_namespace, of_role[role]))
        for role in ("approver", "verifier")
        for served in _teams(role, operators, job_namespace)
    ]


def drift_job(release, role, operators):
    """The test, the check or the unmark Job of a release that has one team."""
    (served,) = _teams(role, operators, "")
    wave = wave_of(served[0])
    flags = [] if role == "unmark" else [f"--sync-job={each}{wave}" for each in ("approver", "verifier")]
    flags += [f"--runs={release}"]
    flags += [f"--cron-job={CRON_JOB}"] if role == "check" else []
    return served, _job(role, served, operators, "", flags)._replace(backoff_limit=0, deadline=280)


def uninstall_job(release, operator):
    pin = {"namespace": operator["namespace"], "subscription": operator["name"]}
    pin |= {"csv": operator["csv"]} if is_manual(operator) else {"automatic": True}
    arguments = ["uninstall", _release_flag(release), f"--pins={json.dumps([pin])}"]
    return Job("uninstall", operator["namespace"], arguments, backoff_limit=3, deadline=240, run="", wave=0)


def _release_flag(release):
    return f"--release={RELEASE_NAMESPACE}/{release}"


def _teams(role, operators, job_namespace):
    teams = defaultdict(list)
    for each in operators:
        if is_manual(each) or (role == "approver" and approves(each, operators)):
            teams[wave_of(each), job_namespace or each["namespace"]].append(each)
    return sorted(
        (served for _, served in sorted(teams.items())),
        key=lambda served: (wave_of(served[0]), all(map(is_foreign, filter(is_manual, served)))),
    )


def _job(role, served, operators, job_namespace, flags):
    arguments = [{"approver": "approve", "verifier": "verify", "test": "check"}.get(role, role), *flags]
    arguments.append(f"--run={run_of(operators)}")
    if job_namespace:
        arguments.append(f"--job-namespace={job_namespace}")
    for namespace in sorted({each["namespace"] for each in served}):
        neighbours = [each for each in operators if each["namespace"] == namespace]
        pins = [_pin(each, role if each in served else "", operators) for each in neighbours]
        arguments.append(f"--pins={json.dumps(pins)}")
    budgets = [_budget(each, role) for each in filter(is_manual, served)]
    deadlines = [
        DAY if limit is None else limit and limit + STARTUP_GRACE * loop for loop, _, limit in budgets
    ]
    return Job(
        name=f"{role}{wave_of(served[0])}",
        namespace=job_namespace or served[0]["namespace"],
        arguments=arguments,
        backoff_limit=max((1 if loop else retries for loop, retries, _ in budgets), default=1),
        deadline=max(deadlines, default=DAY) if all(deadlines) else 0,
        run=run_of(operators),
        wave=max(-10, wave_of(served[0]) + 1) if role == "verifier" else wave_of(served[0]),
    )


def _pin(operator, role, operators):
    """An entry of `--pins`. `role` is empty for an operator that the Job does not serve."""
    pin = {"namespace": operator["namespace"], "subscription": operator["name"]}
    if is_foreign(operator):
        pin["foreign"] = True
    else:
        pin |= {key: operator[key] for key in ("channel", "source")}
        pin["source-namespace"] = operator["sourceNamespace"]
    pin |= {} if role else {"other-job": True}
    if not is_manual(operator):
        heeded = {name: text for name, text in rules(operator).items() if name == "self-repair"}
        return (
            pin
            | {"automatic": True}
            | ({"approves": approves(operator, operators), **heeded} if role else {})
        )
    pin |= {"csv": operator["csv"]} | rules(operator)
    if not is_foreign(operator):
        pin["config"] = ",".join(map("=".join, sorted(digests(operator.get("config") or {}).items())))
    if role not in ("approver", "verifier"):
        return pin
    loop, retries, deadline = _budget(operator, role)
    pin |= {"retries": retries} | ({} if deadline is None else {"deadline": deadline})
    pin |= {"fails-fast": True} if operator.get(FAILS_FAST) else {}
    return pin | ({"wait-loop": True} if loop else {"attempt-seconds": 10, "step-seconds": 225})


def _budget(operator, role):
    prefix = f"installPlan{role.title()}"
    return (
        operator.get(f"{prefix}WaitLoopInsideJob", False),
        operator.get(f"{prefix}Retries", 10),
        operator.get(f"{prefix}ActiveDeadlineSeconds"),
    )


def wave_of(operator):
    return int(operator.get("annotations", {}).get(WAVE, -40))


def run_of(operators):
    return hashlib.sha256(json.dumps(operators, sort_keys=True).encode()).hexdigest()[:10]
