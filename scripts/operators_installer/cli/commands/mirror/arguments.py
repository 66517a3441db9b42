"""The options and the help of `mirror`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "mirror",
        "print an ImageSetConfiguration for oc-mirror v2, with all that the values need",
        "mirror --openshift 4.20 > images.yaml",
        "mirror -f values.yaml --from old.yaml --catalog community=example.com/index:v1 > images.yaml",
    )
    options.add_values_options(command)
    options.add_from(command)
    options.add_next_openshift(command, "also list what `readiness` needs on the way to this version")
    command.add_argument(
        "--catalog-image",
        action="append",
        metavar="NAME=IMAGE",
        help="the image to mirror, where --catalog NAME is a folder or a file; repeatable",
    )
    command.add_argument("-o", "--output", choices=("yaml", "json"), default="yaml", help="the format")
