"""What no schema can say: the refusals of the chart's templates, in the same words. Tests compare the two."""

from __future__ import annotations

import json
import re

from operators_installer.cli.errors import CliError
from operators_installer.cli.values.durations import parse_duration
from operators_installer.cli.values.image import IMAGE_KEY
from operators_installer.cli.values.scalars import as_text
from operators_installer.kube.resources import Json

SYNC_WAVE = "argocd.argoproj.io/sync-wave"
_PERMISSIONS_WAVE = -45
_MAX_SECONDS = 999_999_999


def check_image(values: Json, operator: Json) -> None:
    has_job = (
        is_pinned(operator)
        or is_absent(operator)
        or operator.get("approveAutomaticUpgrades")
        or operator.get("deleteCSVOnUninstall")
    )
    if has_job and values.get(IMAGE_KEY, "") is None:
        raise CliError(f"{IMAGE_KEY} is required: give an image with Python 3.9 or newer.")


def check_keys(keys: Json, path: str) -> None:
    """One operator, or `operatorDefaults`, as written."""
    channel = keys.get("channel")
    if isinstance(channel, float) and re.fullmatch(r"[0-9]+\.[0-9]", as_text(channel)):
        raise CliError(
            f"{path}.channel is the number {channel}, and YAML reads {channel}0 as that too. "
            f'Quote it: channel: "{channel}" or "{channel}0".'
        )
    for key in sorted(each for each in keys if each.endswith("Seconds")):
        if parse_duration(as_text(keys[key]) or "0") > _MAX_SECONDS:
            raise CliError(
                f"{path}.{key}: {json.dumps(keys[key])} is more than {_MAX_SECONDS} seconds. "
                "Give less; a deadline of 0 is no limit."
            )


def is_absent(operator: Json) -> bool:
    return operator.get("state") == "absent"


def is_foreign(operator: Json) -> bool:
    return operator.get("createSubscription") is False


def is_pinned(operator: Json) -> bool:
    return is_foreign(operator) or operator.get("installPlanApproval") == "Manual"


def check_operator(operator: Json, own: Json, path: str) -> None:
    """One operator with its defaults."""
    name, csv, annotations = operator.get("name"), operator.get("csv"), operator.get("annotations", {})
    if not name:
        raise CliError(f"{path}.name is required: give the operator's package.")
    if is_absent(operator):
        return
    if not (is_foreign(operator) or operator.get("installPlanApproval")):
        raise CliError(
            f"{path}.installPlanApproval is required: Manual pins {name}, "
            "as under preset: recommended, and Automatic lets it follow its channel."
        )
    if not is_pinned(operator):
        if own.get("holdAtPin"):
            raise CliError(
                f"{path}.holdAtPin needs installPlanApproval: Manual, as an Automatic operator has no pin to "
                "be held at. Switch it off with holdAtPin: false, which also removes its guard."
            )
        _check_reinstall(own, path)  # it ignores what operatorDefaults says of pins
        return
    if not csv:
        cause = "createSubscription: false" if is_foreign(operator) else "installPlanApproval: Manual"
        raise CliError(
            f"{path}.csv is required with {cause}. "
            f"Give the CSV to pin: `operators-installer versions {name}` lists them."
        )
    # Shown only up to that character: a block of text may have swallowed lines of `config`.
    if end := next((index for index, each in enumerate(csv, 1) if each == " " or not each.isprintable()), 0):
        raise CliError(
            f"{path if own.get('csv') else 'operatorDefaults'}.csv: {json.dumps(csv[:end])} has a space or "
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
            "pin. Set holdAtPin: true on a Manual operator, as preset: recommended does, "
            "or allowReinstall: false."
        )
