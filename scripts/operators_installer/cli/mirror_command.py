"""`mirror`: an ImageSetConfiguration for oc-mirror v2, with all that a sync of these values needs."""

from __future__ import annotations

import os
from argparse import Namespace

from operators_installer.cli.catalog.loading import load_catalogs
from operators_installer.cli.catalog.sources import parse_sources
from operators_installer.cli.errors import CliError
from operators_installer.cli.mirror.image_set import needed_bundles, packages_by_catalog
from operators_installer.cli.terminal import warn
from operators_installer.cli.values import chart
from operators_installer.cli.values.dumping import dump
from operators_installer.cli.values.files import read_chart_values
from operators_installer.cli.values.image import jobs_image
from operators_installer.kube.resources import Json


def run(arguments: Namespace) -> int:
    namespace = arguments.namespace or "default"
    values = read_chart_values(arguments.values, arguments, warn)
    new, old = chart.render(values, namespace), None
    if arguments.old_values:
        old = chart.render(read_chart_values(arguments.old_values, arguments, warn), namespace)
    images = _catalog_images(arguments)
    everyone = new.subscriptions + (old.subscriptions if old else [])
    catalogs = load_catalogs(arguments.catalog, [each.name for each in everyone])

    operators = []
    for name, packages in packages_by_catalog(catalogs, needed_bundles(catalogs, old, new, warn)).items():
        if name not in images:
            warn(f"`catalog: {name}` stands in for that catalog's image. Add --catalog-image {name}=IMAGE.")
        operators.append({"catalog": images.get(name, name), "packages": packages})
    image = jobs_image(values)
    mirror: Json = {"operators": operators, "additionalImages": [{"name": image}] if image else []}
    header = {"apiVersion": "mirror.openshift.io/v2alpha1", "kind": "ImageSetConfiguration"}
    print(dump({**header, "mirror": mirror}), end="")
    return 0


def _catalog_images(arguments: Namespace) -> dict[str, str]:
    sources = parse_sources(arguments.catalog)
    images = {
        name: source.removeprefix("docker://")
        for name, source in sources.items()
        if not os.path.exists(os.path.expanduser(source))
    }
    for option in arguments.catalog_image or ():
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
