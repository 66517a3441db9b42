"""Values files that no wrapper uses."""

from __future__ import annotations

import re
from pathlib import Path

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.release import LIST_IT, Release, has_placeholder
from operators_installer.cli.repository.tree import Tree
from operators_installer.cli.values.layers import Layer, merged_layers
from operators_installer.cli.values.schema import check_values, has_our_operators
from operators_installer.kube.resources import Json

OPERATORS_KEY = re.compile(r"""(?<![\w-])operators["']?\s*:""")
_TOP_LEVEL_OPERATORS = re.compile(r"(?m)^\ufeff?operators:")


def release_in(tree: Tree, path: Path, taken: set[str], namespace: str) -> Release | None:
    """None if it has no key `operators`. Other files have that key too, and are skipped."""
    release = Release(tree.name_of(path), "Values", is_doubtful=True)
    with release.reading():
        file = tree.file(path)
        if file.path in taken or not OPERATORS_KEY.search(file.text):
            return None
        release.unread_texts.append(file.text)
        release.is_doubtful = not _TOP_LEVEL_OPERATORS.search(file.text) or has_placeholder(file.text)
        release.layers.append(Layer(file, [each.document for each in tree.manifests(path)]))
    values = merged_layers(release.layers)
    if has_our_operators(values):
        release.layers, release.is_doubtful = [tree.layer(path)], False
        if release.settle(namespace, tree.warn).is_usable:
            release.unread_texts.clear()
            return release
        release.error = f"No wrapper uses it, and it is no release by itself: {release.error} {LIST_IT}"
    elif not release.error:
        key = _key_of_our_values(values)
        release.is_doubtful = not key and not _names_a_csv(values)
        release.error = (
            f"It has values under {key}, and no wrapper uses it. {LIST_IT}" if key else _why_not(values)
        )
    release.skipped, release.error = release.error, ""
    return release


def _key_of_our_values(values: Json, depth: int = 4) -> str:
    for key, inner in values.items() if depth else ():
        if isinstance(inner, dict) and has_our_operators(inner) and _names_a_csv(inner):
            return key
        if isinstance(inner, str) and _TOP_LEVEL_OPERATORS.search(inner) and "csv" in inner:
            return key  # as in a ConfigMap
        if isinstance(inner, dict) and (below := _key_of_our_values(inner, depth - 1)):
            return f"{key}.{below}"
    return ""


def _names_a_csv(values: Json) -> bool:
    listed = values.get("operators")
    entries = listed.values() if isinstance(listed, dict) else listed if isinstance(listed, list) else ()
    return any(isinstance(each, dict) and "csv" in each for each in entries)


def _why_not(values: Json) -> str:
    try:
        check_values({"operators": values.get("operators")})
    except CliError as error:
        return f"It is taken for no values of this chart: {error}"
    return "It has no operators."
