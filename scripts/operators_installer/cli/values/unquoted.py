"""The names that were left unquoted, and that Helm turns into other names without a word."""

from __future__ import annotations

import re
from collections.abc import Callable

from operators_installer.cli.values.scalars import SECRET_KEYS, Respelled, as_text

# Where the chart takes a number and prints it as text.
_TEXT_PATH = re.compile(
    r"\.(channel|name|namespace|\w+Namespace|otherTargetNamespaces\[\d+\])$"
    r"|\.(labels|annotations|\w+Labels|\w+Annotations|nodeSelector)\."
)


def warn_of_unquoted_names(value: object, warn: Callable[[str], None], path: str = "") -> None:
    if isinstance(value, dict):
        for key, each in value.items():
            if key not in SECRET_KEYS:
                warn_of_unquoted_names(each, warn, f"{path}.{key[:100]}")
    elif isinstance(value, list):
        for index, each in enumerate(value):
            warn_of_unquoted_names(each, warn, f"{path}[{index}]")
    elif isinstance(value, Respelled) and _TEXT_PATH.search(path):
        is_refused_by_chart = path.endswith(".channel") and re.fullmatch(r"\d+\.\d", as_text(value))
        if not is_refused_by_chart:
            warn(
                f"{value.place}: {path[1:]} is {value.written} without quotes, which Helm reads as "
                f'{as_text(value)}. Quote it: "{value.written}".'
            )
