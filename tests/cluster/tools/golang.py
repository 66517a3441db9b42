"""Programs built from the Go modules that are pinned in the go/ folder."""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.cluster.errors import ClusterError
from tests.cluster.progress import step
from tests.cluster.tools import cache
from tests.cluster.tools.conda import CondaPackage

GO = CondaPackage("go-nocgo", "1.26.3")
# Nobody debugs these programs, and leaving the debug data out shortens the build.
BUILD_FLAGS = ("-tags=containers_image_openpgp", "-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w")
# Quicker to compile, slower to run. The standard library stays as the other builds have compiled it.
UNOPTIMIZED_FLAGS = (*BUILD_FLAGS, "-gcflags=all=-dwarf=false -N -l", "-gcflags=std=-dwarf=false")


@dataclass(frozen=True)
class GoModule:
    """A folder of go/. Each `tool` line of its go.mod becomes a program in bin/."""

    name: str
    minutes: int
    crds: tuple[tuple[str, str], ...] = ()  # each a module and a folder in it, copied to crds/
    flags: tuple[str, ...] = BUILD_FLAGS

    @property
    def source(self) -> Path:
        return Path(__file__).parent / "go" / self.name

    @cached_property
    def key(self) -> str:
        pins = (self.source / "go.mod").read_text() + GO.version + " ".join(self.flags)
        return f"{self.name}-{hashlib.sha256(pins.encode()).hexdigest()[:12]}"

    def fetch(self) -> Path:
        return cache.filled(self.key, self._build)

    def _build(self, target: Path) -> None:
        GO.fetch()
        with step(f"Building {self.name} from its Go modules, once (about {self.minutes} min on 2 cores)"):
            sys.stderr.write(self._go("build", *self.flags, "-o", f"{target / 'bin'}/", "tool"))
        for module, folder in self.crds:
            (target / "crds").mkdir(exist_ok=True)
            for crd in Path(self._go("list", "-m", "-f", "{{.Dir}}", module).strip(), folder).glob("*.yaml"):
                shutil.copyfile(crd, target / "crds" / crd.name)

    def _go(self, *arguments: str) -> str:
        environment = {name: value for name, value in os.environ.items() if name != "GOROOT"} | {
            "CGO_ENABLED": "0",
            "GOCACHE": str(cache.root() / "go-build"),
            "GOFLAGS": "-modcacherw -buildvcs=false",  # a writable cache can be removed with rm -r
            "GOMODCACHE": str(cache.root() / "go-modules"),
            "GOPATH": str(cache.root() / "go-path"),
            "GOTOOLCHAIN": "local",
            "GOWORK": "off",
        }
        command = [str(GO.fetch() / "bin" / "go"), *arguments]
        result = subprocess.run(
            command, cwd=self.source, env=environment, stdout=subprocess.PIPE, text=True, check=False
        )
        if result.returncode:
            raise ClusterError(f"`go {arguments[0]}` failed in {self.source}; see above")
        return result.stdout
