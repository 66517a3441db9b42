"""The options and the help of `update`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "update",
        "raise the pins to the newest versions that one sync can reach",
        "update --cluster dev",
        "update --cluster dev cert-manager=1.16.5",
        "update -f values.yaml --catalog community=./catalog --level minor --dry-run cert-manager",
    )
    add = command.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME[=VERSION]",
        help="raise only these packages and what they require, or set them",
    )
    options.add_values_options(command)
    options.add_catalog(command)
    add(
        "--level",
        choices=("patch", "minor", "major"),
        default="patch",
        help="the highest part of a version that may change; default: patch",
    )
    add("--dry-run", action="store_true", help="change no file")
    options.add_output(command, "json", "markdown")
