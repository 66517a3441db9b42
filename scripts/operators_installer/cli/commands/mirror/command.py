"""`mirror`: an ImageSetConfiguration for oc-mirror v2, with all that a sync of these values needs."""

from __future__ import annotations

import os
from argparse import Namespace

from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.catalog.sources import parse_sources, refuse_login
from operators_installer.cli.commands.mirror.image_set import needed_bundles, packages_by_catalog
from operators_installer.cli.errors import CliError
from operators_installer.cli.terminal import warn
from operators_installer.cli.values import chart
from operators_installer.cli.values.dumping import dump
from operators_installer.cli.values.files import merged, read_file, values_under
from operators_installer.cli.values.ignored import warn_of_ignored_operators
from operators_installer.cli.values.image import IMAGE_KEY, jobs_image
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    values, new = _read(arguments.values, arguments)
    old = _read(arguments.old_values, arguments)[1].without(new.absent) if arguments.old_values else None
    image = jobs_image(values)
    refuse_login(image, IMAGE_KEY)
    images = _catalog_images(arguments)
    everyone = new.subscriptions + (old.subscriptions if old else [])
    catalogs = load_catalogs(arguments.catalog, [each.name for each in everyone])

    operators = []
    for name, packages in packages_by_catalog(catalogs, needed_bundles(catalogs, old, new, warn)).items():
        if name not in images:
            warn(f"`catalog: {name}` stands in for that catalog's image. Add --catalog-image {name}=IMAGE.")
        operators.append({"catalog": images.get(name, name), "packages": packages})
    mirror: Json = {"operators": operators, "additionalImages": [{"name": image}] if image else []}
    header = {"apiVersion": "mirror.openshift.io/v2alpha1", "kind": "ImageSetConfiguration"}
    print(dump({**header, "mirror": mirror}), end="")
    return 0


def _read(paths: list[str], arguments: Namespace) -> tuple[Json, chart.Rendered]:
    files = [read_file(path, arguments.helm_version, warn) for path in paths]
    values = values_under(merged(files), arguments.values_key, warn)
    rendered = chart.render(values, arguments.namespace or "default")
    warn_of_ignored_operators(files, arguments.values_key, values, rendered, warn)
    return values, rendered


def _catalog_images(arguments: Namespace) -> dict[str, str]:
    sources = parse_sources(arguments.catalog)
    images = {
        name: source.removeprefix("docker://")
        for name, source in sources.items()
        if not os.path.exists(os.path.expanduser(source))
    }
    for option in arguments.catalog_image or ():
        refuse_login(option, "--catalog-image")
        name, _, image = option.partition("=")
        if not image or name not in sources:
            raise CliError(
                f"--catalog-image {option}: give NAME=IMAGE, where NAME is one of {', '.join(sources)}."
            )
        images[name] = image
    if len(set(images.values())) < len(images):
        raise CliError(
            "two catalogs have the same image, which oc-mirror refuses. Give their operators one `source`."
        )
    return images
