"""`preset: recommended`, as templates/_operators.tpl has it."""

from __future__ import annotations

from operators_installer.kube.resources import Json

RECOMMENDED: Json = {
    "installPlanApproval": "Manual",
    "installPlanApproverWaitLoopInsideJob": True,
    "installPlanVerifierWaitLoopInsideJob": True,
    "automaticIntermediateManualUpgrades": True,
    "holdAtPin": True,
}


def with_defaults(values: Json, own: Json) -> Json:
    """An operator's own keys, over `operatorDefaults`, over the preset."""
    layers = RECOMMENDED if values.get("preset") else {}, values.get("operatorDefaults") or {}, own
    return {key: value for layer in layers for key, value in layer.items() if value is not None}
