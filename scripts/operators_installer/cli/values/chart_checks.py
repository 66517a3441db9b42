"""The refusals of the chart's templates/_checks.tpl, in the same words. Tests compare the two."""

from __future__ import annotations

import json
import re

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.scalars import as_text
from operators_installer.decision.durations import parse_duration
from operators_installer.kube.resources import Json
from operators_installer.olm import names

SYNC_WAVE = "argocd.argoproj.io/sync-wave"
_PERMISSIONS_WAVE = -45
_EXTRA_ENV = "installPlanApproverAndVerifyJobsExtraEnv"
_MAX_SECONDS = 999_999_999


def check_env(values: Json) -> None:
    for index, variable in enumerate(values.get(_EXTRA_ENV) or []):
        if variable["name"] == "JOB_NAME":
            raise CliError(
                f"{_EXTRA_ENV}[{index}]: JOB_NAME belongs to the chart, as a pod finds its Job by it. "
                "Remove it."
            )


def check_keys(keys: Json, path: str) -> None:
    """One operator, or `operatorDefaults`, as written."""
    channel = keys.get("channel")
    if isinstance(channel, float) and re.fullmatch(r"[0-9]+\.[0-9]", as_text(channel)):
        raise CliError(
            f"{path}.channel is the number {channel}, and YAML reads {channel}0 as that too. "
            f'Quote it: channel: "{channel}" or "{channel}0".'
        )
    for key in sorted(keys):
        if key.endswith("Seconds"):
            _check_duration(as_text(keys[key]), f"{path}.{key}")
    for key in sorted(keys.get("annotations") or {}):
        if key.startswith(f"{names.PRODUCT}/"):
            raise CliError(
                f"{path}.annotations: {key} belongs to the chart. Remove it, and set the matching value."
            )


def is_foreign(operator: Json) -> bool:
    return operator.get("createSubscription") is False


def is_pinned(operator: Json) -> bool:
    return is_foreign(operator) or operator.get("installPlanApproval") == "Manual"


def check_operator(operator: Json, own: Json, path: str) -> None:
    """One operator with its defaults."""
    name, csv, annotations = operator.get("name"), operator.get("csv"), operator.get("annotations", {})
    if not name:
        raise CliError(f"{path}.name is required: give the operator's package.")
    if not (is_foreign(operator) or operator.get("installPlanApproval")):
        raise CliError(
            f"{path}.installPlanApproval is required: Manual pins {name}, "
            "Automatic lets it follow its channel."
        )
    if not is_pinned(operator):
        if own.get("holdAtPin"):
            raise CliError(
                f"{path}.holdAtPin needs installPlanApproval: Manual, as an Automatic operator has no Job to "
                "remove its guard. Switch it off one release before going Automatic."
            )
        _check_reinstall(own, path)  # it ignores what operatorDefaults says of pins
        return
    if not csv:
        cause = "createSubscription: false" if is_foreign(operator) else "installPlanApproval: Manual"
        raise CliError(
            f"{path}.csv is required with {cause}. "
            f"Give the CSV to pin: `operators-installer versions {name}` lists them."
        )
    if " " in csv or not csv.isprintable():
        raise CliError(
            f"{path if own.get('csv') else 'operatorDefaults'}.csv: {json.dumps(csv[:300])} has a space or "
            "an invisible character, which no CSV's name has. Remove it."
        )
    if SYNC_WAVE in annotations and not wave_suits_the_jobs(as_text(annotations[SYNC_WAVE])):
        raise CliError(
            f"{path if own.get('annotations') else 'operatorDefaults'}.annotations: {SYNC_WAVE} must be a "
            f"whole number above {_PERMISSIONS_WAVE}, the wave of the Jobs' permissions."
        )
    _check_reinstall(operator, path)


def wave_suits_the_jobs(wave: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,18}", wave)) and int(wave) > _PERMISSIONS_WAVE


def _check_reinstall(keys: Json, path: str) -> None:
    if keys.get("allowReinstall") and not keys.get("holdAtPin"):
        raise CliError(
            f"{path}.allowReinstall needs holdAtPin, as only a guard shows that OLM has no upgrade to the "
            "pin. Set holdAtPin: true on a Manual operator, or allowReinstall: false."
        )


def _check_duration(text: str, path: str) -> None:
    shown = json.dumps(text[:80])
    try:
        seconds = parse_duration(text)
    except ValueError:
        raise CliError(
            f"{path}: {shown} is not a duration. Give whole seconds, or a form such as 90s or 1h30m."
        ) from None
    if seconds > _MAX_SECONDS:
        raise CliError(
            f"{path}: {shown} is more than {_MAX_SECONDS} seconds. Give less; a deadline of 0 is no limit."
        )
