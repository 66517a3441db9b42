"""Imports the package from the sources that bundle_command.py has checked. Any Python 3 must parse it."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


class Bundle:
    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def path(self, name: str) -> str:
        stem = name.replace(".", "/")
        return stem + ".py" if stem + ".py" in self.sources else stem + "/__init__.py"

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if self.path(name) not in self.sources:
            return None
        return ModuleSpec(name, self, is_package=self.path(name).endswith("/__init__.py"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.get_source(module.__name__), self.path(module.__name__), "exec"), vars(module))

    def get_source(self, name: str) -> str:
        return self.sources[self.path(name)]


def start(sources: "dict[str, str]") -> None:
    sys.meta_path.insert(0, Bundle(sources))
    importlib.import_module("operators_installer.__main__")
