"""The image of the Jobs."""

from __future__ import annotations

import json
from importlib.resources import files

from operators_installer.kube.resources import Json

IMAGE_KEY = "installPlanApproverAndVerifyJobsImage"


def jobs_image(values: Json) -> str:
    """Empty where the values have removed the chart's default with null."""
    default = json.loads(files(__package__).joinpath("default-image.json").read_bytes())
    return values.get(IMAGE_KEY, default) or ""
