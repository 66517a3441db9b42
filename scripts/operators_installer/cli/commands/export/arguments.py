"""The options and the help of `export`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "export",
        "print a values file that pins what is installed now",
        "export -n cert-manager > values.yaml",
        "export -A --pin-automatic > values.yaml",
    )
    command.add_argument("--pin-automatic", action="store_true", help="make Automatic Subscriptions Manual")
    command.add_argument("--release", metavar="NAME", help="export this release of the chart, and no more")
    options.add_all_namespaces(command)
