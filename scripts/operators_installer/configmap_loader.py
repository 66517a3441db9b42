"""Stands in for the package when the code comes from ConfigMaps. Any Python 3 must be able to parse it."""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

try:
    import bz2
except ImportError:
    sys.stderr.write("This Python lacks bz2: set installPlanApproverAndVerifyJobsImage to another image.\n")
    sys.exit(2)


class Bundle:
    def __init__(self, folder: str) -> None:
        packed = b""
        for part in sorted(name for name in os.listdir(folder) if name.startswith("code.bz2.")):
            with open(os.path.join(folder, part), "rb") as file:
                packed += file.read()
        sections = bz2.decompress(packed).decode().split("\f# ")[1:]
        self.sources = dict(section.split("\n", 1) for section in sections)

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


if __name__ == "__main__":
    sys.meta_path.insert(0, Bundle(os.path.dirname(os.path.abspath(__file__))))
    importlib.import_module("operators_installer.__main__")
