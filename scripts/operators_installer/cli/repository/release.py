"""One use of this chart, whatever kind of file states it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.tree import CONFIG_NAME
from operators_installer.cli.values.chart import Rendered, render
from operators_installer.cli.values.layers import Layer, merged_layers
from operators_installer.cli.values.unquoted import warn_of_unquoted_names
from operators_installer.kube.resources import Json

LIST_IT = f"List its values files under `clusters` in {CONFIG_NAME}."
_PLACEHOLDER = re.compile(r"\$\{|\{\{|\$ARGOCD_")


@dataclass(eq=False)
class Release:
    file: str  # that states it, from the repository's root
    kind: str  # Application, HelmRelease, Kustomization, Chart, or Values for files with no wrapper
    name: str = ""  # Helm's name for it, if stated
    namespace: str = ""  # likewise
    subchart: str = ""  # its key in a parent's values
    layers: list[Layer] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # what else may change its values
    unread_texts: list[str] = field(default_factory=list)  # of that, and of a release that is skipped
    obstacle: str = ""  # why its pins cannot be edited
    skipped: str = ""  # why the files cannot tell its values
    is_doubtful: bool = False  # it is skipped, and likely no release at all
    error: str = ""
    # What `settle` adds.
    home: str = ""  # its namespace, or what stands in for that
    values: Json = field(default_factory=dict)
    rendered: Rendered = field(default_factory=lambda: Rendered([], {}, {}))

    @property
    def is_usable(self) -> bool:
        return not (self.skipped or self.error)

    @property
    def title(self) -> str:
        name = "/".join(filter(None, (self.name, self.subchart)))
        return f"{self.file} ({name})" if name else self.file

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keeps the first error. What else can be read still shows which files it shares."""
        try:
            yield
        except CliError as error:
            self.error = self.error or str(error)

    def settle(self, namespace: str, warn: Callable[[str], None], values: Json | None = None) -> Release:
        """Renders it. `namespace` serves if it states none."""
        self.home, self.values = (
            self.namespace or namespace,
            merged_layers(self.layers) if values is None else values,
        )
        if not self.is_usable:
            return self
        with self.reading():
            self.rendered = render(self.values, self.home)
        if self.kind != "Values" and self._has_placeholders():
            self._skip(f"Only a template engine can fill in its values. {LIST_IT}")
        elif self.unknown and (self.error or not self.values.get("operators")):
            self._skip(f"Its values are not all here. {self.unknown[0]}")
        else:
            warn_of_unquoted_names(self.values, warn)
        return self

    def _has_placeholders(self) -> bool:
        """In what tells which operator goes where. A `config` may have such text for its own sake."""
        if self.error:
            return has_placeholder(json.dumps(self.values))
        texts = (
            text
            for each in self.rendered.subscriptions
            for text in (each.namespace, *each.spec.values(), *each.rules.values())
        )
        return any(isinstance(each, str) and has_placeholder(each) for each in texts)

    def _skip(self, why: str) -> None:
        self.skipped, self.error, self.rendered = why, "", Rendered([], {}, {})


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))
