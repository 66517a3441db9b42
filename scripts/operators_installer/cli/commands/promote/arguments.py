"""The options and the help of `promote`."""

from operators_installer.cli import options


def add_to(commands: options.Commands) -> None:
    command = commands.add(
        "promote",
        "give one cluster the pins and channels of another, if its own routes allow that",
        "promote dev prod",
        "promote dev prod cert-manager --dry-run -o markdown",
        more="It never lowers a pin. If a sync would refuse one of them, it changes none.",
    )
    add = command.add_argument
    add("origin", metavar="FROM", help="a cluster of operators-installer.yaml, or else a release")
    add("destination", metavar="TO", help="likewise")
    add("names", nargs="*", metavar="NAME", help="promote only these packages")
    options.add_helm_version(command)
    options.add_catalog(command)
    add("--dry-run", action="store_true", help="change no file")
    options.add_output(command, "json", "markdown")
    command.set_defaults(values_key=None)
