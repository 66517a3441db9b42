"""What the chart renders for a list of operators, without the time that Helm takes."""

import hashlib
import json
from collections import defaultdict
from typing import NamedTuple

WAVE = "argocd.argoproj.io/sync-wave"
STARTUP_GRACE = 300
HOPS = "automaticIntermediateManualUpgrades"
# A value, and its name as a flag and as an annotation.
SWITCHES = {
    HOPS: "intermediate-upgrades",
    "holdAtPin": "hold-at-pin",
    "allowDowngrade": "allow-downgrade",
    "allowReinstall": "allow-reinstall",
}


class Job(NamedTuple):
    name: str
    namespace: str
    arguments: list[str]
    backoff_limit: int
    deadline: int  # 0 for none


def is_manual(operator):
    return operator["installPlanApproval"] == "Manual"


def subscription_spec(operator):
    keys = "name", "channel", "source", "sourceNamespace", "installPlanApproval"
    return {key: operator[key] for key in keys} | {"startingCSV": operator["csv"]}


def subscription(operator, operators, hooks):
    ours = {name: "true" for value, name in SWITCHES.items() if operator.get(value)}
    ours |= {"run": _run(operators)} | ({"refused": ""} if hooks else {})
    if operator.get("allowUpgradesOf"):
        ours["allow-upgrades-of"] = ",".join(operator["allowUpgradesOf"])
    if operator.get("version"):
        ours["version"] = operator["version"]
    if not operator.get("selfRepair", True):
        ours["self-repair"] = "false"
    annotations = {f"operators-installer/{key}": text for key, text in ours.items() if is_manual(operator)}
    metadata = {"name": operator["name"], "namespace": operator["namespace"]}
    metadata["annotations"] = {WAVE: str(wave_of(operator)), **annotations}
    return {"metadata": metadata, "spec": subscription_spec(operator)}


def jobs(operators, job_namespace=""):
    """Each Job with its role and the operators that it serves, in the order of Helm's hooks."""
    teams = defaultdict(list)
    for operator in filter(is_manual, operators):
        teams[wave_of(operator), job_namespace or operator["namespace"]].append(operator)
    return [
        (role, served, _job(role, served, operators, job_namespace))
        for role in ("approver", "verifier")
        for _, served in sorted(teams.items())
    ]


def _job(role, served, operators, job_namespace):
    arguments = [{"approver": "approve", "verifier": "verify"}[role]]
    if job_namespace:
        arguments.append(f"--job-namespace={job_namespace}")
    for namespace in sorted({each["namespace"] for each in served}):
        neighbours = [each for each in operators if each["namespace"] == namespace]
        pins = [_flags(each, role if each in served else "", _run(operators)) for each in neighbours]
        arguments.append(f"--pins={json.dumps(pins)}")
    budgets = [_budget(each, role) for each in served]
    deadlines = [deadline and deadline + STARTUP_GRACE * loop for loop, _, deadline in budgets]
    return Job(
        name=f"{role}{wave_of(served[0])}",
        namespace=job_namespace or served[0]["namespace"],
        arguments=arguments,
        backoff_limit=max(1 if loop else retries for loop, retries, _ in budgets),
        deadline=max(deadlines) if all(deadlines) else 0,
    )


def _flags(operator, role, run):
    """`role` is empty for an operator that the Job does not serve."""
    flags = {key: operator[key] for key in ("namespace", "channel", "source")}
    flags |= {"subscription": operator["name"], "source-namespace": operator["sourceNamespace"]}
    if not is_manual(operator):
        return flags | {"automatic": True}
    rules = {name: operator.get(value) for value, name in SWITCHES.items()}
    rules["allow-upgrades-of"] = operator.get("allowUpgradesOf")
    rules["version"] = operator.get("version")
    rules["no-self-repair"] = not operator.get("selfRepair", True)
    flags |= {"csv": operator["csv"]} | {name: rule for name, rule in rules.items() if rule}
    if not role:
        return flags | {"other-job": True}
    loop, retries, deadline = _budget(operator, role)
    flags |= {"run": run, "retries": str(retries)} | ({} if deadline is None else {"deadline": str(deadline)})
    return flags | ({"wait-loop": True} if loop else {"attempt-seconds": "10", "step-seconds": "225"})


def _budget(operator, role):
    prefix = f"installPlan{role.title()}"
    return (
        operator.get(f"{prefix}WaitLoopInsideJob", False),
        operator.get(f"{prefix}Retries", 10),
        operator.get(f"{prefix}ActiveDeadlineSeconds"),
    )


def wave_of(operator):
    return int(operator.get("annotations", {}).get(WAVE, -40))


def _run(operators):
    return hashlib.sha256(json.dumps(operators, sort_keys=True).encode()).hexdigest()[:10]
