"""The conditions of a Subscription's status. Each function returns a new status."""


def condition(status, kind):
    return next((each for each in status.get("conditions", []) if each["type"] == kind), {})


def without(status, *kinds):
    kept = [each for each in status.get("conditions", []) if each["type"] not in kinds]
    return {**status, "conditions": kept} if len(kept) < len(status.get("conditions", [])) else status


def with_condition(status, kind, reason, message="", truth="True"):
    wanted = {"type": kind, "status": truth, "reason": reason} | ({"message": message} if message else {})
    if condition(status, kind) == wanted:
        return status
    return {**status, "conditions": [*without(status, kind).get("conditions", []), wanted]}
