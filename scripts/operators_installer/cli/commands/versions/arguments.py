"""The options and the help of `versions`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "versions",
        "list a package's channels and CSVs, and which of them can be reached",
        "versions cert-manager -n cert-manager",
        "versions cert-manager --catalog community=./catalog --from values.yaml",
    )
    command.add_argument("package", metavar="PACKAGE")
    options.add_catalog(command)
    installed = command.add_mutually_exclusive_group()
    installed.add_argument("--installed", metavar="CSV", help="take this CSV for what is installed")
    installed.add_argument(
        "--from",
        dest="old_values",
        action="append",
        metavar="FILE",
        help="take the pin of these values for what is installed; repeatable",
    )
    installed.add_argument("--cluster", metavar="NAME", help="take the pin and the catalogs of this cluster")
    options.add_reading_options(command)
    options.add_output(command, "json")
