"""What all the clusters need from each index image."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from operators_installer.cli.catalog.entries import Entry
from operators_installer.cli.catalog.packages import Package
from operators_installer.cli.catalog.sources import image_of, refuse_login
from operators_installer.cli.commands.mirror.image_set import package_with
from operators_installer.cli.commands.readiness.stages import Stage
from operators_installer.cli.errors import CliError
from operators_installer.cli.repository.config import OPENSHIFT
from operators_installer.kube.resources import Json


class Indexes:
    def __init__(self, options: list[str] | None, names: Collection[str]) -> None:
        """`options` are the values of --catalog-image, and `names` those of the catalogs."""
        self._given: dict[str, str] = {}
        for option in options or ():
            refuse_login(option, "--catalog-image")
            name, _, self._given[name] = option.partition("=")
            if not self._given[name] or name not in names:
                raise CliError(
                    f"--catalog-image {option}: give NAME=IMAGE, where NAME is one of {', '.join(names)}."
                )
        self._sources: dict[str, str] = {}  # by image
        self._stand_ins: dict[str, str] = {}  # for the image of a folder, each with its catalog's name
        self._needed: dict[str, dict[str, tuple[Package, list[Entry]]]] = defaultdict(
            dict
        )  # by image and package

    def add(self, stage: Stage, sources: Mapping[str, str], bundles: Iterable[Entry]) -> None:
        images = {name: self._image(name, source, stage.openshift) for name, source in sources.items()}
        if len(set(images.values())) < len(images):
            raise CliError(
                "two catalogs have the same image, which oc-mirror refuses. "
                "Give their operators one `source`."
            )
        for each in bundles:
            package = stage.catalogs[each.catalog].packages[each.package]
            self._needed[images[each.catalog]].setdefault(each.package, (package, []))[1].append(each)

    def as_operators(self, warn: Callable[[str], None]) -> list[Json]:
        for image in sorted(self._needed.keys() & self._stand_ins.keys()):
            warn(
                f"`catalog: {image}` stands in for that catalog's image. "
                f"Add --catalog-image {self._stand_ins[image]}=IMAGE."
            )
        return [
            {"catalog": image, "packages": [package_with(*packages[name]) for name in sorted(packages)]}
            for image, packages in sorted(self._needed.items())
        ]

    def _image(self, name: str, source: str, openshift: str) -> str:
        if image := self._given.get(name, "").replace(OPENSHIFT, openshift) or image_of(source):
            if self._sources.setdefault(image, source.removeprefix("docker://")) != source.removeprefix(
                "docker://"
            ):
                raise CliError(
                    f"{image} stands for both {self._sources[image]} and {source}. "
                    f"Put {OPENSHIFT} into --catalog-image {name}, or mirror for one cluster at a time."
                )
            return image
        spellings = name, f"{name}:v{openshift}", f"{name}:{source}"
        stand_in = next(each for each in spellings if self._sources.setdefault(each, source) == source)
        self._stand_ins[stand_in] = name
        return stand_in
